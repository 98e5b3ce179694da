"""Making a sheet's table look like a changed frame, with the smallest edit."""

import sys
from collections.abc import Sequence
from typing import Any

from tables.shape import Shape

from .areas import letter
from .editing import finished, opened, settle
from .filling import fill, fit_column, set_heading, suit_column
from .package import WorkbookError
from .reorder import reorder_columns, reorder_rows
from .table import SheetTable
from .values import plain, shown

KEEP: Any = object()
"""In place of a value: the cell is as it was read, so it keeps its type, spelling and formula."""


def write_back(
    data: bytes,
    name: str,
    sheet: str,
    shape: Shape,
    *,
    headings: Sequence[str],
    sources: Sequence[int | None],
    rows: Sequence[Sequence[Any]],
    origins: Sequence[int | None],
) -> bytes:
    """The workbook `data`, with the table that was read from `sheet` as `shape` changed to `headings` and `rows`.

    `sources` has the grid column that each heading came from, and `origins` the grid row that each row came from.
    Both count from 0, as `shape` does, and None stands for a new one. `rows` holds only the records: titles, totals
    and footers are looked after here. A value is KEEP, None, text, a number, a truth value or a date, and text is
    never a formula. A heading equal to its source's name in `shape.columns` is left as it is spelled.

    `name` is for messages. Raises `WorkbookError`, a `TableError`, where the edit would break something.
    """
    book = opened(data, name)
    table = SheetTable(book, book.sheet(sheet), shape)
    old_names = {at + 1: heading for heading, at in shape.columns.items()}
    lines = [None if source is None else source + 1 for source in sources]
    records = [(None if origin is None else origin + 1, list(row)) for origin, row in zip(origins, rows, strict=True)]
    # Only the first use of a row or column is that one, moved. Later ones are copies.
    first_columns, first_rows = _firsts(lines), _firsts([origin for origin, _ in records])
    for (origin, values), first_row in zip(records, first_rows, strict=True):
        for at, value in enumerate(values):
            if value is KEEP and not (first_row and first_columns[at]):
                values[at] = shown(book, table.sheet.cells.get((origin or 0, lines[at] or 0)))
    own = [at for at, line in enumerate(lines) if line not in table.aside]
    _refuse_changes_aside(table, [values[at] for _, values in records for at in range(len(lines)) if at not in own])
    if stayed := sorted({row + 1 for row in shape.body} - {*table.body, *first_rows}):
        book.notes.append(f"Row {stayed[0]} is no record of the table, so it stays.")
    # What a reader took for a record may be a total, or another table. That keeps its place, but can be changed.
    body = set(table.body)
    moving = [(row, values) for row, (_, values) in zip(first_rows, records, strict=True) if not row or row in body]
    fixed = [(row, values) for row, (_, values) in zip(first_rows, records, strict=True) if row and row not in body]
    columns = reorder_columns(table, [first_columns[at] for at in own])
    for at, column in zip(own, columns, strict=True):
        if not first_columns[at] or headings[at] != old_names.get(lines[at] or 0):
            set_heading(table, column, headings[at])
        if not first_columns[at]:
            suit_column(table, column, [values[at] for _, values in moving])
    fill(table, _changes(fixed, dict(zip(own, columns, strict=True)), set()))
    arrivals = reorder_rows(table, [row for row, _ in moving])
    new = {arrival for arrival, (row, _) in zip(arrivals, moving, strict=True) if row is None}
    placed = [(arrival, values) for arrival, (_, values) in zip(arrivals, moving, strict=True)]
    fill(table, _changes(placed, dict(zip(own, columns, strict=True)), new))
    settle(table)
    for at, column in zip(own, columns, strict=True):
        if not first_columns[at]:
            fit_column(table, column)
    saved = finished(book)
    if book.notes:
        print(" ".join(dict.fromkeys(book.notes)), file=sys.stderr)
    return saved


def _firsts(lines: Sequence[int | None]) -> list[int | None]:
    first = {line: at for at, line in reversed(list(enumerate(lines)))}
    return [line if first[line] == at else None for at, line in enumerate(lines)]


def _refuse_changes_aside(table: SheetTable, values: list[Any]) -> None:
    if any(value is not KEEP and plain(value) is not None for value in values):
        where = f"{table.sheet.name} has other cells beside its table, from column {letter(min(table.aside))}"
        raise WorkbookError(f"{where}, which would change too: change only the table's own columns.")


def _changes(
    records: list[tuple[int, list[Any]]], columns: dict[int, int], new: set[int]
) -> dict[tuple[int, int], Any]:
    """A blank in a new row is no change: it leaves any formula that was filled down."""
    return {
        (row, column): values[at]
        for row, values in records
        for at, column in columns.items()
        if values[at] is not KEEP and not (row in new and plain(values[at]) is None)
    }
