"""Carrying out a move of rows or columns on the whole workbook."""

from collections.abc import Collection
from contextlib import suppress

from . import drawings, layout, named
from .areas import LAST, Area
from .book import Book, Mention
from .moves import Moves
from .package import WorkbookError, make, tag
from .references import Follower
from .sheet import Cell, Sheet
from .tokens import Token, copied, rewritten

_ROW_LOOKS = ("s", "customFormat", "ht", "customHeight", "outlineLevel")


def rearrange(book: Book, sheet: Sheet, moves: Moves, records: Area, rebuilt: Collection[Cell] = ()) -> None:
    """`records` is where the table's data are. The caller writes the formulas of the `rebuilt` cells afresh."""
    if sheet.protected:
        raise WorkbookError(f"{sheet.name} is protected, so its {moves.axis}s cannot change: unprotect it first.")
    follower = Follower(book, sheet, moves)
    _follow_arrays(sheet, moves)
    for other in book.sheets:
        for cell in other.formulas():
            if other is not sheet or (cell not in rebuilt and moves.cell(cell.row, cell.column)):
                cell.reword(follower.formula(str(cell.formula), f"The formula in {cell}", other.name, cell))
    mentions = list(book.mentions())
    # The names go last, since the others look up what they stood for before the move.
    for mention in [mention for mention in mentions if tag(mention.element) != "definedName"]:
        _follow_mention(follower, mention)
    named.follow(follower)
    for mention in book.names():
        _follow_name(follower, mention)
    layout.follow(follower)
    drawings.follow(follower, records)
    _move_cells(sheet, moves)
    if moves.axis == "row" and not moves.banded:
        _move_rows(sheet, moves)


def _follow_mention(follower: Follower, mention: Mention) -> None:
    moves, formula = follower.moves, mention.formula
    if (rule := layout.rule_of(mention)) is not None:
        layout.follow_rule(follower, mention, rule)
    elif tag(mention.element) == "hyperlink":
        with suppress(WorkbookError):  # A link to a removed row then leads to the one in its place.
            mention.reword(follower.formula(formula, mention.owner, mention.home))
    elif tag(mention.element.getparent() if mention.attribute is None else mention.element) == "tableColumn":
        column = mention.element.getparent()
        table = next(table for table in follower.book.tables if column in table.columns)
        top, line = table.body.top, table.area.left + table.columns.index(column)
        place = moves.cell(top, line) if table.sheet is follower.sheet else (top, line)
        if moves.axis == "row" and tag(mention.element) == "calculatedColumnFormula":
            by = moves.slot(top) - top if table.sheet is follower.sheet and moves.reaches(table.area) else 0
            mention.reword(copied(follower.pattern(formula, mention.owner, mention.home), "row", by))
        elif place or moves.axis == "row":
            mention.reword(follower.formula(formula, mention.owner, mention.home))
    else:
        mention.reword(follower.formula(formula, mention.owner, mention.home))


def _follow_name(follower: Follower, mention: Mention) -> None:
    def frame(word: Token) -> Token:
        if follower.book.sheets_of(word, mention.home) != [follower.sheet]:
            return word
        axis = follower.moves.axis
        ends = layout.framed(word.area, follower.moves).span(axis)
        return word.to(*(corner.at(axis, end) for corner, end in zip(word.corners, ends, strict=False)))

    if mention.element.get("name").startswith("_xlnm."):  # the print area and titles, and the filter
        mention.reword(rewritten(mention.formula, "cells", frame))
    else:
        mention.reword(follower.pattern(mention.formula, mention.owner, mention.home))


def _follow_arrays(sheet: Sheet, moves: Moves) -> None:
    for cell in sheet.formulas():
        if (area := cell.array) is None:
            continue
        formula, span = cell.element.find("{*}f"), area.span(moves.axis)
        if formula.get("t") == "dataTable":
            raise WorkbookError(f"The what-if table at {cell} cannot follow rows or columns: remove it first.")
        if moves.reaches(area) and moves.pieces(span):
            if not moves.rigid(span) or moves.straddles(area):
                raise WorkbookError(f"The array formula in {sheet.name}!{area} would be torn: change that first.")
            formula.set("ref", str(area.over(moves.axis, moves.span(span))))


def _move_cells(sheet: Sheet, moves: Moves) -> None:
    cells = {}
    for place, cell in sheet.cells.items():
        to = moves.cell(*place)
        if to != place:
            cell.unshare()
        if to is None:
            sheet.release(cell)
            sheet.touched.discard(cell)
        elif place[moves.axis == "column"] + moves.growth > LAST[moves.axis] and to != place and cell.filled:
            raise WorkbookError(f"{sheet.name} has no room for more {moves.axis}s.")
        else:
            cell.row, cell.column = to
            cells[to] = cell
    sheet.replace_cells(cells)


def _move_rows(sheet: Sheet, moves: Moves) -> None:
    """A row's height and look, and whether it is hidden."""
    rows = {to: row for line, row in sheet.rows.items() if (to := moves.to(line))}
    for line, model in moves.models.items():
        if model in sheet.rows:
            looks = {name: value for name, value in sheet.rows[model].items() if name in _ROW_LOOKS}
            rows[line] = make(sheet.root, "row", r=str(line), **looks)
    sheet.rows = rows
