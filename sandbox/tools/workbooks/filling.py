"""Putting values into new rows and columns."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from . import named
from .book import folded
from .layout import widen
from .package import WorkbookError
from .recalculate import recalculate
from .table import SheetTable
from .values import kind, plain, same, spelled, stored, usual_kind, write


def fill(table: SheetTable, values: Mapping[tuple[int, int], Any]) -> None:
    """Write the values, but leave a formula that gives its value anyway."""
    book, sheet = table.book, table.sheet
    computed: dict[int, list[int]] = {}
    for (row, column), value in values.items():
        if sheet.formula(row, column):
            computed.setdefault(column, []).append(row)
        elif (row, column) in sheet.cells or plain(value) is not None:
            write(book, sheet.cell(row, column), value)
    named.match_headings(book)
    # One column at a time, since a later formula may use one that has just been overwritten.
    for column, rows in sorted(computed.items()):
        recalculate(book)
        for row in rows:
            if not same(sheet.value(row, column), stored(book, values[row, column])):
                write(book, sheet.cell(row, column), values[row, column])


def set_heading(table: SheetTable, column: int, heading: str) -> None:
    if table.header is None:
        return
    if not str(heading).strip():
        raise WorkbookError("A column needs a heading.")
    write(table.book, table.sheet.cell(table.header, column), str(heading))
    table.headings[column] = str(heading)


def refuse_taken(table: SheetTable, heading: str, own: int | None = None) -> None:
    if any(folded(name) == folded(heading) and at != own for at, name in table.headings.items()):
        raise WorkbookError(f"{table.sheet.name} already has a column {heading!r}: use set_where to change its values.")


def suit_column(table: SheetTable, column: int, values: Sequence[Any], code: str | None = None) -> None:
    """A new column has its neighbour's style. It keeps the number format only if that shows its own values well."""
    book, sheet, holds = table.book, table.sheet, usual_kind([plain(value) for value in values])
    for row in [*table.body, *table.totals]:
        if (row, column) in sheet.cells or code not in (None, "General"):
            cell = sheet.cell(row, column)
            fits = holds == "date" and book.styles.is_date(cell.style)
            if holds == "number" and any(kind(value) == "number" and value % 1 for value in values[:50]):
                fits = bool(re.search(r"\.00", book.styles.code(cell.style))) and "%" not in book.styles.code(
                    cell.style
                )
            if code or not fits:
                cell.style = book.styles.with_code(cell.style, code or "General")


def fit_column(table: SheetTable, column: int) -> None:
    values = table.values(column)
    lengths = [len(f"{value:,.2f}") + 1 if kind(value) == "number" else len(spelled(value)) for value in values]
    widen(table.sheet, column, max([len(table.headings[column]), *lengths]))
