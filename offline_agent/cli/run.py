"""`offline-agent run` and `replay`."""

import time
from typing import Annotated

from typer import Argument

from offline_agent.cli.jobs import CONFLICT as CONFLICT
from offline_agent.cli.jobs import JobOptions, ModelOptions, conclude, model_for
from offline_agent.cli.options import shared


@shared(JobOptions, ModelOptions)
def run(
    given: JobOptions,
    engine: ModelOptions,
    goals: Annotated[list[str], Argument(metavar="GOAL...", help="What to do, in quotes. Up to five, done in order.")],
) -> None:
    """Work on a private copy of a folder until the goal is met, then show the diff.

    A run may take 30 steps unless --max-steps says otherwise.
    """
    started = time.monotonic()
    from offline_agent.agent import run_job
    from offline_agent.cli.runs import open_store
    from offline_agent.cli.view import Viewer

    job = engine.added_to(given.job(tuple(goals)))
    open_store().collect()
    with Viewer(given.as_json) as viewer:
        viewer.waiting("Loading the model")
        with model_for(job) as model:
            result = run_job(job, model, viewer, started=started)
    conclude(result, given.as_json)


@shared(JobOptions)
def replay(
    given: JobOptions,
    source: Annotated[str, Argument(metavar="FILE_OR_RUN", help="A file with a JSON command on each line, or a run.")],
) -> None:
    """Run recorded commands with no model: the same sandbox, checkpoints and result."""
    from offline_agent.agent import replay_job
    from offline_agent.cli.recordings import read_recording
    from offline_agent.cli.runs import open_store
    from offline_agent.cli.view import Viewer

    store = open_store()
    commands = read_recording(source, store)
    job = given.job((), default_steps=None)
    store.collect()
    with Viewer(given.as_json) as viewer:
        result = replay_job(job, commands, viewer)
    conclude(result, given.as_json)
