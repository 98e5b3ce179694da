"""Giving a table's records, or its columns, a new order in which some are missing and some are new."""

import re
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Sequence

from .areas import LAST, Area, Span, letter
from .moves import Moves
from .package import WorkbookError
from .rearrange import rearrange
from .references import Follower
from .table import Table
from .tokens import copied, tokens
from .values import kind

Order = Sequence[int | None]
"""Present rows or columns in their new order, with None for each new one."""
_NEIGHBOURS = 5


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


def reorder_rows(table: Table, order: Order) -> list[int]:
    """Returns the row that each is now in. A new record gets the style and the formulas of its neighbours."""
    sheet, area = table.sheet, table.area
    if list(order) == table.body:
        return table.body
    if not order or not table.body:
        # One row always stays, empty if need be, so that totals and named tables have something to refer to.
        table.body = table.body or [area.top]
        for column in table.columns.values() if not order else ():
            sheet.cell(area.top, column).put(None)
        rows = reorder_rows(table, [area.top, *order[1:]])
        table.body = rows[: len(order)]
        return table.body
    woven = _woven(order, table.rows, table.body)
    _refuse_crossing(table, woven)
    band = _band_beside(table)
    moves = Moves("row", table.rows, woven, _models(woven, area.top, table.body), band)
    moves.ends |= {row - 1 for row in table.totals if row <= area.bottom}
    _cover_with_ranges(table)
    chains = _chains(table, Follower(table.book, sheet, moves))
    rebuilt = {sheet.cell(row, column) for column in chains for row in table.body}
    rearrange(table.book, sheet, moves, area, rebuilt)
    table.totals = [to for row in table.totals if (to := moves.to(row))]
    table.body = _arrivals(moves, order)
    _dress_rows(table, moves)
    for column, (opening, formula) in chains.items():
        for row in table.body:
            cell = sheet.cell(row, column)
            if row > area.top:
                cell.put_formula(copied(formula, "row", row - area.top - 1))
            elif opening.startswith("="):
                cell.put_formula(opening[1:])
            elif cell.formula is not None:
                cell.put(opening[1:] or None)
    if band:
        table.book.notes.append(f"The cells beside the table, in column {letter(min(table.aside))}, stayed in place.")
    return table.body


def _band_beside(table: Table) -> Span | None:
    area = table.area
    if not any(row >= area.top and c in table.aside and cell.filled for (row, c), cell in table.sheet.cells.items()):
        return None
    return 1 if min(table.aside) > area.left else area.left, area.right


def _refuse_crossing(table: Table, woven: Order) -> None:
    for total in table.totals:
        if total in woven and any((line or 0) > total for line in woven[: woven.index(total)]):
            raise WorkbookError(f"Rows would cross the subtotal in row {total} of {table.sheet.name}: remove it first.")


def _cover_with_ranges(table: Table) -> None:
    """A total such as `=E2+E3+E4` could neither lose a row nor gain one."""
    for row in table.closing:
        for column in table.columns.values():
            formula, name = table.sheet.formula(row, column) or "", letter(column)
            terms = re.sub(r"[\s$]", "", formula).lstrip("+").split("+")
            if terms == [f"{name}{n}" for n in range(table.rows[0], table.rows[1] + 1)]:
                table.sheet.cell(row, column).reword(f"SUM({name}{table.rows[0]}:{name}{table.rows[1]})")


def _chains(table: Table, follower: Follower) -> dict[int, tuple[str, str]]:
    """Columns such as a running balance, whose formulas are about the row above, whichever record that is.

    For each, its first cell (`=` and a formula, or `'` and a text), and the formula of its second.
    """
    sheet, (first, last), chains = table.sheet, table.rows, {}
    for column in table.columns.values() if len(table.body) == last - first + 1 > 2 else ():
        formula = sheet.formula(first + 1, column) or ""
        own = [
            word for word in tokens(formula) if word.corners and follower.book.sheets_of(word, sheet.name) == [sheet]
        ]
        spans = [w.area.span("row") for w in own if any(c.row and not c.row_fixed for c in w.corners)]
        if all(span == (first + 1, first + 1) for span in spans):
            continue
        if all(sheet.formula(row, column) == copied(formula, "row", row - first - 1) for row in table.body[2:]):
            top = sheet.cell(first, column)
            if top.formula is None and kind(top.value) not in ("text", None) and follower.moves.to(first) != first:
                raise WorkbookError(f"The formulas below {top} start from its value, so its row has to stay first.")
            owner = f"The formula in {top}"
            opening = f"={follower.pattern(top.formula, owner, sheet.name)}" if top.formula else f"'{top.value or ''}"
            chains[column] = opening, follower.pattern(formula, owner, sheet.name)
    return chains


