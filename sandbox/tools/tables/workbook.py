"""Reading workbooks: xlsx with openpyxl, which knows number formats, and xls and ods with calamine."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, datetime
from functools import cache
from typing import Any

import openpyxl

from .source import Grid, Row, TableError, clean

_MAX_XML_MIB = 40  # openpyxl needs some 15 times as much memory, and a command has 1 GiB.
_MAX_CELLS = 10_000_000
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
Area = tuple[tuple[int, int], tuple[int, int]]


def read(data: bytes, name: str, sheet: str | int | None) -> Grid:
    book, uncalculated = _open(data, name)
    visible = {each.title: each.sheet_state == "visible" for each in book.worksheets}
    values = cache(lambda title: _values(book[title], name))
    title = _choose(visible, values, name, sheet)
    merged = [((m.min_row - 1, m.min_col - 1), (m.max_row - 1, m.max_col - 1)) for m in book[title].merged_cells.ranges]
    notes = _other_sheets(title, visible)
    if uncalculated:
        notes.append("The workbook has formulas with no saved result, which read as blank.")
    rows = _filled_down(values(title), merged)
    return Grid(rows, sheet=title, sheets=list(visible), notes=notes, formats=_formats(book[title]))


def read_other(data: bytes, name: str, sheet: str | int | None) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def values(title: str) -> list[Row]:
        return [list(map(_as_in_xlsx, row)) for row in book.get_sheet_by_name(title).to_python(skip_empty_area=False)]

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            _xml_parts(zipfile.ZipFile(io.BytesIO(data)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        visible = {each.name: each.visible == SheetVisibleEnum.Visible for each in sheets}
        title = _choose(visible, values, name, sheet)
        rows = _filled_down(values(title), book.get_sheet_by_name(title).merged_cell_ranges or [])
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(f"{name} has a password, or is damaged ({error}): it has to be saved as xlsx.") from error
    return Grid(rows, sheet=title, sheets=list(visible), notes=_other_sheets(title, visible))


def _as_in_xlsx(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return datetime(cell.year, cell.month, cell.day) if type(cell) is date else None if cell == "" else cell


def _filled_down(rows: list[Row], merged: Iterable[Area]) -> list[Row]:
    """A label merged down a column applies to each row. An amount must not be counted twice."""
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(rows) and left < len(rows[top]) and isinstance(rows[top][left], str | datetime):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _other_sheets(title: str, titles: Iterable[str]) -> list[str]:
    others = [repr(other) for other in titles if other != title]
    return [f"This is sheet {title!r}; pass sheet= for {', '.join(others)}."] * bool(others)


def _open(data: bytes, name: str) -> tuple[Any, bool]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            uncalculated = any(_UNCALCULATED.search(archive.read(part)) for part in _xml_parts(archive, name))
        return openpyxl.load_workbook(io.BytesIO(data), data_only=True), uncalculated
    except TableError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise TableError(f"{name} is not an xlsx workbook, or is damaged ({error}).") from error


def _xml_parts(archive: zipfile.ZipFile, name: str) -> list[zipfile.ZipInfo]:
    parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
    if sum(part.file_size for part in parts) > _MAX_XML_MIB << 20:
        raise TableError(f"{name} unpacks to over {_MAX_XML_MIB} MiB: save the sheet as csv.")
    return parts


def _choose(visible: dict[str, bool], values: Callable[[str], list[Row]], name: str, wanted: str | int | None) -> str:
    titles = list(visible)
    if wanted is None and titles:
        # The first that holds a table, rather than a cover page.
        def rank(title: str) -> tuple[bool, bool, bool]:
            widths = [sum(cell is not None for cell in row) for row in values(title)]
            return any(widths), visible[title], sum(width > 1 for width in widths) > 1

        return next((title for title in titles if all(rank(title))), None) or max(titles, key=rank)
    for title in titles:
        if isinstance(wanted, str) and title.strip().casefold() == wanted.strip().casefold():
            return title
    if isinstance(wanted, int) and 0 <= wanted < len(titles):
        return titles[wanted]
    raise TableError(f"{name} has no sheet {wanted!r}: its sheets are {titles}.")


def _values(sheet: Any, name: str) -> list[Row]:
    # The public iterators create every cell up to the last formatted one, which can be a million rows down.
    cells = [cell for cell in sheet._cells.values() if clean(cell.value) is not None]
    width, height = max((cell.column for cell in cells), default=0), max((cell.row for cell in cells), default=0)
    if width * height > _MAX_CELLS:
        raise TableError(f"Sheet {sheet.title!r} of {name} spans over {_MAX_CELLS:,} cells: clear its far corner.")
    rows: list[Row] = [[None] * width for _ in range(height)]
    for cell in cells:
        padded = type(cell.value) is int and re.fullmatch("00+", cell.number_format)
        rows[cell.row - 1][cell.column - 1] = f"{cell.value:0{len(padded[0])}}" if padded else cell.value
    return rows


def _formats(sheet: Any) -> dict[int, str]:
    typed = (cell for cell in sheet._cells.values() if cell.row < 200 and isinstance(cell.value, int | float | date))
    counts = Counter((cell.column - 1, cell.number_format) for cell in typed)
    return {column: form for (column, form), _ in reversed(counts.most_common())}
