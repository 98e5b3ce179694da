"""A running container and a command in it, over the engine's raw streams."""

import contextlib
import os
import selectors
import socket
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import docker
from docker.errors import NotFound

from offline_agent.sandbox.contract import Limit
from offline_agent.units import KIB

_FRAME_HEADER = struct.Struct(">BxxxI")
_KEEPER_SECONDS = 2


@dataclass(frozen=True)
class Container:
    identity: str
    lifeline: socket.socket
    """The stdin and stdout of keeper.sh."""
    expires: float
    inode: int
    """Of the workspace when it was mounted."""

    def cap_met(self) -> Limit | None:
        """Asks the keeper. Its letters cannot be confused with the small numbers in a frame's header."""
        self.lifeline.settimeout(_KEEPER_SECONDS)
        with contextlib.suppress(OSError):
            self.lifeline.sendall(b"\n")
            while answer := self.lifeline.recv(KIB):
                if b"M" in answer:
                    return "memory"
                if b"P" in answer:
                    return "processes"
                if b"-" in answer:
                    break
        return None


class Exec:
    """One command. The library's own reader has no deadline, so we read the engine's frames ourselves."""

    def __init__(
        self,
        api: docker.APIClient,
        container: Container,
        identity: str,
        stdin: bytes,
        discard: Callable[[], None],
    ) -> None:
        self._api, self._container, self._identity, self._discard = api, container, identity, discard
        self._stream = take_socket(api.exec_start(identity, socket=True))
        self._unread = bytearray()
        self._selector = selectors.PollSelector()
        self._selector.register(self._stream, selectors.EVENT_READ)
        self._feeder = threading.Thread(target=self._feed, args=(stdin,), daemon=True)
        self._feeder.start()

    def read(self, wait: float) -> list[tuple[int, bytes]] | None:
        if not self._selector.select(wait):
            return []
        try:
            received = self._stream.recv(256 * KIB)
        except ConnectionResetError:  # The command left some of its stdin unread.
            return None
        if not received:
            return None
        self._unread += received
        chunks = []
        while len(self._unread) >= _FRAME_HEADER.size:
            stream, size = _FRAME_HEADER.unpack_from(self._unread)
            end = _FRAME_HEADER.size + size
            if len(self._unread) < end:
                break
            chunks.append((stream, bytes(self._unread[_FRAME_HEADER.size : end])))
            del self._unread[:end]
        return chunks

    def exceeded(self) -> Limit | None:
        return self._container.cap_met()

    def kill(self) -> None:
        # The engine cannot remove a container while it is stuck writing output that nobody reads.
        with contextlib.suppress(OSError):
            self._stream.shutdown(socket.SHUT_RDWR)
        # Nor can it signal an exec, and a container at its process cap would not take a second one.
        self._discard()

    def finish(self, *, reusable: bool) -> None:
        clean = False
        try:
            with contextlib.suppress(NotFound):
                clean = reusable and self._api.exec_inspect(self._identity)["ExitCode"] == 0
        finally:
            with contextlib.suppress(OSError):
                self._stream.shutdown(socket.SHUT_RDWR)
            self._feeder.join()
            self._stream.close()
            if not clean:
                self._discard()

    def _feed(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            self._stream.sendall(data)
            self._stream.shutdown(socket.SHUT_WR)


def take_socket(raw: Any) -> socket.socket:
    """A plain socket for a connection that the library has handed over."""
    ours = socket.socket(fileno=os.dup(raw.fileno()))
    ours.setblocking(True)
    raw._response.close()
    return ours
