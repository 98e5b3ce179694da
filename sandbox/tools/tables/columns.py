"""Deciding what a column holds. Each distinct cell is parsed once."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

import pandas as pd

from . import dates, numerals
from .dates import UTC, Stamp
from .numerals import Numeral

Parsed = TypeVar("Parsed")
_MISSING = {
    "na",
    "n/a",
    "n.a.",
    "nan",
    "nat",
    "null",
    "none",
    "nil",
    "-",
    "--",
    "\u2013",
    "\u2014",
    "?",
    ".",
    "\\n",
}
_MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "<na>"}
_NOT_AMOUNTS = {"phone", "telephone", "tel", "telefon", "fax", "mobile", "version", "ip"}
_VERBATIM = {"id", "key", "token", "password", "hash", "path", "file", "filename", "url", "sku", "symbol"}
_DATE_WORDS = {"date", "datum", "fecha", "dob", "birthday"}


def is_missing(cell: Any) -> bool:
    """Blank, or a word for "no value". Those words count only among numbers and dates."""
    return cell is None or (isinstance(cell, str) and cell.lower() in _MISSING)


@dataclass(frozen=True)
class Hints:
    """What the file as a whole says about the values that could be read two ways."""

    decimal: str | None
    day_first: bool | None


class Column:
    def __init__(self, name: str, cells: list[Any], notes: list[str]) -> None:
        self.name, self._cells, self._notes = name, cells, notes
        self._words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
        self._nested = any(isinstance(cell, list) for cell in cells)
        self._counts = Counter(() if self._nested else cells)
        self._present = [cell for cell in self._counts if not is_missing(cell)]
        self._stamps = self._parse_all(self._stamp, "dates")
        self._numerals = {} if self._stamps else self._parse_all(self._numeral, "numbers")
        if self._words & _NOT_AMOUNTS and not all(re.fullmatch(r"\d{1,5}", str(cell)) for cell in self._present):
            self._numerals = {cell: n for cell, n in self._numerals.items() if not isinstance(cell, str)}
            self._numerals = self._numerals if len(self._numerals) == len(self._present) else {}

    def decimal_marks(self) -> set[str]:
        """The decimal marks that some value of this column proves."""
        written = (n for cell, n in self._numerals.items() if isinstance(cell, str))
        return {"." if n.comma is None else "," for n in written if n.point is None or n.comma is None}

    def day_orders(self, mark: str | None = None) -> set[bool]:
        """Whether the day comes first, as far as some date proves it. Dotted dates say nothing of others."""
        stamps = (s for s in self._stamps.values() if (s.mark == mark if mark else s.mark != "."))
        return {s.month_first is None for s in stamps if s.day_first is None or s.month_first is None}

    def series(self, hints: Hints) -> pd.Series:
        if self._nested:
            return pd.Series(self._cells, dtype=object)
        if self._present and all(str(cell).lower() in ("true", "false") for cell in self._present):
            truths = {cell: str(cell).lower() == "true" for cell in self._present}
            return self._mapped(truths, "bool", "boolean")
        if self._stamps and (moments := self._moments(hints)):
            return self._datetimes(moments)
        if self._numerals and (amounts := self._amounts(hints)):
            if all(isinstance(amount, int) for amount in amounts.values()):
                return self._mapped(amounts, "int64", "Int64")
            return self._mapped(amounts, "float64", "float64")
        return self._texts()

    def _mapped(self, values: dict[Any, Any], full: str, with_blanks: str) -> pd.Series:
        dtype = full if len(values) == len(self._counts) else with_blanks
        return pd.Series(list(map(values.get, self._cells)), dtype=dtype)

    def _parse_all(self, parse: Callable[[Any], Parsed | None], kind: str) -> dict[Any, Parsed]:
        """Every value parsed, or nothing: a stray word is never turned into a blank."""
        parsed, strays = {}, []
        for cell in self._present:
            if (value := parse(cell)) is not None:
                parsed[cell] = value
            else:
                strays.append(cell)
                if len(strays) > 20:
                    return {}
        mostly = sum(map(self._counts.__getitem__, parsed)) >= 2 * sum(map(self._counts.__getitem__, strays))
        if strays and mostly and not str(strays[0]).isdecimal():
            self._note(f"is left as text: it holds {kind}, but also {_shown(strays[0])}")
        return {} if strays else parsed

    def _stamp(self, cell: Any) -> Stamp | None:
        if isinstance(cell, datetime):
            return Stamp(cell, cell)
        return dates.parse(str(cell)) or (dates.parse_number(str(cell)) if self._words & _DATE_WORDS else None)

    @staticmethod
    def _numeral(cell: Any) -> Numeral | None:
        if type(cell) is float or (type(cell) is int and abs(cell) < 10**18):
            return Numeral(cell, cell)
        return numerals.parse(cell) if isinstance(cell, str) else None

    def _amounts(self, hints: Hints) -> dict[Any, int | float | None]:
        units = sorted({numeral.unit for numeral in self._numerals.values()} - {""})
        if len(units) > 1:
            self._note(f"is left as text: it mixes {' and '.join(units)}")
            return {}
        marks = self.decimal_marks()
        decimal = sole(marks) if marks else hints.decimal
        amounts = {}
        for cell, numeral in self._numerals.items():
            readings = {numeral.point, numeral.comma} - {None}
            if len(readings) == 1:
                amounts[cell] = readings.pop()
            elif not marks and units and units != ["%"]:
                amounts[cell] = numeral.point if isinstance(numeral.point, int) else numeral.comma  # $1,234
            elif decimal:
                amounts[cell] = numeral.value(decimal)
            else:
                self._note(f"is left as text: {_shown(cell)} could be {numeral.point} or {numeral.comma}")
                return {}
        if units == ["%"]:
            self._note("is in percent: 5% reads as 5")
        return amounts

    def _moments(self, hints: Hints) -> dict[Any, datetime]:
        proven = {mark: self.day_orders(mark) for mark in {stamp.mark for stamp in self._stamps.values()} - {""}}
        moments = {}
        for cell, stamp in self._stamps.items():
            first, second = stamp.day_first, stamp.month_first
            if first and second and first != second:
                orders = proven[stamp.mark]
                day_first = sole(orders) if orders else stamp.mark == "." or hints.day_first
                if day_first is None:
                    self._note(f"is left as text: {_shown(cell)} could be {first:%Y-%m-%d} or {second:%Y-%m-%d}")
                    return {}
                first = first if day_first else second
            if moment := first or second:
                moments[cell] = moment
        return moments

    def _datetimes(self, moments: dict[Any, datetime]) -> pd.Series:
        zones = {moment.tzinfo for moment in moments.values()}
        if len(zones) > 1:
            self._note("has several time zones, and is read in UTC")
            zones = {UTC}
            moments = {cell: m.replace(tzinfo=m.tzinfo or UTC).astimezone(UTC) for cell, m in moments.items()}
        naive = {cell: moment.replace(tzinfo=None) for cell, moment in moments.items()}
        return self._mapped(naive, "datetime64[us]", "datetime64[us]").dt.tz_localize(zones.pop())

    def _texts(self) -> pd.Series:
        texts = {cell: _as_text(cell) for cell in self._counts if cell is not None}
        if not self._words & _VERBATIM:
            self._unify(texts)
        return pd.Series(list(map(texts.get, self._cells)), dtype=None if texts else object)

    def _unify(self, texts: dict[Any, str]) -> None:
        """Give each category its commonest spelling, if the column is one of categories."""
        groups = defaultdict(list)
        for cell, text in texts.items():
            texts[cell] = unicodedata.normalize("NFC", text)
            folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
            groups[" ".join(folded.split()).removesuffix(".")].append(cell)
        filled = len(self._cells) - self._counts[None]
        varied = [group for group in groups.values() if len({texts[cell] for cell in group}) > 1]
        if varied and filled > 2 and len(groups) <= 0.7 * filled:
            for group in varied:
                group.sort(key=lambda cell: (-self._counts[cell], texts[cell].isupper(), texts[cell].islower()))
                texts.update(dict.fromkeys(group, texts[group[0]]))
            self._note(f"is unified in spelling: {_shown(varied[0][1])} reads as {_shown(varied[0][0])}")

    def _note(self, text: str) -> None:
        self._notes.append(f"Column {_shown(self.name)} {text}.")


def sole(options: set[Parsed]) -> Parsed | None:
    return next(iter(options)) if len(options) == 1 else None


def _as_text(cell: Any) -> str:
    return dates.spell(cell) if isinstance(cell, datetime) else str(cell)


def _shown(cell: Any) -> str:
    return repr(_as_text(cell)[:40])
