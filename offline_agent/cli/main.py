"""The `offline-agent` program."""

import errno
import os
import signal
import sys
from typing import Annotated

import typer

from offline_agent import __version__
from offline_agent.errors import UserError

USAGE_ERROR, INTERRUPTED = 2, 130


def _version(asked: bool) -> None:
    if asked:
        print(f"offline-agent {__version__}")
        raise typer.Exit


def build() -> typer.Typer:
    from offline_agent.cli import changes, evals, models, run, runs, setup

    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def root(
        version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
    ) -> None:
        """A small local model does a task on a folder, in a sandbox, and hands back a diff to apply or undo."""

    for command in (setup.setup, run.run, run.replay, runs.runs, runs.show):
        app.command()(command)
    for command in (changes.diff, changes.apply, changes.undo, changes.rollback, runs.delete, runs.gc):
        app.command()(command)
    app.command("eval")(evals.evaluate)
    app.add_typer(models.app, name="models")
    return app


def main() -> None:
    from offline_agent.cli.terminal import say

    try:
        if sys.platform == "win32":
            raise UserError("offline-agent does not run on Windows itself: install WSL2 and run it there.")
        # Being asked to stop is handled like Ctrl-C: the work is kept, and nothing is left running.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        build()()
    except UserError as error:
        say(str(error), "red")
        sys.exit(USAGE_ERROR)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        say(
            f"{os.strerror(error.errno)}: free some, for example with `offline-agent gc`, and try again.",
            "red",
        )
        sys.exit(USAGE_ERROR)
