"""A run from start to end: private copy, sandbox, the work, evidence, diff, apply."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from offline_agent.agent.check import Check
from offline_agent.agent.decisions import Decider
from offline_agent.agent.job import Ending, Job, Person, StopRun
from offline_agent.agent.loop import require_fit, work
from offline_agent.agent.meter import Meter
from offline_agent.agent.replay import replay
from offline_agent.agent.state import Agent
from offline_agent.agent.steps import Stepper
from offline_agent.commands import Bench, Command
from offline_agent.engine import Model
from offline_agent.runs.events import Ended, Event, Noted, Started
from offline_agent.runs.log import RunFolder
from offline_agent.runs.result import Result, changed_paths, left_alone
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import open_sandbox
from offline_agent.workspace import Workspace

_NOBODY = Person()


@dataclass(frozen=True)
class Run:
    job: Job
    folder: RunFolder
    meter: Meter
    person: Person

    def emit(self, event: Event) -> None:
        event = event.model_copy(update={"elapsed": self.meter.usage().seconds})
        self.folder.append(event)
        self.person.show(event)


Work = Callable[[Run, Stepper, Check | None], Ending]


def run_job(
    job: Job,
    model: Model,
    person: Person = _NOBODY,
    *,
    started: float | None = None,
    runs_dir: Path | None = None,
) -> Result:
    """`started` is the `time.monotonic()` from which the budget counts, so that it can cover loading the model."""
    return perform(job, work_with(model), person, model=model, started=started, runs_dir=runs_dir)


def replay_job(job: Job, commands: Sequence[Command], person: Person = _NOBODY) -> Result:
    return perform(job, lambda _, steps, check: replay(commands, steps, check), person)


def work_with(model: Model) -> Work:
    def with_model(run: Run, steps: Stepper, check: Check | None) -> Ending:
        decider = Decider(run.job, model, run.meter, run.person, run.emit)
        return work(Agent(run.job, steps, decider, check, run.meter, run.emit))

    return with_model


def perform(
    job: Job,
    do: Work,
    person: Person = _NOBODY,
    *,
    model: Model | None = None,
    started: float | None = None,
    runs_dir: Path | None = None,
) -> Result:
    """A new run around a piece of work."""
    meter = Meter(job.budget, started or time.monotonic())
    with (
        RunStore(runs_dir).new() as folder,
        closing(Workspace.create(job.workspace, folder.checkpoints, exclude=job.exclude)) as workspace,
    ):
        run = Run(job, folder, meter, person)
        with open_sandbox(job.sandbox, workspace.root) as sandbox:
            if model:  # not before, because this waits for the model to load
                require_fit(job, model)
            _announce(run, workspace, model.name if model else None, sandbox.name)
            steps = Stepper(job, Bench(workspace, sandbox, job.command_timeout), meter, person, run.emit)
            ending = _work(run, steps, do)
        result = Result(
            run_id=folder.id,
            status=ending.status,
            evidence=ending.evidence,
            answer=ending.answer,
            steps=meter.steps,
            changes=changed_paths(workspace.changes(steps.checkpoint)),
            applied=False,
            sandbox=sandbox.name,
            usage=meter.usage(),
        )
        run.emit(Ended(result=result))
        person.review(result, workspace.diff(steps.checkpoint))
        if not (result.changes and _to_be_applied(run, result)):
            return result
        report = workspace.apply(steps.checkpoint)
        left = {"conflicts": left_alone(report.conflicts), "withheld": left_alone(report.withheld)}
        return result.model_copy(update={"applied": workspace.applied is not None, **left})


def _announce(run: Run, workspace: Workspace, model: str | None, sandbox: str) -> None:
    job = run.job
    run.emit(
        Started(
            at=datetime.now(UTC),
            run_id=run.folder.id,
            goals=list(job.goals),
            workspace=str(workspace.source),
            model=model,
            sandbox=sandbox,
            check=job.check,
            exclude=list(job.exclude),
            seed=job.seed,
        )
    )
    for notice in workspace.skipped:
        run.emit(Noted(text=f"Left out {notice.path}: {notice.reason}"))


def _work(run: Run, steps: Stepper, do: Work) -> Ending:
    try:
        check = Check(run.job, run.job.check, steps, run.emit) if run.job.check else None
        ending = do(run, steps, check)
        if ending.status == "done" and check and check.is_evidence():
            ending = replace(ending, evidence="checked")
    except StopRun as stop:
        return stop.ending
    except KeyboardInterrupt:
        return Ending("interrupted", "Interrupted. The steps that had ended are kept.")
    if ending.status == "done" and ending.evidence == "none" and run.job.require_evidence:
        return Ending("failed", f"--require-evidence is set, and there is none for this result: {ending.answer}")
    return ending


def _to_be_applied(run: Run, result: Result) -> bool:
    if run.job.apply == "ask":
        return result.status != "interrupted" and run.person.wants_applied()
    return run.job.apply == "yes" and result.status == "done"
