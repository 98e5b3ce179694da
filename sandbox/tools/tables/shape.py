"""Finding the table in a grid: its header and records, among titles, blanks, totals and footers."""

import re
from dataclasses import dataclass, field
from itertools import islice

from . import headers, totals
from .headers import SAMPLE, contrasting, count_filled, first_filled, is_unit, kind_of_cell
from .misfits import as_text, is_missing
from .source import Row, cell_at, clean


@dataclass
class Shape:
    """Positions in the grid."""

    start: int
    """The header's row (the lower one, if it has two), or the first record's when there is none."""
    has_header: bool
    body: list[int] = field(default_factory=list)
    columns: dict[str, int] = field(default_factory=dict)
    totals: dict[int, list[int]] = field(default_factory=dict)
    """For each total row, the columns in which it is the sum."""
    notes: list[str] = field(default_factory=list)
    groups: dict[int, str] = field(default_factory=dict)
    """In a header of two rows, the upper label of each column."""
    aligned: list[int] = field(default_factory=list)
    """The other rows whose cells belong to the columns: the upper header, units, and repeats of the header."""


def of_records(rows: list[Row]) -> Shape:
    shape = Shape(0, True, list(range(1, len(rows))))
    _name_columns(rows, shape)
    return shape


def find(rows: list[Row]) -> Shape:
    used = [number for number, row in enumerate(rows) if first_filled(row) is not None]
    if not used:
        return Shape(len(rows), False)
    top = {number: [clean(cell) for cell in rows[number]] for number in used[: headers.MAX_TITLE_ROWS + SAMPLE]}
    shape = _head(top)
    if (first := min([shape.start, *shape.aligned])) != used[0]:
        shape.notes.append(f"The table starts at row {first + 1}, below a title.")
    if not shape.has_header:
        shape.notes.append("There is no header row, so the columns are named column1, column2 and so on.")
    shape.body = [number for number in used if number >= shape.start + shape.has_header]
    _set_interruptions_aside(rows, shape)
    _set_units_aside(rows, shape)
    if count_filled(top[shape.start]) > 1:
        _set_footer_aside(rows, shape)
        shape.totals, notes = totals.find(rows, shape.body, top[shape.start] if shape.has_header else [])
        shape.body = [number for number in shape.body if number not in shape.totals]
        shape.notes += notes
    _name_columns(rows, shape)
    return shape


def _head(top: headers.Top) -> Shape:
    start = headers.find_start(top)
    for lower in (start, start + 1):
        pair = lower in top and lower - 1 in top
        if pair and (groups := headers.group_labels(top[lower - 1], top[lower], headers.rows_below(lower, top))):
            note = f"The header has two rows, {lower} and {lower + 1}, which are joined in the columns' names."
            return Shape(lower, True, notes=[note], groups=groups, aligned=[lower - 1])
    return Shape(start, headers.is_header(top[start], headers.rows_below(start, top)))


def _set_interruptions_aside(rows: list[Row], shape: Shape) -> None:
    """Headers repeated by joining exports, comment lines, and rules drawn with dashes."""
    header = [cell for cell in map(clean, rows[shape.start]) if cell is not None]
    kept: list[int] = []
    others: list[int] = []
    for number in shape.body:
        row, first = rows[number], first_filled(rows[number])
        if first == header[0] and shape.has_header:
            if extra := [cell for cell in map(clean, row) if cell is not None] == header:
                shape.aligned.append(number)
        elif not isinstance(first, str) or first[0] not in "#-=:`":
            extra = False
        elif first.startswith("# "):
            # `# 2 pencil,3,` has its separators, and a number where the others have one.
            extra = len(row) < len(header) and all(kind_of_cell(clean(cell)) == "text" for cell in row)
        else:
            extra = len(header) > 1 and all(re.fullmatch(r"[-=:+`]{3,}", str(clean(cell) or "---")) for cell in row)
        (others if extra else kept).append(number)
    if others:
        places = ", ".join(str(number + 1) for number in others[:5]) + " and others" * (len(others) > 5)
        shape.notes.append(f"Left out row {places}: a repeat of the header, a comment or a rule.")
    shape.body = kept


def _set_units_aside(rows: list[Row], shape: Shape) -> None:
    """A row like `,kg,EUR` under the header: short text over columns of numbers, and nothing else."""
    if not shape.has_header or len(shape.body) < 3 or count_filled(rows[shape.start]) < 2:
        return
    row, below = [clean(cell) for cell in rows[shape.body[0]]], [rows[n] for n in shape.body[1:SAMPLE]]
    texts = [cell for cell in row if not is_missing(cell)]
    if texts and all(map(is_unit, texts)) and sum(contrasting(row, below)) == len(texts):
        shape.aligned.append(shape.body.pop(0))
        shape.notes.append(f"Left out the units in row {shape.aligned[-1] + 1}: {texts}.")


def _set_footer_aside(rows: list[Row], shape: Shape) -> None:
    """Remarks at the end. A record with only its first field filled is not one."""
    body, end = shape.body, len(shape.body)
    while end > 1 and _is_remark(rows[body[end - 1]]):
        end -= 1
    above = [rows[number] for number in body[max(0, end - SAMPLE) : end]]
    for place in range(end, len(body)):
        row, words = rows[body[place]], first_filled(rows[body[place]])
        set_apart = body[place] - body[place - 1] > 1 and body[end - 1] - body[0] < 1.5 * end
        # With its empty fields, a single word after a blank row is as likely the next group's first record.
        set_apart = set_apart and (len(row) < len(above[-1]) or not words.isalnum())
        counts_rows = re.search(r"\b\d+ (rows?|records?)\b", words)
        misfit = clean(row[0]) is not None and any(contrasting([clean(row[0])], above))
        near_total = totals.is_label(words) or totals.is_label(str(first_filled(above[-1])))
        if set_apart or counts_rows or misfit or near_total:
            shape.notes.append(f"Row {body[place] + 1} begins a footer, which is not read as data: {words[:40]!r}.")
            del body[place:]
            return


def _is_remark(row: Row) -> bool:
    first, filled = first_filled(row), count_filled(row)
    is_field = filled == 2 and str(first).endswith(":") and not totals.is_label(first)
    return kind_of_cell(first) == "text" and (filled == 1 or is_field)


def _name_columns(rows: list[Row], shape: Shape) -> None:
    header = rows[shape.start] if shape.has_header else []
    for column in range(max(len(header), max((len(rows[number]) for number in shape.body), default=0))):
        name = " ".join(filter(None, dict.fromkeys([shape.groups.get(column), as_text(cell_at(header, column))])))
        if not name:
            filled = (number for number in shape.body if cell_at(rows[number], column) is not None)
            if not (first := list(islice(filled, 1))):
                continue
            name = f"column{len(shape.columns) + 1}"
            if column >= len(header) > 0:
                shape.notes.append(f"Row {first[0] + 1} has more cells than the header; the extra is in {name!r}.")
        name = base = " ".join(name.replace("\xad", "").split())
        copies = 1
        while name in shape.columns:
            copies += 1
            name = f"{base}_{copies}"
        shape.columns[name] = column
