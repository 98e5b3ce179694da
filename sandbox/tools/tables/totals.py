"""Telling a row of totals from a record. In doubt it is a record: Total is also a toothpaste, and a fuel."""

import math
import re
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import numerals
from .headers import first_filled, kind_of_cell
from .misfits import shown
from .source import Row, cell_at, clean

_ELSEWHERE = "razem|celkem|összesen|yhteensä|toplam|итого|всего|합계|合[计計]"
_WORDS = rf"totals?|totale|totaal|totalt|sum|summe|summa|gesamt\w*|zwischensumme|suma|{_ELSEWHERE}"
_WORD = rf"(?:(?:grand|sub|overall)[- ]?)?(?:{_WORDS})"
_ALONE = re.compile(rf"\W*{_WORD}\W*", re.IGNORECASE)
_BEFORE = re.compile(rf"\W*{_WORD}\b\W*(.+)", re.IGNORECASE)
_AFTER = re.compile(r"(.{1,40}) (?:sub)?total:?", re.IGNORECASE)
_ANYWHERE = re.compile(f"tota|sum|gesamt|{_ELSEWHERE}", re.IGNORECASE)
_MAX_SEARCHED = 20_000  # rows. A longer table is an export, and was not added up by hand.
_AFTERWORDS = 3


def is_label(text: str) -> bool:
    return bool(_ALONE.fullmatch(text))


def find(rows: list[Row], body: list[int], header: Row) -> tuple[dict[int, list[int]], list[str]]:
    """For each total among the rows `body`, the columns in which it is the sum. And the notes on them."""
    sums, found, notes, section = _Sums(rows, body), {}, [], 0
    for place, number in enumerate(body):
        label, at_an_end = _label(rows[number]), place in (0, len(body) - 1)
        if not _ANYWHERE.search(label) and not at_an_end:
            continue
        if at_an_end:
            label = next((cell for cell in map(clean, rows[number]) if isinstance(cell, str) and is_label(cell)), label)
        # A total at the top is of all that follows. Any other is of its section, or of all before it.
        spans = [(1, len(body))] if place == 0 else [(section, place), (0, place)]
        if summed := next(filter(None, (sums.columns(place, span, label, header) for span in spans)), None):
            found[number], section = summed, place + 1
            sums.leave_out(place)
        elif at_an_end and len(body) > 1 and (is_label(label) or _BEFORE.fullmatch(label)):
            notes.append(f"Row {number + 1}, {shown(label)}, is kept as a record: it is not plainly a total.")
    if not notes and len(body) <= _MAX_SEARCHED and (unsure := _unsure(rows, body, found, sums)):
        notes.append(f"Row {_places(unsure)} is kept as a record, but is the sum of rows above it.")
    if found and 1 < section < len(body) <= section + _AFTERWORDS:
        notes.append(f"Row {_places(body[section:])} is kept as a record, but stands below the total.")
    if found:
        notes.insert(0, f"Left out the total in row {_places(found)}: it is the sum of other rows.")
    return found, notes


def _places(numbers: Collection[int]) -> str:
    return ", ".join(str(number + 1) for number in islice(numbers, 5)) + " and others" * (len(numbers) > 5)


def _unsure(rows: list[Row], body: list[int], found: Collection[int], sums: "_Sums") -> list[int]:
    """Rows that add up, like `North,Total,36` or a last one with any label. Statistics list such rows as records."""
    unsure, section = [], 0
    for place, number in enumerate(body):
        labelled = any(isinstance(cell, str) and is_label(cell) for cell in rows[number])
        if number not in found and (labelled or place == len(body) - 1):
            spans = ((section, place), (0, place))
            if any(sums.adds_up(place, span, labelled=labelled) for span in spans):
                unsure.append(number)
        section = place + 1 if labelled or number in found else section
    return unsure


def _label(row: Row) -> str:
    return first if isinstance(first := first_filled(row), str) else ""


