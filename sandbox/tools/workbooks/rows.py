"""Adding, removing, moving and sorting a table's records, and closing them with totals."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from . import named
from .areas import Area, letter
from .book import Book, listed
from .conditions import Where, rows_where, sort_key
from .editing import File, counted, editing_table
from .filling import fill
from .layout import widen
from .moves import Moves
from .package import WorkbookError
from .rearrange import rearrange
from .recalculate import recalculate
from .reorder import reorder_rows
from .table import SheetTable
from .values import comparable, kind, plain, refuse_if_fixed, same

_TOTALS = {"sum": "Total", "average": "Average", "min": "Minimum", "max": "Maximum", "count": "Count"}


def add_row(
    path: File,
    values: Mapping[str, Any] | Sequence[Any],
    after: Where = None,
    sheet: str | None = None,
    *,
    keep_formulas: bool = False,
) -> None:
    """Add a record, as `{heading: value}` or a list, at the end or after a row. Formulas are filled down into it.

    A value takes the place of its column's formula, unless the formula gives that value, or with `keep_formulas`.
    """
    with editing_table(path, sheet) as table:
        columns = table.columns
        if isinstance(values, Mapping):
            given = {table.column(heading): value for heading, value in values.items()}
        elif isinstance(values, str) or len(values) > len(columns):
            raise WorkbookError(
                f"Give a value for each of {listed(list(table.headings.values())) or 'no columns'}, or fewer."
            )
        else:
            given = dict(zip(columns, values, strict=False))
        given = {
            column: table.typed(column, value) for column, value in given.items() if plain(value) not in (None, "")
        }
        if not given:
            raise WorkbookError(
                f"The new row has no values: {table.sheet.name} has {listed(list(table.headings.values()))}."
            )
        at = len(table.body) if after is None else _place_after(table, after)
        row = _spare(table) if after is None else None
        row = row or reorder_rows(table, [*table.body[:at], None, *table.body[at:]])[at]
        # A sum that is spelled out as text would drop out of every total, so the column's own formula stays.
        texts = [column for column, value in given.items() if isinstance(value, str) and not value.startswith("=")]
        kept = [c for c in texts if table.sheet.formula(row, c) and table.holds(c)[0] != "text"]
        kept += [column for column in given if keep_formulas and table.sheet.formula(row, column)]
        fill(table, {(row, column): value for column, value in given.items() if column not in kept})
        table.book.summary = f"Added row {row} to {table.sheet.name}."


def _spare(table: SheetTable) -> int | None:
    """The first of the rows at the end that a template keeps ready, with formulas but no values."""
    spare = None
    for row in reversed(table.body):
        if any(table.sheet.value(row, c) is not None and not table.sheet.formula(row, c) for c in table.columns):
            return spare
        spare = row
    return None


def _place_after(table: SheetTable, after: Where) -> int:
    """How many records are to come first. The header's own number stands for the very top."""
    if str(after).isdecimal() and int(after) < table.rows[0]:
        return 0
    return table.body.index(rows_where(table, after)[-1]) + 1


def remove_rows(path: File, where: Where, sheet: str | None = None) -> None:
    """Remove the records that `where` picks."""
    with editing_table(path, sheet) as table:
        gone, before = set(rows_where(table, where)), len(table.body)
        reorder_rows(table, [row for row in table.body if row not in gone])
        table.book.summary = f"Removed {len(gone)} of {counted(before, 'row')} from {table.sheet.name}."


def move_row(path: File, where: Where, after: Where = None, sheet: str | None = None) -> None:
    """Move the records that `where` picks to below another row, or to the end. `after=0` is the top."""
    with editing_table(path, sheet) as table:
        moved = rows_where(table, where)
        at = len(table.body) if after is None else _place_after(table, after)
        above, below = (sorted(set(part) - set(moved)) for part in (table.body[:at], table.body[at:]))
        to = reorder_rows(table, above + moved + below)[len(above)]
        table.book.summary = f"Moved {counted(len(moved), 'row')} of {table.sheet.name} to row {to}."


def swap_rows(path: File, first: Where, second: Where, sheet: str | None = None) -> None:
    """Let two records change places."""
    with editing_table(path, sheet) as table:
        rows = [*rows_where(table, first), *rows_where(table, second)]
        if len(rows) != 2 or rows[0] == rows[1]:
            raise WorkbookError(f"That picks {counted(len(set(rows)), 'row')}: name one row and one other.")
        swapped = dict(zip(rows, reversed(rows), strict=True))
        reorder_rows(table, [swapped.get(row, row) for row in table.body])
        table.book.summary = f"Swapped rows {rows[0]} and {rows[1]} of {table.sheet.name}."


