"""Bringing the memory's passages in line with a folder of documents."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from offline_agent.catalog import Progress
from offline_agent.folders import home_dir
from offline_agent.memory.documents import needs_parsing, read_all, walk
from offline_agent.memory.entries import Entry, storable
from offline_agent.memory.store import Store
from offline_agent.sandbox import Kind

_TICK = 2.0  # a file this young can change again without a new time
# Ends the stamp of a parsed document. Raise it when the readers improve, and `index` reads those documents again.
_READERS = " readers 2"


@dataclass
class Indexed:
    read: int = 0
    unchanged: int = 0
    forgotten: int = 0
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    notes: list[tuple[Path, str]] = field(default_factory=list)


def index_documents(store: Store, root: Path, progress: Progress, sandbox: Kind = "auto") -> Indexed:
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
    # Taken before the reading, so that a file that changes meanwhile is read again next time.
    stamps = {path: stamp for name, path in paths.items() if not (stamp := _stamp(path)) or known.get(name) != stamp}
    done.unchanged = len(paths) - len(stamps)
    progress("Reading", 0, len(stamps))
    for number, contents in enumerate(read_all(list(stamps), sandbox, ocr=True), 1):
        name = storable(str(contents.path))
        if contents.fault:
            done.skipped.append((contents.path, contents.fault))
            if name in known and contents.was_tried:
                store.set_document(name, None)
        else:
            changed = store.set_document(name, stamps[contents.path], contents.passages)
            done.read += changed
            done.unchanged += not changed
            done.notes += [(contents.path, note) for note in contents.notes]
        progress("Reading", number, len(stamps))
    return done


def is_stale(store: Store, entry: Entry) -> bool:
    """Whether a passage's file is known to have changed or gone since it was read, by whichever readers."""
    return entry.kind == "passage" and store.stamp(entry).split()[:3] not in (
        [],
        _stamp(Path(entry.source)).split()[:3],
    )


def _stamp(path: Path) -> str:
    """Empty when it cannot be trusted."""
    try:
        status = path.stat()
    except OSError:
        return ""
    young = abs(time.time() - status.st_mtime) < _TICK
    return (
        "" if young else f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}{_READERS * needs_parsing(path)}"
    )
