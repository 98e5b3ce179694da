"""Running commands: approval, a checkpoint after each, and no trace of one that failed."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from offline_agent.agent.job import Job, Person, StopRun
from offline_agent.agent.meter import Meter
from offline_agent.commands import Bench, Command, Observation
from offline_agent.errors import UserError
from offline_agent.runs.events import Event, Moved, Stepped
from offline_agent.runs.result import changed_paths
from offline_agent.workspace import Change


@dataclass(frozen=True)
class Effect:
    before: str
    after: str
    changes: list[Change]
    output: str | None  # None where nothing could have been printed


# Looks at the effect of a command that ran without error, and names what is wrong with it.
Inspector = Callable[[Effect], str | None]


class Stepper:
    def __init__(self, job: Job, bench: Bench, meter: Meter, person: Person, emit: Callable[[Event], None]) -> None:
        self.bench = bench
        self.workspace = bench.workspace
        self.head = 0
        self.has_finished = False
        self._job, self._meter, self._person, self._emit = job, meter, person, emit
        self._checkpoints = {0: self.workspace.base}
        self._done: dict[tuple[str, Command], Stepped] = {}

    @property
    def checkpoint(self) -> str:
        return self._checkpoints[self.head]

    def earlier(self, command: Command) -> Stepped | None:
        """The step that ran this very command on the files as they are now."""
        return self._done.get((self.checkpoint, command))

    def run(self, command: Command, inspect: Inspector | None = None) -> Stepped:
        self._meter.require_step()
        if self._needs_approval(command) and not ((verdict := self._person.approves(command)) and verdict.run):
            raise StopRun("failed", f"The {command.name} command needed a yes and did not get one: see --approve.")
        started, before = time.monotonic(), self.checkpoint
        seen = self._execute(command)
        try:
            after = self.workspace.checkpoint()
        except UserError as error:  # the command made more than can be kept
            seen, after = Observation(False, str(error)), before
        effect = Effect(before, after, self.workspace.changes(after, before), seen.text)
        if seen.ok and inspect and (fault := inspect(effect)):
            seen = Observation(False, f"{seen.text}\n{fault}".lstrip())
        self._meter.steps += 1
        step = Stepped(
            step=self._meter.steps,
            parent=self.head,
            command=command.record(),
            ok=seen.ok,
            output=seen.text,
            changes=changed_paths(effect.changes),
            checkpoint=after,
            seconds=time.monotonic() - started,
        )
        self._done[before, command] = step
        self.has_finished = command.ends
        self._emit(step)
        if step.ok:
            self._checkpoints[step.step] = after
            self.head = step.step
        else:
            self.workspace.restore(before)
            self._meter.require_time()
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
            self.workspace.restore(self._checkpoints[step])
            self.head = step
            self._emit(Moved(to_step=step, reason=reason))

    def _execute(self, command: Command) -> Observation:
        return command.run(replace(self.bench, timeout=max(0.1, min(self.bench.timeout, self._meter.seconds_left))))

    def _needs_approval(self, command: Command) -> bool:
        if self._job.approve == "each":
            return not command.ends
        return self._job.approve == "risky" and command.risky
