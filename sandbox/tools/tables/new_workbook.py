"""A new xlsx workbook. Numbers and dates are typed, and a number format shows each as it was spelled."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import openpyxl
from decoding import printable
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
from openpyxl.utils import get_column_letter

from . import dates
from .creating import Copy
from .numerals import Manner
from .source import New, TableError
from .spelling import Speller
from .tracing import Traced

_MAX_ROWS, _MAX_CHARACTERS = 1_048_575, 32_767
Formatted = tuple[Any, str]


def created(copy: Copy, title: str | None) -> bytes:
    if copy.columns and len(copy.columns[0].values) > _MAX_ROWS:
        raise TableError(f"A sheet holds at most {_MAX_ROWS:,} rows: write a csv file.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title or "Sheet1")
    for at, speller in enumerate(copy.spellers()):
        # In a column that is too narrow, a number or a date shows as ####.
        texts = [copy.columns[at].name, *(cell.text for cell in islice(speller.cells(), 200))]
        sheet.column_dimensions[get_column_letter(at + 1)].width = min(50, max(8, *map(len, texts)) + 2)
    headings = [(heading, "General") for heading in copy.headings]
    for row in chain([headings] * bool(headings), zip(*formatted(copy), strict=True)):
        sheet.append([_cell(sheet, *cell) for cell in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return undated(buffer.getvalue())


def undated(workbook: bytes) -> bytes:
    """openpyxl stamps the time on the workbook and on each of its parts. Without that, equal tables are equal files."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as stamped, zipfile.ZipFile(buffer, "w") as plain:
        for name in stamped.namelist():
            data = stamped.read(name)
            data = re.sub(rb"<dcterms:(\w+) .*?</dcterms:\1>", b"", data) if name == "docProps/core.xml" else data
            plain.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def formatted(copy: Copy) -> list[Iterator[Formatted]]:
    """Each column's values, with their number formats."""
    return list(map(_formatted, copy.columns, copy.spellers()))


def storable(value: Any) -> Any:
    if isinstance(value, list | dict | tuple | set) or (type(value) is int and abs(value) >= 10**15):
        value = str(value)  # Excel keeps 15 digits of a number.
    if isinstance(value, float):
        return float(value) if abs(value) != float("inf") else str(value)
    if isinstance(value, str):
        if len(value) > _MAX_CHARACTERS:
            raise TableError(f"A cell of a workbook holds at most {_MAX_CHARACTERS:,} characters: write a csv file.")
        return ILLEGAL_CHARACTERS_RE.sub("", printable(value))[:]
    return value.replace(tzinfo=None) if isinstance(value, datetime) else value


def _formatted(column: Traced, speller: Speller) -> Iterator[Formatted]:
    own = column.like[0].grid.formats.get(column.like[0].shape.columns[column.like[1]]) if column.like else None
    for cell in speller.cells():
        value, form = storable(cell.value), "General"
        if isinstance(value, datetime):
            form = own if own and re.search("[dy]", own) else _date_format(cell, speller.date_format)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            shape = re.sub("[1-9]", "0", cell.text.strip()) if column.like else ""
            form = own if own and not re.search("[dy]{2}", own) else _number_format(shape, speller.manner.decimal)
        yield value, form


def _date_format(cell: New, form: str | None) -> str:
    if form and dates.spell(cell.value, form) == cell.value.strftime(form):
        return dates.number_format(form)
    return dates.number_format("%Y-%m-%d" + " %H:%M:%S" * (cell.value.time() != datetime.min.time()))


@lru_cache(256)
def _number_format(shape: str, decimal: str) -> str:
    return "General" if "e" in shape.lower().strip("0.-+,")[:1] else Manner.of([shape], decimal).number_format


def _cell(sheet: Any, value: Any, form: str) -> Any:
    if form == "General" and not (isinstance(value, str) and value[:1] in ("=", "#")):
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.number_format = form
    if isinstance(value, str):
        cell.data_type = "s"  # Text that starts with = stays text.
    return cell
