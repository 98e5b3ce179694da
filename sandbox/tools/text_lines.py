"""Exact work on the lines of text files. A file keeps its encoding and its line ends."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from decoding import Decoded, decode

_PATTERNS = {
    "email addresses": r"(?<![\w.%+-])\w[\w.%+'-]{0,63}@[\w-]+(?:\.[\w-]+)+",
    # A bracket belongs to the address only as one of a pair.
    "web addresses": r"""\b(?:https?://|www\.)(?:[^\s<>"()\[\]]|\([^\s()]*\))+(?<![.,;:!?'*`])""",
    "IP addresses": r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)",
}


def tidy(path: str, steps: Sequence[str]) -> None:
    """Each step is `sort`, `sort descending`, `reverse`, `drop duplicates`, `drop empty`, `trim`, `lower` or `upper`.

    `drop with: X` and `keep with: X` choose lines by a text in them, in any case.
    """
    decoded, newline = _read(path)
    lines = _lines(decoded)
    for step in steps:
        name, _, text = step.partition(": ")
        lines = _STEPS[name](lines, text.casefold())
    ending = newline * (decoded.exact.endswith("\n") and bool(lines))
    Path(path).write_bytes(decoded.encode(newline.join(lines) + ending))


def join(paths: Sequence[str], target: str, blank_line_between: bool = False) -> None:
    texts = ["\n".join(_lines(_read(path)[0])) for path in paths]
    _save(target, ["\n\n".join(text.strip("\n") for text in texts)] if blank_line_between else texts, paths[0])


def collect(paths: Sequence[str], target: str, containing: str) -> None:
    """In any case, unless the text has a capital: `TODO` does not find `Todorov`."""
    fold = str.casefold if containing == containing.casefold() else str
    _save(target, [line for path in paths for line in _lines(_read(path)[0]) if containing in fold(line)], paths[0])


def extract_all(paths: Sequence[str], target: str, what: str, each_once: bool = False, sort: bool = False) -> None:
    """One to a line. `what` is `email addresses`, `web addresses` or `IP addresses`."""
    found = [one for path in paths for one in re.findall(_PATTERNS[what], _read(path)[0].exact)]
    found = list(dict.fromkeys(found)) if each_once else found
    _save(target, sorted(found, key=str.casefold) if sort else found, paths[0])


def _read(path: str) -> tuple[Decoded, str]:
    decoded = decode(Path(path).read_bytes())
    return decoded, "\r\n" if "\r\n" in decoded.exact else "\n"


def _lines(decoded: Decoded) -> list[str]:
    return decoded.exact.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _save(target: str, lines: Sequence[str], like: str) -> None:
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    text = "".join(f"{line}\n" for line in lines)
    Path(target).write_text(text, "utf-8", "surrogateescape", newline=_read(like)[1])


def _sorted(lines: list[str], _: str) -> list[str]:
    """By value if all are numbers, and else without regard to case."""
    try:
        return sorted(lines, key=float)
    except ValueError:
        return sorted(lines, key=str.casefold)


_STEPS: dict[str, Callable[[list[str], str], list[str]]] = {
    "sort": _sorted,
    "sort descending": lambda lines, text: _sorted(lines, text)[::-1],
    "reverse": lambda lines, _: lines[::-1],
    "drop duplicates": lambda lines, _: list(dict.fromkeys(lines)),
    "drop empty": lambda lines, _: [line for line in lines if line.strip()],
    "trim": lambda lines, _: [line.rstrip() for line in lines],
    "lower": lambda lines, _: [line.lower() for line in lines],
    "upper": lambda lines, _: [line.upper() for line in lines],
    "drop with": lambda lines, text: [line for line in lines if text not in line.casefold()],
    "keep with": lambda lines, text: [line for line in lines if text in line.casefold()],
}
