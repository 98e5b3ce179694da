"""Adding, renaming and removing sheets."""

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from tables.naming import as_frame

from . import named
from .book import Book, folded
from .editing import File, counted, editing
from .layout import widen
from .package import WorkbookError, add, discard, link_id, tag
from .sheet import Sheet
from .table import SheetTable
from .tokens import Token, joined, prefix, tokens
from .values import plain, spelled, write

_MAX_NAME = 31


def add_sheet(path: File, name: str, rows: Any = (), sheet: str | None = None) -> None:
    """Add a sheet at the end, from a frame, from dicts, or from lists of which the first has the headings.

    Its headings look like those of `sheet`. No text in it is a formula.
    """
    lines = _lines(rows)
    with editing(path) as book:
        _refuse_name(book, name)
        like, namespace = book.sheet(sheet), book.root.nsmap[book.root.prefix]
        part = next(part for n in count(1) if (part := f"xl/worksheets/sheet{n}.xml") not in book.package.parts)
        empty = f'<worksheet xmlns="{namespace}"><dimension ref="A1"/><sheetData/></worksheet>'
        link = book.package.attach(book.part, part, "worksheet", empty.encode())
        number = max(int(tab.get("sheetId")) for tab in book.tabs) + 1
        key = next(key for key in book.tabs[0].attrib if key.endswith("}id"))
        add(book.root.find("{*}sheets"), "sheet", name=name, sheetId=str(number), **{key: link})
        heading_style = _heading_style(book, like)
        book.sheets.append(new := Sheet(name, part, book.package.xml(part), [], book.epoch))
        for row, line in enumerate(lines, 1):
            for column, value in enumerate(line, 1):
                if value is not None:
                    new.cell(row, column).style = heading_style if row == 1 else 0
                    write(book, new.cell(row, column), value)
        for column in range(max(map(len, lines), default=0)):
            widen(new, column + 1, max(len(spelled(line[column])) for line in lines if column < len(line)))
        _forget_titles(book)
        book.summary = f"Added the sheet {name!r}, with {counted(len(lines), 'row')}."


def _lines(rows: Any) -> list[list[Any]]:
    if hasattr(rows, "itertuples"):
        frame = as_frame(rows)
        rows = [list(map(str, frame.columns)), *frame.itertuples(index=False)]
    rows = list(rows)
    if rows and all(isinstance(row, Mapping) for row in rows):
        headings = list(dict.fromkeys(key for row in rows for key in row))
        rows = [headings, *([row.get(key) for key in headings] for row in rows)]
    return [[plain(value) for value in (row if isinstance(row, list | tuple) else [row])] for row in rows]


def _heading_style(book: Book, like: Sheet) -> int:
    table = SheetTable(book, like)
    book.notes.clear()  # They are about a table that is not being changed.
    cell = like.cells.get((table.header or 0, table.area.left))
    return book.styles.with_code(cell.style, "General") if cell else 0


def rename_sheet(path: File, name: str, sheet: str | None = None) -> None:
    """Give `sheet` a new name, in every formula, chart and link too."""
    with editing(path) as book:
        own = book.sheet(sheet)
        old = own.name
        _refuse_name(book, name, old)

        def renamed(formula: str, owner: str) -> str:
            words = []
            for word in tokens(formula):
                if word.kind == "text" and re.search(rf"(?i)(?<!\w){re.escape(old)}'?!", word.text):
                    raise WorkbookError(f"{owner} spells out the name {old} in text, which cannot follow: change that.")
                names = [name if other.casefold() == old.casefold() else other for other in word.sheets]
                words.append(word if names == word.sheets else word._replace(prefix=prefix(*names)))
            return joined(words)

        for cell in [cell for other in book.sheets for cell in other.formulas()]:
            cell.reword(renamed(str(cell.formula), f"The formula in {cell}"))
        for mention in list(book.mentions()):
            mention.reword(renamed(mention.formula, mention.owner))
        _rename_in_pivots(book, old, name)
        next(tab for tab in book.tabs if tab.get("name") == old).set("name", name)
        own.name = name
        _forget_titles(book)
        book.summary = f"Renamed the sheet {old!r} to {name!r}."


