"""A table's cells as its owner sees them: 007 stays 007, and a price keeps its currency and decimals."""

import io
import os
import tempfile
from dataclasses import dataclass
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
    """All that is not empty from the header down, so totals too."""
    sheets: list[str]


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
    formats = _number_formats(data, grid.sheet) if loaded.layout.format == "xlsx" else {}
    texts = [
        [displayed(cell_at(row, at), formats.get((number, at), "General")) for at in range(len(row))]
        for number, row in enumerate(grid.rows)
    ]
    used = sorted({at for row in texts[shape.start :] for at, text in enumerate(row) if text})
    rows = [[cell_at(row, at) or "" for at in used] for row in texts[shape.start :] if any(row)]
    return ShownTable(
        names=list(shape.columns),
        records=[{name: cell_at(texts[row], at) or "" for name, at in shape.columns.items()} for row in shape.body],
        values=loaded.frame.to_dict("records"),
        title=[" ".join(filter(None, row)) for row in texts[: shape.start] if any(row)],
        rows=rows,
        sheets=grid.sheets,
    )


def _number_formats(data: bytes, sheet: str | None) -> dict[tuple[int, int], str]:
    import openpyxl

    cells = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[sheet]
    cells.reset_dimensions()  # Some programs save a wrong size.
    return {
        (cell.row - 1, cell.column - 1): _LOCAL.get(cell.number_format, cell.number_format)
        for row in cells.iter_rows()
        for cell in row
        if cell.value is not None and cell.number_format != "General"
    }


def column_named(wanted: object, names: list[str]) -> str:
    if (name := match_name(wanted, names)) is None:
        raise WritingError(f"The table has no column {quoted(wanted)}: choose from {', '.join(names)}.")
    return name
