"""Telling a header from the titles above it and the records below it."""

import re
from collections import Counter
from datetime import datetime
from functools import lru_cache
from itertools import islice, pairwise
from statistics import median_high
from typing import Any

from . import dates, numerals
from .misfits import as_text, is_missing
from .source import Row, cell_at, clean

MAX_TITLE_ROWS, SAMPLE = 80, 50
Top = dict[int, Row]
"""The first rows that hold something, cleaned, by their number."""


def find_start(top: Top) -> int:
    """The header's row, or the first record's."""
    numbers = list(top)[:MAX_TITLE_ROWS]
    start = next((number for number in numbers if not _is_title(number, top)), numbers[0])
    return next((number for number in numbers if number > start and _ends_preamble(start, number, top)), start)


def group_labels(upper: Row, lower: Row, below: list[Row]) -> dict[int, str]:
    """If the two rows are one header, such as 2023 and 2024 merged over Q1 and Q2, the upper label of each column."""
    width = max(len(upper), len(lower))
    upper, lower = ([cell_at(row, at) for at in range(width)] for row in (upper, lower))
    names = [cell for cell in lower if cell is not None]
    repeats = len(set(names)) < len(names)
    years = repeats and all(re.fullmatch(r"(19|20)\d\d|\D.*", str(name)) for name in names)
    heads = contrasting(lower, below)
    spans = [at for at in range(width - 1) if _spans(upper, lower, at)]
    if not spans or len(heads) < 2 or not (all(heads) or (years and not _are_years(lower, below))):
        return {}
    # A title, or a field like `Operator:,Ann`, also has blanks to its right.
    fills_gap = any(over is not None and under is None for over, under in zip(upper, lower, strict=True))
    several = len(spans) > 1 or (upper[0] in (None, lower[0]) and count_filled(upper[1:]) > 1)
    if str(first_filled(upper)).endswith(":") or not (several or (fills_gap and spans[0] and lower[0] is None)):
        return {}
    labels, label = {}, ""
    # The last group is as wide as the one before, so that a column of notes after it has no label.
    end = 2 * spans[-1] - spans[-2] if repeats and len(spans) > 1 else width
    for at, (over, under) in enumerate(zip(upper, lower, strict=True)):
        if own := as_text(over) or (label if under is not None and at < end else ""):
            labels[at] = own
        label = own if under is not None and over != under else ""
    return labels


def _spans(upper: Row, lower: Row, at: int) -> bool:
    starts = upper[at] not in (None, lower[at]) and (at == 0 or upper[at - 1] != upper[at])
    return starts and upper[at + 1] in (None, upper[at]) and None not in lower[at : at + 2]


def _ends_preamble(start: int, number: int, top: Top) -> bool:
    """An instrument's settings come in pairs, and there may be more of them than there are readings."""
    row, above = top[number], [top[other] for other in top if start <= other < number]
    if count_filled(row) < 2 or any(kind_of_cell(cell) not in ("text", None) for cell in row[:1]):
        return False
    keyed = all(re.search(r":( |$)|=|^[#\[]", str(first_filled(other))) or count_filled(other) == 1 for other in above)
    narrow = all(count_filled(other) <= 2 for other in above) and number - 1 not in top
    if not (keyed or narrow) or str(first_filled(row)).endswith(":"):
        return False
    below = rows_below(number, top)
    heads = contrasting(row, below)
    # Two columns under a header of their own are a first table.
    own = contrasting(above[0], above[1:])
    return bool(heads) and (all(heads) or _is_periods(row, below)) and (keyed or not any(own) or _is_mixed(above[1:]))


def _is_mixed(rows: list[Row]) -> bool:
    return len({kind_of_cell(cell_at(row, 1)) for row in rows} - {None}) > 1


def count_filled(row: Row) -> int:
    return sum(clean(cell) is not None for cell in row)


def first_filled(row: Row) -> Any:
    for cell in row:
        if (cleaned := clean(cell)) is not None:
            return cleaned
    return None


def rows_below(number: int, top: Top) -> list[Row]:
    return list(islice((row for other, row in top.items() if other > number and row != top[number]), SAMPLE))


@lru_cache(maxsize=4096)
def kind_of_cell(cell: Any) -> str | None:
    if is_missing(cell):
        return None
    if isinstance(cell, datetime) or dates.parse(str(cell)):
        return "date"
    if not isinstance(cell, str) or cell.isdecimal() or numerals.parse(cell):
        return "number"
    return "address" if re.fullmatch(r"\S+@\S+\.\w+|https?://\S+", cell) else "text"


