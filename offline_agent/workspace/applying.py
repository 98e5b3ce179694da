"""Moving the user's folder to a checkpoint. An undo is a move to the base."""

import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.linux.files import sync_file_system
from offline_agent.workspace import disk, journal, policy
from offline_agent.workspace.entries import (
    SET_ID,
    Delta,
    Entry,
    Notice,
    Report,
    between,
    content,
    differing,
    digests,
    is_folder,
    pairs_from,
)
from offline_agent.workspace.history import History
from offline_agent.workspace.moves import list_changes
from offline_agent.workspace.objects import Objects
from offline_agent.workspace.paths import git_root, lineage
from offline_agent.workspace.plan import Plan
from offline_agent.workspace.user_folder import UserFolder


@dataclass(frozen=True)
class Ledger:
    """What this run has put in the user's folder, path by path, since an apply may be partial."""

    checkpoint: str | None = None
    placed: Delta = field(default_factory=dict)  # (base, what we put there)
    displaced: dict[str, Entry] = field(default_factory=dict)  # originals, with owner and full mode

    @classmethod
    def load(cls, state: Path) -> "Ledger":
        if not (state / journal.LEDGER).exists():
            return cls()
        record = disk.read_record(state / journal.LEDGER)
        displaced = {path: Entry(*fields) for path, fields in record["displaced"].items()}
        return cls(record["checkpoint"], pairs_from(record["placed"]), displaced)

    def after(self, plan: Plan, wanted: Delta, checkpoint: str | None) -> "Ledger":
        placed, displaced = dict(self.placed), dict(self.displaced)
        # A change that the user happened to make first is theirs, and is not ours to undo.
        for path in plan.steps.keys() | (plan.settled & placed.keys()):
            if path not in wanted:
                del placed[path]
                displaced.pop(path, None)
                continue
            if path not in placed and (original := plan.steps[path][0]):
                displaced[path] = original
            placed[path] = wanted[path]
        return Ledger((checkpoint or self.checkpoint) if placed else None, placed, displaced)

    def with_originals(self, steps: Delta, wanted: Delta) -> Delta:
        """An original comes back with the owner, time and set-id bits that it had."""
        restored = dict(steps)
        for path, (found, target) in steps.items():
            original = self.displaced.get(path)
            if target and original and path not in wanted and content(original) == content(target):
                mode = target.mode | original.mode & SET_ID if found else original.mode
                restored[path] = (found, original._replace(mode=mode))
        return restored


@dataclass(frozen=True)
class Applier:
    source: Path
    state: Path
    history: History
    objects: Objects
    left_out: Callable[[str], bool]

    def move_to(self, checkpoint: str, only: Sequence[str]) -> Report:
        if not self.source.is_dir() or self.source.is_symlink():
            raise UserError(f"The folder {self.source} is no longer there: put it back and try again.")
        with disk.explained(f"change {self.source}"), journal.exclusive():
            journal.settle(self.state)
            try:
                report = self._move(checkpoint, only)
            except BaseException:
                with suppress(OSError):  # the journal stays, for the next start
                    journal.settle(self.state)
                raise
            journal.settle(self.state)
            return report

    def _move(self, checkpoint: str, only: Sequence[str]) -> Report:
        ledger, delta = Ledger.load(self.state), self.history.delta(checkpoint)
        wanted, refused, stripped = policy.screen(delta, self.left_out)
        pending = differing(between(ledger.placed, wanted))
        chosen = self._choose(only, pending, differing(delta) | ledger.placed)
        moves = {path: pair for path, pair in sorted(pending.items()) if path in chosen}
        self._secure(digests(moves))

        changes = journal.Journal(self.state, UserFolder(self.source))
        new = {path for path, (expected, _) in moves.items() if not expected}
        changes.unlock({above for path in moves for above in lineage(path)} - new)
        plan = Plan(changes.folder, moves, changes.old_modes)
        plan.prune(pending, {path: delta[path] for path in refused}, self.left_out)
        held = {git_root(path) or path: why for path, why in refused.items() if path in chosen}
        withheld = _notices(held | plan.withheld) + [notice for notice in stripped if notice.path in chosen]
        updated = ledger.after(plan, wanted, None if checkpoint == self.history.base else checkpoint)
        if plan.steps or updated != ledger:
            try:
                changes.commit(ledger.with_originals(plan.steps, wanted), self.objects, vars(updated))
            except journal.Overtaken as error:
                reason = "it changed just now, or its name clashes with another's, so nothing was written"
                return Report([], _notices(plan.conflicts | {error.path: reason}), withheld)
        return Report(list_changes(plan.steps), _notices(plan.conflicts), withheld)

    def _choose(self, only: Sequence[str], pending: Delta, known: Delta) -> set[str]:
        """The named paths and all under them, the folders that come or go above, and whole repositories."""
        named = {posixpath.normpath(path).removeprefix(f"{self.source}/") for path in only}
        if not named or named & {".", str(self.source)}:
            return set(known)
        if unknown := named - {above for path in known for above in lineage(path)} - {"."}:
            raise UserError(f"The run has no change at {min(unknown)}: name a path as `diff` shows it.")
        chosen = {path for path in known if not named.isdisjoint(lineage(path))}
        for group in policy.repository_groups(pending):
            paths = [path for members in group.values() for path in members]
            if not chosen.isdisjoint(paths):
                chosen.update(paths)
        above = {folder for path in chosen for folder in lineage(path)} & pending.keys()
        return chosen | {path for path in above if is_folder(pending[path][0]) != is_folder(pending[path][1])}

    def _secure(self, needed: dict[str, str]) -> None:
        """Both sides must be sound and on the disk before the first write, or there is no way back."""
        self.objects.verify(needed)
        self.objects.keep(needed)
        files = [*(self.objects.folder / digest for digest in needed), *self.history.records()]
        if len(files) > disk.FLUSH_SINGLY:
            with disk.opened(self.state, os.O_RDONLY) as state:
                sync_file_system(state)
        elif files:
            for path in (
                *files,
                self.objects.folder,
                self.history.folder,
                self.state / "workspace",
                self.state,
            ):
                disk.flush_path(path)


def _notices(reasons: dict[str, str]) -> list[Notice]:
    return [Notice(path, reason) for path, reason in sorted(reasons.items())]
