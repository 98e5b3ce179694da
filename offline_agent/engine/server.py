"""HTTP to a model's server, with timeouts and bounded retries.

It uses `http.client`, which knows no proxy variables and follows no redirects: the user's files go to the address
that the user gave, and nowhere else.
"""

import http.client
import io
import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urlsplit

from offline_agent.errors import UserError
from offline_agent.units import MIB

T = TypeVar("T")
Tick = Callable[[], None]

CONNECT_SECONDS = 5.0
# A busy server queues a request without a word. One that does not even describe itself is not merely busy.
SILENT_SECONDS, SILENT_WHEN_ASKED_SECONDS = 300.0, 15.0
PAUSES = (0.5, 2.0, 5.0)
LOADING_SECONDS = 300.0  # for which a server may say that it is still loading its model
_TICK_SECONDS = 0.25
_MAX_REPLY = 32 * MIB
_PASSING = (408, 429, 500, 502, 503, 504)


class PassingError(Exception):
    """It may work if it is tried again."""


class _NoSuchRouteError(UserError):
    pass


class Server:
    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address)
            host, self._port = parts.hostname, parts.port
        except ValueError:
            host = None
        if "@" in address:
            raise UserError("The server's address holds a password: put the key in OFFLINE_AGENT_API_KEY instead.")
        if not host or not address.isascii() or not address.isprintable() or " " in address:
            raise UserError(f"{address!r} is not a server's address: write it like http://gpu-box:8080.")
        self.address, self._host = address, host
        self._secure = parts.scheme == "https"
        self._prefix = parts.path.rstrip("/").removesuffix("/v1")

    def call(self, path: str, body: object = None) -> Any:
        def once() -> Any:
            with self._response(path, body, lambda: None, SILENT_WHEN_ASKED_SECONDS) as response:
                return self._parsed(response.read(_MAX_REPLY))

        return self.retried(once, lambda: None)

    def find(self, path: str) -> dict[str, Any] | None:
        """None if this kind of server has no such route."""
        try:
            return dict(self.call(path))
        except _NoSuchRouteError:
            return None

    def stream(self, path: str, body: object, tick: Tick) -> Iterator[dict[str, Any]]:
        """The events, up to the one that says `stop` or `[DONE]`. `tick` is called while waiting, and may raise."""
        with self._response(path, body, tick, SILENT_SECONDS) as response:
            while line := response.readline(_MAX_REPLY):
                if line.strip() == b"data: [DONE]":
                    return
                if line.startswith(b"data: ") and line.endswith(b"\n"):
                    if "error" in (event := self._parsed(line.removeprefix(b"data: "))):
                        raise PassingError(_said(event))
                    yield event
                    if event.get("stop"):
                        return
        raise PassingError("its reply was cut short")

    def retried(self, attempt: Callable[[], T], tick: Tick) -> T:
        loaded_by = time.monotonic() + LOADING_SECONDS
        for failures in count():
            try:
                return attempt()
            except PassingError as error:
                is_loading = str(error).lower().startswith("status 503: loading") and time.monotonic() < loaded_by
                if failures >= len(PAUSES) and not is_loading:
                    raise UserError(
                        f"The server at {self.address} failed {failures + 1} times ({error}): check that "
                        "it runs, and that this machine can reach it."
                    ) from error
            until = time.monotonic() + PAUSES[min(failures, len(PAUSES) - 1)]
            while (left := until - time.monotonic()) > 0:
                tick()
                time.sleep(min(left, _TICK_SECONDS))
        raise AssertionError

    def foreign(self, why: str) -> UserError:
        return UserError(
            f"{self.address} does not answer as llama-server, Ollama, LM Studio or vLLM would ({why}): "
            "check the address, and that the server is a recent one."
        )

    @contextmanager
    def _response(self, path: str, body: object, tick: Tick, patience: float) -> Iterator[http.client.HTTPResponse]:
        kind = http.client.HTTPSConnection if self._secure else http.client.HTTPConnection
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get("OFFLINE_AGENT_API_KEY", "").strip():
            headers["Authorization"] = f"Bearer {key}"
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        try:
            with closing(kind(self._host, self._port, timeout=CONNECT_SECONDS)) as connection:
                connection.request(method, self._prefix + path, data, headers)
                response = http.client.HTTPResponse(_Patient(connection.sock, tick, patience))  # type: ignore[arg-type]
                response.begin()
                self._require_success(response)
                yield response
        except (OSError, http.client.HTTPException) as error:
            raise PassingError(getattr(error, "strerror", None) or str(error) or type(error).__name__) from error

    def _require_success(self, response: http.client.HTTPResponse) -> None:
        if response.status == 200:
            return
        if response.status in (401, 403):
            raise UserError(f"The server at {self.address} wants another key: set OFFLINE_AGENT_API_KEY.")
        try:
            said = f"status {response.status}: {_said(json.loads(response.read(MIB)))}"
        except (ValueError, LookupError, TypeError):
            said = f"status {response.status}"
        if response.status == 400 and "context" in said:
            raise UserError(
                f"The server at {self.address} has too small a context ({said}): start it with a larger one, "
                "or give its size as --context."
            )
        if response.status in (404, 405):
            raise _NoSuchRouteError(str(self.foreign(said)))
        raise PassingError(said) if response.status in _PASSING else self.foreign(said)

    def _parsed(self, data: bytes) -> dict[str, Any]:
        try:
            return dict(json.loads(data.decode(errors="replace")))
        except (ValueError, TypeError):
            raise self.foreign("its reply is no JSON object") from None


class _Patient(io.RawIOBase):
    """A socket that waits in short spells, so that the run's time budget is noticed between them."""

    def __init__(self, connected: socket.socket, tick: Tick, patience: float) -> None:
        connected.settimeout(_TICK_SECONDS)
        self._socket, self._tick, self._patience = connected, tick, patience

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline:
            try:
                return self._socket.recv_into(buffer)
            except TimeoutError:
                self._tick()
        raise TimeoutError(f"silent for {self._patience:g} s")


def _said(reply: Any) -> str:
    error = reply["error"]
    return str(error["message"] if isinstance(error, dict) else error)[:200]
