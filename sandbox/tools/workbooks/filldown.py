"""What a column's records have in common, and so what a new record gets: a style, and perhaps a formula."""

from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

from .areas import address
from .package import WorkbookError
from .references import Follower
from .table import SheetTable
from .tokens import copied, tokens
from .values import kind

_NEIGHBOURS = 5


class Chain(NamedTuple):
    """A column such as a running balance, whose formulas are about the row above, whichever record that is."""

    column: int
    first_formula: str | None
    first_text: str | None
    second_formula: str

    def rebuild(self, table: SheetTable) -> None:
        for below, row in enumerate(table.body, -1):
            cell = table.sheet.cell(row, self.column)
            formula = self.first_formula if below < 0 else copied(self.second_formula, "row", below)
            if formula and formula != cell.formula:
                cell.put_formula(formula)
            elif not formula and cell.formula:
                cell.put(self.first_text)
            table.sheet.touched.add(cell)


def chains(table: SheetTable, follower: Follower) -> list[Chain]:
    """With their formulas as they are to be after the move."""
    sheet, (first, last), found = table.sheet, table.rows, []
    for column in table.columns if len(table.body) == last - first + 1 > 2 else ():
        formula = sheet.formula(first + 1, column) or ""
        own = [word for word in tokens(formula) if table.book.sheets_of(word, sheet.name) == [sheet]]
        spans = {word.area.span("row") for word in own if any(c.row and not c.row_fixed for c in word.corners)}
        if spans <= {(first + 1, first + 1)}:
            continue
        if all(sheet.formula(row, column) == copied(formula, "row", row - first - 1) for row in table.body[2:]):
            top = sheet.cell(first, column)
            if not top.formula and kind(top.value) not in ("text", None) and follower.moves.to(first) != first:
                raise WorkbookError(f"The formulas below {top} start from its value, so its row has to stay first.")
            owner, text = f"The formula in {top}", top.value if isinstance(top.value, str) else None
            opening = top.formula and follower.pattern(top.formula, owner, sheet.name)
            found.append(Chain(column, opening, text, follower.pattern(formula, owner, sheet.name)))
    return found


class _Habit(NamedTuple):
    """A formula as it would be in the nearest record."""

    formula: str
    typed: bool
    """It was typed into each row rather than filled down, so only its references to its own row differ."""
    is_array: bool


def dress(table: SheetTable, new: list[int]) -> None:
    """Give new records the style and the formula that most of the records just above them have."""
    sheet, old = table.sheet, sorted(set(table.body) - set(new))
    columns = range(table.area.left, table.area.right + 1)
    usual: dict[int, list[tuple[int, _Habit | None]]] = {}
    for row in new:
        at = bisect_left(old, row)
        near = old[max(at - _NEIGHBOURS, 0) : at][::-1] or old[:_NEIGHBOURS]
        if at not in usual:
            usual[at] = [_usual(table, near, column) for column in columns]
        for column, (style, habit) in zip(columns, usual[at], strict=True):
            if style or habit:
                sheet.cell(row, column).style = style
            if habit:
                cell = sheet.cell(row, column)
                cell.put_formula(copied(habit.formula, "row", row - near[0], near[0] if habit.typed else None))
                if habit.is_array:
                    cell.element.find("{*}f").attrib.update({"t": "array", "ref": address(row, column)})


def _usual(table: SheetTable, near: list[int], column: int) -> tuple[int, _Habit | None]:
    cells = [table.sheet.cells.get((row, column)) for row in near]
    style = Counter(cell.style if cell else 0 for cell in cells).most_common(1)[0][0]
    written = [cell for cell in cells if cell and cell.formula and (not cell.array or cell.array.single)]
    habits = Counter(
        _Habit(
            copied(str(cell.formula), "row", near[0] - cell.row, cell.row if typed else None), typed, bool(cell.array)
        )
        for cell in written
        for typed in (False, True)
    )
    for best, count in habits.most_common(1):
        refers = any(word.kind in ("cells", "field", "call") for word in tokens(best.formula))  # unlike =20+5
        if refers and 2 * len(written) >= len(cells) and (count > 1 or len(written) <= 2):
            return style, best
    return style, None
