"""The single operations that an apply or undo is made of, in their order."""

import secrets
from typing import NamedTuple

from offline_agent.workspace.entries import TreeEntry, content, is_folder
from offline_agent.workspace.keeping import Writes
from offline_agent.workspace.paths import join, lineage


class Move(NamedTuple):
    """A removal, an addition, or the replacement of one file or link by another."""

    path: str
    before: TreeEntry | None
    after: TreeEntry | None
    spare: str  # in the nearest folder that is there throughout
    source: str = ""  # for the second half of a rename, where the first half set the file aside
    rewrite: bool = False

    @property
    def staged(self) -> str:
        return self.source or f"{self.spare}.new"

    @property
    def aside(self) -> str:
        return f"{self.spare}.old"


def lay_out(writes: Writes) -> list[Move]:
    """Removals come first, children before parents, so that a name is free before it is taken."""
    token = secrets.token_hex(4)
    removals: list[tuple[str, TreeEntry | None, TreeEntry | None]] = []
    arrivals: list[tuple[str, TreeEntry | None, TreeEntry | None]] = []
    renamed = {*writes.renames, *writes.renames.values()}
    for path, (before, after) in sorted(writes.steps.items()):
        if content(before) == content(after):
            continue
        if before and after and not (is_folder(before) or is_folder(after) or path in renamed):
            arrivals.append((path, before, after))
        else:
            removals += [(path, before, None)] if before else []
            arrivals += [(path, None, after)] if after else []
    moving = {path for path, _, _ in removals + arrivals}
    moves: list[Move] = []
    aside: dict[str, str] = {}
    # Taking a rewrite back needs room on the disk. So rewrites are made first, and hold up no other way back.
    ordered = sorted(removals[::-1] + arrivals, key=lambda move: move[0] not in writes.rewrites)
    for number, (path, before, after) in enumerate(ordered):
        steady = next((above for above in lineage(path) if above not in moving), "")
        source = aside[writes.renames[path]] if after and path in writes.renames else ""
        spare = join(steady, f".offline-agent-{token}-{number}")
        moves.append(move := Move(path, before, after, spare, source, path in writes.rewrites))
        if not after:
            aside[path] = move.aside
    return moves
