"""From the paths that a user names to the changes that they stand for."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from offline_agent.errors import UserError
from offline_agent.workspace import policy
from offline_agent.workspace.entries import Delta, is_folder
from offline_agent.workspace.paths import folded, lineage, parent_of, shown


def choose(
    only: Sequence[str], source: Path, pending: Delta, known: Collection[str], moves: Mapping[str, str]
) -> set[str]:
    """The named paths and all under them, with whatever cannot be left out when they go."""
    given = {posixpath.normpath(path).removeprefix(f"{source}/") for path in only}
    if not given or given & {".", str(source)}:
        return set(known)
    named = _spelled_as_in(given, {above for path in known for above in lineage(path)}, moves)
    waiting = [path for path in known if not named.isdisjoint(lineage(path))]
    needs, chosen = _needs(pending, moves), set()
    while waiting:
        if (path := waiting.pop()) not in chosen:
            chosen.add(path)
            waiting += needs[path]
    return chosen


def _needs(pending: Delta, moves: Mapping[str, str]) -> defaultdict[str, list[str]]:
    """Both ends of a move, whole repositories, the folders that come or go above, and all in one that is replaced."""
    needs: defaultdict[str, list[str]] = defaultdict(list)
    together = [[path for paths in group.values() for path in paths] for group in policy.repository_groups(pending)]
    together += [[new, old] for new, old in moves.items() if new in pending and not is_folder(pending[new][1])]
    for first, *others in together:
        needs[first] += others
        for path in others:
            needs[path].append(first)
    for path in pending:
        for above in lineage(parent_of(path)):
            before, after = pending.get(above, (None, None))
            if is_folder(before) != is_folder(after):
                needs[path].append(above)
            if above in moves and is_folder(before):
                needs[above].append(path)
    return needs


def _spelled_as_in(given: Iterable[str], paths: set[str], moves: Mapping[str, str]) -> set[str]:
    """The exact name if there is one, else the one that looks the same, else the one in another letter case."""
    alike = defaultdict(list)
    for path in sorted(paths):
        alike[folded(path)].append(path)
    named: set[str] = set()
    for name in sorted(given):
        near = [name] if name in paths else alike[folded(name)]
        near = [path for path in near if normalize("NFC", path) == normalize("NFC", name)] or near
        if not near:
            raise UserError(f"The run has no change at {shown(name)}: name a path as `diff` shows it.")
        if len(near) > 1 and not any({path, moves.get(path)} == set(near) for path in near):
            raise UserError(f"{shown(name)} could be {' or '.join(map(shown, near))}: spell it as `diff` does.")
        named.update(near)
    return named
