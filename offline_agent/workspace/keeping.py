"""How to take each step so that a file keeps what a checkpoint does not hold: its owner, attributes and other names."""

import os
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from offline_agent.linux.attributes import Attributes, can_be_copied
from offline_agent.workspace.entries import Delta, Pair, TreeEntry, content
from offline_agent.workspace.paths import lineage, parent_of
from offline_agent.workspace.user_folder import UserFolder, may_change_mode

LINKED = "it has other names (hard links), which would change too or be split from it: make it a separate copy first"
NOT_OURS = "it belongs to someone else and you may not write to it, so an edit would change its owner"


@dataclass
class Writes:
    """The steps of an apply or undo. One that no other field names makes a new file, or removes one."""

    steps: Delta
    renames: dict[str, str] = field(default_factory=dict)  # new path -> old path
    edits: set[str] = field(default_factory=set)  # files that stay the same file, with other content
    rewrites: set[str] = field(default_factory=set)  # the edits that are written into the file that is there
    attributes: dict[str, Attributes] = field(default_factory=dict)  # for a new file or folder that stands for another


def is_edit(step: Pair) -> bool:
    found, target = step
    return bool(found and target and found.kind == target.kind == "file" and found.data != target.data)


def sort_edits(folder: UserFolder, edits: Delta) -> tuple[dict[str, Attributes], list[list[str]], dict[str, str]]:
    """Those to replace, each with its attributes; those to rewrite, by file; and those to withhold, with the reason.

    Replacing is atomic, so it is used wherever the new file can be given all that the old one has.
    """
    replaced, rewritten = {}, []
    withheld: dict[str, str] = {}
    names_of = defaultdict(list)
    for path in edits:
        if status := folder.status(path):
            names_of[status.st_dev, status.st_ino, status.st_nlink, status.st_uid, status.st_gid].append(path)
    for (_, _, links, uid, gid), names in names_of.items():
        attributes = folder.attributes(path := names[0])
        if links > len(names) or len({content(edits[name][1]) for name in names}) > 1:
            withheld |= dict.fromkeys(names, LINKED)
        elif links <= 1 and _can_own(uid, gid) and attributes is not None and all(map(can_be_copied, attributes)):
            replaced[path] = attributes
        elif may_change_mode(uid) or folder.may_rewrite(path):
            rewritten.append(names)
        else:
            withheld |= dict.fromkeys(names, NOT_OURS)
    return replaced, rewritten, withheld


def unfit_to_move(folder: UserFolder, steps: Delta, moves: Container[str]) -> dict[str, str]:
    """Files that were both moved and edited become new files. These would lose something by that, with the reason."""
    reasons = {}
    for path, (found, target) in steps.items():
        if found or not target or target.kind != "file" or path in moves or target.origin not in steps:
            continue
        original, left = steps[target.origin]
        if not left and _is_like(original, target) and (status := folder.status(target.origin)):
            if status.st_nlink > 1:
                reasons[path] = LINKED
            elif not _can_own(status.st_uid, status.st_gid):
                reasons[path] = (
                    "it was both moved and edited, which would change its owner: do each in a run of its own"
                )
    return reasons


def add_moves(writes: Writes, folder: UserFolder, moves: Mapping[str, str]) -> None:
    """Rename what can be renamed. A new thing that only takes an old one's place gets its owner and attributes.

    That is a file that was also edited or goes to another disk, and a folder whose old name has to stay.
    """
    steps = writes.steps
    made = {path: new for path, (old, new) in steps.items() if new and content(old) != content(new)}
    edited = {path: new.origin for path, new in made.items() if new.origin in steps and path not in writes.edits}
    for new, old in (edited | dict(moves)).items():
        if not (target := made.get(new)) or not (status := folder.status(old)):
            continue
        leaving = steps[old][0] if old in steps else None
        if new in moves and content(leaving) == content(target) and status.st_dev == _device(folder, parent_of(new)):
            writes.renames[new] = old
        elif new in moves or _is_like(leaving, target):
            steps[new] = (steps[new][0], target._replace(uid=status.st_uid, gid=status.st_gid))
            attributes = folder.attributes(old) or {}
            writes.attributes[new] = {name: value for name, value in attributes.items() if can_be_copied(name)}


def _is_like(entry: TreeEntry | None, other: TreeEntry) -> bool:
    return entry is not None and entry.kind == other.kind


def _device(folder: UserFolder, path: str) -> int:
    return next(status.st_dev for above in (*lineage(path), "") if (status := folder.status(above)))


def _can_own(uid: int, gid: int) -> bool:
    return os.geteuid() == 0 or (uid == os.geteuid() and gid in (os.getegid(), *os.getgroups()))