def sort_rows(path: File, by: str | Sequence[str], descending: bool = False, sheet: str | None = None) -> None:
    """Sort the records by one column or several. Empty cells go last, and records stay above their subtotal."""
    with editing_table(path, sheet) as table:
        columns = [table.column(name) for name in ([by] if isinstance(by, str) else by)]
        order = list(table.body)
        for column in reversed(columns):
            keys = dict(zip(table.body, map(sort_key, comparable(table.values(column))), strict=True))
            order.sort(key=keys.__getitem__, reverse=bool(descending))
            order.sort(key={row: key[0] for row, key in keys.items()}.__getitem__)  # Kinds keep their order.
        order.sort(key=lambda row: bisect_left(table.totals, row))
        reorder_rows(table, order)
        how = ", ".join(table.headings[column] for column in columns) + ", descending" * bool(descending)
        table.book.summary = f"Sorted {counted(len(order), 'row')} of {table.sheet.name} by {how}."


def add_totals(
    path: File,
    columns: str | Sequence[str] | None = None,
    function: str = "sum",
    sheet: str | None = None,
    label: str = "",
) -> None:
    """Close the table with a row of formulas, for the named columns or for all that hold numbers.

    `function` is sum, average, min, max or count. Where there is such a row already, the formulas go into it.
    """
    if (function := str(function).lower()) not in _TOTALS:
        raise WorkbookError(f"{function!r} is not a kind of total: use one of {listed(list(_TOTALS))}.")
    with editing_table(path, sheet) as table:
        book, own = table.book, table.sheet
        lines = [table.column(name) for name in ([columns] if isinstance(columns, str) else columns or ())]
        lines = lines or [line for line in table.columns if table.holds(line)[0] == "number"]
        unfit = [line for line in lines if function != "count" and table.holds(line)[0] not in ("number", "date")]
        if unfit or not lines:
            what = f"{table.headings[unfit[0]]} holds text" if unfit else f"{own.name} has no column of numbers"
            raise WorkbookError(f"{what}, which a spreadsheet cannot add up.")
        call = "COUNTA" if function == "count" else function.upper()
        there = _row_of_totals(table, call)
        row = there or _new_totals_row(table, lines, label or _TOTALS[function])
        for line in lines:
            cell = own.cell(row, line)
            refuse_if_fixed(book, cell)
            cell.put_formula(f"{call}({_records(table, line)})")
            if function == "count" or book.styles.code(cell.style) in ("General", "@"):
                cell.style = book.styles.with_code(
                    cell.style, "General" if function == "count" else table.holds(line)[1]
                )
            named.set_total(book, own, row, line)
            if own.column_look(line) is not None:
                widen(own, line, len(f"{sum(abs(v) for v in table.values(line) if kind(v) == 'number'):,.2f}"))
        if not there:
            _refuse_counting_twice(book)
        book.summary = (
            f"Put the {function} of {', '.join(table.headings[line] for line in lines)} in row {row} of {own.name}."
        )


def _refuse_counting_twice(book: Book) -> None:
    """A formula over a whole column, such as `=SUM(B:B)`, would take the new total for one more record."""
    before = {cell: cell.value for sheet in book.sheets for cell in sheet.formulas() if cell.value is not None}
    recalculate(book)
    for cell, value in before.items():
        if cell.value is not None and not same(value, cell.value):
            raise WorkbookError(f"The formula in {cell} would count the new row as data: narrow its range first.")


def _records(table: SheetTable, column: int) -> str:
    """The column's cells, without the subtotals between them."""
    (first, last), name = table.rows, letter(column)
    cuts = [first - 1, *(row for row in table.totals if first < row < last), last + 1]
    return ",".join(f"{name}{a + 1}:{name}{b - 1}" for a, b in pairwise(cuts) if b > a + 1)


def _row_of_totals(table: SheetTable, call: str) -> int | None:
    subtotalled = any(table.rows[0] < row < table.rows[1] for row in table.totals)
    for row in table.closing[subtotalled:]:
        written = [formula.upper() for line in table.columns if (formula := table.sheet.formula(row, line))]
        if any(f.startswith(f"{call}(") for f in written) or (call == "SUM" and all("SUBTOTAL" in f for f in written)):
            return row
    return None


def _new_totals_row(table: SheetTable, lines: list[int], label: str) -> int:
    book, sheet, area = table.book, table.sheet, table.area
    row = max([area.bottom, *table.closing]) + 1
    below = Area(row, area.left, row + 1, area.right)
    if any(cell.filled and below.holds(*place) for place, cell in sheet.cells.items()):
        # Make room. The next row is the one that is pushed down, so no range of the data grows over the total.
        band = area.span("column") if table.aside else None
        rearrange(book, sheet, Moves("row", (row, row), [None, row], band=band), area)
    for line in range(area.left, area.right + 1):
        above = sheet.cells.get((row - 1, line))
        sheet.cell(row, line).style = book.styles.with_bold(above.style if above else 0)
    if free := [line for line in table.columns if line not in lines]:
        sheet.cell(row, free[0]).put(label)
    return row
