"""`offline-agent run` and `replay`."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer
from typer import Argument, Option

from offline_agent.cli import options, terminal
from offline_agent.cli.options import shared
from offline_agent.units import parse_duration, parse_size

if TYPE_CHECKING:
    from offline_agent.agent import Job
    from offline_agent.runs.result import Result

EXIT_CODES = {"done": 0, "failed": 1, "budget": 3, "interrupted": 130}
CONFLICT = 4
_DEFAULT_STEPS = 30
# A container outlives the time budget by this long, for the time that a person takes to approve.
_LIFETIME_MARGIN = 600


@dataclass(frozen=True)
class JobOptions:
    """The options that `run` and `replay` share."""

    workspace: options.Workspace = None
    check: options.Check = None
    exclude: options.Exclude = None
    sandbox: options.SandboxKind = "auto"
    image: options.Image = None
    mounts: options.Mounts = None
    approve: options.Approve = None
    apply: options.Apply = None
    yes: options.Yes = False
    require_evidence: options.RequireEvidence = False
    max_steps: options.MaxSteps = None
    max_time: options.MaxTime = "15m"
    max_tokens: options.MaxTokens = 20_000
    max_memory: options.MaxMemory = None
    command_timeout: options.CommandTimeout = "60s"
    sandbox_memory: options.SandboxMemory = "1G"
    no_memory: options.NoMemory = False
    as_json: options.AsJson = False

    def job(self, goals: tuple[str, ...], default_steps: int | None) -> "Job":
        from offline_agent.agent import Budget, Job
        from offline_agent.sandbox import SandboxSpec, parse_mount
        from offline_agent.workspace import checked_source

        seconds = parse_duration(self.max_time)
        memory = parse_size(self.max_memory) if self.max_memory else None
        return Job(
            goals=goals,
            workspace=checked_source(self.workspace or Path()),
            check=self.check,
            exclude=tuple(self.exclude or ()),
            budget=Budget(self.max_steps or default_steps, seconds, self.max_tokens, memory),
            sandbox=SandboxSpec(
                kind=self.sandbox,
                memory=parse_size(self.sandbox_memory),
                lifetime=seconds + _LIFETIME_MARGIN,
                image=self.image,
                mounts=tuple(map(parse_mount, self.mounts or ())),
            ),
            command_timeout=parse_duration(self.command_timeout),
            approve=self.approve or ("none" if self.yes else "risky"),
            apply=self.apply or ("yes" if self.yes else "ask"),
            require_evidence=self.require_evidence,
        )


@shared(JobOptions)
def run(
    given: JobOptions,
    goals: Annotated[list[str], Argument(metavar="GOAL...", help="What to do, in quotes. Up to five, done in order.")],
    model: Annotated[str | None, Option(metavar="NAME_OR_PATH", help="A catalog name or a GGUF file.")] = None,
    role: Annotated[str | None, Option(metavar="TEXT", help='Who the agent is, as in "a bookkeeper".')] = None,
    effort: Annotated[Literal["low", "normal", "high"], Option(help="More takes longer and is surer.")] = "normal",
    loop: Annotated[Literal["guided", "open"] | None, Option(help="open suits stronger models.")] = None,
    threads: Annotated[int | None, Option(min=1, max=512, metavar="N", help="Default: the cores.")] = None,
    gpu_layers: Annotated[int | None, Option(min=0, metavar="N", help="Default: all, given a GPU.")] = None,
    context: Annotated[int | None, Option(min=1, metavar="N", help="In tokens. Default: the model's profile.")] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Another seed gives other attempts.")] = 0,
) -> None:
    """Work on a private copy of a folder until the goal is met, then show the diff.

    A run may take 30 steps unless --max-steps says otherwise.
    """
    started = time.monotonic()
    from offline_agent.agent import run_job
    from offline_agent.cli.runs import open_store
    from offline_agent.cli.view import Viewer
    from offline_agent.engine import EngineSettings, load_model

    job = replace(given.job(tuple(goals), _DEFAULT_STEPS), role=role, effort=effort, loop=loop, seed=seed)
    open_store().collect()
    with Viewer(given.as_json) as viewer:
        viewer.waiting("Loading the model")
        with load_model(model, EngineSettings(threads, gpu_layers, context, job.budget.memory)) as loaded:
            result = run_job(job, loaded, viewer, started=started)
    _conclude(result, given.as_json)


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
    _conclude(result, given.as_json)


def _conclude(result: "Result", as_json: bool) -> NoReturn:
    from offline_agent.cli.view import show_next_step

    show_next_step(result)
    if as_json:
        terminal.print_json(result.model_dump())
    raise typer.Exit(CONFLICT if result.conflicts else EXIT_CODES[result.status])
