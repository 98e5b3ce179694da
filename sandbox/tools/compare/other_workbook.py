"""xls and ods workbooks, by the values in their cells."""

import io
from collections import Counter

from python_calamine import CalamineWorkbook

from .findings import opening
from .matching import CellRows
from .sheets import SheetContent, Workbook, spelled
from .workbook import compare

__all__ = ["compare", "read"]


def read(data: bytes, ending: str) -> Workbook:
    sheets = []
    with opening("a workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = ([*map(spelled, row)] for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False))
            sheets.append(
                SheetContent(name, CellRows({at: row for at, row in enumerate(rows) if any(row)}), {}, Counter(), [])
            )
    return Workbook(sheets)
