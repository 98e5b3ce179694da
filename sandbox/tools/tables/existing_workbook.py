"""A frame into a workbook that is there already. All else in it stays, or the write is refused."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from workbooks import add_sheet
from workbooks.writeback import KEEP, write_back

from . import reader
from .creating import Copy
from .new_workbook import formatted, storable
from .plan import SavingPlan
from .reader import ALL_SHEETS, Table
from .source import New, TableError


def write(frame: pd.DataFrame, path: Path, sheet: str | None, sources: Sequence[Table], keep_spelling: bool) -> None:
    """A sheet that the workbook lacks is added."""
    was_read = (os.path.realpath(path), sheet) in reader.tables_read
    table = reader.load(path, sheet if was_read else None)
    sheets = table.layout.sheets
    if sheet is None or sheet == ALL_SHEETS:
        if len(sheets) > 1:
            raise TableError(f"{path.name} has the sheets {sheets}: say which to write, with sheet=.")
    elif sheet.strip().casefold() not in (name.strip().casefold() for name in sheets):
        copy = Copy.of(frame, sources)
        records = ([value for value, _ in row] for row in zip(*formatted(copy), strict=True))
        add_sheet(path, sheet, [[column.name for column in copy.columns], *records])
        return
    elif sheet != table.grid.sheet:
        table = reader.load(path, sheet)
    others = [other for other in sources if (other.path, other.grid.sheet) != (table.path, table.grid.sheet)]
    plan = SavingPlan(table, frame, others, keep_spelling)
    if not plan.changes_nothing:
        rows = [[storable(cell.value) if isinstance(cell, New) else KEEP for cell in row] for row in plan.records()]
        where = table.data, path.name, table.grid.sheet or "", table.shape
        data = write_back(*where, headings=plan.headings, sources=plan.sources, rows=rows, origins=plan.origins)
        path.write_bytes(data)
