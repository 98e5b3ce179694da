"""Named tables and pivot tables. Excel calls a workbook damaged when they disagree with their cells."""

import re

from openpyxl.utils.escape import unescape

from .areas import Area
from .book import Book, NamedTable
from .layout import follow_filter, framed
from .moves import Moves
from .package import Element, WorkbookError, add, make
from .references import Follower
from .sheet import Sheet, escaped
from .tokens import Token, field_name, rewritten, tokens

_UNNAMED = "\ue000"
"""Starts the name of a new column until it gets its heading. No real name has this character."""


def follow(follower: Follower) -> None:
    book, sheet, moves = follower.book, follower.sheet, follower.moves
    for source in book.pivot_sources():
        _follow_pivot_source(book, source, sheet, moves)
    for link in book.package.links(sheet.part, "pivotTable"):
        location = book.package.xml(link.part).find("{*}location")
        area = Area.parse(location.get("ref"))
        if moves.reaches(area):
            if not moves.rigid(area.span(moves.axis)) or moves.straddles(area):
                raise WorkbookError(f"The pivot table at {area} on {sheet.name} would be torn: change its source.")
            location.set("ref", str(area.over(moves.axis, moves.span(area.span(moves.axis)))))
    for table in book.tables:
        if table.sheet is sheet and moves.reaches(table.area):
            _follow_table(table, moves)


def _follow_table(table: NamedTable, moves: Moves) -> None:
    old, body = table.area, table.body
    new, span = framed(old, moves), old.span(moves.axis)
    pieces = moves.pieces(span)
    torn = not pieces or pieces[0][0] < new.span(moves.axis)[0] or pieces[-1][1] > new.span(moves.axis)[1]
    if moves.axis == "row":
        edges = {old.top: new.top} if body.top > old.top else {}
        edges |= {old.bottom: new.bottom} if body.bottom < old.bottom else {}
        torn |= any(moves.to(line) != to for line, to in edges.items()) or new.bottom - new.top < len(edges)
    if torn or (moves.straddles(old) and new != old):
        raise WorkbookError(f"The named table {table.name} would be torn: convert it to a range first.")
    if (
        moves.axis == "column"
        and (new != old or moves.reorders)
        and table.root.get("tableType", "worksheet") != "worksheet"
    ):
        raise WorkbookError(f"A query decides the columns of the named table {table.name}: change them there.")
    if moves.axis == "column":
        columns = {moves.to(line): column for line, column in enumerate(table.columns, old.left)}
        entries, free = table.root.find("{*}tableColumns"), max(int(c.get("id")) for c in table.columns) + 1
        for number, line in enumerate(moves.new, free):
            columns[line] = make(entries, "tableColumn", id=str(number), name=f"{_UNNAMED}{number}")
        entries[:] = [columns[line] for line in range(new.left, new.right + 1)]
        entries.set("count", str(len(entries)))
    table.root.set("ref", str(new) if not new.single else f"{new}:{new}")
    follow_filter(table.root, moves)


def _source(book: Book, source: Element) -> tuple[Sheet, Area] | None:
    """The cells that a pivot table sums up."""
    if source.get("ref"):
        return next(((s, Area.parse(source.get("ref"))) for s in book.sheets if s.name == source.get("sheet")), None)
    name = Token("name", source.get("name", ""))
    if table := book.table_of(name):
        return table.sheet, table.area
    words = [word for word in tokens(book.meaning(name, source.get("sheet")) or "") if word.kind == "cells"]
    return next(((sheet, word.area) for word in words for sheet in book.sheets_of(word, None)), None)


def source_sheet(book: Book, source: Element) -> Sheet | None:
    return found[0] if (found := _source(book, source)) else None


def _follow_pivot_source(book: Book, source: Element, sheet: Sheet, moves: Moves) -> None:
    found = _source(book, source)
    if not found or found[0] is not sheet or not moves.reaches(found[1]):
        return
    area = found[1]
    if moves.axis == "column" and any(moves.to(line) is None for line in range(area.left, area.right + 1)):
        raise WorkbookError(f"A pivot table is made from the columns of {sheet.name}!{area}: remove it first.")
    if source.get("ref") and (moved := framed(area, moves)) != area:
        source.set("ref", str(moved))