def contrasting(row: Row, below: list[Row]) -> list[bool]:
    """For each column of numbers, dates or addresses, whether the row's cell is something else."""
    contrasts = []
    for column, cell in enumerate(row):
        kinds = Counter(filter(None, (kind_of_cell(cell_at(other, column)) for other in below)))
        for kind, count in kinds.most_common(1):
            if kind != "text" and count >= 0.6 * kinds.total() and kind_of_cell(cell):
                contrasts.append(kind_of_cell(cell) != kind)
    return contrasts


def _is_title(number: int, top: Top) -> bool:
    row, below = top[number], rows_below(number, top)
    if not below:
        return False
    filled, usual = count_filled(row), median_high(map(count_filled, below))
    if filled == 1 and row[0] is None and usual == 2 and contrasting(row, below[:1]) == [True]:
        return False  # The header over an unnamed index and one column.
    if (filled == 1 and usual > 1) or _is_group_row(row, below):
        return True
    for later in [other for other in top if other > number and top[other] != row][:8]:
        candidate, rest = top[later], rows_below(later, top)
        contrasts = contrasting(candidate, rest)
        heads = sum(contrasts) > len(contrasts) / 2
        wordy = all(kind_of_cell(cell) in ("text", None) for cell in candidate)
        apart, fuller = later - 1 not in top, count_filled(candidate) > filled
        if heads and str(first_filled(row)).startswith("# ") and count_filled(candidate) >= usual:
            return True
        if fuller and heads and (filled < usual or filled == 1 or apart):
            return True
        if fuller and wordy and filled < usual and (apart or len(row) < len(candidate) or 2 * filled <= usual):
            return True
        if apart and heads and count_filled(candidate) == filled and _reads_as_preamble(row, below):
            return True
    return False


def _is_group_row(row: Row, below: list[Row]) -> bool:
    """The upper row of a header in two: the next one is all names too, over several typed columns."""
    contrasts = contrasting(below[0], below[1:])
    # Words in place of every value, such as `Ann,pending,pending`, are a record; names differ.
    named = all(kind_of_cell(cell) == "text" for cell in below[0]) and len(set(below[0])) >= len(row)
    return named and len(contrasts) > 1 and len(below) > 2 and not any(map(is_unit, below[0]))


def _reads_as_preamble(row: Row, below: list[Row]) -> bool:
    """Such as `Exported:,2024-03-01`, or a sentence over a single column."""
    first = str(first_filled(row))
    return first.endswith(":") or first.startswith("#") or count_filled(row) == 1 or not any(contrasting(row, below))


def is_header(row: Row, below: list[Row]) -> bool:
    contrasts = contrasting(row, below)
    if contrasts:
        return sum(contrasts) >= len(contrasts) / 2 or _is_periods(row, below) or _is_series(row, below)
    # All text: a name does not come back as a value of its own column.
    return not any(
        cell is not None and sum(cell_at(other, column) == cell for other in below) > 1
        for column, cell in enumerate(row)
    )


def _is_periods(row: Row, below: list[Row]) -> bool:
    """`region,2022,2023` or `store,1,2,3` is a header, although it is mostly numbers."""
    places = [column for column, cell in enumerate(row) if kind_of_cell(cell) == "number"]
    if not places or not all(re.fullmatch(r"\d{1,4}", str(row[column])) for column in places):
        return False
    values = [int(row[column]) for column in places]
    if all(1950 <= value <= 2050 for value in values):
        differ = len(set(values)) == len(values)
        return differ and not _are_years(row, below) and (len(values) > 1 or values[0] % 50 > 0)
    return len(values) > 2 and kind_of_cell(row[0]) != "number" and all(b == a + 1 for a, b in pairwise(values))


def _is_series(row: Row, below: list[Row]) -> bool:
    """`sample,10 min,20 min` is a header, if the numbers under it have no such unit."""
    places = [column for column, cell in enumerate(row) if kind_of_cell(cell) == "number"]
    under = [cell for other in below for column in places if kind_of_cell(cell := cell_at(other, column)) == "number"]
    has_unit = [any(map(str.isalpha, str(cell))) for cell in (*(row[column] for column in places), *under)]
    return len(places) > 1 and all(has_unit[: len(places)]) and not any(has_unit[len(places) :])


def _are_years(row: Row, below: list[Row]) -> bool:
    """Whether the numbers in the row stand over years."""
    places = [column for column, cell in enumerate(row) if kind_of_cell(cell) == "number"]
    under = [str(cell_at(other, column)) for other in below for column in places]
    return sum(bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in under) > len(under) / 2


def is_unit(cell: Any) -> bool:
    return kind_of_cell(cell) == "text" and bool(re.fullmatch(r"\S{1,3}|[(\[].+[)\]]|in \S+|\S{1,4}/\S{1,4}", cell))
