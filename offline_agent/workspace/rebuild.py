"""Making the private copy again for a run that goes on, from a folder that may have changed meanwhile.

A path that the run never touched is taken as it is now. One that it did touch must be as the run found or left it.
"""

from collections.abc import Iterable, Mapping

from offline_agent.workspace.entries import Delta, TreeEntry, content, is_folder
from offline_agent.workspace.history import base_id
from offline_agent.workspace.intake import LARGE
from offline_agent.workspace.paths import parent_of
from offline_agent.workspace.private_copy import PrivateCopy


def clashes(copy: PrivateCopy, deltas: Iterable[Delta], placed: Delta) -> list[str]:
    """The paths where the user's changes and those of these checkpoints cannot both stand."""
    found, emptied, touched = set(), set(), set()
    for delta in (*deltas, placed):
        for path, (before, after) in delta.items():
            touched.add(path)
            allowed = {content(before), *map(content, placed.get(path, ()))}
            if content(copy.original(path)) not in allowed:
                found.add(path)
            if not (is_folder(before) and is_folder(after)):
                emptied.add(path)
    # A file of the user's in a folder that the run removes would be removed along with it.
    found |= {path for path in copy.base if path not in touched and parent_of(path) in emptied}
    found |= {above for path in touched if (above := parent_of(path)) and above not in touched and _gone(copy, above)}
    return sorted(found)


def rebase(copy: PrivateCopy, deltas: Iterable[Delta]) -> None:
    """Give the touched paths their first state as the base, so that the old checkpoints mean what they meant."""
    for path, before in {path: pair[0] for delta in deltas for path, pair in delta.items()}.items():
        now = copy.base.pop(path, None)
        if before:
            copy.base[path] = before
        if before != now:
            copy.delta[path] = (before, now)


def fingerprint(tree: Mapping[str, TreeEntry]) -> str:
    """As when it was copied, before any large file was hashed."""
    unhashed = {path: entry._replace(data="") if entry.size > LARGE else entry for path, entry in tree.items()}
    return base_id(unhashed)


def _gone(copy: PrivateCopy, folder: str) -> bool:
    return not is_folder(copy.base.get(folder))
