"""What the file formats have in common: a grid of cells, and the way back to it."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from decoding import Decoded, decode, printable

Row = list[Any]
Key = tuple[str, ...]
_INVISIBLE = " \t\r\n\xa0\u202f\u2009\u3000\u200b\u200e\u200f\ufeff\x1a\0"
_PLAIN_SPACES = dict.fromkeys((0xA0, 0x202F), " ")


class TableError(ValueError):
    """A file that is not a table, or cannot be written as one. The message says what to do instead."""


@dataclass(frozen=True)
class Text:
    """A decoded file."""

    decoded: Decoded
    newline: str

    @property
    def content(self) -> str:
        return self.decoded.exact

    def encode(self, content: str) -> bytes:
        try:
            return self.decoded.encode(content)
        except UnicodeEncodeError:
            # The new text does not fit the old code page. Spreadsheets know UTF-8 by its mark.
            return content.encode("utf-8-sig", "surrogateescape")


@dataclass(frozen=True)
class Grid:
    """A file's cells, as they are spelled there."""

    rows: list[Row]
    text: Text | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    formats: dict[int, str] = field(default_factory=dict)
    """In a workbook, each column's usual number format."""
    keys: dict[str, Key] = field(default_factory=dict)
    """In JSON, where in a record each column is."""


class New(NamedTuple):
    """A cell to write: its value, for a format that has types, and its spelling, for one that has none."""

    value: Any
    text: str


class Line(NamedTuple):
    """A row to write."""

    origin: int | None
    """The row of the grid that it comes from."""
    cells: list[int | New] | None = None
    """A number stands for that cell of the origin, as it is spelled. None is the whole origin."""


def read_text(data: bytes, name: str) -> Text:
    decoded = decode(data)
    if not decoded.is_text:
        raise TableError(f"{name} is not a table: read_table reads csv, tsv, xlsx, xls, ods and JSON records.")
    sample = re.sub(r'"[^"]*"', "", decoded.exact[:65536])
    crlf = sample.count("\r\n")
    counts = {"\n": sample.count("\n") - crlf, "\r\n": crlf, "\r": sample.count("\r") - crlf}
    return Text(decoded, max(counts, key=counts.__getitem__))


def clean(cell: Any) -> Any:
    """A cell without padding, no-break spaces and stray bytes; None when that leaves nothing."""
    if not isinstance(cell, str):
        return cell
    cell = cell.strip(_INVISIBLE)
    if not cell.isascii() and not cell.isprintable():
        cell = printable(cell).translate(_PLAIN_SPACES)
    return cell or None


def cell_at(row: Row, column: int) -> Any:
    return clean(row[column]) if column < len(row) else None
