"""Finding the table in a grid: its header and data, among titles, blanks, totals and footers."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice, pairwise
from statistics import median_high
from typing import Any

from . import dates, numerals
from .columns import is_missing
from .source import Row, cell_at, clean

_MAX_TITLE_ROWS, _SAMPLE = 40, 50
_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub)[- ]?)?"
    r"(?:totals?|totale|totaal|sum|summe|gesamt\w*|zwischensumme|suma|итого|合计|合計)\b"
    r"|.{1,40} (?:sub)?total:?$",
    re.IGNORECASE,
)


@dataclass
class Shape:
    """Positions in the grid."""

    start: int
    """The header's row, or the first of the data when there is none."""
    has_header: bool
    body: list[int] = field(default_factory=list)
    columns: dict[str, int] = field(default_factory=dict)
    totals: dict[int, list[int]] = field(default_factory=dict)
    """For each total row, the columns in which it is the sum."""
    notes: list[str] = field(default_factory=list)


def of_records(rows: list[Row]) -> Shape:
    shape = Shape(0, True, list(range(1, len(rows))))
    _name_columns(rows, shape)
    return shape


def find(rows: list[Row]) -> Shape:
    used = [number for number, row in enumerate(rows) if any(clean(cell) is not None for cell in row)]
    if not used:
        return Shape(len(rows), False)
    top = {number: [clean(cell) for cell in rows[number]] for number in used[: _MAX_TITLE_ROWS + _SAMPLE]}
    start = next((n for n in used[:_MAX_TITLE_ROWS] if not _is_title(n, top)), used[0])
    shape = Shape(start, _is_header(top[start], _below(start, top)))
    if start != used[0]:
        shape.notes.append(f"The table starts at row {start + 1}, below a title.")
    if not shape.has_header:
        shape.notes.append("There is no header row, so the columns are named column1, column2 and so on.")
    shape.body = [number for number in used if number >= start + shape.has_header]
    _drop_interruptions(rows, shape)
    _drop_units(rows, shape)
    if _filled(top[start]) > 1:
        _drop_footer(rows, shape)
        _drop_totals(rows, shape)
    _name_columns(rows, shape)
    return shape


def _filled(row: Row) -> int:
    return sum(clean(cell) is not None for cell in row)


def _first(row: Row) -> Any:
    return next((cell for cell in map(clean, row) if cell is not None), None)


def _below(number: int, top: dict[int, Row]) -> list[Row]:
    return list(islice((row for other, row in top.items() if other > number and row != top[number]), _SAMPLE))


def _kind(cell: Any) -> str | None:
    if is_missing(cell):
        return None
    if isinstance(cell, datetime) or dates.parse(str(cell)):
        return "date"
    if not isinstance(cell, str) or cell.isdecimal() or numerals.parse(cell):
        return "number"
    return "address" if re.fullmatch(r"\S+@\S+\.\w+|https?://\S+", cell) else "text"


def _contrasts(row: Row, below: list[Row]) -> list[bool]:
    """For each column of numbers, dates or addresses, whether the row's cell is something else."""
    contrasts = []
    for column, cell in enumerate(row):
        kinds = Counter(filter(None, (_kind(cell_at(other, column)) for other in below)))
        for kind, count in kinds.most_common(1):
            if kind != "text" and count >= 0.6 * kinds.total() and _kind(cell):
                contrasts.append(_kind(cell) != kind)
    return contrasts


def _is_title(number: int, top: dict[int, Row]) -> bool:
    row, below = top[number], _below(number, top)
    if not below:
        return False
    filled, usual = _filled(row), median_high(map(_filled, below))
    if filled == 1 and row[0] is None and usual == 2 and _contrasts(row, below[:1]) == [True]:
        return False  # The header over an unnamed index and one column.
    if (filled == 1 and usual > 1) or _is_group_row(row, below):
        return True
    for later in [other for other in top if other > number and top[other] != row][:8]:
        candidate, rest = top[later], _below(later, top)
        contrasts = _contrasts(candidate, rest)
        heads = sum(contrasts) > len(contrasts) / 2
        wordy = all(_kind(cell) in ("text", None) for cell in candidate)
        apart, fuller = later - 1 not in top, _filled(candidate) > filled
        if heads and str(_first(row)).startswith("# ") and _filled(candidate) >= usual:
            return True
        if fuller and heads and (filled < usual or filled == 1 or apart):
            return True
        if fuller and wordy and filled < usual and (apart or len(row) < len(candidate) or 2 * filled <= usual):
            return True
        if apart and heads and _filled(candidate) == filled and _reads_as_preamble(row, below):
            return True
    return False


