"""Adding, removing, renaming and moving a table's columns."""

from typing import Any

from . import formulas, named
from .areas import letter
from .editing import File, editing_table, settle
from .filling import fill, fit_column, refuse_taken, set_heading, suit_column
from .moves import Moves
from .package import WorkbookError
from .references import Follower
from .reorder import reorder_columns
from .sheet import Fault
from .table import SheetTable
from .tokens import copied
from .values import typed


def add_column(
    path: File, heading: str, value: Any = None, after: str | int | None = None, sheet: str | None = None
) -> None:
    """Add a column at the end, or after another. `after=0` is the start.

    `value` is a formula such as `=[Net]*0.2`, one value for all records, or a list with a value for each.
    """
    with editing_table(path, sheet) as table:
        refuse_taken(table, heading)
        columns = table.columns
        at = _place_after(table, columns, after)
        several = hasattr(value, "__iter__") and not isinstance(value, str)
        values = [typed(one, None) for one in (value if several else [value] * len(table.body))]
        if len(values) != len(table.body):
            raise WorkbookError(f"{table.sheet.name} has {len(table.body)} rows of data, not {len(values)}.")
        formula = formulas.for_records(table, value) if formulas.is_formula(value) else None
        code = formula and formulas.number_format(table, formula)
        column = reorder_columns(table, [*columns[:at], None, *columns[at:]])[at]
        set_heading(table, column, heading)
        suit_column(table, column, values, code)
        if formula:
            _fill_down(table, column, formula)
        else:
            fill(table, {(row, column): one for row, one in zip(table.body, values, strict=True)})
        settle(table)
        results = [table.sheet.value(row, column) for row in table.body]
        if formula and results and "#N/A" not in results and all(isinstance(one, Fault) for one in results):
            raise WorkbookError(
                f"{value} gives {results[0]} in every row: compute only with columns that hold numbers."
            )
        fit_column(table, column)
        table.book.summary = f"Added {heading!r} to {table.sheet.name} as column {letter(column)}."


def _fill_down(table: SheetTable, column: int, formula: str) -> None:
    """`formula` is for the first record, and its letters mean the columns as they were before this one came."""
    sheet, top = table.sheet, table.rows[0]
    insertion = Moves("column", (column, column), [None, column])
    formula = Follower(table.book, sheet, insertion).formula(formula, "The new formula", sheet.name)
    for row in table.body:
        sheet.cell(row, column).put_formula(copied(formula, "row", row - top))
    named.set_column_formula(table.book, sheet, top, column, formula)


def _place_after(table: SheetTable, columns: list[int], after: str | int | None) -> int:
    return len(columns) if after is None else 0 if after in (0, "") else columns.index(table.column(str(after))) + 1


def remove_column(path: File, column: str, sheet: str | None = None) -> None:
    """Remove a column, unless a formula or chart that stays needs it."""
    with editing_table(path, sheet) as table:
        line = table.column(column)
        table.book.summary = f"Removed the column {table.headings[line]!r} from {table.sheet.name}."
        reorder_columns(table, sorted(set(table.columns) - {line}))


def rename_column(path: File, column: str, heading: str, sheet: str | None = None) -> None:
    with editing_table(path, sheet) as table:
        line = table.column(column)
        if table.header is None:
            raise WorkbookError(f"{table.sheet.name} has no row of headings.")
        refuse_taken(table, heading, line)
        table.book.summary = f"Renamed the column {table.headings[line]!r} of {table.sheet.name} to {heading!r}."
        set_heading(table, line, heading)


def move_column(path: File, column: str, after: str | int | None = None, sheet: str | None = None) -> None:
    """Move a column to after another, or to the end. `after=0` is the start."""
    with editing_table(path, sheet) as table:
        line, columns = table.column(column), table.columns
        at = _place_after(table, columns, after)
        before, rest = ([other for other in part if other != line] for part in (columns[:at], columns[at:]))
        to = reorder_columns(table, [*before, line, *rest])[len(before)]
        table.book.summary = f"Moved {table.headings[to]!r} to column {letter(to)} of {table.sheet.name}."
