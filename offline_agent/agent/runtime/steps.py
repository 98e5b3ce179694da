"""Running commands: approval, a checkpoint after each, and no trace of one that failed."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from offline_agent.agent import prompts
from offline_agent.agent.runtime.job import Advice, Job, Person, StopRun, Verdict
from offline_agent.agent.runtime.meter import Meter
from offline_agent.commands import Bench, Command, Observation
from offline_agent.commands.ask import AskUser
from offline_agent.errors import UserError
from offline_agent.runs.events import Event, Moved, Stepped
from offline_agent.runs.log import History
from offline_agent.runs.result import changed_paths
from offline_agent.workspace import Change

T = TypeVar("T")


@dataclass(frozen=True)
class Effect:
    before: str
    after: str
    changes: list[Change]
    output: str | None  # None where nothing could have been printed


# Looks at the effect of a command that ran without error, and names what is wrong with it.
Inspector = Callable[[Effect], str | None]
# A command, and the checkpoint that it ran on. For a risky one that is "": rolling the files back does not undo it.
_Key = tuple[str, str]


class Stepper:
    def __init__(self, job: Job, bench: Bench, meter: Meter, person: Person, emit: Callable[[Event], None]) -> None:
        self._job, self._meter, self._person, self._emit = job, meter, person, emit
        self.is_watched = person.is_there
        self.may_ask = person.is_there and job.approve != "none"
        self.bench = replace(bench, ask=self._ask) if self.may_ask else bench
        self.workspace = bench.workspace
        self.head = 0
        self.origin = self.workspace.base  # the checkpoint that the goal started from
        self.has_finished = False
        self._taken: dict[int, Stepped] = {}
        self._first = 1  # of the steps for this goal
        self._done: dict[_Key, Stepped] = {}
        self._again: dict[_Key, Stepped] = {}

    @property
    def count(self) -> int:
        return len(self._taken)

    @property
    def checkpoint(self) -> str:
        return self._checkpoint(self.head)

    @property
    def is_edited(self) -> bool:
        """Whether the files come from a command that the user edited, which no attempt may outvote."""
        return bool(self.head) and self._taken[self.head].proposed is not None

    def has_been_at(self, step: int, checkpoint: str) -> bool:
        return step <= self.count and self._checkpoint(step) == checkpoint

    def take_over(self, history: History) -> None:
        """Stand where an earlier sitting of this run stopped."""
        self._taken = history.steps
        self._first = next((event.step for event in history.turn if isinstance(event, Stepped)), self.count + 1)
        self.head, self.origin = history.head, self._checkpoint(history.origin)
        self.workspace.restore(self.checkpoint)
        self.forget()

    def begin_goal(self) -> None:
        self._first, self.origin = self.count + 1, self.checkpoint
        self.forget()

    def forget(self, again: Sequence[Stepped] = ()) -> None:
        """To do work over: only a risky command still counts as having run.

        When the command of one of `again` comes up, that step is handed back and nothing runs.
        """
        self._again = {self._key_of(step): step for step in again}
        ran = {
            self._key_of(step): step for step in self._taken.values() if step.step >= self._first and not step.refused
        }
        self._done = {key: step for key, step in ran.items() if not key[0] and key not in self._again}

    def earlier(self, command: Command) -> Stepped | None:
        """The step that ran this very command on the files as they are now."""
        return self._done.get(self._key(command.record(), self.checkpoint))

    def run(self, command: Command, inspect: Inspector | None = None) -> Stepped:
        """Raises Advice if the user gives some in place of a yes."""
        key = self._key(command.record(), self.checkpoint)
        if step := self._again.pop(key, None):
            if step.ok and self._checkpoint(step.parent) == self.checkpoint:
                self.move(step.step, "it had already run")
        else:
            self._meter.require_step()
            step = self._take(command, self._verdict(command), inspect)
        self._done[key] = step
        self.has_finished = command.ends
        return step

    def aside(self, command: Command) -> Observation:
        """Run a command of the harness or the user, and discard whatever it does to the files."""
        self._meter.require_time()
        seen = self._execute(command)
        self.workspace.restore(self.checkpoint)
        self._meter.require_time()
        return seen

    def move(self, step: int, reason: str) -> None:
        if step != self.head:
            self.workspace.restore(self._checkpoint(step))
            self.head = step
            self._emit(Moved(to_step=step, reason=reason))

    def consult(self, question: Callable[[Person], T]) -> T:
        """The time that a person takes is not the agent's."""
        started = time.monotonic()
        try:
            return question(self._person)
        finally:
            self._meter.forgive(time.monotonic() - started)

    def _take(self, proposed: Command, verdict: Verdict, inspect: Inspector | None) -> Stepped:
        started, before, command = time.monotonic(), self.checkpoint, verdict.run or proposed
        if verdict.run:
            self._person.starts(self.count + 1, command)
            seen, effect = self._observe(command, inspect if command == proposed else None)
        else:
            seen = Observation(False, prompts.render("refused", advice=verdict.advice))
            effect = Effect(before, before, [], None)
        step = Stepped(
            step=self.count + 1,
            parent=self.head,
            command=command.record(),
            ok=seen.ok,
            output=seen.text,
            changes=changed_paths(effect.changes),
            checkpoint=effect.after,
            seconds=time.monotonic() - started,
            refused=verdict.run is None,
            advice=verdict.advice,
            proposed=None if command == proposed else proposed.record(),
        )
        # Before the event, so that a Ctrl-C at the sight of it keeps the step.
        self._meter.steps += 1
        self._taken[step.step] = step
        self.head = step.step if step.ok else self.head
        self._emit(step)
        if not step.ok:
            self.workspace.restore(before)
            self._meter.require_time()
        if step.advice:
            raise Advice(step.advice)
        return step

    def _observe(self, command: Command, inspect: Inspector | None) -> tuple[Observation, Effect]:
        before, seen = self.checkpoint, self._execute(command)
        if not seen.ok and self._meter.seconds_left <= 0:
            self._meter.require_time()  # the budget cut it short, so it is no step yet, and `resume` runs it
        try:
            after = self.workspace.checkpoint()
        except UserError as error:  # the command made more than can be kept
            seen, after = Observation(False, str(error)), before
        effect = Effect(before, after, self.workspace.changes(after, before), seen.text)
        if seen.ok and inspect and (fault := inspect(effect)):
            seen = Observation(False, f"{seen.text}\n{fault}".lstrip())
        return seen, effect

    def _execute(self, command: Command) -> Observation:
        return command.run(replace(self.bench, timeout=max(0.1, min(self.bench.timeout, self._meter.seconds_left))))

    def _verdict(self, command: Command) -> Verdict:
        tier = self._job.approve
        if command.ends or isinstance(command, AskUser) or tier == "none" or (tier == "risky" and not command.risky):
            return Verdict(command)
        if (verdict := self.consult(lambda person: person.approves(command))) is None:
            raise StopRun("failed", f"The {command.name} command needed a yes and did not get one: see --approve.")
        return verdict

    def _ask(self, question: str) -> str:
        return self.consult(lambda person: person.answers(question))

    def _checkpoint(self, step: int) -> str:
        return self._taken[step].checkpoint if step else self.workspace.base

    def _key(self, record: Mapping[str, Any], checkpoint: str) -> _Key:
        risky = any(own.risky and own.name == record["command"] for own in self._job.commands)
        return "" if risky else checkpoint, json.dumps(record, sort_keys=True, default=str)

    def _key_of(self, step: Stepped) -> _Key:
        return self._key(step.proposed or step.command, self._checkpoint(step.parent))