def refresh_pivots(book: Book, changed: set[Sheet]) -> None:
    for source in book.pivot_sources():
        if (found := _source(book, source)) and found[0] in changed:
            sheet, area = found
            cache = source.getroottree().getroot()
            fields = {unescape(f.get("name")) for f in cache.iter("{*}cacheField") if f.get("databaseField") != "0"}
            renamed = fields & {old for cell, old in sheet.edited.items() if cell.row == area.top and cell.value != old}
            if renamed:
                raise WorkbookError(f"A pivot table uses the heading {min(renamed)!r}: rename it in a spreadsheet.")
            cache.set("refreshOnLoad", "1")
            book.notes.append(f"The pivot table made from {sheet.name}!{area} is refreshed when the file is opened.")


def match_headings(book: Book) -> None:
    """Give each named table's columns the names that their header cells now have, in formulas too."""
    for table in book.tables:
        area, sheet = table.area, table.sheet
        for line, column in enumerate(table.columns, area.left):
            old, cell = unescape(column.get("name")), sheet.cells.get((area.top, line))
            if table.body.top == area.top:
                column.set("name", escaped(old.replace(_UNNAMED, "Column")))
            elif old.startswith(_UNNAMED) and cell not in sheet.edited:
                raise WorkbookError(f"The named table {table.name} would get an empty column: move it aside first.")
            elif cell and cell in sheet.edited and cell.value != old:
                new = "" if cell.value is None else str(cell.value)
                others = [sheet.value(area.top, n) for n in range(area.left, area.right + 1) if n != line]
                if not new or cell.formula or new.casefold() in (str(other).casefold() for other in others):
                    raise WorkbookError(f"Each column of the named table {table.name} needs a heading of its own.")
                cell.put(new)
                column.set("name", escaped(new).replace("\n", "_x000a_"))
                _rename_field(book, table, old, new)


def _rename_field(book: Book, table: NamedTable, old: str, new: str) -> None:
    def renamed(formula: str, sheet: Sheet | None = None, row: int = 0, column: int = 0) -> str:
        def field(word: Token) -> Token:
            if book.table_of(word, sheet, row, column) != table:
                return word
            name = re.escape(field_name(old))
            spelled = re.sub(rf"(?i)\[{name}\]|(?<=\][,:]){name}(?=[\]:])", lambda _: f"[{field_name(new)}]", word.text)
            return word._replace(text=spelled)

        return rewritten(formula, "field", field)

    for sheet in book.sheets:
        for cell in sheet.formulas():
            cell.reword(renamed(str(cell.formula), sheet, cell.row, cell.column))
    for mention in book.mentions():
        own = mention.element.getroottree().getroot() is table.root
        mention.reword(renamed(mention.formula, *((table.sheet, table.area.top, table.area.left) if own else ())))


def set_column_formula(book: Book, sheet: Sheet, row: int, line: int, formula: str) -> None:
    """Have Excel fill `formula`, as it is in `row`, into rows that the user adds to a named table."""
    for table in book.tables:
        if table.sheet is sheet and table.body.top == row and table.area.holds(row, line):
            add(table.columns[line - table.area.left], "calculatedColumnFormula").text = formula


def set_total(book: Book, sheet: Sheet, row: int, line: int) -> None:
    """Tell a named table what a cell in its totals row now holds."""
    for table in book.tables:
        if table.sheet is sheet and table.body.bottom < row and table.area.holds(row, line):
            column, formula = table.columns[line - table.area.left], sheet.formula(row, line)
            for old in column.findall("{*}totalsRowFormula"):
                column.remove(old)
            for attribute in ("totalsRowLabel", "totalsRowFunction"):
                column.attrib.pop(attribute, None)
            if formula:
                column.set("totalsRowFunction", "custom")
                column.insert(len(column.findall("{*}calculatedColumnFormula")), make(column, "totalsRowFormula"))
                column.find("{*}totalsRowFormula").text = formula
            elif sheet.value(row, line) is not None:
                column.set("totalsRowLabel", escaped(str(sheet.value(row, line))))
