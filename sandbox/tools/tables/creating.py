"""A frame as a new file. A copy of records is saved as its source was, and a summary in the plainest way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd
from decoding import Decoded

from . import delimited, numerals, records
from .misfits import as_text, sole
from .reader import Table
from .source import New, TableError, Text
from .spelling import Speller
from .texts import is_formula
from .tracing import Traced, trace


@dataclass(frozen=True)
class Copy:
    columns: list[Traced]
    sources: list[Table]
    """The tables whose records it holds. A summary has none."""

    @classmethod
    def of(cls, frame: pd.DataFrame, tables: Sequence[Table]) -> "Copy":
        columns, of_records = trace(frame, tables)
        used = (c.tables[at] for c in columns for at in pd.unique(c.origins) if at >= 0)
        likes = (column.like[0] for column in columns if column.like and not len(frame))
        return cls(columns, list(dict.fromkeys(chain(used, likes))) if of_records else [])

    @property
    def headings(self) -> list[str]:
        """As they were spelled, too. None at all if the source has none."""
        bare = self.sources and not any(table.shape.has_header for table in self.sources)
        return [] if bare and all(map(_is_copied, self.columns)) else list(map(_heading, self.columns))

    def spellers(self) -> list[Speller]:
        """A workbook's numbers have no decimal mark of their own, so they get that of the text files beside them."""
        decimal = sole({table.layout.decimal for table in self.sources if table.grid.text}) or "."
        return [Speller(column, decimal) for column in self.columns]


def created(name: str, copy: Copy, sheet: str | None, separator: str | None, encoding: str | None) -> bytes:
    suffix = Path(name).suffix.lower()
    if suffix == ".xlsx":
        from . import new_workbook  # openpyxl is slow to import.

        return new_workbook.created(copy, sheet)
    if suffix in (".json", ".jsonl", ".ndjson"):
        keys = [c.like[0].grid.keys.get(c.name, (c.name,)) if c.like else (c.name,) for c in copy.columns]
        rows = zip(*map(_json_cells, copy.spellers()), strict=True)
        return records.created(keys, rows, line_each=suffix != ".json").encode(errors="surrogateescape")
    if suffix not in (".csv", ".tsv", ".txt"):
        raise TableError(f"write_table writes .csv, .tsv, .txt, .xlsx, .json and .jsonl files, not {name}.")
    if suffix == ".txt" and copy.headings == ["0"]:  # a plain list
        return "".join(f"{cell.text}\n" for cell in copy.spellers()[0].cells()).encode(errors="surrogateescape")
    texts = [table for table in copy.sources if table.layout.format == "delimited"]
    own = sole({table.layout.separator for table in texts} - {None})
    usable = own in delimited.SEPARATORS and (own != "\t" or any(t.path.lower().endswith(suffix) for t in texts))
    separator = separator or ("\t" if suffix == ".tsv" else own if own and usable else ",")
    saved = _saved_like(texts)
    headings = [f"'{text}" if is_formula(text) and not texts else text for text in copy.headings]
    texts_by_row = zip(*(speller.safe_texts() for speller in copy.spellers()), strict=True)
    content = delimited.created(chain([headings] * bool(headings), texts_by_row), separator, saved.newline)
    return content.encode(encoding, "surrogateescape") if encoding else saved.encode(content)


def _saved_like(tables: list[Table]) -> Text:
    """In the sources' own encoding the bytes stay the same, even if it was guessed wrongly."""
    texts = [table.grid.text for table in tables if table.grid.text]
    telling = [text.decoded for text in texts if text.decoded.encoding != "utf-8" or not text.content.isascii()]
    # Spreadsheets know UTF-8 by its mark.
    mixed = Decoded("", "utf-8-sig" if telling else "utf-8")
    decoded = telling[0] if sole({each.encoding for each in telling}) else mixed
    return Text(decoded, sole({text.newline for text in texts}) or "\n")


def _is_copied(column: Traced) -> bool:
    return column.like is not None and column.like[1] == column.name


def _heading(column: Traced) -> str:
    if not column.like or not _is_copied(column):
        return column.name
    shape, rows = column.like[0].shape, column.like[0].grid.rows
    at = shape.columns[column.name]
    if not shape.has_header or shape.groups or at >= len(rows[shape.start]):
        return column.name
    return as_text(rows[shape.start][at])


def _json_cells(speller: Speller) -> Iterator[New]:
    """JSON has no number with a currency or a unit, so such a one stays text."""
    has_unit = bool(speller.manner.before or speller.manner.after)
    for cell in speller.cells():
        numeral = has_unit and isinstance(cell.value, int | float) and numerals.parse(cell.text.strip())
        yield New(cell.text, cell.text) if numeral else cell
