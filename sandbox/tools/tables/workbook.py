"""Excel workbooks."""

import io
import re
import zipfile
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.styles.numbers import is_date_format
from openpyxl.worksheet.cell_range import CellRange

from .source import Grid, Line, New, Row, TableError, cell_at, clean

_MAX_XML_MIB = 40  # openpyxl needs some 15 times as much memory, and a command has 1 GiB.
_RANGE_END = re.compile(r"((?<![!$\w])\$?[A-Z]{1,3}\$?\d+:\$?[A-Z]{1,3}\$?)(\d+)")
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def read(data: bytes, name: str, sheet: str | int | None) -> Grid:
    book, uncalculated = _open(data, name)
    chosen = _choose(book.worksheets, name, sheet)
    rows, notes = _values(chosen), []
    for merged in chosen.merged_cells.ranges:
        # A label merged down a column applies to each row. An amount must not be counted twice.
        label = chosen.cell(merged.min_row, merged.min_col).value
        if merged.min_col == merged.max_col and isinstance(label, str | datetime):
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = label
    if others := [repr(other.title) for other in book.worksheets if other is not chosen]:
        notes.append(f"This is sheet {chosen.title!r}; pass sheet= for {', '.join(others)}.")
    if uncalculated:
        notes.append("The workbook has formulas with no saved result, which read as blank.")
    return Grid(rows, sheet=chosen.title, sheets=book.sheetnames, notes=notes)


def _open(data: bytes, name: str) -> tuple[Any, bool]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
            if sum(part.file_size for part in parts) <= _MAX_XML_MIB << 20:
                uncalculated = any(_UNCALCULATED.search(archive.read(part)) for part in parts)
                return openpyxl.load_workbook(io.BytesIO(data), data_only=True), uncalculated
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise TableError(f"{name} is not an xlsx workbook, or is damaged ({error}).") from error
    raise TableError(f"{name} unpacks to over {_MAX_XML_MIB} MiB: use openpyxl with read_only=True.")


def _choose(sheets: list[Any], name: str, wanted: str | int | None) -> Any:
    if wanted is None:
        # The first that holds a table, rather than a cover page.
        def rank(sheet: Any) -> tuple[bool, bool, bool]:
            widths = [sum(cell is not None for cell in row) for row in _values(sheet)]
            return any(widths), sheet.sheet_state == "visible", sum(width > 1 for width in widths) > 1

        return max(sheets, key=rank)
    for sheet in sheets:
        if isinstance(wanted, str) and sheet.title.strip().casefold() == wanted.strip().casefold():
            return sheet
    if isinstance(wanted, int) and 0 <= wanted < len(sheets):
        return sheets[wanted]
    raise TableError(f"{name} has no sheet {wanted!r}: its sheets are {[sheet.title for sheet in sheets]}.")


def _values(sheet: Any) -> list[Row]:
    # The public iterators create every cell up to the last formatted one, which can be a million rows down.
    cells = [cell for cell in sheet._cells.values() if clean(cell.value) is not None]
    width = max((cell.column for cell in cells), default=0)
    rows: list[Row] = [[None] * width for _ in range(max((cell.row for cell in cells), default=0))]
    for cell in cells:
        padded = type(cell.value) is int and re.fullmatch("00+", cell.number_format)
        rows[cell.row - 1][cell.column - 1] = f"{cell.value:0{len(padded[0])}}" if padded else cell.value
    return rows


def create(rows: list[Row], title: str | None) -> bytes:
    book = openpyxl.Workbook()
    book.active.title = title or "Sheet1"
    for row_number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            _put(book.active.cell(row_number, column), value)
    return _save(book)


@dataclass(frozen=True)
class _Saved:
    value: Any
    data_type: str
    style: Any
    hyperlink: Any
    comment: Any
    coordinate: str


