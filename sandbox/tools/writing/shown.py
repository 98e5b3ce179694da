"""A table's cells as its owner sees them: 007 stays 007, and a price keeps its currency and decimals."""

import io
import os
import tempfile
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from .display import displayed
from .files import WritingError, match_name, quoted, read_source

# Excel's "short date" follows the settings of each computer. The year first is misread nowhere.
_LOCAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}


@dataclass(frozen=True)
class ShownTable:
    names: list[str]
    records: list[dict[str, str]]
    values: list[dict[str, Any]]
    """The records again, as numbers and dates."""
    title: list[str]
    """The lines above the table."""
    rows: list[list[str]]
    """All that is neither empty nor hidden from the header down, so totals too."""
    sheets: list[str]
    """Those of an xlsx workbook that are not hidden."""
    notes: list[str]


@dataclass(frozen=True)
class _View:
    """How a workbook shows a sheet. Positions count from 0."""

    formats: dict[tuple[int, int], str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    sheets: list[str] = field(default_factory=list)


def shown_table(table: Any, sheet: str | None = None) -> ShownTable:
    """`table` is a file that `read_table` reads, or a DataFrame."""
    from tables import reader, write_table  # pandas is slow to import.
    from tables.source import cell_at

    if not isinstance(table, str | os.PathLike):
        layout = getattr(table, "attrs", {}).get("layout")
        with tempfile.TemporaryDirectory() as folder:  # write_table knows how each value was spelled in its source.
            path = Path(folder, "table.xlsx" if getattr(layout, "sheet", None) else "table.csv")
            write_table(table, path)
            return shown_table(path)
    data = read_source(table)
    loaded = reader.load(Path(table), sheet)
    grid, shape = loaded.grid, loaded.shape
    view = _view(data, grid.sheet) if loaded.layout.format == "xlsx" else _View()
    cells = {(number, at): cell_at(row, at) for number, row in enumerate(grid.rows) for at in range(len(row))}
    for name, at in shape.columns.items():
        cells |= {(number, at): cell_at([cell], 0) for number, cell in zip(shape.body, loaded.cells[name], strict=True)}
    texts = {place: displayed(cell, view.formats.get(place, "General")) for place, cell in cells.items()}
    seen = [place for place, text in texts.items() if text]
    seen = [(number, at) for number, at in seen if number not in view.hidden_rows and at not in view.hidden_columns]
    top = min([shape.start, *shape.aligned])
    above = sorted(place for place in seen if place[0] < top)
    numbers, columns = (sorted({place[way] for place in seen if place[0] >= top}) for way in (0, 1))
    notes = [*grid.notes, grid.text.decoded.note if grid.text else ""]
    notes += [f"The number formats of {table} could not be read."] * (loaded.layout.format in ("xls", "ods"))
    return ShownTable(
        names=list(shape.columns),
        records=[{name: texts[number, at] for name, at in shape.columns.items()} for number in shape.body],
        values=loaded.frame.to_dict("records"),
        title=[" ".join(map(texts.__getitem__, line)) for _, line in groupby(above, lambda place: place[0])],
        rows=[[texts.get((number, at), "") for at in columns] for number in numbers],
        sheets=view.sheets,
        notes=list(filter(None, notes)),
    )


@lru_cache(1)
def _workbook(data: bytes) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(data), data_only=True)


def _view(data: bytes, title: str | None) -> _View:
    book = _workbook(data)
    sheet = book[title]
    formats = {(row - 1, column - 1): cell.number_format for (row, column), cell in sheet._cells.items()}
    return _View(
        {place: _LOCAL.get(form, form) for place, form in formats.items()},
        {number - 1 for number, row in sheet.row_dimensions.items() if row.hidden},
        {at for each in sheet.column_dimensions.values() if each.hidden for at in range(each.min - 1, each.max)},
        [each.title for each in book.worksheets if each.sheet_state == "visible"],
    )


def column_named(wanted: object, names: list[str]) -> str:
    if (name := match_name(wanted, names)) is None:
        raise WritingError(f"The table has no column {quoted(wanted)}: choose from {', '.join(names)}.")
    return name