def _is_group_row(row: Row, below: list[Row]) -> bool:
    """The upper row of a header in two: the next one is all names too, over several typed columns."""
    contrasts = _contrasts(below[0], below[1:])
    # Words in place of every value, such as `Ann,pending,pending`, are a record; names differ.
    named = all(_kind(cell) == "text" for cell in below[0]) and len(set(below[0])) >= len(row)
    return named and len(contrasts) > 1 and len(below) > 2 and not any(map(_is_unit, below[0]))


def _reads_as_preamble(row: Row, below: list[Row]) -> bool:
    """Such as `Exported:,2024-03-01`, or a sentence over a single column."""
    first = str(_first(row))
    return first.endswith(":") or first.startswith("#") or _filled(row) == 1 or not any(_contrasts(row, below))


def _is_header(row: Row, below: list[Row]) -> bool:
    contrasts = _contrasts(row, below)
    if contrasts:
        return sum(contrasts) >= len(contrasts) / 2 or _is_periods(row, below)
    # All text: a name does not come back as a value of its own column.
    return not any(
        cell is not None and sum(cell_at(other, column) == cell for other in below) > 1
        for column, cell in enumerate(row)
    )


def _is_periods(row: Row, below: list[Row]) -> bool:
    """`region,2022,2023` or `store,1,2,3` is a header, although it is mostly numbers."""
    places = [column for column, cell in enumerate(row) if _kind(cell) == "number"]
    if not places or not all(re.fullmatch(r"\d{1,4}", str(row[column])) for column in places):
        return False
    values = [int(row[column]) for column in places]
    under = [str(cell_at(other, column)) for other in below for column in places]
    if all(1950 <= value <= 2050 for value in values):
        years_below = sum(bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in under) > len(under) / 2
        return not years_below and len(set(values)) == len(values) and (len(values) > 1 or values[0] % 50 > 0)
    return len(values) > 2 and _kind(row[0]) != "number" and all(b == a + 1 for a, b in pairwise(values))


def _drop_interruptions(rows: list[Row], shape: Shape) -> None:
    """Headers repeated by joining exports, comment lines, and rules drawn with dashes."""
    header = [cell for cell in map(clean, rows[shape.start]) if cell is not None]
    kept = []
    for number in shape.body:
        row, first = rows[number], _first(rows[number])
        if first == header[0] and shape.has_header:
            extra = [cell for cell in map(clean, row) if cell is not None] == header
        elif not isinstance(first, str) or first[0] not in "#-=:`":
            extra = False
        elif first.startswith("# "):
            extra = _filled(row) < len(header)
        else:
            extra = all(re.fullmatch(r"[-=:+`]{3,}", str(clean(cell) or "---")) for cell in row)
        if not extra:
            kept.append(number)
    if dropped := len(shape.body) - len(kept):
        shape.notes.append(f"Left out {dropped} row(s) that repeat the header, or are comments or rules.")
    shape.body = kept


def _is_unit(cell: Any) -> bool:
    return _kind(cell) == "text" and bool(re.fullmatch(r"\S{1,3}|[(\[].+[)\]]|in \S+|\S{1,4}/\S{1,4}", cell))


def _drop_units(rows: list[Row], shape: Shape) -> None:
    """A row like `,kg,EUR` under the header: short text over columns of numbers, and nothing else."""
    if not shape.has_header or len(shape.body) < 3 or _filled(rows[shape.start]) < 2:
        return
    row, below = [clean(cell) for cell in rows[shape.body[0]]], [rows[n] for n in shape.body[1:_SAMPLE]]
    texts = [cell for cell in row if not is_missing(cell)]
    if texts and all(map(_is_unit, texts)) and sum(_contrasts(row, below)) == len(texts):
        shape.notes.append(f"Left out the units in row {shape.body.pop(0) + 1}: {texts}.")


