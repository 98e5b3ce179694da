"""Which of a run's changes may reach the user's folder."""

from collections import defaultdict
from collections.abc import Callable

from offline_agent.workspace.entries import SET_ID, Delta, Notice, TreeEntry, differing, identity, is_folder
from offline_agent.workspace.paths import git_root, lineage, parent_of

INSIDE_GIT = "changes inside .git are never applied"


def screen(delta: Delta, left_out: Callable[[str], bool]) -> tuple[Delta, dict[str, str], list[Notice]]:
    """The changes to make, those refused with the reason, and those made without their set-id bits."""
    delta = differing(delta)
    moved = _moved_repositories(delta)
    removed_links = {_link_key(path, old) for path, (old, new) in delta.items() if old and old.kind == "link"}
    allowed: Delta = {}
    refused: dict[str, str] = {}
    stripped: list[Notice] = []
    for path, (before, after) in delta.items():
        if git_root(path) and path not in moved:
            refused[path] = INSIDE_GIT
        elif any(map(left_out, lineage(path))):
            refused[path] = "it was left out of the run"
        elif after and after.kind == "special":
            refused[path] = "it is a socket or FIFO, or is nested too deeply"
        elif after and _leads_out(path, after) and _link_key(path, after) not in removed_links:
            refused[path] = "it is a new link that leads outside the folder"
        elif after and after.mode & SET_ID:
            stripped.append(Notice(path, "set-id bits are never applied"))
            allowed[path] = (before, after._replace(mode=after.mode & ~SET_ID))
        else:
            allowed[path] = (before, after)
    return differing(allowed), refused, stripped


def repository_groups(delta: Delta) -> list[dict[str, list[str]]]:
    """The changed paths under each `.git`, with those that hold the same files put together."""
    members = defaultdict(list)
    for path in delta:
        if root := git_root(path):
            members[root].append(path)
    groups: dict[object, dict[str, list[str]]] = defaultdict(dict)
    for root, paths in members.items():
        files = frozenset((path[len(root) :], identity(delta[path][0] or delta[path][1])) for path in paths)
        groups[files][root] = paths
    return list(groups.values())


def _moved_repositories(delta: Delta) -> set[str]:
    """Paths under a `.git` that went, unchanged, from a folder that is gone to a folder that is new."""
    moved: set[str] = set()
    for group in repository_groups(delta):
        left, arrived = [], []
        for root, paths in sorted(group.items()):
            was, now = map(is_folder, delta.get(parent_of(root), (None, None)))
            if was and not now:
                left.append(paths)
            elif now and not was:
                arrived.append(paths)
        for old, new in zip(left, arrived, strict=False):
            moved.update(old, new)
    return moved


def _leads_out(path: str, entry: TreeEntry) -> bool:
    if entry.kind != "link":
        return False
    parts = [part for part in entry.data.split("/") if part not in ("", ".")]
    climbs = parts.count("..")
    # A `..` after a name could climb out of another link, so the text alone would prove nothing.
    return entry.data.startswith("/") or climbs > path.count("/") or ".." in parts[climbs:]


def _link_key(path: str, link: TreeEntry) -> tuple[str, int]:
    """Equal for a link of the user's that was only moved, and reaches no further than it did."""
    return link.data, 0 if link.data.startswith("/") else path.count("/")
