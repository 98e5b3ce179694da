"""The three-way comparison: what we left in the folder, what we want there, and what is there now."""

import os
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from functools import cache

from offline_agent.workspace.entries import SET_ID, Delta, Pair, TreeEntry, content, is_folder
from offline_agent.workspace.keeping import LINKED, Writes, add_moves, is_edit, sort_edits, unfit_to_move
from offline_agent.workspace.paths import git_root, join, lineage, name_of, parent_of, shown
from offline_agent.workspace.policy import repository_groups
from offline_agent.workspace.user_folder import UserFolder, may_change_mode

IN_USE = "it holds files from outside this run"


@dataclass(frozen=True)
class Limits:
    """What decides whether a step can be taken, beside the state of the folder."""

    pending: Delta  # every change that is still to be made, chosen or not
    refused: Delta  # the chosen changes that the policy holds back
    protected: Callable[[str], bool]  # whether a path is never deleted
    placed: Container[str]  # the paths that the run has changed in the folder so far
    can_return: Callable[[str], bool]  # whether an original of the user's is due there, and the store has a copy


class Plan:
    """Sorts the wanted changes into steps to take, paths that are right already, and paths to leave alone."""

    def __init__(
        self, folder: UserFolder, changes: Delta, moves: Mapping[str, str], true_modes: Mapping[str, int]
    ) -> None:
        self._folder, self._changes, self._true_modes = folder, changes, true_modes
        self._moves = {new: old for new, old in moves.items() if old in changes or new in changes}
        self._names = cache(lambda path: frozenset(folder.names(path)))
        self._found = cache(self._inspect)
        self.steps: Delta = {}  # (what is there, what to write)
        self.settled: set[str] = set()
        self.conflicts: dict[str, str] = {}
        self.withheld: dict[str, str] = {}
        for path, (expected, target) in changes.items():
            try:
                self._compare(path, expected, target)
            except PermissionError:
                self.conflicts[path] = "you may not read it"
        for new, old in self._moves.items():
            self._carry_mode(new, old)
        moving = {*self._moves, *self._moves.values()}
        edits = {path: step for path, step in self.steps.items() if is_edit(step) and path not in moving}
        self._replaced, self._rewritten, unkept = sort_edits(folder, edits)
        for path, reason in (unkept | unfit_to_move(folder, self.steps, self._moves)).items():
            self._drop(path, self.withheld, reason)

    def writes(self) -> Writes:
        """How to take the steps that are left."""
        writes = Writes(dict(self.steps), attributes=dict(self._replaced))
        for first, *other_names in self._rewritten:
            writes.rewrites.add(first)
            for name in other_names:
                writes.steps.pop(name, None)
        writes.edits = writes.rewrites | self._replaced.keys()
        add_moves(writes, self._folder, self._moves)
        return writes

    def _inspect(self, path: str) -> TreeEntry | None:
        # Asking for the exact name matters where case is ignored: after `mv A a`, a is not there yet.
        parent = parent_of(path)
        if path and not (is_folder(self._found(parent)) and name_of(path) in self._names(parent)):
            return None
        entry = self._folder.inspect(path)
        return entry._replace(mode=self._true_modes[path]) if entry and path in self._true_modes else entry

    def _compare(self, path: str, expected: TreeEntry | None, target: TreeEntry | None) -> None:
        found = self._found(path)
        if content(found) not in (content(expected), content(target)):
            how = "deleted" if not found else "changed" if expected else "created"
            self.conflicts[path] = f"it was {how} outside this run"
            return
        if found and expected and target and found.kind == expected.kind == target.kind:
            if expected.mode == target.mode:
                target = target._replace(mode=found.mode & ~SET_ID)
            elif found.mode & ~SET_ID not in (expected.mode, target.mode):
                self.conflicts[path] = "its permissions were changed outside this run"
                return
        if content(found) != content(target):
            self.steps[path] = (found, target and self._owned(path, target, found))
        elif not (found and expected and target) or found.kind != expected.kind or found.mode & ~SET_ID == target.mode:
            self.settled.add(path)
        elif may_change_mode(found.uid):
            self.steps[path] = (found, target)
        else:
            self.conflicts[path] = "only its owner may change its permissions"

    def _owned(self, path: str, target: TreeEntry, found: TreeEntry | None) -> TreeEntry:
        """A replaced file keeps its owner. Under sudo, a new one belongs to the owner of its folder."""
        if found is None and os.geteuid() == 0:
            found = next(filter(is_folder, map(self._found, (*lineage(path), ""))))
        return target._replace(uid=found.uid, gid=found.gid) if found else target

    def _carry_mode(self, new: str, old: str) -> None:
        """A moved file has the mode that it has now, unless the run changed that."""
        if not (self._is_written(new) and self._is_written(old)):
            return
        (there, target), found, expected = self.steps[new], self.steps[old][0], self._changes[old][0]
        if not (target and found and expected):
            return
        if expected.mode == target.mode:
            self.steps[new] = (there, target._replace(mode=found.mode))
        elif found.mode & ~SET_ID not in (expected.mode, target.mode):
            self._drop(old, self.conflicts, "its permissions were changed outside this run")

    def prune(self, limits: Limits) -> None:
        """Drop each step that depends on one that will not be taken, until none is left to drop."""
        groups = repository_groups(self._changes)
        size = None
        while size != len(self.steps):
            size = len(self.steps)
            for path in sorted(self.steps):
                self._check_parent(path)
            for path in sorted(self.steps, reverse=True):
                self._check_emptied(path, limits.protected, limits.pending)
            self._check_moves(limits)
            self._check_names()
            for group in groups:
                self._check_repository(group)
            self._check_deletions(limits)
            self._check_shortenings(limits)

    def _is_written(self, path: str) -> bool:
        return path in self.steps and content(self.steps[path][0]) != content(self.steps[path][1])

    def _drop(self, path: str, into: dict[str, str], reason: str) -> None:
        del self.steps[path]
        into[path] = reason

    def _check_parent(self, path: str) -> None:
        (found, target), parent = self.steps[path], parent_of(path)
        if content(found) == content(target):
            return
        if target and not is_folder(self.steps[parent][1] if parent in self.steps else self._found(parent)):
            self._drop(path, self.conflicts, f"{shown(parent)} is not a folder now")
        elif is_folder(self._found(parent)) and not self._folder.writable(parent):
            self._drop(path, self.conflicts, "you may not write to its folder")

    def _check_emptied(self, path: str, protected: Callable[[str], bool], pending: Delta) -> None:
        found, target = self.steps[path]
        if not is_folder(found) or is_folder(target):
            return
        try:
            staying = [child for name in self._names(path) if (child := join(path, name)) not in self.steps]
        except PermissionError:
            self._drop(path, self.conflicts, "you may not read it")
            return
        if any(child not in pending and not protected(child) for child in staying):
            self._drop(path, self.conflicts, IN_USE)
        elif any(protected(child) or child in self.withheld for child in staying):
            self._drop(path, self.withheld, "it holds files that are never deleted")
        elif staying and target:
            self._drop(path, self.conflicts, "it is a folder that still holds files")
        elif staying:
            del self.steps[path]  # what keeps it is reported itself, or was not chosen

    def _check_repository(self, group: dict[str, list[str]]) -> None:
        """Half a repository is worse than none, so one that has changed stays whole where it is."""
        paths = [path for members in group.values() for path in members]
        if any(path not in self.steps for path in paths) and not self.settled.issuperset(paths):
            for path in paths:
                self.steps.pop(path, None)
                self.conflicts.pop(path, None)
                self.settled.discard(path)
            self.conflicts |= dict.fromkeys(group, "the repository changed outside this run, so it was not moved")

    def _check_names(self) -> None:
        """The names of one file are written together or not at all."""
        for names in [names for names in self._rewritten if not all(name in self.steps for name in names)]:
            self._rewritten.remove(names)
            for name in self.steps.keys() & names:
                self._drop(name, self.withheld, LINKED)

    def _check_moves(self, limits: Limits) -> None:
        """Do not make half of a move. In a renumbering, one file that stays holds up those on either side."""
        went_to = {old: new for new, old in self._moves.items()}
        waiting = list(self._moves)
        while waiting:
            if (new := waiting.pop()) not in self._moves or (old := self._moves[new]) not in self._changes:
                continue
            if is_folder(self._changes[old][0]) or self._is_written(new) == self._is_written(old):
                continue
            if self._is_written(new) and limits.can_return(new):
                del self._moves[new]
            elif self._is_written(new):
                into = self.withheld if old in self.withheld else self.conflicts
                self._drop(new, into, f"it comes from {shown(old)}, which has changed, is gone or has to stay")
                waiting += [went_to[new]] if new in went_to else []
            elif new not in self.settled and new not in self.steps:
                into = self.conflicts if new in self.conflicts else self.withheld
                self._drop(old, into, f"it was moved to {shown(new)}, which was not written")
                waiting.append(old)

    def _check_deletions(self, limits: Limits) -> None:
        """What a run deletes may live on in what it wrote, as after a merge, so it stays until all that is written.

        A file that the run itself put there waits only for one of the user's that cannot come back.
        """
        barred = [path for path in (*self.withheld, *limits.refused) if self._holds_data(path, limits.refused)]
        stuck = [*sorted(self.conflicts), *sorted(barred)]
        missing = [path for path in stuck if path in limits.placed and self._holds_data(path, {}, new=True)]
        moving = {old for new, old in self._moves.items() if self._is_written(new)}
        for path, (found, target) in list(self.steps.items()):
            lost = found and not is_folder(found) and path not in moving and self._is_written(path)
            deleted = lost and (not target or is_folder(target) or path in self._moves)
            if deleted and (causes := missing if path in limits.placed else stuck):
                into = self.conflicts if causes[0] in self.conflicts else self.withheld
                self._drop(path, into, f"it is not deleted until {shown(causes[0])} is settled")

    def _check_shortenings(self, limits: Limits) -> None:
        """What a run takes out of one file may have gone into another, as when paid rows move to an archive."""
        unwritten = {path: self._changes.get(path) for path in (*self.conflicts, *self.withheld)} | limits.refused
        grown = sorted(path for path, pair in unwritten.items() if pair and not git_root(path) and _growth(pair) > 0)
        if grown := [path for path in grown if path not in self._moves]:
            into = self.conflicts if grown[0] in self.conflicts else self.withheld
            moving = {*self._moves, *self._moves.values()}
            for path, step in list(self.steps.items()):
                if is_edit(step) and path not in moving and _growth(step) < 0:
                    self._drop(path, into, f"it is not shortened until {shown(grown[0])} is settled")

    def _holds_data(self, path: str, refused: Delta, *, new: bool = False) -> bool:
        """Whether the run leaves a file there. What git writes for itself is withheld always, and holds up nothing."""
        before, after = refused.get(path) or self._changes.get(path, (None, None))
        return bool(after and after.kind == "file" and not git_root(path) and not (new and before))


def _growth(pair: Pair) -> int:
    before, after = (entry.size if entry and entry.kind == "file" else 0 for entry in pair)
    return after - before
