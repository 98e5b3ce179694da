"""A cheap look at a folder, to tell whether anything in it has changed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from offline_agent.folders import home_dir
from offline_agent.workspace.paths import Exclusions, join

# By relative path: the size and the time of the last write.
Snapshot = dict[str, tuple[int, int]]


def snapshot(folder: Path, exclude: Sequence[str]) -> Snapshot:
    """Every file that a run would see, but for what is in `.git`."""
    left_out, home = Exclusions([*exclude, ".git"]), str(home_dir())
    files: Snapshot = {}
    pending = [""]
    while pending:
        parent = pending.pop()
        with suppress(OSError), os.scandir(folder / parent) as entries:
            for entry in entries:
                if left_out.matches(path := join(parent, entry.name)) or entry.path == home:
                    continue
                with suppress(OSError):  # it has just gone
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(path)
                    else:
                        status = entry.stat(follow_symlinks=False)
                        files[path] = (status.st_size, status.st_mtime_ns)
    return files
