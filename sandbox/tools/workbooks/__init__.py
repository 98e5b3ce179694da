"""Editing Excel workbooks in place. Runs inside the sandbox.

Each function opens the file, makes one change, recalculates, saves, and prints a line on what it did. What was not
touched is kept as it was, and references follow their cells. An edit that would break something raises
`WorkbookError`, and leaves the file alone.

A column is named by its heading or its letter. `where` picks rows, by their number on the sheet or by a condition
such as `("Status", "=", "cancelled")`. `sheet=None` is the sheet that the workbook opens on.
"""

from .cells import clear_column, format_cells, replace_text, set_cell, set_where
from .columns import add_column, move_column, remove_column, rename_column
from .package import WorkbookError
from .rows import add_row, add_totals, move_row, remove_rows, sort_rows, swap_rows
from .tabs import add_sheet, remove_sheet, rename_sheet

__all__ = [
    "WorkbookError",
    "add_column",
    "add_row",
    "add_sheet",
    "add_totals",
    "clear_column",
    "format_cells",
    "move_column",
    "move_row",
    "remove_column",
    "remove_rows",
    "remove_sheet",
    "rename_column",
    "rename_sheet",
    "replace_text",
    "set_cell",
    "set_where",
    "sort_rows",
    "swap_rows",
]
