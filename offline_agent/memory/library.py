"""Bringing the memory's passages in line with a folder of documents."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from offline_agent.catalog import Progress
from offline_agent.folders import home_dir
from offline_agent.memory.documents import UnreadableError, read_passages, walk
from offline_agent.memory.entries import Entry, storable
from offline_agent.memory.store import Store

_TICK = 2.0  # a file this young can change again without a new time


@dataclass
class Indexed:
    read: int = 0
    unchanged: int = 0
    forgotten: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)


def index_documents(store: Store, root: Path, progress: Progress) -> Indexed:
    """Each file is a transaction of its own, so that an interrupted run goes on from where it was."""
    root, done, home = Path(os.path.realpath(root)), Indexed(), home_dir()
    found = walk(root, lambda *why: done.skipped.append(why)) if root.exists() else []
    paths = {storable(str(path)): path for path in found if not path.is_relative_to(home)}
    known = store.documents()
    unlisted = [folder for folder, _ in done.skipped]
    for name in known.keys() - paths.keys():
        # One that was named on its own, though hidden, is still there.
        if Path(name).is_relative_to(root) and not (
            os.path.isfile(name) or any(map(Path(name).is_relative_to, unlisted))
        ):
            store.set_document(name, None)
            done.forgotten += 1
    for number, (name, path) in enumerate(paths.items()):
        progress("Reading", number, len(paths))
        stamp = _stamp(path)
        try:
            changed = not (stamp and known.get(name) == stamp) and store.set_document(name, stamp, read_passages(path))
        except UnreadableError as error:
            done.skipped.append((path, str(error)))
            if name in known:
                store.set_document(name, None)
        else:
            done.read += changed
            done.unchanged += not changed
    return done


def is_stale(store: Store, entry: Entry) -> bool:
    """Whether a passage's file is known to have changed or gone since it was read."""
    return entry.kind == "passage" and store.stamp(entry) not in ("", _stamp(Path(entry.source)) or "changed")


def _stamp(path: Path) -> str:
    """Empty when it cannot be trusted."""
    try:
        status = path.stat()
    except OSError:
        return ""
    young = abs(time.time() - status.st_mtime) < _TICK
    return "" if young else f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
