"""What the model has read in each document, for a script that names or sorts files by their content."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

from .dates import date_in, orders_in

_UNKNOWN = "unknown"
_known: dict[str, Mapping[str, str]] = {}
unread: list[str] = []


class Statement(str):
    """One value, fit to be part of a file's name."""

    @property
    def date(self) -> datetime.datetime:
        others = (_in_a_name(value) for values in _known.values() for value in values.values())
        if (dated := date_in(self, lambda: orders_in(others))) is None:
            raise ValueError(f"{str(self)!r} is not a date.")
        return dated.when

    def __getattr__(self, name: str) -> Any:
        """A model takes a date that was read for a date."""
        if name not in ("year", "month", "day", "strftime"):
            raise AttributeError(f"What a file says is a text, which has no attribute {name!r}")
        return getattr(self.date, name)


def know(values: Mapping[str, Mapping[str, str]], unreadable: Sequence[str] = ()) -> None:
    """By path, then by what was asked. Files that could not be read stay where they are."""
    _known.update(values)
    unread.extend(unreadable)


def statement(path: str, what: str) -> Statement:
    if what not in _known.get(path, ()):
        raise ValueError(f"The model has not read the {what} in {path}: give this work as a goal.")
    return Statement(_in_a_name(_known[path][what]) or _UNKNOWN)


def _in_a_name(value: str) -> str:
    return " ".join(value.translate(str.maketrans("/\\:", "---", '*?"<>|\0')).split()).strip(". ")
