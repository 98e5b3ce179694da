"""Reading a column as dates and times."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import pandas as pd

from . import dates
from .dates import UTC, Stamp
from .misfits import ColumnReading, Distinct, Hints, Sifted, shown, sift, sole

_DATE_WORDS = {"date", "datum", "fecha", "dob", "birthday"}
_BIRTH_WORDS = {"born", "birth", "birthday", "birthdate", "dob", "geburtsdatum"}
_THREE_PAIRS = re.compile(r"(\d\d)-(\d\d)-(\d\d)\b")


def read_moments(column: Distinct, hints: Hints) -> ColumnReading:
    sifted = _sifted(column)
    if not sifted or sifted.filled_cells == sifted.stray_cells:
        return ColumnReading()
    share = sifted.stray_cells / sifted.filled_cells
    few = share <= 1 / 3 if sifted.strays_are_remarks else sifted.strays_are_slips
    if not few and not sifted.may_be("dates", hints):
        note = f"is left as text: it holds dates, but also {shown(sifted.strays[0])}"
        return ColumnReading(notes=[note] * (share <= 1 / 3))
    stamps = [stamp for stamp in sifted.parsed if stamp]
    proven = {mark: _day_orders(stamps, mark) for mark in {stamp.mark for stamp in stamps} - {""}}
    # Dotted dates have the day first, and say nothing of others.
    reading = ColumnReading(orders=set().union(*(orders for mark, orders in proven.items() if mark != ".")))
    if doubt := _year_first(column, sifted):
        reading.notes.append(f"is left as text: {doubt}")
    elif moments := _moments(column, sifted, proven, hints, reading):
        _choose_centuries(column, sifted, moments, reading)
        reading.values = _in_one_zone(moments, reading)
    return reading


def _sifted(column: Distinct) -> Sifted[Stamp] | None:
    """A name with "date" in it is not enough to make 25000 a date: "Sales to date" has one too."""
    if not _DATE_WORDS.intersection(column.words):
        return sift(column, _stamp)
    among_dates = any(_stamp(cell) for cell in column.cells[:200] if cell is not None)

    def stamp(cell: Any) -> Stamp | None:
        return _stamp(cell) or (dates.parse_number(str(cell)) if among_dates or len(str(cell)) == 8 else None)

    return sift(column, stamp)


def _stamp(cell: Any) -> Stamp | None:
    return Stamp(cell, cell) if isinstance(cell, datetime) else dates.parse(str(cell))


def _day_orders(stamps: list[Stamp], mark: str) -> set[bool]:
    return {s.month_first is None for s in stamps if s.mark == mark and None in (s.day_first, s.month_first)}


def _year_first(column: Distinct, sifted: Sifted[Stamp]) -> str:
    """With dashes, 24-01-15 starts with its year about as often as with its day."""
    doubt = ""
    for cell, stamp in zip(column.cells, sifted.parsed, strict=True):
        if stamp:
            other = None
            with suppress(ValueError):
                if pairs := _THREE_PAIRS.match(str(cell)):
                    other = date(2000 + int(pairs[1]), int(pairs[2]), int(pairs[3]))
            if other is None:
                return ""
            doubt = doubt or f"{shown(cell)} could be {other} or {stamp.day_first or stamp.month_first:%Y-%m-%d}"
    return doubt


def _moments(
    column: Distinct, sifted: Sifted[Stamp], proven: dict[str, set[bool]], hints: Hints, reading: ColumnReading
) -> list[datetime | None]:
    moments, guess = [], ""
    for cell, stamp in zip(column.cells, sifted.parsed, strict=True):
        first, second, mark, _ = stamp or Stamp(None, None)
        if first and second and first != second:
            guessed = not proven[mark] and mark != "."
            reading.wants_hints |= guessed
            day_first = hints.day_first if guessed else sole(proven[mark] or {True})
            if day_first is None:
                reading.notes.append(f"is left as text: {shown(cell)} could be {first:%Y-%m-%d} or {second:%Y-%m-%d}")
                return []
            first = first if day_first else second
            guess = guess or (f"could be read two ways: {shown(cell)} reads as {first:%Y-%m-%d}" if guessed else "")
        moments.append(first or second)
    reading.notes += [guess] * bool(guess)
    return moments


def _choose_centuries(
    column: Distinct, sifted: Sifted[Stamp], moments: list[datetime | None], reading: ColumnReading
) -> None:
    """A due date may lie some years ahead. A birth may not."""
    born, this_year = _BIRTH_WORDS.intersection(column.words), date.today().year
    example = None
    for at, (stamp, moment) in enumerate(zip(sifted.parsed, moments, strict=True)):
        if stamp and moment and stamp.short_year:
            moments[at] = moment.replace(year=moment.year - 100) if born and moment.year > this_year else moment
            example = at if example is None or moment.year < 2000 else example
    if example is not None:
        cell = shown(column.cells[example])
        reading.notes.append(f"leaves the century out: {cell} reads as {moments[example]:%Y-%m-%d}")


def _in_one_zone(moments: list[datetime | None], reading: ColumnReading) -> pd.Series:
    zones = {moment.tzinfo for moment in moments if moment}
    if len(zones) > 1:
        reading.notes.append("has several time zones, and is read in UTC")
        zones = {UTC}
        moments = [moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) for moment in moments]
    zone = zones.pop()
    naive = [moment and moment.replace(tzinfo=None) for moment in moments] if zone else moments
    return pd.Series(naive, dtype="datetime64[us]").dt.tz_localize(zone)
