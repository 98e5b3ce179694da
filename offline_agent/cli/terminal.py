"""Writing to the terminal: results to stdout, messages to stderr, and foreign text stays text."""

import json
import os
import re
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

from rich.console import Console
from rich.text import Text

from offline_agent.errors import UserError

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_HISTORY_LINES = 1000
_EDITORS = ("sensible-editor", "nano", "vim", "vi")
# Control codes, direction overrides, and the surrogates that stand for bytes of a name that is not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, style: str = "") -> Text:
    """Text from a user, a file or the model, with whatever a terminal would act on spelled out."""
    escaped = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))
    return Text(escaped, style=style)


def say(message: str, style: str = "") -> None:
    err.print(plain(message, style))


def print_json(value: object) -> None:
    print(json.dumps(value, default=str))


def interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    """Ask for a yes. Off a terminal the answer is no."""
    return interactive() and (read_line(f"{question} [y/N] ") or "").strip().lower() in ("y", "yes")


def read_line(prompt: str, text: str = "", *, into_history: bool = False) -> str | None:
    """A line from the user, who starts from `text` and can edit it. None at the end of the input."""
    try:
        if not (readline := _readline()):
            err.print(plain(f"{text}\n{prompt}" if text else prompt), end="")
            return input()
        readline.set_auto_history(into_history)
        readline.set_startup_hook(lambda: readline.insert_text(text))
        return input(prompt)
    except (EOFError, KeyboardInterrupt) as stop:
        if interactive():
            err.print()
        if isinstance(stop, KeyboardInterrupt):
            raise
        return None


def waiting_line() -> str | None:
    """A line that the user has typed unasked. It never waits."""
    with suppress(OSError, ValueError):  # stdin is closed, or is no file
        if select.select([sys.stdin], [], [], 0)[0] and (line := sys.stdin.readline()):
            return line.strip()
    return None


@contextmanager
def line_history(path: Path, words: Sequence[str]) -> Iterator[None]:
    """Earlier lines under the arrow keys, also those of earlier days, and Tab for these words."""
    if not (readline := _readline()):
        yield
        return
    readline.set_completer_delims(" ")
    readline.set_completer(lambda start, at: [*(word for word in words if word.startswith(start)), None][at])
    readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")
    readline.set_history_length(_HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(path)
    try:
        yield
    finally:
        with suppress(OSError):
            readline.write_history_file(path)


def edit(text: str, ending: str, hint: str = "") -> str:
    """The text after the user has had it in their editor. `hint` is shown there as a comment."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or next(filter(shutil.which, _EDITORS), "")
    comment = f"# {hint}\n" * bool(hint)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"edit{ending}")
        file.write_bytes((comment + text).encode(errors="surrogateescape"))
        # The variable is a shell command by custom, as in `code --wait`. Its screen must not go into a pipe.
        if not editor or subprocess.run(f"{editor} {shlex.quote(str(file))}", shell=True, stdout=2).returncode:
            raise UserError("The editor failed or is missing: set EDITOR to the one that you use.")
        return file.read_bytes().decode("utf-8-sig", errors="surrogateescape").removeprefix(comment)


def _readline() -> ModuleType | None:
    """Not imported at the start, when it may write control codes. Some builds of Python lack it."""
    if interactive() and sys.stdout.isatty():  # it writes to stdout, which may be for the result alone
        with suppress(ImportError):
            return import_module("readline")
    return None
