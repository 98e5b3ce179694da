"""From a file to a DataFrame."""

import gc
import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import delimited, preamble, records
from . import shape as shapes
from .columns import read_column
from .files import plain_name, read_bytes
from .misfits import ColumnReading, Hints, sole
from .source import Grid, Row, TableError, read_text

ALL_SHEETS = "*"  # which no sheet may be called. They come as one table, with a column that names each row's.
Format = Literal["delimited", "xlsx", "json", "xls", "ods"]
READ_FROM = "read_from"  # In a frame's attrs, its keys in `tables_read`. pandas drops it where frames are combined.
_MAX_CELLS = 10_000_000
_LONG = 10_000
_REMEMBERED_BYTES = 48 << 20


@dataclass(frozen=True)
class Layout:
    """How a table is saved. The fields that do not apply to its format are None."""

    format: Format
    separator: str | None
    encoding: str | None
    newline: str | None
    decimal: str
    title_rows: int
    has_header: bool
    sheet: str | None
    sheets: list[str]
    rows: int
    columns: dict[str, str]
    """Each column's dtype."""
    notes: list[str]
    """Each guess, and what was left out or reads as blank, a sentence each."""
    fields: dict[str, str] = field(default_factory=dict)
    """The keys and values above and below the table, as they are written."""

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a frame's attrs in every operation.


@dataclass(frozen=True, eq=False)
class Table:
    path: str
    data: bytes
    grid: Grid
    """Without its records, whose rows are empty: `cells` holds them in far less memory."""
    shape: shapes.Shape
    frame: pd.DataFrame
    cells: dict[str, NDArray[Any]]
    """Each column as it is spelled."""
    readings: dict[str, ColumnReading]
    layout: Layout


sheets_read: dict[str, list[str | None]] = {}
"""By real path, what this process has read, latest last. Such a file is changed in place, and not written anew."""
tables_read: dict[tuple[str, str | None], Table] = {}
"""By real path and sheet, the latest tables. Values that are written get their spelling from these."""


def read_table(path: str | os.PathLike[str], sheet: str | int | None = None) -> pd.DataFrame:
    """The table in a csv, tsv, txt, xlsx, xls, ods, JSON or JSON Lines file, gzipped or not, with its columns typed."""
    if sheet == ALL_SHEETS:
        from .several import read_sheets

        return read_sheets(Path(path))
    return handed_out(load(Path(path), sheet))


def handed_out(table: Table) -> pd.DataFrame:
    """A frame that the caller may change. The table is remembered."""
    key = table.path, table.grid.sheet
    sheets_read.setdefault(table.path, []).append(table.grid.sheet)
    tables_read.pop(key, None)
    tables_read[key] = table
    # A script that goes through many large files must not run out of memory on those that it is done with.
    spare = _REMEMBERED_BYTES - sum(len(other.data) for other in tables_read.values())
    while spare < 0 and len(tables_read) > 1:
        spare += len(tables_read.pop(next(iter(tables_read))).data)
    frame = table.frame.copy(deep=False)
    frame.attrs = {"layout": table.layout, READ_FROM: (key,)}
    return frame


def load(path: Path, sheet: str | int | None, hints: dict[str, Hints] | None = None) -> Table:
    """`hints` are what other files say about its columns."""
    data, real = read_bytes(path), os.path.realpath(path)
    known = None if hints or isinstance(sheet, int) else tables_read.get((real, sheet))
    if known and known.data == data:
        return known
    collecting = gc.isenabled()
    gc.disable()  # Otherwise it walks all the rows so far, again and again, and finds nothing.
    try:
        return _table(real, data, *_grid(data, plain_name(path), sheet), hints or {})
    finally:
        if collecting:
            gc.enable()