def _dress_rows(table: Table, moves: Moves) -> None:
    sheet, new = table.sheet, set(moves.new)
    old = [row for row in table.body if row not in new]
    looks: dict[int, list[tuple[int, int, str | None]]] = {}
    for row in moves.new if old else ():
        at = bisect_left(old, row)
        near = old[max(at - _NEIGHBOURS, 0) : at][::-1] or old[:_NEIGHBOURS]
        if near[0] not in looks:
            looks[near[0]] = [_usual(table, near, c) for c in range(table.area.left, table.area.right + 1)]
        for column, style, formula in looks[near[0]]:
            if style or formula:
                sheet.cell(row, column).style = style
            if formula:
                own_row_only = formula.startswith("@")
                filled = copied(formula.lstrip("@"), "row", row - near[0], near[0] if own_row_only else None)
                sheet.cell(row, column).put_formula(filled)
                if (model := sheet.cells.get((near[0], column))) and model.array:
                    sheet.cell(row, column).element[0].attrib.update(
                        {"t": "array", "ref": str(Area(row, column, row, column))}
                    )


def _usual(table: Table, near: list[int], column: int) -> tuple[int, int, str | None]:
    """The style and the formula that most neighbours have, the latter as it would be in the first of them.

    A formula that starts with @ was not filled down but typed, so only references to its own row differ.
    """
    cells = [table.sheet.cells.get((row, column)) for row in near]
    styles = Counter(cell.style if cell else 0 for cell in cells)
    written = [cell for cell in cells if cell and cell.formula and (not cell.array or cell.array.single)]
    formulas: Counter[str] = Counter()
    for cell in written:
        formula, by = str(cell.formula), near[0] - cell.row
        formulas.update([copied(formula, "row", by), "@" + copied(formula, "row", by, cell.row)])
    best = max(formulas, key=formulas.__getitem__, default=None)
    refers = best and any(word.kind in ("cells", "field", "call") for word in tokens(best))
    shared = best and 2 * len(written) >= len(cells) and (formulas[best] > 1 or len(written) <= 2)
    return column, styles.most_common(1)[0][0], best if refers and shared else None


def reorder_columns(table: Table, order: Order) -> list[int]:
    """Returns the column that each is now in. A new one looks like its neighbour, and the caller names it."""
    sheet, area, members = table.sheet, table.area, sorted(table.columns.values())
    if list(order) == members:
        return members
    if not members or not order:
        raise WorkbookError(f"{sheet.name} would have no table: use add_sheet or remove_sheet.")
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
    names = [letter(to) if line is None else table.heading(line) for line, to in zip(order, arrivals, strict=True)]
    table.columns = {name + "'" * (line is None): to for name, line, to in zip(names, order, arrivals, strict=True)}
    return arrivals


def _label(table: Table, row: int, moves: Moves) -> str | None:
    """The word `Total`, if its column is removed."""
    values = (table.sheet.value(row, column) for column in table.columns.values() if moves.to(column) is None)
    return next((str(value) for value in values if kind(value) == "text"), None)


def _band_around(table: Table, moves: Moves, end: int) -> Span | None:
    """Titles above the table and remarks below it stay in place, if they would be lost or shuffled."""
    upset = [
        row
        for (row, column), cell in table.sheet.cells.items()
        if cell.filled and moves.first <= column <= moves.last and not table.top <= row <= end
        if moves.to(column) != moves.slot(column) or moves.reorders
    ]
    if not upset:
        return None
    return table.top if min(upset) < table.top else 1, end if max(upset) > end else LAST["row"]
