"""Going on with a run: after a stop, or with a further goal."""

import time
from contextlib import closing
from datetime import UTC, datetime

from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.job import Ending, Job, Person
from offline_agent.agent.runtime.meter import Meter
from offline_agent.agent.runtime.replay import replay
from offline_agent.agent.runtime.run import Sitting, Work, conduct, work_with
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.agent.runtime.stored_job import StoredJob
from offline_agent.commands import Finish, from_record
from offline_agent.engine import Model
from offline_agent.errors import UserError
from offline_agent.runs.events import Moved, Noted, Resumed
from offline_agent.runs.log import RunFolder
from offline_agent.runs.result import Result
from offline_agent.workspace import Workspace


def unfinished(folder: RunFolder) -> StoredJob:
    """What the run was asked to do, unless it is done."""
    history = folder.history()
    result = None if isinstance(history.events[-1], Moved) else history.result
    if result and result.status == "done":
        raise UserError(
            f"Run {folder.id} is done, so there is nothing to resume: see `offline-agent diff {folder.id}`."
        )
    return StoredJob.load(folder)


def resume_job(
    folder: RunFolder, order: StoredJob, model: Model | None, person: Person, *, started: float | None = None
) -> Result:
    """The caller holds the folder. The budgets start afresh."""
    if model:
        return _go_on(folder, order, work_with(model), person, model, started, is_new_goal=False)
    kept = folder.history().kept
    try:
        commands = [from_record(record, order.job.commands) for record in order.recording or ()]
    except ValueError as error:
        raise UserError(f"Run {folder.id} needs a command that is gone ({error}): add it to your config.") from error

    def do(_: Sitting, steps: Stepper, check: Check | None) -> Ending:
        return replay(commands, steps, check, kept)

    return _go_on(folder, order, do, person, None, started, is_new_goal=False)


def follow_up(folder: RunFolder, job: Job, model: Model, person: Person) -> Result:
    """A further goal, on the files as the run left them. The caller holds the folder."""
    return _go_on(folder, StoredJob(job), work_with(model), person, model, None, is_new_goal=True)


def _go_on(
    folder: RunFolder,
    order: StoredJob,
    do: Work,
    person: Person,
    model: Model | None,
    started: float | None,
    *,
    is_new_goal: bool,
) -> Result:
    job, history = order.job, folder.history()
    events = [] if is_new_goal else history.turn
    run = Sitting(job, folder, Meter(job.budget, started or time.monotonic()), person, model, history.spent, events)

    def begin(steps: Stepper) -> None:
        steps.take_over(history)
        if is_new_goal:
            if history.kept and (last := history.kept[-1]).command["command"] == Finish.name:
                steps.move(last.parent, "to go on")  # or a replay of this run would end there
            steps.begin_goal()
        order.save(folder)
        run.emit(
            Resumed(
                at=datetime.now(UTC),
                model=model.name if model else None,
                sandbox=steps.bench.sandbox.name,
                goals=list(job.goals) * is_new_goal,
                start=steps.head,
            )
        )
        if steps.workspace.changed_meanwhile and not is_new_goal:
            run.emit(Noted(text="Your folder has changed meanwhile. Finished steps saw it as it was."))

    checkpoints = [step.checkpoint for step in history.steps.values() if step.ok]
    with closing(Workspace.reopen(folder.checkpoints, checkpoints)) as workspace:
        return conduct(run, workspace, begin, do)
