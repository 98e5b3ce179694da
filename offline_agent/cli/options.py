"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Run = Annotated[str, Argument(metavar="RUN", help="A run's id, the start of one, or `last`.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on stdout.")]
Workspace = Annotated[
    Path | None,
    Option("--workspace", "-w", metavar="DIR", help="The folder to work on. Default: the current one."),
]
Check = Annotated[str | None, Option(metavar="CMD", help="Runs in the sandbox. The task is done only when it exits 0.")]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Paths to leave out of the copy; never changed or deleted."),
]
SandboxKind = Annotated[Literal["auto", "docker", "bubblewrap"], Option(help="auto: Docker if ready, else bubblewrap.")]
Image = Annotated[str | None, Option(metavar="NAME", help="A Docker image of your own, already on this machine.")]
Mounts = Annotated[
    list[str] | None,
    Option("--mount", metavar="DIR[:INSIDE]", help="A folder to show in the sandbox, read-only."),
]
Approve = Annotated[Literal["each", "risky", "none"] | None, Option(help="Which commands need a yes. Default: risky.")]
Apply = Annotated[Literal["ask", "yes", "no"] | None, Option(help="Put the changes in the folder? Default: ask.")]
Yes = Annotated[bool, Option("--yes", "-y", help="The same as --approve none --apply yes.")]
RequireEvidence = Annotated[bool, Option("--require-evidence", help="Fail, and apply nothing, without evidence.")]
MaxSteps = Annotated[int | None, Option(min=1, metavar="N", help="The most commands in the run.")]
MaxTime = Annotated[str, Option(metavar="TIME", help="The longest that the run may take.")]
MaxTokens = Annotated[int, Option(min=1, metavar="N", help="The most tokens that the model may generate.")]
MaxMemory = Annotated[str | None, Option(metavar="SIZE", help="The agent's memory. Default: what is free.")]
CommandTimeout = Annotated[str, Option(metavar="TIME", help="The longest that one command may take.")]
SandboxMemory = Annotated[str, Option(metavar="SIZE", help="The most memory that one command may use.")]
NoMemory = Annotated[bool, Option("--no-memory", help="Neither recall nor store.")]


def shared(group: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Show Typer each field of a dataclass as an option, and pass them to the command as its first argument."""
    fields = inspect.signature(group).parameters

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def wrapper(**values: Any) -> None:
            command(group(**{name: values.pop(name) for name in fields}), **values)

        _, first, *rest = inspect.signature(command).parameters.values()
        parameters = [first, *fields.values(), *rest]
        wrapper.__dict__["__signature__"] = inspect.Signature(parameters)
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate
