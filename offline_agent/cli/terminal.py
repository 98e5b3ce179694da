"""Writing to the terminal: results to stdout, messages to stderr, and foreign text stays text."""

import json
import re
import sys

from rich.console import Console
from rich.text import Text

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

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
    if not interactive():
        return False
    try:
        return err.input(plain(f"{question} [y/N] ", "bold")).strip().lower() in ("y", "yes")
    except EOFError:
        return False
