"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Option


def _run_ids(incomplete: str) -> list[str]:
    from offline_agent.folders import home_dir

    names = ["last", *sorted(path.name for path in home_dir().glob("runs/*-*"))]
    return [name for name in names if name.startswith(incomplete)]


Run = Annotated[str, Argument(metavar="RUN", autocompletion=_run_ids, help="A run's id, the start of one, or `last`.")]
RunOrNone = Annotated[
    str | None, Argument(metavar="[RUN]", autocompletion=_run_ids, help="A run's id, its start, or `last`.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on stdout.")]
Workspace = Annotated[
    Path | None,
    Option("--workspace", "-w", metavar="DIR", help="The folder to work on. Default: the current one."),
]
Check = Annotated[
    str | None, Option(metavar="CMD", help="A command for the sandbox. The task is done only when it exits 0.")
]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Paths to leave out of the copy; never changed or deleted."),
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME", help="The encoding of text files that are not in Unicode, such as cp1251. Default: guessed."
    ),
]
_SANDBOX_HELP = "Where commands run. auto takes Docker if it is ready, and else bubblewrap."
SandboxKind = Annotated[Literal["auto", "docker", "bubblewrap"], Option(help=_SANDBOX_HELP)]
SandboxOrNone = Annotated[Literal["auto", "docker", "bubblewrap"] | None, Option(help=_SANDBOX_HELP)]
Image = Annotated[str | None, Option(metavar="NAME", help="A Docker image of your own, already on this machine.")]
Mounts = Annotated[
    list[str] | None,
    Option("--mount", metavar="DIR[:INSIDE]", help="A folder to show in the sandbox, read-only."),
]
Approve = Annotated[Literal["each", "risky", "none"] | None, Option(help="Which commands need a yes. Default: risky.")]
Apply = Annotated[
    Literal["ask", "yes", "no"] | None, Option(help="Whether to put the changes in the folder. Default: ask.")
]
Yes = Annotated[bool, Option("--yes", "-y", help="The same as --approve none --apply yes.")]
RequireEvidence = Annotated[
    bool, Option(help="Fail, and apply nothing, unless --check passes or independent attempts agree.")
]
AllowLoss = Annotated[
    list[str] | None,
    Option(metavar="WHAT", help="What a file may lose in a run that is done, such as formulas or charts, or all."),
]
MaxSteps = Annotated[int | None, Option(min=1, metavar="N", help="The most commands that the run may use.")]
MaxTime = Annotated[str, Option(metavar="TIME", help="The longest that the run may take.")]
MaxTokens = Annotated[int, Option(min=1, metavar="N", help="The most tokens that the model may generate.")]
MaxMemory = Annotated[
    str | None,
    Option(
        metavar="SIZE",
        help="The most memory for the model, the embedder and the sandbox together. Default: what is free.",
    ),
]
CommandTimeout = Annotated[str, Option(metavar="TIME", help="The longest that one command may take.")]
SandboxMemory = Annotated[str, Option(metavar="SIZE", help="The most memory that one command may use.")]
NoMemory = Annotated[
    bool, Option("--no-memory/--memory", show_default=False, help="Neither recall facts and experience, nor store any.")
]
ModelName = Annotated[
    str | None,
    Option(metavar="NAME_OR_PATH", help="A name from `models list`, a GGUF file, or a server's http:// address."),
]
Threads = Annotated[
    int | None, Option(min=1, max=512, metavar="N", help="How many threads the model uses. Default: one for each core.")
]
GpuLayers = Annotated[
    int | None,
    Option(min=0, metavar="N", help="How many of the model's layers go on the GPU. Default: as many as fit."),
]
ContextSize = Annotated[
    int | None,
    Option(min=1, metavar="N", help="How many tokens the model sees at once. Default: what suits the model."),
]


def shared(*groups: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Show Typer each field of these dataclasses as an option, and pass them to the command as its first arguments.

    An option that is not on the command line comes from the user's config.
    """
    fields = {group: inspect.signature(group).parameters for group in groups}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def wrapper(invoked: Context, **values: Any) -> None:
            settings = _beneath_flags(invoked)
            made = [
                group(**{name: settings.get(name, values.pop(name)) for name in names})
                for group, names in fields.items()
            ]
            command(*made, **values)

        own = list(inspect.signature(command).parameters.values())[len(groups) :]
        context = inspect.Parameter("invoked", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
        parameters = [context, *own, *(field for names in fields.values() for field in names.values())]
        wrapper.__dict__["__signature__"] = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def configured(key: str) -> Any:
    """One setting from the environment or the config file, or None."""
    from offline_agent import config

    return config.load().options.get(key)


def _beneath_flags(invoked: Context) -> dict[str, object]:
    from offline_agent import config

    sources = {name: invoked.get_parameter_source(name) for name in invoked.params}
    flags = {name for name, source in sources.items() if source and source.name == "COMMANDLINE"}
    if "yes" in flags:
        flags |= {"approve", "apply"}
    return {name: value for name, value in config.load().options.items() if name not in flags}
