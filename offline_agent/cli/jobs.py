"""From options to a job, and from a job's result to an exit code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer
from typer import Option

from offline_agent.cli import options, terminal
from offline_agent.decoding import encoding_named
from offline_agent.units import parse_duration, parse_size

if TYPE_CHECKING:
    from offline_agent.agent import Job
    from offline_agent.commands import Command
    from offline_agent.engine import Model
    from offline_agent.runs.result import Result

EXIT_CODES = {"done": 0, "failed": 1, "budget": 3, "interrupted": 130}
CONFLICT = 4
DEFAULT_STEPS = 30


@dataclass(frozen=True)
class JobOptions:
    """The options of every command that works on a folder."""

    workspace: options.Workspace = None
    check: options.Check = None
    exclude: options.Exclude = None
    encoding: options.Encoding = None
    sandbox: options.SandboxKind = "auto"
    image: options.Image = None
    mount: options.Mounts = None
    approve: options.Approve = None
    apply: options.Apply = None
    yes: options.Yes = False
    require_evidence: options.RequireEvidence = False
    allow_loss: options.AllowLoss = None
    max_steps: options.MaxSteps = None
    max_time: options.MaxTime = "15m"
    max_tokens: options.MaxTokens = 20_000
    max_memory: options.MaxMemory = None
    command_timeout: options.CommandTimeout = "60s"
    sandbox_memory: options.SandboxMemory = "1G"
    no_memory: options.NoMemory = False
    as_json: options.AsJson = False

    def job(self, goals: tuple[str, ...], default_steps: int | None = DEFAULT_STEPS) -> "Job":
        from offline_agent.agent import Budget, Job
        from offline_agent.sandbox import SandboxSpec, parse_mount
        from offline_agent.workspace import checked_source

        seconds = parse_duration(self.max_time)
        memory = parse_size(self.max_memory) if self.max_memory else None
        return Job(
            goals=goals,
            workspace=checked_source(self.workspace or Path()),
            memory=not self.no_memory,
            check=self.check,
            exclude=tuple(self.exclude or ()),
            budget=Budget(self.max_steps or default_steps, seconds, self.max_tokens, memory),
            sandbox=SandboxSpec(
                kind=self.sandbox,
                memory=parse_size(self.sandbox_memory),
                image=self.image,
                mounts=tuple(map(parse_mount, self.mount or ())),
                encoding=encoding_named(self.encoding) if self.encoding else None,
            ),
            command_timeout=parse_duration(self.command_timeout),
            approve=self.approve or ("none" if self.yes else "risky"),
            apply=self.apply or ("yes" if self.yes else "ask"),
            require_evidence=self.require_evidence,
            allow_loss=tuple(what.strip().lower() for given in self.allow_loss or () for what in given.split(",")),
        )


@dataclass(frozen=True)
class ModelOptions:
    """The options of every command that may load a model."""

    model: options.ModelName = None
    role: Annotated[str | None, Option(metavar="TEXT", help='Who the agent is, as in "a bookkeeper".')] = None
    effort: Annotated[
        Literal["low", "normal", "high"], Option(help="How many attempts to make. More take longer, and are surer.")
    ] = "normal"
    loop: Annotated[
        Literal["guided", "open"] | None,
        Option(help="guided offers set kinds of action. open lets a stronger model pick each command."),
    ] = None
    threads: options.Threads = None
    gpu_layers: options.GpuLayers = None
    context: options.ContextSize = None
    edit_plan: Annotated[bool, Option("--edit-plan", help="Show the plan for editing before work starts.")] = False
    seed: Annotated[int, Option(min=0, metavar="N", help="Another seed gives other attempts.")] = 0

    def added_to(self, job: "Job") -> "Job":
        from offline_agent.engine import EngineSettings

        return replace(
            job,
            model=model_name(self.model),
            engine=EngineSettings(self.threads, self.gpu_layers, self.context),
            role=self.role,
            effort=self.effort,
            loop=self.loop,
            seed=self.seed,
            edit_plan=self.edit_plan,
        )


def model_name(given: str | None) -> str | None:
    """A path is made absolute, since the run may be resumed from another folder."""
    return (
        os.path.abspath(given)
        if given and os.path.isfile(given) and ("/" in given or given.endswith(".gguf"))
        else given
    )


@contextmanager
def own_commands() -> Iterator[tuple[type["Command"], ...]]:
    """Those that the user's config adds. Their servers run until the block ends."""
    from offline_agent import config
    from offline_agent.commands.extensions import open_extensions

    settings = config.load()
    with open_extensions(settings.commands, settings.mcp, base=settings.path.parent) as own:
        yield own


@contextmanager
def model_for(job: "Job", *, one_task: bool = True) -> Iterator["Model"]:
    from offline_agent.engine import load_model

    with load_model(job.model, replace(job.engine, max_memory=job.budget.memory), one_task=one_task) as model:
        yield model


def conclude(result: "Result", as_json: bool, *, resumable: bool = False) -> NoReturn:
    from offline_agent.cli.view import show_next_step

    show_next_step(result, resumable=resumable)
    if as_json:
        terminal.print_json(result.model_dump())
    raise typer.Exit(CONFLICT if result.conflicts else EXIT_CODES[result.status])
