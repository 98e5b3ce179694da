"""From a DataFrame to a file."""

import gzip
import os
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from . import delimited, reader, records
from .creating import Copy, created
from .files import is_document, is_gzip, plain_name
from .naming import as_frame
from .plan import SavingPlan
from .reader import Table
from .source import TableError


def write_table(
    frame: Any, path: str | os.PathLike[str], sheet: str | None = None, *, keep_spelling: bool = True
) -> None:
    """Save a frame in the format that the suffix names, with its index only if that is named.

    Each value that came from `read_table` unchanged keeps its spelling. To tidy those instead, pass
    `keep_spelling=False`. A file that was read also keeps its dialect, titles, totals and other sheets.
    """
    if isinstance(frame, str | os.PathLike) and not isinstance(path, str | os.PathLike):
        frame, path = path, frame
    save(as_frame(frame), Path(path), sheet, keep_spelling=keep_spelling)


def save(
    frame: pd.DataFrame,
    path: Path,
    sheet: str | None = None,
    *,
    keep_spelling: bool = True,
    separator: str | None = None,
    encoding: str | None = None,
) -> None:
    sources = list(reader.tables_read.values()) if keep_spelling else []
    if path.suffix.lower() in (".xlsx", ".xlsm") and zipfile.is_zipfile(path):
        from . import existing_workbook  # openpyxl is slow to import.

        existing_workbook.write(frame, path, sheet or _sheet_read(frame, path), sources, keep_spelling)
        return
    if path.is_file() and _was_read(path) and not is_document(path):
        table = reader.load(path, _sheet_read(frame, path))
        plan = SavingPlan(table, frame, [other for other in sources if other.path != table.path], keep_spelling)
        data, packed = _rewritten(table, plan, plain_name(path), separator, encoding), is_gzip(path)
    else:
        data = created(plain_name(path), Copy.of(frame, sources), sheet, separator, encoding)
        packed = path.suffix.lower() == ".gz"
    # Only now that nothing else can fail is the old file touched.
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0) if packed else data)


def _was_read(path: Path) -> bool:
    return os.path.realpath(path) in reader.sheets_read


def _sheet_read(frame: pd.DataFrame, path: Path) -> str | None:
    """The one that the frame came from, or else the latest."""
    sheets = reader.sheets_read.get(os.path.realpath(path), [None])
    own = getattr(frame.attrs.get("layout"), "sheet", None)
    return own if own in sheets else sheets[-1]


def _rewritten(table: Table, plan: SavingPlan, name: str, separator: str | None, encoding: str | None) -> bytes:
    if not (text := table.grid.text):
        raise TableError(f"{name} is an {table.layout.format} workbook, which can only be read: write a new xlsx file.")
    if plan.changes_nothing and not encoding and separator in (None, table.grid.separator):
        return table.data
    if table.layout.format == "json":
        content = records.rewritten(text, name, plan.lines())
    else:
        content = delimited.rewritten(text, table.grid.separator, plan.lines(), separator)
    return content.encode(encoding, "surrogateescape") if encoding else text.encode(content)
