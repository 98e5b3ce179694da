"""From a DataFrame to a file."""

import gzip
import os
from pathlib import Path
from typing import Any

import pandas as pd

from . import delimited, reader, records
from .plan import Data, Plan, spelled
from .source import TableError


def write_table(
    frame: Any, path: str | os.PathLike[str], sheet: str | None = None, *, keep_spelling: bool = True
) -> None:
    """Save a frame in the format that the suffix names, with its index only if that is named.

    A file that `read_table` has read keeps its dialect, titles and other sheets, and each cell whose value is
    unchanged keeps its spelling. To tidy those cells instead, pass `keep_spelling=False`.
    """
    if isinstance(frame, str | os.PathLike) and not isinstance(path, str | os.PathLike):
        frame, path = path, frame
    target, frame = Path(path), as_frame(frame)
    sheets = reader.sheets_read.get(os.path.realpath(path))
    if sheets and target.is_file():
        own = getattr(frame.attrs.get("layout"), "sheet", None)
        table = reader.load(target, sheet or (own if own in sheets else sheets[-1]))
        data, packed = _rewritten(target, table, Data.of(frame), keep_spelling), reader.is_gzip(target)
    else:
        data, packed = (
            _created(reader.plain_name(target), Data.of(frame), sheet),
            target.suffix.lower() == ".gz",
        )
    # Only now that nothing else can fail is the old file touched.
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(gzip.compress(data, mtime=0) if packed else data)


def as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        raise TableError("The table comes first: write_table(frame, path).")
    if isinstance(table, pd.Series):
        table = table.to_frame("value" if table.name is None or table.name in table.index.names else table.name)
    frame = table.copy(deep=False) if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
    if isinstance(frame.columns, pd.MultiIndex):
        frame.columns = ["_".join(filter(None, map(str, parts))) for parts in frame.columns]
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def _rewritten(path: Path, table: reader.Table, data: Data, keep_spelling: bool) -> bytes:
    lines, name = Plan(table, data, keep_spelling).lines(), reader.plain_name(path)
    if [(line.origin, line.cells) for line in lines] == [(n, None) for n in range(len(table.grid.rows))]:
        return reader.read_bytes(path)
    if table.layout.format == "xlsx":
        from . import workbook  # openpyxl is slow to import.

        return workbook.write(reader.read_bytes(path), name, table.grid, lines)
    if table.layout.format == "json":
        return records.write(table.grid, name, lines)
    return delimited.write(table.grid, lines)


def _created(name: str, data: Data, sheet: str | None) -> bytes:
    suffix = Path(name).suffix.lower()
    if suffix == ".xlsx":
        from . import workbook

        return workbook.create([data.names, *data.rows], sheet)
    rows = [[spelled(value) for value in row] for row in data.rows]
    if suffix in (".json", ".jsonl", ".ndjson"):
        return records.create(data.names, rows, line_each=suffix != ".json")
    if suffix not in (".csv", ".tsv", ".txt"):
        raise TableError(f"write_table writes .csv, .tsv, .txt, .xlsx, .json and .jsonl files, not {name}.")
    separator = "\t" if suffix == ".tsv" else ","
    if suffix == ".txt" and list(map(str, data.names)) == ["0"]:  # a plain list
        return "".join(f"{row[0].text}\n" for row in rows).encode()
    texts = [data.names, *([cell.text for cell in row] for row in rows)]
    return "".join(separator.join(delimited.quote(text, separator) for text in row) + "\n" for row in texts).encode()
