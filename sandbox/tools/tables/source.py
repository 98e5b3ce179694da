"""What the file formats have in common: a grid of cells, the way back to it, and text encodings."""

import codecs
import re
from dataclasses import dataclass, field
from typing import Any, Literal

Row = list[Any]
Kind = Literal["record", "total", "other"]
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_INVISIBLE = " \t\r\n\xa0\u202f\u2009\u3000\u200b\u200e\u200f\ufeff\x1a\0"
_REPAIRS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_REPAIRS |= dict.fromkeys((0xA0, 0x202F), " ")


class TableError(ValueError):
    """A file that is not a table, or cannot be written as one. The message says what to do instead."""


@dataclass(frozen=True)
class Text:
    """A decoded file."""

    content: str
    encoding: str
    bom: bool
    newline: str

    def encode(self, content: str) -> bytes:
        try:
            return ("\ufeff" * self.bom + content).encode(self.encoding, "surrogateescape")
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


@dataclass(frozen=True)
class New:
    """A cell to write afresh: its value, and that value as text in the manner of its column."""

    value: Any
    text: str


@dataclass(frozen=True)
class Line:
    """A row to write."""

    origin: int | None
    """The row of the grid that it comes from."""
    cells: list[int | New] | None = None
    """A number stands for that cell of the origin, as it is spelled. None is the whole origin."""
    kind: Kind = "other"


def decode(data: bytes, name: str) -> Text:
    marked = next((encoding for bom, encoding in _BOMS.items() if data.startswith(bom)), None)
    encoding = marked or _unmarked_encoding(data)
    try:
        content = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise TableError(f"{name} is not valid {encoding} text: it may be cut off.") from error
    if len(re.findall("[\0-\x08]", content[:4096].rstrip("\0"))) > 2 + len(content[:4096]) // 50:
        raise TableError(f"{name} is not a table: read_table reads csv, tsv, xlsx and JSON records.")
    sample = re.sub(r'"[^"]*"', "", content[:65536])
    crlf = sample.count("\r\n")
    counts = {"\n": sample.count("\n") - crlf, "\r\n": crlf, "\r": sample.count("\r") - crlf}
    return Text(content, encoding, marked is not None, max(counts, key=counts.__getitem__))


def _unmarked_encoding(data: bytes) -> str:
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(data[:2000]) // 10):
        return "utf-16-le" if odd > even else "utf-16-be"
    if data.isascii():
        return "utf-8"
    valid = data.decode("utf-8", "ignore").encode()
    multibyte = len(valid) - len(valid.decode("ascii", "ignore"))
    # A UTF-8 file with a line pasted in from elsewhere is still UTF-8.
    return "utf-8" if multibyte > len(data) - len(valid) else "cp1252"


def clean(cell: Any) -> Any:
    """A cell without padding, no-break spaces and stray bytes; None when that leaves nothing."""
    if not isinstance(cell, str):
        return cell
    cell = cell.strip(_INVISIBLE)
    return (cell if cell.isascii() else cell.translate(_REPAIRS)) or None


def cell_at(row: Row, column: int) -> Any:
    return clean(row[column]) if column < len(row) else None
