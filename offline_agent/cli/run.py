"""`offline-agent run` and `replay`."""

import time
from dataclasses import replace
from typing import Annotated

from typer import Argument

from offline_agent.cli.jobs import JobOptions, ModelOptions, conclude, model_for, own_commands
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
    from offline_agent.cli.stored import open_store
    from offline_agent.cli.viewer import Viewer

    job = engine.added_to(given.job(tuple(goals)))
    open_store().collect_if_due()
    with Viewer(given.as_json) as viewer:
        viewer.waiting("Copying the folder")
        with own_commands() as own, model_for(job) as model:
            result = run_job(replace(job, commands=own), model, viewer, started=started)
    conclude(result, given.as_json, resumable=True)


@shared(JobOptions)
def replay(
    given: JobOptions,
    source: Annotated[str, Argument(metavar="FILE_OR_RUN", help="A file with a JSON command on each line, or a run.")],
) -> None:
    """Run recorded commands with no model: the same sandbox, checkpoints and result."""
    from offline_agent.agent import replay_job
    from offline_agent.cli.recordings import read_recording
    from offline_agent.cli.stored import open_store
    from offline_agent.cli.viewer import Viewer

    store = open_store()
    job = given.job((), default_steps=None)
    with own_commands() as own, Viewer(given.as_json) as viewer:
        commands = read_recording(source, store, own)
        store.collect_if_due()
        viewer.waiting("Copying the folder")
        result = replay_job(replace(job, commands=own), commands, viewer)
    conclude(result, given.as_json, resumable=True)
