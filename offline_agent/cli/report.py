"""`offline-agent report`, and the page that `eval --report` writes."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from offline_agent.cli import options
from offline_agent.cli.stored import open_store
from offline_agent.cli.terminal import plain, say
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.evals import SuiteReport


def report(
    name: options.Run,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.html", help="The file to write. Default: the run's id, in this folder."),
    ] = None,
) -> None:
    """Write a run as one HTML file: timeline, attempts, diffs, and where the time went."""
    from offline_agent.commands import outline
    from offline_agent.runs.report import run_page

    run = open_store().find(name)
    _write_page(output or Path(f"{run.id}.html"), run_page(run, outline))


def write_eval_report(results: "SuiteReport", path: Path) -> None:
    from offline_agent.evals import summarise
    from offline_agent.runs.report import page

    summaries = {label: summarise(trials) for label, trials in results.trials.items()}
    _write_page(path, page("eval.html", results=results, summaries=summaries))


def require_writable(path: Path) -> None:
    """Before long work, so that its result is not lost to a slip in the name."""
    if path.is_dir() or not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UserError(f"Cannot write {path}: give the name of a file in a folder that exists and is yours.")


def write_file(path: Path, text: str) -> None:
    """`-` is stdout."""
    if path == Path("-"):
        sys.stdout.buffer.write(text.encode())
        return
    require_writable(path)
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {path} ({error.strerror}): choose another place.") from error
    say(f"Wrote {path}.")


def _write_page(path: Path, html: str) -> None:
    # Control codes and direction overrides mislead in a browser as they do in a terminal.
    write_file(path, plain(html).plain)