class _Sums:
    def __init__(self, rows: list[Row], body: list[int]) -> None:
        self._rows, self._body = rows, body
        self._amounts: dict[tuple[int, str], NDArray[np.float64]] = {}
        self._totals: list[int] = []

    def leave_out(self, place: int) -> None:
        self._totals.append(place)
        for amounts in self._amounts.values():
            amounts[place] = 0

    def columns(self, place: int, span: tuple[int, int], label: str, header: Row) -> list[int]:
        """Those in which the row is the sum of the rows in `span`, if the rest of it also looks like a total."""
        row = [clean(cell) for cell in self._rows[self._body[place]]]
        parts = [self._rows[number] for number in self._body[span[0] : min(span[1], span[0] + 50)]]
        kinds = [kind_of_cell(cell) for cell in row]
        blanks = [at for at, kind in enumerate(kinds) if not kind and all(cell_at(p, at) is not None for p in parts)]
        words = _BEFORE.fullmatch(label) or _AFTER.fullmatch(label)
        bare = place == len(self._body) - 1 and set(kinds) == {"number", None} and _lead(parts) in blanks
        if not parts or not (is_label(label) or words or (bare and len(parts) > 1)):
            return []
        numbers = [at for at, cell in enumerate(row) if any(_amount(cell, decimal) for decimal in ".,")]
        summed = [at for at in numbers if self._is_sum(row[at], at, span, 1)]
        others = [at for at in numbers if at not in summed and not self._is_sum(row[at], at, span, span[1] - span[0])]
        if not words or is_label(label):
            enough = len(summed) > len(others) or (blanks and len(parts) > 1) or _beyond_chance(row, summed, parts)
            return summed if enough else []
        # `North total` and `Total sales` name a group or a column. `Colgate Total` names neither.
        names = {str(clean(cell)).casefold() for part in (header, *parts) for cell in part}
        named = words[1].casefold() in names and kinds.count("text") == 1
        lacks_text = any(kind_of_cell(cell_at(parts[0], at)) != "number" for at in blanks)
        likely = words.re is _BEFORE and kinds.count("text") == 1 and _beyond_chance(row, summed, parts)
        return summed if len(summed) > len(others) and (named or lacks_text or likely) else []

    def adds_up(self, place: int, span: tuple[int, int], *, labelled: bool) -> bool:
        row = [clean(cell) for cell in self._rows[self._body[place]]]
        parts = [self._rows[number] for number in self._body[span[0] : min(span[1], span[0] + 50)]]
        summed = [at for at, cell in enumerate(row) if self._is_sum(cell, at, span, 1)] if len(parts) > 1 else []
        return bool(summed) and (labelled or _beyond_chance(row, summed, parts))

    def _is_sum(self, cell: Any, column: int, span: tuple[int, int], divisor: int) -> bool:
        """Under either decimal mark. With the number of rows for a divisor, whether it is their mean."""
        for decimal in ".,":
            if total := _amount(cell, decimal):
                # Each part may have been rounded to a cent after the total was taken.
                slack = min(0.005 * (span[1] - span[0]), 0.001 * abs(total), 0.5) if divisor == 1 else 0.05
                if math.isclose(self._column(column, decimal)[slice(*span)].sum() / divisor, total, abs_tol=slack):
                    return True
        return False

    def _column(self, column: int, decimal: str) -> NDArray[np.float64]:
        if (column, decimal) not in self._amounts:
            cells = (cell_at(self._rows[number], column) for number in self._body)
            amounts = np.fromiter((_amount(cell, decimal) for cell in cells), np.float64, len(self._body))
            amounts[self._totals] = 0
            self._amounts[column, decimal] = amounts
        return self._amounts[column, decimal]


def _lead(parts: list[Row]) -> int | None:
    return next((at for part in parts for at, cell in enumerate(part) if clean(cell) is not None), None)


def _beyond_chance(row: Row, summed: list[int], parts: list[Row]) -> bool:
    """Small numbers often add up by chance, as 1 + 2 = 3."""
    digits = sum(len(re.sub(r"\D", "", str(row[at])).lstrip("0")) for at in summed)
    return len(parts) > 1 and digits + (len(parts) > 3) > 2


def _amount(cell: Any, decimal: str) -> float:
    numeral = numerals.parse(cell) if isinstance(cell, str) else None
    return (numeral.value(decimal) if numeral else cell if isinstance(cell, int | float) else 0) or 0
