"""`offline-agent resume`."""

import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from typer import Option

from offline_agent.cli import options
from offline_agent.cli.jobs import conclude, model_for, model_name, own_commands
from offline_agent.units import parse_duration, parse_size

T = TypeVar("T")


def resume(
    name: options.Run,
    max_steps: options.MaxSteps = None,
    max_time: Annotated[str | None, Option(metavar="TIME", help="The longest that it may take from here.")] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The most tokens that the model may generate from here.")
    ] = None,
    max_memory: options.MaxMemory = None,
    command_timeout: Annotated[
        str | None, Option(metavar="TIME", help="The longest that one command may take.")
    ] = None,
    sandbox: options.SandboxOrNone = None,
    approve: options.Approve = None,
    apply: options.Apply = None,
    yes: options.Yes = False,
    model: options.ModelName = None,
    threads: options.Threads = None,
    gpu_layers: options.GpuLayers = None,
    context: options.ContextSize = None,
    as_json: options.AsJson = False,
) -> None:
    """Go on with a run after Ctrl-C, a kill or a spent budget. No finished command runs again.

    The run keeps its options, apart from those that you give here. Its budgets start afresh.
    """
    started = time.monotonic()
    from offline_agent.agent.runtime.resume import resume_job, unfinished
    from offline_agent.cli.stored import open_store
    from offline_agent.cli.viewer import Viewer

    folder = open_store().find(name)
    with folder.held(), Viewer(as_json) as viewer:
        order = unfinished(folder)
        job = order.job
        budget = _with(
            job.budget,
            steps=max_steps,
            seconds=max_time and parse_duration(max_time),
            tokens=max_tokens,
            memory=max_memory and parse_size(max_memory),
        )
        job = _with(
            job,
            budget=budget,
            sandbox=_with(job.sandbox, kind=sandbox),
            command_timeout=command_timeout and parse_duration(command_timeout),
            approve=approve or ("none" if yes else None),
            apply=apply or ("yes" if yes else None),
            model=model_name(model),
            engine=_with(job.engine, threads=threads, gpu_layers=gpu_layers, context=context),
        )
        viewer.waiting("Copying the folder")
        with own_commands() as own, nullcontext() if order.recording else model_for(job) as loaded:
            order = replace(order, job=replace(job, commands=own))
            result = resume_job(folder, order, loaded, viewer, started=started)
    conclude(result, as_json, resumable=True)


def _with(settings: T, **given: Any) -> T:
    return replace(settings, **{key: value for key, value in given.items() if value not in (None, "")})  # type: ignore[type-var]
