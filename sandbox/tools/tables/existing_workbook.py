"""A frame into a workbook that is there already. All else in it stays, or the write is refused."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from workbooks.writeback import KEEP, write_back

from . import reader
from .new_workbook import storable
from .plan import Plan
from .reader import ALL_SHEETS, Table
from .source import New, TableError


def saved(frame: pd.DataFrame, path: Path, sheet: str | None, sources: Sequence[Table], keep_spelling: bool) -> bytes:
    table = reader.load(path, None if sheet == ALL_SHEETS else sheet)
    if sheet in (None, ALL_SHEETS) and len(table.layout.sheets) > 1:
        raise TableError(f"{path.name} has the sheets {table.layout.sheets}: say which to write, with sheet=.")
    others = [other for other in sources if (other.path, other.grid.sheet) != (table.path, table.grid.sheet)]
    plan = Plan(table, frame, others, keep_spelling)
    if plan.changes_nothing:
        return table.data
    rows = [[storable(cell.value) if isinstance(cell, New) else KEEP for cell in row] for row in plan.records()]
    changes = {"headings": plan.headings, "sources": plan.sources, "rows": rows, "origins": plan.origins}
    return write_back(table.data, path.name, table.grid.sheet or "", table.shape, **changes)
