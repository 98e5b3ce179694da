"""From a file to a DataFrame."""

import gc
import gzip
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import pandas as pd

from . import delimited, records
from . import shape as shapes
from .columns import Column, Hints, sole
from .source import Grid, TableError, cell_at, decode

_MAX_MIB = 32  # Every cell is a Python object for a while, and a command has 1 GiB.
ALL_SHEETS = "*"  # which no sheet may be called. They come as one table, with a column that names each row's.
Format = Literal["delimited", "xlsx", "json"]

sheets_read: dict[str, list[str | None]] = {}
"""By real path, what this process has read, latest last."""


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
    """What was left out, changed or not decided, a sentence each."""


@dataclass(frozen=True)
class Table:
    grid: Grid
    shape: shapes.Shape
    frame: pd.DataFrame
    layout: Layout
    decimals: dict[str, str]
    """Each column's decimal mark."""


def read_table(path: str | os.PathLike[str], sheet: str | int | None = None) -> pd.DataFrame:
    """The table in a csv, tsv, txt, xlsx, JSON or JSON Lines file, gzipped or not, with its columns typed."""
    if sheet == ALL_SHEETS:
        frames = {name: load(Path(path), name).frame for name in load(Path(path), None).layout.sheets}
        return pd.concat([frame.assign(sheet=name) for name, frame in frames.items()], ignore_index=True)
    table = load(Path(path), sheet)
    sheets_read.setdefault(os.path.realpath(path), []).append(table.grid.sheet)
    table.frame.attrs["layout"] = table.layout
    return table.frame


def load(path: Path, sheet: str | int | None) -> Table:
    collecting = gc.isenabled()
    gc.disable()  # Otherwise it walks all the rows so far, again and again, and finds nothing.
    try:
        return _table(*_grid(read_bytes(path), plain_name(path), sheet))
    finally:
        if collecting:
            gc.enable()


def plain_name(path: Path) -> str:
    return re.sub(r"(?i)\.gz$", "", path.name)


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def read_bytes(path: Path) -> bytes:
    try:
        with _opened(path) as file:
            data: bytes = file.read((_MAX_MIB << 20) + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError) as error:
        raise TableError(f"{path.name} is cut off or damaged ({error}).") from error
    if len(data) > _MAX_MIB << 20:
        raise TableError(f"{path.name} holds over {_MAX_MIB} MiB: use pandas.read_csv with chunksize=100000.")
    return data


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A path may go on into an archive, as in export.zip/2024/sales.csv."""
    archive = next((parent for parent in path.parents if parent.is_file()), None)
    if archive is None:
        with gzip.open(path) if is_gzip(path) else path.open("rb") as file:
            yield file
    elif zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as opened, opened.open(str(path.relative_to(archive))) as member:
            yield member
    else:
        with tarfile.open(archive) as tar:
            found = (tar.extractfile(member) for member in tar if archive / member.name == path)
            if (inside := next(found, None)) is None:
                raise FileNotFoundError(path)
            yield inside


def _grid(data: bytes, name: str, sheet: str | int | None) -> tuple[Format, Grid]:
    """The content decides: plenty of files named .xls are text."""
    if data.startswith(b"PK\x03\x04"):
        from . import workbook  # openpyxl is slow to import.

        return "xlsx", workbook.read(data, name, sheet)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(f"{name} is an old or password-protected workbook: it has to be saved as xlsx first.")
    text = decode(data, name)
    if name.lower().endswith((".json", ".jsonl", ".ndjson")) or re.match(r'\s*\[?\s*\{\s*"', text.content):
        return "json", records.read(text, name)
    return "delimited", delimited.read(text, name)


def _table(form: Format, grid: Grid) -> Table:
    shape = shapes.of_records(grid.rows) if form == "json" else shapes.find(grid.rows)
    notes, body = grid.notes + shape.notes, [grid.rows[number] for number in shape.body]
    columns = [Column(name, [cell_at(row, at) for row in body], notes) for name, at in shape.columns.items()]
    marks = {column.name: column.decimal_marks() for column in columns}
    hints = _hints(form, grid, set().union(*marks.values()), set().union(*(c.day_orders() for c in columns)))
    frame = pd.DataFrame({column.name: column.series(hints) for column in columns})
    text = grid.text
    layout = Layout(
        format=form,
        separator=grid.separator,
        encoding=_codec(text.encoding, text.bom) if text else None,
        newline=text.newline if text else None,
        decimal=hints.decimal or ".",
        title_rows=shape.start,
        has_header=shape.has_header,
        sheet=grid.sheet,
        sheets=grid.sheets,
        rows=len(frame),
        columns={name: str(dtype) for name, dtype in frame.dtypes.items()},
        notes=notes,
    )
    return Table(grid, shape, frame, layout, {name: sole(own) or layout.decimal for name, own in marks.items()})


def _hints(form: Format, grid: Grid, marks: set[str], orders: set[bool]) -> Hints:
    # Whoever separates with commas, or writes JSON, has the point for a decimal mark.
    usual = "." if grid.separator == "," or form == "json" else None
    decimal = sole(marks) if marks else usual
    # No country writes both a decimal comma and the month first.
    return Hints(decimal, sole(orders) if orders else decimal == "," or None)


def _codec(encoding: str, bom: bool) -> str:
    """The name to give to `open`."""
    if not bom:
        return encoding
    return "utf-8-sig" if encoding == "utf-8" else encoding[:6]