def _drop_footer(rows: list[Row], shape: Shape) -> None:
    """Lone remarks at the end. A record with only its first field filled is not one."""
    body, end = shape.body, len(shape.body)
    while end > 1 and _filled(rows[body[end - 1]]) == 1 and _kind(_first(rows[body[end - 1]])) == "text":
        end -= 1
    for place in range(end, len(body)):
        row, above = rows[body[place]], [rows[number] for number in body[max(0, end - _SAMPLE) : end]]
        set_apart = body[place] - body[place - 1] > 1 and body[end - 1] - body[0] < 1.5 * end
        counts_rows = re.search(r"\b\d+ (rows?|records?)\b", _first(row))
        misfit = clean(row[0]) is not None and any(_contrasts([clean(cell) for cell in row], above))
        near_total = _TOTAL.fullmatch(_first(row).rstrip(":")) or _TOTAL.match(str(_first(above[-1])))
        if set_apart or counts_rows or misfit or near_total:
            shape.notes.append(f"Left out the footer from row {body[place] + 1}: {_first(row)[:40]!r}.")
            del body[place:]
            return


def _drop_totals(rows: list[Row], shape: Shape) -> None:
    kept: list[int] = []
    section = 0
    for number in shape.body:
        row = rows[number]
        label = str(_first(row))
        labelled = _TOTAL.match(label)
        if not labelled and not (number == shape.body[-1] and _could_be_bare_total(row, rows, kept)):
            kept.append(number)
        elif summed := _summed(row, rows, kept[section:]) or (section and _summed(row, rows, kept)):
            shape.totals[number], section = summed, len(kept)
        else:
            kept.append(number)
            if labelled and number == shape.body[-1]:
                shape.notes.append(f"The last row, {label[:40]!r}, is kept: it is not the sum of those above.")
    if shape.totals:
        places = ", ".join(str(number + 1) for number in islice(shape.totals, 5))
        shape.notes.append(f"Left out the total in row {places}: it is the sum of the rows above.")
    shape.body = kept


def _could_be_bare_total(row: Row, rows: list[Row], above: list[int]) -> bool:
    """Sums with no label, under records that all have their first field."""
    if len(above) < 2 or any(_kind(clean(cell)) not in ("number", None) for cell in row):
        return any(isinstance(cell, str) and _TOTAL.fullmatch(cell.strip(" :")) for cell in row)
    lead = next(column for column, cell in enumerate(rows[above[0]]) if clean(cell) is not None)
    return cell_at(row, lead) is None and all(cell_at(rows[number], lead) is not None for number in above)


def _summed(row: Row, rows: list[Row], above: list[int]) -> list[int]:
    """The columns in which `row` is the sum of the rows above, under either decimal mark."""
    columns = []
    for column in range(len(row)):
        for decimal in ".,":
            if total := _amount(cell_at(row, column), decimal):
                parts = [_amount(cell_at(rows[number], column), decimal) for number in above]
                # Each part may have been rounded to a cent after the total was taken.
                if math.isclose(sum(parts), total, abs_tol=min(0.005 * len(parts), 0.001 * abs(total), 0.5)):
                    columns.append(column)
                    break
    return columns


def _amount(cell: Any, decimal: str) -> float:
    numeral = numerals.parse(cell) if isinstance(cell, str) else None
    return (numeral.value(decimal) if numeral else cell if isinstance(cell, int | float) else 0) or 0


def _name_columns(rows: list[Row], shape: Shape) -> None:
    header = rows[shape.start] if shape.has_header else []
    for column in range(max(len(header), max((len(rows[number]) for number in shape.body), default=0))):
        cell = cell_at(header, column)
        if cell is None:
            first = next((n for n in shape.body if cell_at(rows[n], column) is not None), None)
            if first is None:
                continue
            cell = f"column{len(shape.columns) + 1}"
            if column >= len(header) > 0:
                shape.notes.append(f"Row {first + 1} has more cells than the header; the extra is in {cell!r}.")
        name = base = dates.spell(cell) if isinstance(cell, datetime) else " ".join(str(cell).split())
        copies = 1
        while name in shape.columns:
            copies += 1
            name = f"{base}_{copies}"
        shape.columns[name] = column
