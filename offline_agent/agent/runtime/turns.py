"""The earlier goals of a chat: what a follow-up is told of them, and taking the last one back."""

import os

from offline_agent.agent import prompts
from offline_agent.agent.runtime.job import Turn
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import Bench, Command, Observation
from offline_agent.errors import UserError
from offline_agent.runs.log import RunFolder
from offline_agent.runs.store import RunStore
from offline_agent.workspace import OutsideWorkspace, Workspace

TURNS_TOLD = 2


def latest_turn(run: RunFolder) -> Turn:
    history = run.history()
    base, result = Workspace.open(run.checkpoints).base, history.result
    before = history.steps[history.origin].checkpoint if history.origin else base
    asked = result.understood if result and result.understood else history.goals[-1]
    return Turn(asked, result.answer if result else "", run.id, history.origin, before, history.checkpoint or base)


def take_back(turn: Turn, steps: Stepper) -> str:
    """In the private copy, like any other change. Returns why it could not be done, or nothing."""
    if turn.before == turn.after:
        return ""
    if steps.checkpoint == turn.after and steps.has_been_at(turn.start, turn.before):
        steps.move(turn.start, "you asked to undo that")
        return ""
    step = steps.run(TakeBack(run_id=turn.run_id, before=turn.before, after=turn.after))
    return "" if step.ok else step.output


class TakeBack(Command):
    """put back what an earlier run changed"""

    name, replayed = "take_back", False
    run_id: str
    before: str
    after: str

    def run(self, bench: Bench) -> Observation:
        try:
            self._restore(Workspace.open(RunStore().find(self.run_id).checkpoints), bench.workspace)
        except (OSError, UserError, OutsideWorkspace) as error:
            return Observation(False, prompts.render("cannot_take_back", why=error, run=self.run_id))
        return Observation(True, "")

    def _restore(self, earlier: Workspace, copy: Workspace) -> None:
        changes = earlier.changes(self.after, self.before)
        moved = {change.moved_from for change in changes}
        for change in (change for change in changes if change.kind != "folder"):
            target = copy.resolve(change.path)
            if change.moved_from and not os.path.lexists(home := copy.resolve(change.moved_from)):
                home.parent.mkdir(parents=True, exist_ok=True)
                target.rename(home)
            elif change.path not in moved:
                now = target.read_bytes() if target.exists() else None
                if now != (None if change.change == "deleted" else earlier.read(self.after, change.path)):
                    raise UserError(f"{change.path} has changed since")
                target.parent.mkdir(parents=True, exist_ok=True)
                data = None if change.change == "added" else earlier.read(self.before, change.path)
                target.unlink() if data is None else target.write_bytes(data)
        # The deepest first. A folder that the user has put something in since stays.
        for path, (old, new) in sorted(earlier.delta(self.after, self.before).items(), reverse=True):
            target = copy.resolve(path)
            if old and old.kind == "folder":
                target.mkdir(parents=True, exist_ok=True)
            elif not old and new and new.kind == "folder" and target.is_dir() and not any(target.iterdir()):
                target.rmdir()
