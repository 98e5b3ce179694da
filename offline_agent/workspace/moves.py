"""Telling which of the differences between two trees are one thing under a new name."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Mapping

from offline_agent.workspace.entries import Change, Delta, TreeEntry, content, is_folder, visible
from offline_agent.workspace.paths import name_of, parent_of

_Clue = Callable[[str, TreeEntry], Hashable]  # None where it says nothing

# For what was copied and then deleted, strongest first. Empty files are all alike, so they need more than content.
_LIKENESSES: tuple[_Clue, ...] = (
    lambda path, entry: (name_of(path), entry.mtime),
    lambda path, entry: entry.mtime,
    lambda path, entry: name_of(path),
    lambda path, entry: True if entry.size or entry.kind == "link" else None,
)


def find_moves(delta: Delta) -> dict[str, str]:
    """New path -> old path, for each file, link and folder that moved with its content unchanged.

    A rename that was seen counts even if it takes a name that was in use, as in a swap or a renumbering.
    """
    changed = {path: pair for path, pair in sorted(delta.items()) if content(pair[0]) != content(pair[1])}
    left = {path: before for path, (before, _) in changed.items() if before and before.kind != "special"}
    arrived = {path: after for path, (_, after) in changed.items() if after}
    moves = _pair(left, arrived, lambda path, entry: entry.origin or path)
    sources = set(moves.values())
    moves = {new: old for new, old in moves.items() if not _is_backup(new, old, changed, moves, sources)}
    gone = {path: entry for path, entry in left.items() if not (is_folder(entry) or changed[path][1])}
    new = {path: entry for path, entry in arrived.items() if not changed[path][0]}
    for clue in _LIKENESSES:
        moves |= _pair(gone, new, clue)
    return moves | _folders_of(moves, left, arrived)


def list_changes(delta: Delta, moves: Mapping[str, str] | None = None) -> list[Change]:
    moves = find_moves(delta) if moves is None else moves
    changes, shown = [], visible(delta)
    for path, (before, after) in shown.items():
        if after:
            source = moves[path] if moves.get(path) in shown else None
            changes.append(Change(path, "modified" if before else "added", after.kind, source))
        elif before:
            changes.append(Change(path, "deleted", before.kind))
    return changes


def unmoved_contents(delta: Delta, moves: Mapping[str, str]) -> dict[str, str]:
    """The contents that it takes a stored copy to go either way, each with one path to call it by in a message."""
    sources = set(moves.values())
    sides = [(path, before) for path, (before, _) in delta.items() if path not in sources]
    sides += [(path, after) for path, (_, after) in delta.items() if path not in moves]
    return {entry.data: path for path, entry in sides if entry and entry.kind == "file"}


def _is_backup(new: str, old: str, delta: Delta, targets: Container[str], sources: Container[str]) -> bool:
    """As `sed -i.bak` makes one, or as an undo takes it back. To people that is an edit and a copy, and no move."""
    moved = delta[new][1]
    home = (moved and moved.origin) or new
    edited = all(entry and entry.kind == "file" for entry in delta.get(home, (None,)))
    return edited and home in (old, new) and not (home in targets and home in sources)


def _pair(left: dict[str, TreeEntry], arrived: dict[str, TreeEntry], clue: _Clue) -> dict[str, str]:
    """Match those of one content and one clue, in order, and take them out of both tables."""
    waiting = defaultdict(list)
    for path, entry in reversed(left.items()):
        if (key := clue(path, entry)) is not None:
            waiting[content(entry), key].append(path)
    pairs = {}
    for path, entry in list(arrived.items()):
        if matches := waiting.get((content(entry), clue(path, entry))):
            pairs[path] = matches.pop()
            del arrived[path], left[pairs[path]]
    return pairs


def _folders_of(
    moves: Mapping[str, str], left: Mapping[str, TreeEntry], arrived: Mapping[str, TreeEntry]
) -> dict[str, str]:
    """A folder that is gone became a new one, if all that moved out of it went there and nothing else did."""
    went, came = defaultdict(set), defaultdict(set)
    for new, old in moves.items():
        while (new := parent_of(new)) and (old := parent_of(old)):
            went[old].add(new)
            came[new].add(old)
        if not new and (old := parent_of(old)):
            went[old].add(new)
    only = {new: min(olds) for new, olds in came.items() if len(olds) == 1 and len(went[min(olds)]) == 1}
    return {new: old for new, old in only.items() if is_folder(arrived.get(new)) and is_folder(left.get(old))}
