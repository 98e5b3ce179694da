"""A run from start to end: private copy, sandbox, the work, evidence, diff, apply."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from offline_agent import review
from offline_agent.agent.remembering.recall import RunMemory
from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.gate import reviewed
from offline_agent.agent.runtime.job import Advice, Ending, Job, Person, StopRun
from offline_agent.agent.runtime.meter import Meter, sandbox_within
from offline_agent.agent.runtime.replay import replay
from offline_agent.agent.runtime.sitting import Sitting as Sitting
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.agent.runtime.stored_job import StoredJob
from offline_agent.commands import Bench, Command
from offline_agent.engine import Model
from offline_agent.runs.events import Checked, Ended, Event, Noted, Planned, Started
from offline_agent.runs.result import Result, changed_paths, flagged, left_alone
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import open_sandbox
from offline_agent.workspace import Workspace, shown

_NOBODY = Person()
# A container outlives the time budget by this long, for the time that a person takes to approve.
_LIFETIME_MARGIN = 600


Work = Callable[[Sitting, Stepper, Check | None], Ending]


def run_job(
    job: Job,
    model: Model,
    person: Person = _NOBODY,
    *,
    started: float | None = None,
    runs_dir: Path | None = None,
) -> Result:
    """`started` is the `time.monotonic()` from which the budget counts, so that it can cover loading the model."""
    return perform(job, work_with(model), person, model=model, started=started, runs_dir=runs_dir, order=StoredJob(job))


def replay_job(job: Job, commands: Sequence[Command], person: Person = _NOBODY) -> Result:
    order = StoredJob(job, [command.record() for command in commands])
    return perform(job, lambda _, steps, check: replay(commands, steps, check), person, order=order)


def work_with(model: Model) -> Work:
    from offline_agent.agent.loop import work  # not at the top: a replay or a recipe starts sooner without it

    return lambda run, steps, check: work(run, model, steps, check)


def perform(
    job: Job,
    do: Work,
    person: Person = _NOBODY,
    *,
    model: Model | None = None,
    started: float | None = None,
    runs_dir: Path | None = None,
    order: StoredJob | None = None,
) -> Result:
    """A new run around a piece of work. Without an `order` it cannot be resumed."""
    meter = Meter(job.budget, started or time.monotonic())
    with (
        RunStore(runs_dir).new() as folder,
        closing(Workspace.create(job.workspace, folder.checkpoints, exclude=job.exclude)) as workspace,
    ):
        run = Sitting(job, folder, meter, person, model)
        if order:
            order.save(folder)
        return conduct(run, workspace, lambda steps: _announce(run, steps), do)


def conduct(run: Sitting, workspace: Workspace, begin: Callable[[Stepper], None], do: Work) -> Result:
    job, model = run.job, run.model
    spec = replace(sandbox_within(job, model.memory if model else 0), lifetime=job.budget.seconds + _LIFETIME_MARGIN)
    with open_sandbox(spec, workspace.root) as sandbox:
        if model:  # not before, because this may wait for the model to load
            from offline_agent.agent.loop import require_fit

            require_fit(job, model)
        memory = RunMemory(job, run.folder.id, workspace, run.emit)
        bench = Bench(workspace, sandbox, job.command_timeout, memory=memory, encoding=spec.encoding)
        steps = Stepper(job, bench, run.meter, run.person, run.emit)
        run.person.watches(run.budget_left)
        begin(steps)
        ending, changed = reviewed(run, steps, _work(run, steps, do))
    result = Result(
        run_id=run.folder.id,
        status=ending.status,
        evidence=ending.evidence,
        answer=ending.answer,
        steps=steps.count,
        changes=changed_paths(workspace.changes(steps.checkpoint)),
        flagged=flagged(workspace.flagged(steps.checkpoint)),
        applied=False,
        sandbox=sandbox.name,
        usage=run.usage(),
        understood=_understood(run.events),
    )
    run.emit(Ended(result=result))
    run.person.review(result, changed)
    return _concluded(run, result, workspace, steps.checkpoint)


def _understood(events: Sequence[Event]) -> str:
    """The plan as it last stood, in the model's words."""
    plan = next((event for event in reversed(events) if isinstance(event, Planned)), None)
    return "\n".join(part["task"] for part in plan.parts if part) if plan else ""


def _announce(run: Sitting, steps: Stepper) -> None:
    job = run.job
    run.emit(
        Started(
            at=datetime.now(UTC),
            run_id=run.folder.id,
            goals=list(job.goals),
            workspace=str(steps.workspace.source),
            model=run.model.name if run.model else None,
            sandbox=steps.bench.sandbox.name,
            check=job.check,
            exclude=list(job.exclude),
            seed=job.seed,
        )
    )
    for notice in steps.workspace.skipped:
        run.emit(Noted(text=f"Left out {shown(notice.path)}: {notice.reason}"))


def _work(run: Sitting, steps: Stepper, do: Work) -> Ending:
    try:
        before = next((event for event in run.events if isinstance(event, Checked)), None)
        check = Check(run.job, run.job.check, steps, run.emit, before) if run.job.check else None
        ending = do(run, steps, check)
        if ending.status == "done" and check and check.is_evidence():
            ending = replace(ending, evidence="checked")
    except StopRun as stop:
        return stop.ending
    except Advice:
        return Ending("failed", f"You said no to step {steps.count}, and no model is here to follow advice.")
    except KeyboardInterrupt:
        return Ending("interrupted", "Interrupted. The steps that had ended are kept.")
    if ending.status == "done" and ending.evidence == "none" and run.job.require_evidence:
        return Ending("failed", f"--require-evidence is set, and there is none for this result: {ending.answer}")
    return ending


def _concluded(run: Sitting, result: Result, workspace: Workspace, checkpoint: str) -> Result:
    """Apply as much as is wanted, and let the memory learn from it."""
    job = run.job
    only: Sequence[str] | None = None  # no paths stand for all
    if result.changes and job.apply == "yes" and result.status == "done":
        only = ()
    elif result.changes and job.apply == "ask" and result.status != "interrupted":
        only = run.person.accepts(lambda: review.choices(workspace, checkpoint))
    if only is not None:
        report = workspace.apply(checkpoint, only)
        left = {"conflicts": left_alone(report.conflicts), "withheld": left_alone(report.withheld)}
        result = result.model_copy(update={"applied": workspace.applied is not None, **left})
    if job.memory:
        from offline_agent.agent.remembering.learning import settle

        whole = result.applied and not (only or result.conflicts)
        settle(run.folder, applied=whole, approved=job.apply == "yes" and not result.conflicts, show=run.person.show)
    return result
