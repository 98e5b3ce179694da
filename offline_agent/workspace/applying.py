"""Moving the user's folder to a checkpoint. An undo is a move to the base."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.linux.files import sync_file_system
from offline_agent.workspace import disk, journal, policy
from offline_agent.workspace.choosing import choose
from offline_agent.workspace.entries import Notice, Report, between, differing, is_folder
from offline_agent.workspace.history import CheckpointHistory
from offline_agent.workspace.ledger import Ledger
from offline_agent.workspace.moves import find_moves, list_changes, unmoved_contents
from offline_agent.workspace.objects import Objects
from offline_agent.workspace.paths import folded, git_root, join, lineage, parent_of, shown
from offline_agent.workspace.plan import Limits, Plan
from offline_agent.workspace.user_folder import UserFolder


@dataclass(frozen=True)
class Applier:
    source: Path
    state: Path
    history: CheckpointHistory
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
        barred = {path: delta[path] for path in refused}
        moves = {new: old for new, old in find_moves(pending | barred).items() if old in pending}
        chosen = choose(only, self.source, pending | barred, differing(delta) | ledger.placed, moves)
        due = {path: pair for path, pair in sorted(pending.items()) if path in chosen}

        def can_return(path: str) -> bool:
            original = due[path][1]
            return path not in wanted and bool(
                original and (original.kind == "link" or self.objects.has(original.data))
            )

        folder = UserFolder(self.source)
        changes = journal.Journal(self.state, folder, self.objects)
        new = {path for path, (expected, _) in due.items() if not expected}
        changes.unlock({above for path in due for above in lineage(path)} - new)
        plan = Plan(folder, due, moves, changes.old_modes)
        held_back = {path: pair for path, pair in barred.items() if path in chosen}
        plan.prune(
            Limits(pending, held_back, lambda path: path in refused or self.left_out(path), ledger.placed, can_return)
        )
        held = {git_root(path) or path: refused[path] for path in held_back}
        withheld = _notices(held | plan.withheld) + [notice for notice in stripped if notice.path in chosen]
        updated = ledger.after(plan, wanted, None if checkpoint == self.history.base else checkpoint, folder.attributes)
        if plan.steps or updated != ledger:
            writes = plan.writes()
            ledger.bring_back(writes, wanted)
            self._secure(unmoved_contents(writes.steps, writes.renames))
            try:
                changes.commit(writes, vars(updated))
            except journal.Overtaken as error:
                return Report([], _notices(plan.conflicts | {error.path: _why_overtaken(folder, error.path)}), withheld)
        return Report(list_changes(plan.steps, moves), _notices(plan.conflicts), withheld)

    def _secure(self, needed: dict[str, str]) -> None:
        """Both sides must be sound and on the disk before the first write, or there is no way back."""
        self.objects.secure(needed)
        files = [*(self.objects.folder / digest for digest in needed), *self.history.records()]
        if len(files) > disk.FLUSH_SINGLY:
            with disk.opened(self.state, os.O_RDONLY) as state:
                sync_file_system(state)
        else:
            for path in (
                *files,
                self.objects.folder,
                self.history.folder,
                self.state / "workspace",
                self.state,
            ):
                disk.flush_path(path)


def _why_overtaken(folder: UserFolder, path: str) -> str:
    parent = parent_of(path)
    beside = [join(parent, name) for name in folder.names(parent)] if is_folder(folder.inspect(parent)) else []
    if path not in beside and (twin := next((other for other in beside if folded(other) == folded(path)), None)):
        return f"this disk takes its name for that of {shown(twin)}, so nothing was written"
    return "it changed just now, so nothing was written"


def _notices(reasons: dict[str, str]) -> list[Notice]:
    return [Notice(path, reason) for path, reason in sorted(reasons.items())]
