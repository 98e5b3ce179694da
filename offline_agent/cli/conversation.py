"""A chat: goals and slash commands, a line at a time.

Goals whose changes are not applied yet make up one run, so that each sees the last one's files and `apply` takes them
all. Once nothing is waiting, the next goal starts a new run, from the folder as it is then.
"""

import difflib
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from typer import Exit

from offline_agent import review
from offline_agent.agent import Job, run_job
from offline_agent.agent.runtime.job import Turn
from offline_agent.agent.runtime.resume import follow_up
from offline_agent.agent.runtime.turns import TURNS_TOLD, latest_turn
from offline_agent.cli import changes, questions
from offline_agent.cli.terminal import interactive, line_history, print_json, read_line, say
from offline_agent.cli.view import show_left_alone
from offline_agent.cli.viewer import Viewer
from offline_agent.engine import Model
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.runs.events import BY_USER, Moved
from offline_agent.runs.log import RunFolder
from offline_agent.runs.result import Result
from offline_agent.runs.store import RunStore
from offline_agent.workspace import Workspace

_HELP = """\
Type a goal, or:
  /diff             what the goals have changed
  /apply [PATH...]  put the changes in your folder
  /pick             the same, asking about each file
  /undo             take the last changes out of your folder, or drop the last goal's
  /history          the goals so far
  /quit             or Ctrl-D. Ctrl-C stops only the goal at hand."""


@dataclass(frozen=True)
class _Exchange:
    goal: str
    result: Result
    run: RunFolder
    start: int  # the step that it started from
    changed: bool
    told: Turn  # as a follow-up hears of it


class Conversation:
    def __init__(self, job: Job, model: Model, store: RunStore, as_json: bool) -> None:
        # Nobody is asked after each goal: that is what /apply is for.
        self._job = replace(job, apply="yes" if job.apply == "yes" else "no")
        self._model, self._store, self._as_json = model, store, as_json
        self._turns: list[_Exchange] = []
        self._commands: dict[str, Callable[[list[str]], None]] = {
            "/diff": lambda _: changes.diff(self._last_changed().run.id),
            "/apply": lambda paths: changes.apply(self._last_changed().run.id, paths),
            "/pick": self._pick,
            "/undo": self._undo,
            "/history": self._history,
            "/help": lambda _: say(_HELP),
        }

    def hold(self) -> None:
        say(f"Chat with {self._model.name} on a copy of {self._job.workspace}. /help lists the commands.", "dim")
        try:
            with line_history(home_dir() / "chat_history", [*self._commands, "/quit"]):
                while (line := self._next_line()) not in ("/quit", "/exit"):
                    self._act(line)
        finally:
            if run := self._waiting():
                say(f"Some changes are not applied. To put them in: offline-agent apply {run.id}")

    def _next_line(self) -> str:
        while True:
            try:
                line = read_line("\n> " if interactive() else "", into_history=True)
            except KeyboardInterrupt:
                if not interactive():
                    raise
                say("To leave, type /quit or press Ctrl-D.", "dim")
            else:
                if line is None or line.strip():
                    return "/quit" if line is None else line.strip()

    def _act(self, line: str) -> None:
        name = line.split()[0]
        try:
            if name in self._commands:
                self._commands[name](_words(line)[1:])
            elif name.startswith("/") and name[1:].isalpha():
                near = difflib.get_close_matches(name, self._commands, n=1) or ["/help"]
                say(f"There is no {name}: did you mean {near[0]}?", "red")
            else:
                self._work(line)
        except UserError as error:
            say(str(error), "red")
        except Exit:
            pass  # a conflict, which has been told
        except KeyboardInterrupt:
            if not interactive():
                raise

    def _work(self, goal: str) -> None:
        job = replace(self._job, goals=(goal,))
        if self._turns:
            job = replace(job, earlier=tuple(turn.told for turn in self._turns[-TURNS_TOLD:]))
        with Viewer(self._as_json) as viewer:
            viewer.waiting("Copying the folder")
            # With --apply yes, what waits is the work of a goal that failed, and must not go in with the next.
            if job.apply != "yes" and (run := self._waiting()):
                with run.held():
                    result = follow_up(run, job, self._model, viewer)
            else:
                result = run_job(job, self._model, viewer)
                run = self._store.find(result.run_id)
        told = latest_turn(run)
        self._turns.append(_Exchange(goal, result, run, told.start, told.before != told.after, told))
        show_left_alone(result.conflicts, result.withheld)
        if self._as_json:
            print_json(result.model_dump())
        if self._turns[-1].changed:
            say("Applied. /undo takes it back." if result.applied else "/apply puts it in your folder, /undo drops it.")
        if result.status == "interrupted" and not interactive():
            raise KeyboardInterrupt

    def _waiting(self) -> RunFolder | None:
        """The latest run that changed something, if its changes are not in the folder."""
        run = next((turn.run for turn in reversed(self._turns) if turn.changed), None)
        if run is None or not run.log.exists():
            return None
        workspace = Workspace.open(run.checkpoints)
        return run if (run.history().checkpoint or workspace.base) != (workspace.applied or workspace.base) else None

    def _last_changed(self) -> _Exchange:
        if turn := next((turn for turn in reversed(self._turns) if turn.changed), None):
            return turn
        raise UserError("No goal has changed a file.")

    def _pick(self, _: list[str]) -> None:
        run = self._last_changed().run
        workspace = Workspace.open(run.checkpoints)
        paths = questions.about_each(review.choices(workspace, run.history().checkpoint or workspace.base))
        if paths is not None:
            changes.apply(run.id, list(paths))

    def _undo(self, _: list[str]) -> None:
        turn = self._last_changed()
        if Workspace.open(turn.run.checkpoints).applied:
            changes.undo(turn.run.id)
            turn = next(first for first in self._turns if first.run == turn.run)
        else:
            with turn.run.held():
                turn.run.append(Moved(to_step=turn.start, reason=BY_USER))
            say(f"Dropped the changes for: {turn.goal}")
        del self._turns[self._turns.index(turn) :]

    def _history(self, _: list[str]) -> None:
        for number, turn in enumerate(self._turns, 1):
            say(f"{number}. {turn.goal}", "bold")
            say(f"   {turn.result.status}, in run {turn.run.id}: {turn.result.answer}")
        if not self._turns:
            say("No goal yet.")


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise UserError("A quote is not closed: put a path that has spaces or a ' in double quotes.") from error