def write(data: bytes, name: str, grid: Grid, lines: list[Line]) -> bytes:
    """Change the cells that differ, and leave the rest of the workbook to openpyxl."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if any(part.startswith("xl/media/") for part in archive.namelist()):
            raise TableError(f"{name} holds pictures, which saving would lose: write to a new file.")
    book = openpyxl.load_workbook(io.BytesIO(data), keep_vba=name.lower().endswith(".xlsm"), rich_text=True)
    sheet, changes = book[grid.sheet], _changes(grid, lines)
    _unmerge(sheet, grid, changes)
    saved = {
        (c.row - 1, c.column - 1): _Saved(c.value, c.data_type, copy(c._style), c.hyperlink, c.comment, c.coordinate)
        for c in sheet._cells.values()
    }
    columns_moved = any(
        isinstance(cell, int) and cell != at for line in lines for at, cell in enumerate(line.cells or ())
    )
    if columns_moved:
        _freeze_formulas(sheet, grid, saved)
    for (row, column), change in changes.items():
        cell, line = sheet.cell(row + 1, column + 1), lines[row] if row < len(lines) else Line(None)
        # A new record looks like one from the middle of the table.
        model = row if row >= len(lines) else len(grid.rows) // 2 if line.origin is None else line.origin
        before = saved.get((model, column))
        if not isinstance(change, New):
            _move(saved.get(change), cell, line)
        elif line.kind == "total" and before and before.data_type == "f":
            _move(before, cell, line)
        else:
            _replace(before, cell, change.value, line.origin == row)
    _resize_tables(sheet, grid, lines)
    return _save(book)


def _changes(grid: Grid, lines: list[Line]) -> dict[tuple[int, int], New | tuple[int, int]]:
    """For each cell that differs, its new value or the place that it moves from."""
    changes: dict[tuple[int, int], New | tuple[int, int]] = {}
    width = len(grid.rows[0]) if grid.rows else 0
    for row in range(max(len(lines), len(grid.rows))):
        line = lines[row] if row < len(lines) else Line(None, [])
        cells: list[int | New] = list(range(width) if line.cells is None else line.cells)
        for column, cell in enumerate(cells + [New(None, "")] * (width - len(cells))):
            if isinstance(cell, New):
                changes[row, column] = cell
            elif line.origin is not None and (line.origin, cell) != (row, column):
                changes[row, column] = (line.origin, cell)
    return changes


def _freeze_formulas(sheet: Any, grid: Grid, saved: dict[tuple[int, int], _Saved]) -> None:
    """Once columns have moved, a formula would point at the wrong ones; its result takes its place."""
    for (row, column), cell in saved.items():
        if cell.data_type == "f":
            result = cell_at(grid.rows[row], column) if row < len(grid.rows) else None
            if result is None:
                raise TableError(f"Moving columns would break the formula in {cell.coordinate}: write a new file.")
            _put(sheet[cell.coordinate], result)
            saved[row, column] = replace(cell, value=result, data_type=sheet[cell.coordinate].data_type)


def _replace(before: _Saved | None, cell: Any, value: Any, same_row: bool) -> None:
    cell.hyperlink, cell.comment = None, before.comment if before and same_row else None
    if before:
        cell._style = copy(before.style)
    if is_date_format(cell.number_format) and isinstance(value, int | float):
        cell.number_format = "General"
    _put(cell, value)


def _unmerge(sheet: Any, grid: Grid, changes: dict[tuple[int, int], New | tuple[int, int]]) -> None:
    touched = {*changes, *changes.values()}
    for merged in list(sheet.merged_cells.ranges):
        places = [(row - 1, column - 1) for row, column in merged.cells]
        if touched.intersection(places):
            sheet.unmerge_cells(merged.coord)
            for row, column in places[1:]:
                if row < len(grid.rows) and column < len(grid.rows[row]):
                    _put(sheet.cell(row + 1, column + 1), grid.rows[row][column])


def _move(saved: _Saved | None, cell: Any, line: Line) -> None:
    cell.hyperlink, cell.comment = (copy(saved.hyperlink), saved.comment) if saved else (None, None)
    cell.value = saved.value if saved else None
    if saved is None:
        return
    cell.data_type, cell._style = saved.data_type, copy(saved.style)
    if saved.data_type != "f" or not isinstance(saved.value, str):
        return
    if line.kind != "record":
        # A formula under the table keeps its start, and its end follows the last row.
        shift = cell.row - 1 - (line.origin or 0)
        cell.value = _RANGE_END.sub(lambda end: f"{end[1]}{int(end[2]) + shift}", saved.value)
        return
    try:
        cell.value = Translator(saved.value, saved.coordinate).translate_formula(cell.coordinate)
    except TranslatorError as error:
        raise TableError(f"The formula in {saved.coordinate} cannot move: write a new file.") from error


def _resize_tables(sheet: Any, grid: Grid, lines: list[Line]) -> None:
    """Excel calls a workbook damaged when a named table disagrees with its cells."""
    for table in sheet.tables.values():
        area = CellRange(table.ref)
        header = lines[area.min_row - 1].cells if area.min_row <= len(lines) else None
        area.max_row = max(area.min_row + 1, area.max_row + len(lines) - len(grid.rows))
        if header is not None:
            area.max_col = max(area.min_col, area.max_col + len(header) - len(grid.rows[0]))
            table.tableColumns = []  # openpyxl then takes them from the header row.
        table.ref = area.coord
        if table.autoFilter:
            area.shrink(bottom=table.totalsRowCount or 0)
            table.autoFilter.ref = area.coord


def _put(cell: Any, value: Any) -> None:
    if isinstance(value, list | dict | tuple | set) or (type(value) is int and abs(value) >= 10**15):
        value = str(value)  # Excel keeps 15 digits of a number.
    if isinstance(value, datetime):
        value = value.replace(tzinfo=None)
        if not is_date_format(cell.number_format) and value.time() == datetime.min.time():
            cell.number_format = "yyyy-mm-dd"
    cell.value = ILLEGAL_CHARACTERS_RE.sub("", value) if isinstance(value, str) else value
    if isinstance(value, str):
        cell.data_type = "s"  # Text that starts with = stays text.


def _save(book: Any) -> bytes:
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
