"""What the `memory` commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from offline_agent.cli import terminal
from offline_agent.cli.terminal import say
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.catalog import Progress
    from offline_agent.memory import Store

Global = Annotated[bool, Option("--global", help="Use the entries that all folders share, not one folder's.")]
KindName = Literal["fact", "experience", "passage"]


@contextmanager
def opened(
    workspace: Path | None, everywhere: bool, *, create: bool = False, must_exist: bool = True
) -> Iterator["Store"]:
    """The entries of a folder that has been moved can still be exported or forgotten."""
    from offline_agent.memory import GLOBAL, open_store, scope_of

    if workspace and everywhere:
        raise UserError("-w and --global contradict each other: give one.")
    if workspace and must_exist and not workspace.is_dir():
        raise UserError(f"{workspace} is not a folder: check -w.")
    with open_store(GLOBAL if everywhere else scope_of(workspace or Path()), create=create) as store:
        yield store


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Off a terminal, a line at the start of each long stage."""
    from rich import progress as bars

    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(), bars.MofNCompleteColumn())
    shown = terminal.err.is_terminal
    with bars.Progress(
        *columns, bars.TimeRemainingColumn(), console=terminal.err, transient=True, disable=not shown
    ) as bar:
        tasks: dict[str, bars.TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage, total=total)
                if not shown and total > 100:
                    say(f"{stage} {total}...")
            for name, task in tasks.items():
                bar.update(task, completed=done, visible=name == stage)

        yield show
