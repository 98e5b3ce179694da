"""Going on with a stored run: with a further goal, or from where it stopped."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from offline_agent.agent import Job, Person, run_job
from offline_agent.agent.runtime.resume import follow_up, resume_job, unfinished
from offline_agent.agent.runtime.turns import latest_turn
from offline_agent.engine import Model
from offline_agent.runs.result import Result
from offline_agent.runs.store import RunStore
from offline_agent.workspace import Workspace, checked_source


def follow(run_id: str, job: Job, model: Model, person: Person) -> Result:
    """In the same run, so that the goal sees its files. Once they are applied, in a new run with an undo of its own."""
    folder = RunStore().find(run_id)
    with folder.held():
        history, workspace = folder.history(), Workspace.open(folder.checkpoints)
        job = replace(job, workspace=checked_source(Path(history.started.workspace)))
        if history.goals:
            job = replace(job, earlier=(latest_turn(folder),))
        if workspace.applied != (history.checkpoint or workspace.base):
            return follow_up(folder, job, model, person)
    return run_job(job, model, person)


def resume(run_id: str, settings: Job, load: Callable[[], Model], person: Person) -> Result:
    """The run keeps its goals and its check. It gets the model, commands and budgets of `settings`."""
    folder = RunStore().find(run_id)
    with folder.held():
        order = unfinished(folder)
        job = replace(
            order.job,
            model=settings.model,
            engine=settings.engine,
            commands=settings.commands,
            budget=settings.budget,
            apply="no",
            edit_plan=False,
            # A run that was started with -y must not call our caller's commands unasked.
            approve="each" if order.job.approve == "each" else settings.approve,
        )
        return resume_job(folder, replace(order, job=job), None if order.recording else load(), person)
