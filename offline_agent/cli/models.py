"""`offline-agent models`: list, pull, add and remove."""

import dataclasses
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from offline_agent.cli import terminal
from offline_agent.units import format_size

if TYPE_CHECKING:
    from rich.table import Table

    from offline_agent.catalog import ModelFile, Progress

app = typer.Typer(help="List, download, add and remove models.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A name from `offline-agent models list`.")]


@app.command("list")
def list_(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False) -> None:
    """Show the catalog, your own models and those that other programs hold, and which fit the memory."""
    from offline_agent import catalog
    from offline_agent.engine import fit

    models, free = [*catalog.list_models(), *catalog.list_held()], fit.usable_memory()
    needs = {model.name: fit.least_memory(model) + fit.LEAST_FOR_SANDBOX for model in models if model.size}
    fits = {name: needed <= free for name, needed in needs.items()}
    if as_json:
        more = {model.name: {"memory": needs.get(model.name), "fits": fits.get(model.name)} for model in models}
        terminal.print_json([dataclasses.asdict(model) | more[model.name] for model in models])
        return
    ours, yours = _table("Catalog", "Licence", "About"), _table("Your own (not measured)", "Where")
    for model in models:
        size = format_size(model.size) if model.size else ""
        verdict = "" if not size else "yes" if fits[model.name] else f"needs {format_size(needs[model.name])}"
        cells = model.name, model.status, size, verdict
        if model.licence:
            about = model.description + ("" if model.measured else " (not measured)")
            ours.add_row(*map(terminal.plain, (*cells, model.licence, about)))
        else:
            yours.add_row(*map(terminal.plain, (*cells, model.description)))
    for table in (ours, yours):
        if table.rows:
            terminal.out.print(table, "", soft_wrap=False)
    terminal.say(f"{format_size(free)} of memory is free for a model and its sandbox. {fit.recommendation()}")
    for model in models:
        if model.problem:
            terminal.say(model.problem, "yellow")


def _table(kind: str, *last: str) -> "Table":
    """A long name is folded and never cut, since it has to be typed."""
    from rich.table import Column, Table

    figures = (Column(title, no_wrap=True) for title in ("Status", "Size", "Fits"))
    texts = (Column(title, overflow="fold") for title in last)
    return Table(Column(kind, overflow="fold"), *figures, *texts, box=None, pad_edge=False)


@app.command()
def pull(name: Name) -> None:
    """Download a model. An interrupted pull resumes."""
    pull_with_progress(name)


@app.command()
def add(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A chat model's GGUF file.")],
    name: Annotated[str | None, typer.Option(metavar="NAME", help="What to call it. Default: the file's name.")] = None,
) -> None:
    """Give a name to a GGUF file of your own. The file is not copied."""
    from offline_agent import catalog

    model = catalog.add(path, name)
    terminal.say(f"Added {model.path} as {model.name}. Use it with `--model {model.name}`.")


@app.command()
def remove(name: Name) -> None:
    """Delete a pulled model, or forget an added one and keep its file."""
    from offline_agent import catalog

    kept = catalog.remove(name)
    terminal.say(f"Forgot {name}. Its file is still at {kept}." if kept else f"Deleted {name}.")


def pull_with_progress(name: str) -> "ModelFile":
    from offline_agent import catalog

    with showing_progress() as progress:
        model = catalog.pull(name, progress)
    terminal.say(f"{model.name} is ready: {model.path} ({format_size(model.size)})")
    return model


def showing_progress(*, bar: bool = True) -> AbstractContextManager["Progress"]:
    """A bar holds the terminal, so it is not for work that may ask a question."""
    return _bar() if bar and terminal.err.is_terminal else _lines()


@contextmanager
def _bar() -> Iterator["Progress"]:
    from rich import progress as bars

    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn())
    figures = (bars.TextColumn("{task.fields[amount]}"), bars.TimeRemainingColumn())
    with bars.Progress(*columns, *figures, console=terminal.err, transient=True) as display:
        display.add_task("Looking for the model", total=None, amount="")

        def show(stage: str, done: int, total: int) -> None:
            task = display.tasks[0]
            description = terminal.plain(stage).plain
            amount = f"{format_size(done)} of {format_size(total)}" if total else ""
            if description == task.description:
                display.update(task.id, completed=done, amount=amount)
            else:
                display.remove_task(task.id)
                display.add_task(description, total=total or None, completed=done, amount=amount)

        yield show


@contextmanager
def _lines() -> Iterator["Progress"]:
    """For a log: a line when a stage starts, and one for each quarter of a long stage."""
    shown = set()

    def show(stage: str, done: int, total: int) -> None:
        quarter = 4 * done // total if total > 1 << 28 else 0
        if (stage, quarter) not in shown:
            shown.add((stage, quarter))
            amount = f" ({format_size(total)})" if total else ""
            terminal.say(f"{stage}: {25 * quarter}%" if quarter else stage + amount)

    yield show
