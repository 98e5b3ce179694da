"""One edit from start to end: open, change, recalculate, save, and say what was done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import drawings, named
from .book import Book
from .package import WorkbookError
from .recalculate import recalculate
from .sheet import Cell, Fault
from .table import SheetTable

File = str | os.PathLike[str]


def opened(data: bytes, name: str) -> Book:
    book = Book(data, name)
    recalculate(book)  # Programs such as openpyxl save formulas with no result.
    return book


@contextmanager
def editing(path: File) -> Iterator[Book]:
    """The file is touched only once nothing else can fail."""
    file = Path(path)
    if not file.is_file():
        near = sorted(other.name for other in file.parent.glob("*.xls[xm]"))[:20]
        raise WorkbookError(f"There is no file {path}" + (f": there is {', '.join(near)}." if near else "."))
    before = file.read_bytes()
    book = opened(before, file.name)
    yield book
    if (after := finished(book)) != before:
        file.write_bytes(after)
    print(" ".join([book.summary, *dict.fromkeys(book.notes)]))


@contextmanager
def editing_table(path: File, sheet: str | None) -> Iterator[SheetTable]:
    with editing(path) as book:
        table = SheetTable(book, book.sheet(sheet))
        yield table
        settle(table)


def settle(table: SheetTable) -> None:
    named.match_headings(table.book)
    recalculate(table.book)
    table.update_typed_totals()


def finished(book: Book) -> bytes:
    named.match_headings(book)
    recalculate(book)
    changed = {sheet for sheet in book.sheets if sheet.moved or sheet.edited or set(sheet.results.values()) - {None}}
    formulas = [cell for sheet in book.sheets for cell in sheet.formulas()]
    new = [cell for cell in formulas if cell in cell.sheet.edited or cell.sheet.results.get(cell) is not None]
    if dropped := [cell for cell in new if cell.value is None]:
        book.ask_to_recalculate()
        book.notes.append(f"{_some(dropped)} no saved result until a spreadsheet program opens the file.")
    if failing := [cell for cell in new if isinstance(cell.value, Fault)]:
        book.notes.append(f"{_some(failing)} the result {failing[0].value}.")
    if any(sheet.moved for sheet in changed) and book.package.links(book.part, "vbaProject"):
        book.notes.append("The macros are as they were: check any that name cells.")
    if any(sheet.moved or sheet.lost_formula for sheet in changed):
        book.forget_calculation_order()
    drawings.refresh_charts(book, changed)
    named.refresh_pivots(book, changed)
    book.erase_texts({number for sheet in book.sheets for number in sheet.released})
    for sheet in book.sheets:
        sheet.store()
    return book.package.saved()


def _some(cells: list[Cell]) -> str:
    return f"{cells[0]} has" if len(cells) == 1 else f"{cells[0]} and {counted(len(cells) - 1, 'other formula')} have"


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}" + "s" * (number != 1)