def _grid(data: bytes, name: str, sheet: str | int | None) -> tuple[Format, Grid]:
    """The content decides: plenty of files named .xls are text."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from . import workbook  # openpyxl is slow to import.

        form: Format = "xls" if data[0] == 0xD0 else "ods" if b"opendocument" in data[:100] else "xlsx"
        form = "ods" if form == "xlsx" and name.lower().endswith(".ods") else form
        return form, (workbook.read if form == "xlsx" else workbook.read_other)(data, name, sheet)
    text = read_text(data, name)
    if re.match(r"(?i)\s*<(\?xml|!doctype|html|table)", text.content):
        raise TableError(f"{name} is a web page or XML: open it in a spreadsheet, and save it as xlsx or csv.")
    if name.lower().endswith((".json", ".jsonl", ".ndjson")) or re.match(r'\s*\[?\s*\{\s*"', text.content):
        return "json", records.read(text, name)
    return "delimited", delimited.read(text, name)


def _table(path: str, data: bytes, form: Format, grid: Grid, given: dict[str, Hints]) -> Table:
    shape = shapes.of_records(grid.rows) if form == "json" else shapes.find(grid.rows)
    if len(shape.body) * len(shape.columns) > _MAX_CELLS:
        raise TableError(f"{Path(path).name} has over {_MAX_CELLS:,} cells: use pandas.read_csv with chunksize=10000.")
    cells = _take_records(grid.rows, shape)
    if form == "delimited":
        cells = {name: _packed(column) for name, column in cells.items()}
    readings, decimal = _readings(cells, shape, "," if form == "json" else grid.separator, given)
    frame = pd.DataFrame({name: reading.values for name, reading in readings.items()}, copy=False)
    layout = Layout(
        format=form,
        separator=grid.separator,
        encoding=grid.text.decoded.encoding if grid.text else None,
        newline=grid.text.newline if grid.text else None,
        decimal=decimal or ".",
        title_rows=min([shape.start, *shape.aligned]),
        has_header=shape.has_header,
        sheet=grid.sheet,
        sheets=grid.sheets,
        rows=len(frame),
        columns={name: str(dtype) for name, dtype in frame.dtypes.items()},
        notes=_encoding_notes(grid) + grid.notes + shape.notes + [n for r in readings.values() for n in r.notes],
        fields=preamble.fields_in(_surroundings(grid.rows, shape), grid.separator),
    )
    return Table(path, data, grid, shape, frame, cells, readings, layout)


def _take_records(rows: list[Row], shape: shapes.Shape) -> dict[str, NDArray[Any]]:
    body = [rows[number] for number in shape.body]
    taken: Row = []
    for number in shape.body[not shape.has_header :]:  # The first row still tells how wide the table is.
        rows[number] = taken
    return {
        name: np.fromiter((row[at] if at < len(row) else None for row in body), object, len(body))
        for name, at in shape.columns.items()
    }


def _packed(cells: NDArray[Any]) -> NDArray[Any]:
    """Short cells that seldom repeat, such as measurements, take a quarter of the memory as numpy's own strings."""
    if len(cells) < _LONG or len(set(cells[::10])) < len(cells) // 20:
        return cells
    cells[pd.isna(cells)] = ""
    return cells.astype(np.dtypes.StringDType()) if all(map(str.isascii, cells)) else cells


def _readings(
    cells: dict[str, NDArray[Any]], shape: shapes.Shape, separator: str | None, given: dict[str, Hints]
) -> tuple[dict[str, ColumnReading], str | None]:
    """And the file's decimal mark. A column that could be read two ways is read again, with what the others prove."""

    def read(name: str, hints: Hints) -> ColumnReading:
        return read_column(name, cells[name], shape.body, replace(hints, separator=separator))

    readings = {name: read(name, given.get(name, Hints())) for name in cells}
    decimal = sole(set().union(*(reading.decimals for reading in readings.values())))
    orders = set().union(*(reading.orders for reading in readings.values()))
    # No country writes both a decimal comma and the month first.
    day_first = sole(orders) if orders else decimal == "," or None
    for name, reading in readings.items():
        if reading.wants_hints and (decimal or day_first is not None):
            others = given.get(name, Hints())
            order = others.day_first if day_first is None else day_first
            readings[name] = read(name, replace(others, decimal=decimal or others.decimal, day_first=order))
    used = Counter(reading.decimal for reading in readings.values() if reading.decimal)
    return readings, decimal or max(used, key=used.__getitem__, default=None)


def _encoding_notes(grid: Grid) -> list[str]:
    if not grid.text:
        return []
    decoded = grid.text.decoded
    stray = not decoded.exact.isascii() and re.search("[\udc80-\udcff]", decoded.exact)
    notes = [decoded.note, f"Some bytes are not valid {decoded.encoding}, and read as \ufffd." if stray else ""]
    return list(filter(None, notes))


def _surroundings(rows: list[Row], shape: shapes.Shape) -> list[Row]:
    below = range(shape.body[-1] + 1 if shape.body else len(rows), len(rows))
    return [rows[n] for n in (*range(shape.start), *below) if n not in shape.totals and n not in shape.aligned]
