"""The `offline-agent` program."""

import atexit
import errno
import gc
import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TextIO, cast

from offline_agent import __version__
from offline_agent.errors import UserError

if TYPE_CHECKING:
    import typer

USAGE_ERROR, INTERRUPTED = 2, 130
_DISK_FAULTS = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "free some, for example with `offline-agent gc`"),
    errno.EFBIG: "raise the limit on a file's size",
    **dict.fromkeys((errno.EACCES, errno.EROFS, errno.EIO), "put that right"),
}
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
        settings,
        setup,
        show,
        stored,
        trace,
        ui,
    )
    from offline_agent.cli.help import Program, style_all

    app = typer.Typer(
        cls=Program,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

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
        *(
            setup.setup,
            doctor.doctor,
            settings.config,
            run.run,
            chat.chat,
            ui.ui,
            resume.resume,
            run.replay,
            batch.batch,
        ),
        *(stored.runs, show.show, report.report, trace.trace),
        *(changes.diff, changes.apply, changes.undo, changes.rollback, stored.delete, stored.gc, bench.bench),
    ):
        app.command()(command)
    app.command("eval")(evals.evaluate)
    for name, group in {"models": models, "memory": memory, "recipe": recipe, "bundle": bundle}.items():
        app.add_typer(group.app, name=name)
    style_all(app)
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
        with _failure_as_json() if "--json" in takewhile(lambda word: word != "--", sys.argv) else nullcontext():
            build()(prog_name="offline-agent")
    except UserError as error:
        _refuse(str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if error.errno not in _DISK_FAULTS:
            raise
        _refuse(_why(error))


class _Watched:
    """A stream that knows whether it has been written to."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self.used = stream, False

    def write(self, text: str) -> int:
        self.used |= bool(text)
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def _failure_as_json() -> Iterator[None]:
    """A command that ends before it has printed its result prints why."""
    stdout = _Watched(sys.stdout)
    try:
        with redirect_stdout(cast(TextIO, stdout)):
            yield
    except BaseException as error:
        if not stdout.used and (not isinstance(error, SystemExit) or error.code):
            stopped = isinstance(error, KeyboardInterrupt) or getattr(error, "code", None) == INTERRUPTED
            why = "Interrupted." if stopped else _why(error)
            with suppress(OSError):  # stdout may be on the full disk too
                print(json.dumps({"status": "interrupted" if stopped else "failed", "answer": why, "error": why}))
        raise


def _why(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        # Typer prints what is wrong with the arguments and exits, so the reason is in what it caught.
        explain = getattr(error.__context__, "format_message", None)
        return str(explain()) if explain else f"The command ended with exit code {error.code}: see its messages."
    if isinstance(error, OSError) and error.errno in _DISK_FAULTS:
        where = f" ({error.filename})" if error.filename else ""
        return f"{os.strerror(error.errno)}{where}: {_DISK_FAULTS[error.errno]}, and try again."
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"


def _refuse(message: str) -> NoReturn:
    from offline_agent.cli.terminal import say

    say(message, "red")
    sys.exit(USAGE_ERROR)
