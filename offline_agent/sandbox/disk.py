"""The cap on what one command adds to the workspace, which neither sandbox can set on a bind mount."""

import os
import shutil
import time
from pathlib import Path

# File times come from a clock that lags by up to one kernel tick.
_TICK_NS = 10_000_000


class DiskWatch:
    """Free space is cheap to read but moves with other programs, so it only says when to walk the tree."""

    def __init__(self, folder: Path, cap: int) -> None:
        self._folder = folder
        self._started_ns = time.time_ns() - _TICK_NS
        self._free = shutil.disk_usage(folder).free
        self._used = 0
        self._next_walk = 0.0
        self.cap = min(cap, max(self._free * 9 // 10, 1))

    def exceeded(self, *, final: bool = False) -> bool:
        free = shutil.disk_usage(self._folder).free
        self._used += max(0, self._free - free)
        self._free = free
        now = time.monotonic()
        if self._used < self.cap // 2 or (now < self._next_walk and not final):
            return False
        written = self._written()
        self._next_walk = now + 4 * (time.monotonic() - now)
        return written >= self.cap

    def _written(self) -> int:
        """The size of whatever changed since the command began."""
        total = 0
        folders = [str(self._folder)]
        while folders and total < self.cap:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        info = entry.stat(follow_symlinks=False)
                        if info.st_ctime_ns >= self._started_ns:
                            total += max(info.st_size, info.st_blocks * 512)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                # A folder that we cannot read could hold all of it.
                return self._used
        return total
