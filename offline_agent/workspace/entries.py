"""What a tree is made of, and how differences between trees are reported."""

import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from offline_agent.workspace.paths import parent_of

Kind = Literal["file", "link", "folder", "special"]
SET_ID = stat.S_ISUID | stat.S_ISGID


class TreeEntry(NamedTuple):
    """One path's state. A tuple, because a large folder has a few hundred thousand of them."""

    kind: Kind
    mode: int = 0
    data: str = ""  # a link's text, or a file's SHA-256 (of a large original, only once it is touched)
    size: int = 0
    mtime: int = 0
    uid: int = -1  # the owner is known only for what was seen in the user's folder
    gid: int = -1
    origin: str = ""  # the path that it first had, if it was seen to be renamed


Pair = tuple[TreeEntry | None, TreeEntry | None]
Delta = dict[str, Pair]  # path -> (before, after); None is "not there"


@dataclass(frozen=True)
class Change:
    path: str
    change: Literal["added", "modified", "deleted"]
    kind: Kind = "file"
    # Where it was, with the same content. That path is listed too: as deleted, or as modified if it was filled again.
    moved_from: str | None = None


@dataclass(frozen=True)
class Patch:
    """The diff of one file. A rename has two paths, which are applied together or not at all."""

    paths: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Notice:
    """A path that was left alone, and why."""

    path: str
    reason: str


@dataclass(frozen=True)
class Report:
    written: list[Change] = field(default_factory=list)
    conflicts: list[Notice] = field(default_factory=list)
    withheld: list[Notice] = field(default_factory=list)


def identity(entry: TreeEntry | None) -> tuple[Kind, int, str] | None:
    """What counts when trees are compared. Times and owners do not."""
    return entry and (entry.kind, entry.mode, entry.data)


def content(entry: TreeEntry | None) -> tuple[Kind, str] | None:
    return entry and (entry.kind, entry.data)


def is_folder(entry: TreeEntry | None) -> bool:
    return entry is not None and entry.kind == "folder"


def entry_from(fields: Sequence[Any] | None) -> TreeEntry | None:
    return TreeEntry(*fields) if fields else None


def pairs_from(stored: Mapping[str, Any]) -> Delta:
    return {path: (entry_from(before), entry_from(after)) for path, (before, after) in stored.items()}


def differing(delta: Delta) -> Delta:
    return {path: pair for path, pair in delta.items() if identity(pair[0]) != identity(pair[1])}


def between(first: Delta, second: Delta) -> Delta:
    """From one tree to another, each given as its difference from the same base."""
    reverted = {path: (after, before) for path, (before, after) in first.items()}
    moved = {path: (first[path][1], pair[1]) if path in first else pair for path, pair in second.items()}
    return reverted | moved


def visible(delta: Delta) -> Delta:
    """A difference as people think of it: a folder that comes or goes with its contents is implied."""
    delta = differing(delta)
    filled = {parent_of(path) for path in delta}
    shown: Delta = {}
    for path, (before, after) in sorted(delta.items()):
        if path in filled and is_folder(before) != is_folder(after):
            before, after = (None, after) if is_folder(before) else (before, None)
        if before or after:
            shown[path] = (before, after)
    return shown