def _rename_in_pivots(book: Book, old: str, new: str) -> None:
    for source in book.pivot_sources():
        if source.get("sheet") == old:
            source.set("sheet", new)


def remove_sheet(path: File, sheet: str) -> None:
    """Remove a sheet, unless another one needs it."""
    with editing(path) as book:
        own = book.sheet(str(sheet))
        _refuse_if_fixed(book)
        index, tab = next((at, tab) for at, tab in enumerate(book.tabs) if tab.get("name") == own.name)
        shown = [other for other in book.tabs if other is not tab and other.get("state", "visible") == "visible"]
        if not shown:
            raise WorkbookError(f"{own.name} is the only visible sheet, and a workbook needs one.")
        if user := next(_users(book, own), None):
            raise WorkbookError(f"{user} needs the sheet {own.name}: change that first.")
        for name in list(book.names()):
            if name.home == own.name or _needs(book, own, name.formula, name.home):
                discard(name.element)
            elif int(name.element.get("localSheetId", 0)) > index:
                name.element.set("localSheetId", str(int(name.element.get("localSheetId")) - 1))
        for view in book.root.iterfind("{*}bookViews/{*}workbookView"):
            active = book.tabs[min(int(view.get("activeTab", 0)), len(book.tabs) - 1)]
            others = [other for other in book.tabs if other is not tab]
            view.set("activeTab", str(others.index(shown[0] if active is tab else active)))
            view.attrib.pop("firstSheet", None)
        tab.getparent().remove(tab)
        book.package.detach(book.part, link_id(tab))
        book.sheets.remove(own)
        book.tables = [table for table in book.tables if table.sheet is not own]
        for cell in own.cells.values():
            own.release(cell)
        book.erase_texts(own.released)
        book.forget_calculation_order()
        _forget_titles(book)
        book.summary = f"Removed the sheet {own.name!r}."


def _users(book: Book, own: Sheet) -> Iterator[str]:
    for cell in (cell for other in book.sheets if other is not own for cell in other.formulas()):
        if _needs(book, own, str(cell.formula), cell.sheet.name):
            yield f"The formula in {cell}"
    for mention in book.mentions():
        stays = mention.home != own.name and tag(mention.element) != "definedName"
        if stays and _needs(book, own, mention.formula, mention.home):
            yield mention.owner
    if any(named.source_sheet(book, source) is own for source in book.pivot_sources()):
        yield "A pivot table"
    parts = {link.kind for link in book.package.links(own.part)}
    if book.package.links(book.part, "slicerCache") and parts & {"slicer", "pivotTable", "table"}:
        yield "A slicer"


def _needs(book: Book, own: Sheet, formula: str, home: str | None) -> bool:
    def needs(word: Token) -> bool:
        table = book.table_of(word)
        spelled_out = word.kind == "text" and f"{own.name}!".casefold() in word.text.replace("'", "").casefold()
        return (
            bool(word.prefix and own in book.sheets_of(word, home)) or spelled_out or bool(table and table.sheet is own)
        )

    return any(map(needs, book.words(formula, home)))


def _refuse_if_fixed(book: Book) -> None:
    if any(lock.get("lockStructure") in ("1", "true") for lock in book.root.iterfind("{*}workbookProtection")):
        raise WorkbookError(f"The sheets of {book.name} are protected: unprotect the workbook first.")


def _refuse_name(book: Book, name: str, old: str | None = None) -> None:
    _refuse_if_fixed(book)
    if not name.strip() or len(name) > _MAX_NAME or re.search(r"[\\/?*:\[\]\x00-\x1f]|^'|'$", name):
        raise WorkbookError(
            f"A sheet cannot be called {name!r}: use 1 to {_MAX_NAME} characters, and none of \\/?*:[]."
        )
    if any(folded(tab.get("name")) == folded(name) and tab.get("name") != old for tab in book.tabs):
        raise WorkbookError(f"{book.name} already has a sheet {name!r}: choose another name.")


def _forget_titles(book: Book) -> None:
    """The file's properties may list the sheets. That list is optional, and now out of date."""
    for link in book.package.links("", "extended-properties"):
        root = book.package.xml(link.part)
        for entry in root.findall("{*}HeadingPairs") + root.findall("{*}TitlesOfParts"):
            root.remove(entry)
