"""The `offline-agent` program."""

import atexit
import errno
import gc
import os
import signal
import sys
from typing import TYPE_CHECKING, Annotated, NoReturn

from offline_agent import __version__
from offline_agent.errors import UserError

if TYPE_CHECKING:
    import typer

USAGE_ERROR, INTERRUPTED = 2, 130
_SLOW_TO_START = ("run", "replay", "chat", "resume", "recipe", "batch")


def build() -> "typer.Typer":
    import typer

    from offline_agent.cli import (
        batch,
        bench,
        bundle,
        changes,
        chat,
        doctor,
        evals,
        memory,
        models,
        recipe,
        report,
        resume,
        run,
        runs,
        setup,
        show,
        trace,
    )

    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    def print_version(asked: bool) -> None:
        if asked:
            print(f"offline-agent {__version__}")
            raise typer.Exit

    @app.callback()
    def root(
        version: Annotated[bool, typer.Option("--version", callback=print_version, help="Print the version.")] = False,
    ) -> None:
        """A small local model does a task on a folder, in a sandbox, and hands back a diff to apply or undo."""

    for command in (
        *(setup.setup, doctor.doctor, run.run, chat.chat, resume.resume, run.replay, batch.batch),
        *(runs.runs, show.show, report.report, trace.trace),
        *(changes.diff, changes.apply, changes.undo, changes.rollback, runs.delete, runs.gc, bench.bench),
    ):
        app.command()(command)
    app.command("eval")(evals.evaluate)
    for name, group in {"models": models, "memory": memory, "recipe": recipe, "bundle": bundle}.items():
        app.add_typer(group.app, name=name)
    return app


def main() -> None:
    try:
        # Before any library is imported. Whatever is written next covers it.
        if sys.stderr.isatty() and sys.argv[1:2] and sys.argv[1] in _SLOW_TO_START:
            print("Starting", end="\r", file=sys.stderr, flush=True)
        if sys.platform == "win32":
            raise UserError("offline-agent does not run on Windows itself: install WSL2 and run it there.")
        # Being asked to stop is handled like Ctrl-C: the work is kept, and nothing is left running.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # Importing makes many objects and no garbage, and at the exit none is worth looking for.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        build()(prog_name="offline-agent")
    except UserError as error:
        _refuse(str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        _refuse(f"{os.strerror(error.errno)}: free some, for example with `offline-agent gc`, and try again.")


def _refuse(message: str) -> NoReturn:
    from offline_agent.cli.terminal import say

    say(message, "red")
    sys.exit(USAGE_ERROR)
