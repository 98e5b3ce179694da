"""Giving a table's records, or its columns, a new order in which some are missing and some are new."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from . import filldown
from .areas import LAST, Span, letter
from .moves import Moves
from .package import WorkbookError
from .rearrange import rearrange
from .references import Follower
from .table import SheetTable
from .values import kind

Order = Sequence[int | None]
"""Present rows or columns in their new order, with None for each new one."""


def _woven(order: Order, lines: Span, members: Sequence[int]) -> list[int | None]:
    """`order` with the lines between its members, such as empty rows and subtotals, left where they are."""
    between = deque(sorted(set(range(lines[0], lines[1] + 1)) - set(members)))
    slots = deque(sorted(line for line in order if line is not None))
    woven: list[int | None] = []
    for line in order:
        if line is not None:
            slot = slots.popleft()
            while between and between[0] < slot:
                woven.append(between.popleft())
        woven.append(line)
    return woven + list(between)


def _models(woven: Order, first: int, members: Sequence[int]) -> dict[int, int]:
    """For each new line, the one before it."""
    known, models = set(members), {}
    model = next((line for line in woven if line in known), members[0])
    for place, line in enumerate(woven, first):
        if line is None:
            models[place] = model
        elif line in known:
            model = line
    return models


def _arrivals(moves: Moves, order: Order) -> list[int]:
    new = iter(moves.new)
    return [next(new) if line is None else int(moves.to(line) or 0) for line in order]


def reorder_rows(table: SheetTable, order: Order) -> list[int]:
    """Returns the row that each is now in. A new record gets the style and the formulas of its neighbours."""
    sheet, area = table.sheet, table.area
    if list(order) == table.body:
        return table.body
    if not order or not table.body:
        # One row always stays, empty if need be, so that totals and named tables have something to refer to.
        table.body = table.body or [area.top]
        for column in table.columns if not order else ():
            sheet.cell(area.top, column).put(None)
        rows = reorder_rows(table, [area.top, *order[1:]])
        table.body = rows[: len(order)]
        return table.body
    if not any(order):  # The new records need old ones to take after.
        return reorder_rows(table, reorder_rows(table, [*table.body, *order])[-len(order) :])
    woven = _woven(order, table.rows, table.body)
    _refuse_crossing(table, woven)
    band = _band_beside(table)
    moves = Moves("row", table.rows, woven, _models(woven, area.top, table.body), band)
    moves.ends |= {row - 1 for row in table.totals if row <= area.bottom}
    _cover_with_ranges(table)
    chains = filldown.chains(table, Follower(table.book, sheet, moves))
    rearrange(table.book, sheet, moves, area, {sheet.cell(row, c.column) for c in chains for row in table.body})
    table.totals = [to for row in table.totals if (to := moves.to(row))]
    table.body = _arrivals(moves, order)
    filldown.dress(table, moves.new)
    for chain in chains:
        chain.rebuild(table)
    if band:
        table.book.notes.append(f"The cells beside the table, in column {letter(min(table.aside))}, stayed in place.")
    return table.body


def _band_beside(table: SheetTable) -> Span | None:
    area = table.area
    if not any(row >= area.top and c in table.aside and cell.filled for (row, c), cell in table.sheet.cells.items()):
        return None
    return 1 if min(table.aside) > area.left else area.left, area.right


def _refuse_crossing(table: SheetTable, woven: Order) -> None:
    for total in table.totals:
        if total in woven and any((line or 0) > total for line in woven[: woven.index(total)]):
            raise WorkbookError(f"Rows would cross the subtotal in row {total} of {table.sheet.name}: remove it first.")


def _cover_with_ranges(table: SheetTable) -> None:
    """A total such as `=E2+E3+E4` could neither lose a row nor gain one."""
    for row in table.closing:
        for column in table.columns:
            formula, name = table.sheet.formula(row, column) or "", letter(column)
            terms = re.sub(r"[\s$]", "", formula).lstrip("+").split("+")
            if terms == [f"{name}{n}" for n in range(table.rows[0], table.rows[1] + 1)]:
                table.sheet.cell(row, column).reword(f"SUM({name}{table.rows[0]}:{name}{table.rows[1]})")


def reorder_columns(table: SheetTable, order: Order) -> list[int]:
    """Returns the column that each is now in. A new one looks like its neighbour, and the caller names it."""
    sheet, area, members = table.sheet, table.area, table.columns
    if list(order) == members:
        return members
    if not members or not order:
        raise WorkbookError(f"{sheet.name} would have no table: use add_sheet or remove_sheet.")
    if not any(order):  # The new columns need an old one to take after.
        return reorder_columns(table, reorder_columns(table, [*members, *order])[-len(order) :])
    lines, end = area.span("column"), max([area.bottom, *table.closing])
    woven = _woven(order, lines, members)
    models = _models(woven, area.left, members)
    moves = Moves("column", lines, woven, models, _band_around(table, Moves("column", lines, woven), end))
    labels = {row: _label(table, row, moves) for row in table.totals}
    rearrange(table.book, sheet, moves, area)
    for column, model in models.items():
        for row in range(table.top, end + 1):
            like = sheet.cells.get((row, moves.to(model) or 0))
            if like and like.style:
                sheet.cell(row, column).style = like.style
    for row, label in labels.items():
        if label and not sheet.cell(row, area.left).filled:
            sheet.cell(row, area.left).put(label)
    arrivals = _arrivals(moves, order)
    table.headings = {to: table.headings[line] if line else "" for line, to in zip(order, arrivals, strict=True)}
    return arrivals


def _label(table: SheetTable, row: int, moves: Moves) -> str | None:
    """The word `Total`, if its column is removed."""
    values = (table.sheet.value(row, column) for column in table.columns if moves.to(column) is None)
    return next((str(value) for value in values if kind(value) == "text"), None)


def _band_around(table: SheetTable, moves: Moves, end: int) -> Span | None:
    """What is above or below the table stays in place, if it would be lost, shuffled or pulled apart."""
    shifts: dict[int, set[int | None]] = defaultdict(set)
    for (row, column), cell in table.sheet.cells.items():
        if cell.filled and moves.first <= column <= moves.last and not table.top <= row <= end:
            shifts[row].add(to - column if (to := moves.to(column)) and not moves.reorders else None)
    if not (upset := [row for row, found in shifts.items() if None in found or len(found) > 1]):
        return None
    return table.top if min(upset) < table.top else 1, end if max(upset) > end else LAST["row"]
