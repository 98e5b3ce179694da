"""The host's half of running a command, the same for both sandboxes. The other half is supervise.sh."""

import re
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from offline_agent.folders import bundled
from offline_agent.sandbox.contract import Limit, Outcome
from offline_agent.sandbox.disk import DiskWatch
from offline_agent.sandbox.output import BoundedOutput
from offline_agent.units import KIB, MIB, format_size

STDOUT, STDERR = 1, 2
KILLED = 128 + signal.SIGKILL
FLOOD = 256 * MIB
_POLL_SECONDS = 0.05
_MAX_ARGUMENT = 128 * KIB - 1  # Linux's own limit
_MAX_ARGUMENTS = MIB
_TRAILER = re.compile(rb"\x1e(\d{1,3})\x1e\Z")
_TRAILER_ROOM = 5


class Running(Protocol):
    """A command that a sandbox has started."""

    def read(self, wait: float) -> list[tuple[int, bytes]] | None:
        """What came within `wait` seconds, as (STDOUT or STDERR, bytes). None once the output has ended."""

    def exceeded(self) -> Limit | None:
        """The cap on memory or processes, if the command has run into one."""

    def kill(self) -> None:
        """Ends every process, so that the output ends."""

    def finish(self, *, reusable: bool) -> None:
        """Returns once nothing of the command is left. Unless `reusable`, nothing inside is trusted."""


@dataclass(frozen=True)
class Supervisor:
    kind: str
    workdir: Path
    disk: int
    process_rlimit: int
    start: Callable[[list[str], bytes], Running]

    def run(self, argv: Sequence[str], stdin: bytes, timeout: float, max_output: int) -> Outcome:
        if refusal := _refusal(argv):
            return Outcome(126, "", refusal, 0.0)
        disk = DiskWatch(self.workdir, self.disk)
        settings = [self.kind, str(-(-disk.cap // 512)), str(self.process_rlimit)]
        streams = _Streams(max_output)
        started = time.monotonic()
        running = self.start(["/bin/sh", "-c", script("supervise.sh"), "sandbox", *settings, *argv], b"\n" + stdin)
        reusable = False
        try:
            limit = _watch(running, streams, disk, time.monotonic() + timeout)
            if limit:
                running.kill()
                while chunks := running.read(_POLL_SECONDS):
                    streams.add(chunks)
            exit_code = streams.end()
            # The kernel's counters never go down, so a container that met a cap is not used again.
            reusable = not limit
        finally:
            running.finish(reusable=reusable)
        if not limit and (exit_code == 128 + signal.SIGXFSZ or disk.exceeded(final=True)):
            limit = "disk"
        return Outcome(
            exit_code=(exit_code or KILLED) if limit else exit_code,
            stdout=streams.stdout.text(),
            stderr=streams.stderr.text(),
            seconds=time.monotonic() - started,
            limit=limit,
        )


class _Streams:
    """Both streams. The end of stderr is held back, since it may be the script's report."""

    def __init__(self, max_output: int) -> None:
        self.stdout, self.stderr = BoundedOutput(max_output), BoundedOutput(max_output)
        self._flood = max(FLOOD, 2 * max_output)
        self._held = b""

    def add(self, chunks: list[tuple[int, bytes]]) -> None:
        for stream, chunk in chunks:
            if stream == STDOUT:
                self.stdout.add(chunk)
            else:
                chunk = self._held + chunk
                self.stderr.add(chunk[:-_TRAILER_ROOM])
                self._held = chunk[-_TRAILER_ROOM:]

    def flooded(self) -> bool:
        return self.stdout.size + self.stderr.size > self._flood

    def end(self) -> int:
        """The exit code. With no report, the script was killed along with the command."""
        match = _TRAILER.search(self._held)
        self.stderr.add(self._held[: match.start()] if match else self._held)
        return int(match[1]) if match else KILLED


def _watch(running: Running, streams: _Streams, disk: DiskWatch, deadline: float) -> Limit | None:
    """Reads until the output ends or the command is over a cap."""
    next_poll = time.monotonic() + _POLL_SECONDS
    while (chunks := running.read(max(0, min(next_poll, deadline) - time.monotonic()))) is not None:
        streams.add(chunks)
        now = time.monotonic()
        if streams.flooded():
            return "output"
        if now >= deadline:
            return "time"
        if now >= next_poll:
            if limit := running.exceeded():
                return limit
            if disk.exceeded():
                return "disk"
            next_poll = time.monotonic() + _POLL_SECONDS
    return running.exceeded()


def _refusal(argv: Sequence[str]) -> str | None:
    """Why the kernel would not take these arguments. A model may have written them, so this is no error."""
    try:
        encoded = [argument.encode() for argument in argv]
    except UnicodeEncodeError:
        return "The command is not valid UTF-8.\n"
    if not encoded or not encoded[0]:
        return "The command is empty.\n"
    if any(b"\0" in argument for argument in encoded):
        return "The command holds a NUL character.\n"
    if max(map(len, encoded)) > _MAX_ARGUMENT or sum(len(each) + 9 for each in encoded) > _MAX_ARGUMENTS:
        return f"The command is longer than {format_size(_MAX_ARGUMENT)}: put it in a file.\n"
    return None


@cache
def script(name: str) -> str:
    return (bundled("sandbox") / name).read_text(encoding="utf-8")
