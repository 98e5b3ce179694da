"""The three-way comparison: what we left in the folder, what we want there, and what is there now."""

import os
from collections.abc import Callable, Mapping
from functools import cache

from offline_agent.workspace.entries import SET_ID, Delta, Entry, content, is_folder
from offline_agent.workspace.paths import join, lineage, name_of, parent_of
from offline_agent.workspace.policy import repository_groups
from offline_agent.workspace.user_folder import UserFolder, may_change_mode


class Plan:
    """Sorts the wanted moves into steps to take, paths that are right already, and paths to leave alone."""

    def __init__(self, folder: UserFolder, moves: Delta, true_modes: Mapping[str, int]) -> None:
        self._folder, self._moves, self._true_modes = folder, moves, true_modes
        self._names = cache(lambda path: frozenset(folder.names(path)))
        self._found = cache(self._inspect)
        self.steps: Delta = {}  # (what is there, what to write)
        self.settled: set[str] = set()
        self.conflicts: dict[str, str] = {}
        self.withheld: dict[str, str] = {}
        for path, (expected, target) in moves.items():
            try:
                self._compare(path, expected, target)
            except PermissionError:
                self.conflicts[path] = "you may not read it"

    def _inspect(self, path: str) -> Entry | None:
        # Asking for the exact name matters where case is ignored: after `mv A a`, a is not there yet.
        parent = parent_of(path)
        if path and not (is_folder(self._found(parent)) and name_of(path) in self._names(parent)):
            return None
        entry = self._folder.inspect(path)
        return entry._replace(mode=self._true_modes[path]) if entry and path in self._true_modes else entry

    def _compare(self, path: str, expected: Entry | None, target: Entry | None) -> None:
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

    def _owned(self, path: str, target: Entry, found: Entry | None) -> Entry:
        """A replaced file keeps its owner. Under sudo, a new one belongs to the owner of its folder."""
        if found is None and os.geteuid() == 0:
            found = next(filter(is_folder, map(self._found, (*lineage(path), ""))))
        return target._replace(uid=found.uid, gid=found.gid) if found else target

    def prune(self, pending: Delta, refused: Delta, left_out: Callable[[str], bool]) -> None:
        """Drop each step that depends on one that will not be taken, until none is left to drop.

        `pending` is every move of the run, chosen or not, and `refused` what the policy holds back.
        """
        groups = repository_groups(self._moves)
        size = None
        while size != len(self.steps):
            size = len(self.steps)
            for path in sorted(self.steps):
                self._check_parent(path)
            for path in sorted(self.steps, reverse=True):
                self._check_emptied(path, lambda child: child in refused or left_out(child), pending)
            for group in groups:
                self._check_repository(group)
            self._check_moved(refused)

    def _drop(self, path: str, into: dict[str, str], reason: str) -> None:
        del self.steps[path]
        into[path] = reason

    def _check_parent(self, path: str) -> None:
        (found, target), parent = self.steps[path], parent_of(path)
        if content(found) == content(target):
            return
        if target and not is_folder(self.steps[parent][1] if parent in self.steps else self._found(parent)):
            self._drop(path, self.conflicts, f"{parent} is not a folder now")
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
            self._drop(path, self.conflicts, "it holds files from outside this run")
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

    def _check_moved(self, refused: Delta) -> None:
        """Do not complete half of a rename: a file stays if its content has nowhere to arrive."""
        blocked = {content(self._moves[path][1]): path for path in self.conflicts if path in self._moves}
        barred = {content(after): path for path, (_, after) in refused.items()}
        arriving = {content(target) for _, target in self.steps.values()}
        for path, (found, target) in list(self.steps.items()):
            deleted = found and not target and (found.size or found.kind == "link")  # empty files are all alike
            if deleted and (moved := content(found)) not in arriving:
                for places, into in ((blocked, self.conflicts), (barred, self.withheld)):
                    if moved in places and path in self.steps:
                        self._drop(path, into, f"it was moved to {places[moved]}, which was not written")
