"""Conversions that end in a table. Each returns the files written, what was not carried over, and notes."""

import contextlib
import csv
import io
import tempfile
from pathlib import Path
from typing import Any

import documents
import pandas as pd
from tables import numerals, reader, write_table
from tables.new_workbook import undated
from tables.source import cell_at
from writing.files import WritingError, counted, first_and_last, save_as, save_beside

_Outcome = tuple[str, list[str], list[str]]


def from_table(source: Path, target: Path, sheet: str | None) -> _Outcome:
    table = reader.load(source, sheet)
    layout, frame = table.layout, reader.handed_out(table)
    losses = ["formulas (their results are)", "formatting"] if layout.sheets else []
    losses += ["the lines above the table"] * any(map(any, table.grid.rows[: layout.title_rows]))
    if target.suffix.lower().startswith(".json"):
        losses += ["totals and other rows that are not records"] * bool(_other_rows(table))
    else:
        frame = _with_other_rows(table, frame)
    notes = table.grid.notes + [note for reading in table.readings.values() for note in reading.notes]
    return save_as(target, _saved({layout.sheet: frame}, target.suffix)), losses, notes


def from_document(source: Path, target: Path) -> _Outcome:
    """Several tables become the sheets of a workbook, or numbered text files."""
    if not (found := documents.tables(source)):
        raise WritingError(f"No table was found in {source}: convert it to .txt or .docx instead.")
    losses = ["the text around the tables"]
    notes = [f"It has {counted(len(found), 'table')}."]
    if any("OCR" in note for note in documents.read(source, ocr=False).notes):
        notes.append("OCR was used, so some letters and digits may be wrong.")
    if target.suffix.lower() == ".xlsx":
        frames: dict[str | None, pd.DataFrame] = {
            f"Table {number}": _typed(rows) for number, rows in enumerate(found, 1)
        }
        return save_as(target, _saved(frames, ".xlsx")), losses, notes
    files = [_saved({None: _untyped(rows)}, target.suffix, keep_spelling=False) for rows in found]
    if len(files) == 1:
        return save_as(target, files[0]), losses, notes
    taken = set[str]()
    written = [save_beside(target.with_stem(f"{target.stem}-{n}"), data, taken) for n, data in enumerate(files, 1)]
    return first_and_last(written), losses, notes


def save_rows(target: str, columns: list[str], rows: list[list[str]]) -> None:
    """Texts as a new table. In a workbook, those that spell numbers or dates become such cells."""
    path = Path(target)
    is_workbook = path.suffix.lower() == ".xlsx"
    frame = (_typed if is_workbook and rows else _untyped)([columns, *rows])
    saved = save_as(path, _saved({None: frame}, path.suffix, keep_spelling=is_workbook))
    print(f"Wrote {counted(len(rows), 'row')} to {saved}.")


def _untyped(rows: list[list[str]]) -> pd.DataFrame:
    return pd.DataFrame(rows[1:], columns=rows[0], dtype=object)


def _typed(rows: list[list[str]]) -> pd.DataFrame:
    """With numbers and dates as the table reader finds them, unless it would leave out a row."""
    with tempfile.TemporaryDirectory() as folder:
        with open(path := Path(folder, "table.tsv"), "w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, "excel-tab").writerows(rows)
        table = reader.load(path, None)
    if table.layout.title_rows or not table.shape.body:
        return _untyped(rows)
    return _with_other_rows(table, reader.handed_out(table))


def _other_rows(table: reader.Table) -> list[int]:
    """Totals, units and remarks, which a frame leaves out."""
    shape, records = table.shape, set(table.shape.body)
    below = range(shape.start + shape.has_header, len(table.grid.rows))
    return [number for number in below if number not in records and any(table.grid.rows[number])]


def _with_other_rows(table: reader.Table, frame: pd.DataFrame) -> pd.DataFrame:
    def value(cell: Any) -> Any:
        numeral = numerals.parse(cell) if isinstance(cell, str) else None
        number = numeral.value(table.layout.decimal) if numeral else None
        return cell if number is None else number

    if not (others := _other_rows(table)):
        return frame
    rows = [[value(cell_at(table.grid.rows[number], at)) for at in table.shape.columns.values()] for number in others]
    extra = pd.DataFrame(rows, range(len(frame), len(frame) + len(rows)), frame.columns, dtype=object)
    numbers = [*table.shape.body, *others]
    return pd.concat([frame.astype(object), extra]).iloc[sorted(range(len(numbers)), key=numbers.__getitem__)]


def _saved(frames: dict[str | None, pd.DataFrame], suffix: str, *, keep_spelling: bool = True) -> bytes:
    # Each added sheet prints a line, which would be about a file that the user never sees.
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path = Path(folder, "table" + suffix)
        for sheet, frame in frames.items():
            write_table(frame, path, sheet, keep_spelling=keep_spelling)
        return undated(path.read_bytes()) if suffix.lower() == ".xlsx" else path.read_bytes()
