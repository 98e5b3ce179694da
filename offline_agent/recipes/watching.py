"""Noticing that files have arrived. It polls, because a share on the network sends no events."""

import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from offline_agent.snapshots import Snapshot, snapshot

# What browsers, rsync and editors write before they give a file its name.
_UNFINISHED = (".*", "~$*", "*.part", "*.partial", "*.crdownload", "*.filepart", "*.tmp", "*.swp")
_LOOKS_TO_SETTLE = 4
# On a large folder, the looking takes no more than this share of the time.
_MOST_BUSY = 0.1


class Watcher:
    """Files that are there at the start count as arrivals."""

    def __init__(self, folder: Path, exclude: Sequence[str], settle: float) -> None:
        self._folder, self._exclude, self._settle = folder, [*exclude, *_UNFINISHED], settle
        self._handled: Snapshot = {}
        self._last: Snapshot = {}
        self._still_since = 0.0

    def arrivals(self, now: float) -> list[str]:
        """Files that are new or changed, once none of those has changed for `settle` seconds."""
        files = snapshot(self._folder, self._exclude)
        self._handled = {path: state for path, state in self._handled.items() if path in files}
        fresh = {path: state for path, state in files.items() if self._handled.get(path) != state}
        if fresh != self._last:
            self._last, self._still_since = fresh, now
        if now - self._still_since < self._settle:
            return []
        self._handled, self._last = files, {}
        return sorted(fresh)

    def wait(self, stopped: threading.Event | None = None) -> list[str]:
        """The next arrivals, or none once `stopped` is set."""
        stopped = stopped or threading.Event()
        while not stopped.is_set():
            if arrived := self.arrivals(started := time.monotonic()):
                return arrived
            stopped.wait(max(min(self._settle / _LOOKS_TO_SETTLE, 5), (time.monotonic() - started) / _MOST_BUSY))
        return []

    def ignore(self, written: Iterable[str]) -> None:
        """What a run has just written is no arrival. What came from elsewhere meanwhile still is."""
        files = snapshot(self._folder, self._exclude)
        for path in written:
            self._handled.pop(path, None)
            if path in files:
                self._handled[path] = files[path]
