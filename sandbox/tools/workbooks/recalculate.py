"""Bringing saved results up to date. A formula that no change can affect keeps the result that it has."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from .areas import Area
from .book import Book
from .evaluate import Evaluator
from .operands import BeyondError
from .package import WorkbookError
from .sheet import Cell, Sheet
from .tokens import Token

_ANYWHERE = {"INDIRECT", "OFFSET"}
"""These read cells that their formula does not name."""
_BY_PLACE = {"ROW", "COLUMN", "ROWS", "COLUMNS", "CELL"}
Range = tuple[Sheet, Area]


def recalculate(book: Book) -> None:
    """Work out the formulas that depend on touched cells, and those that have no result.

    Where that is beyond the evaluator, the cell is left with no result: a stale one would pass for true.
    """
    changed = any(sheet.touched or sheet.shifted for sheet in book.sheets)
    if changed or any(cell.value is None for sheet in book.sheets for cell in sheet.formulas()):
        _Calculation(book).run()
    for sheet in book.sheets:
        sheet.touched.clear()
        sheet.shifted = False


class _Calculation:
    def __init__(self, book: Book) -> None:
        self._book, self._evaluator = book, Evaluator(book)
        self._changed = {cell for sheet in book.sheets for cell in sheet.touched}
        self._any_change = bool(self._changed) or any(sheet.shifted for sheet in book.sheets)
        self._formulas = [cell for sheet in book.sheets for cell in sheet.formulas()]
        self._unknown: set[Cell] = set()
        self._ranges: dict[Range, tuple[bool, bool]] = {}
        # The cells that can pass a change on, by column and then row. An array's formula stands for all its cells.
        spots = {(cell.sheet, cell.row, cell.column): cell for cell in (*self._changed, *self._formulas)}
        for cell in self._formulas:
            spots |= {(cell.sheet, part.row, part.column): cell for part in _spilled(cell)}
        self._columns: dict[Sheet, dict[int, tuple[list[int], list[Cell]]]] = defaultdict(dict)
        for (sheet, row, column), cell in sorted(spots.items(), key=lambda spot: spot[0][1]):
            rows, cells = self._columns[sheet].setdefault(column, ([], []))
            rows.append(row)
            cells.append(cell)
        self._settled = self._changed - set(self._formulas)

    def run(self) -> None:
        # Depth first, with a stack of our own, since a running balance is a chain as long as its table.
        stack: list[tuple[Cell, list[Range] | None]] = [(cell, None) for cell in reversed(self._formulas)]
        begun: set[Cell] = set()
        while stack:
            cell, ranges = stack.pop()
            if ranges is not None:
                self._settle(cell, ranges)
            elif cell not in begun:
                begun.add(cell)
                ranges = [found for word in self._words(cell) for found in self._reads(word, cell)]
                stack.append((cell, ranges))
                for found in ranges:
                    if found not in self._ranges:
                        stack += [(other, None) for other in set(self._inside(*found)) - self._settled]

    def _words(self, cell: Cell) -> list[Token]:
        return self._book.words(str(cell.formula), cell.sheet.name)

    def _reads(self, word: Token, cell: Cell) -> list[Range]:
        if word.kind == "call":
            moved = word.function in _BY_PLACE and any(sheet.shifted for sheet in self._book.sheets)
            if moved or (word.function in _ANYWHERE and self._any_change):
                self._changed.add(cell)
        elif word.text == ":" and self._any_change:  # It reads all that lies between two references.
            self._changed.add(cell)
        return self._evaluator.areas(word, cell) if word.kind in ("cells", "field", "name") else []

    def _inside(self, sheet: Sheet, area: Area) -> list[Cell]:
        found, columns = [], self._columns[sheet]
        for column in [area.left] if area.left == area.right else columns:
            if column in columns and area.left <= column <= area.right:
                rows, cells = columns[column]
                found += cells[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)]
        return found

    def _settle(self, cell: Cell, ranges: list[Range]) -> None:
        changed, unknown = cell in self._changed, False
        for found in ranges:
            if found not in self._ranges:
                inside = self._inside(*found)
                if not self._settled.issuperset(inside):
                    self._refuse_new_circle(cell, inside)
                    changed, unknown = changed or not self._changed.isdisjoint(inside), True
                    continue
                self._ranges[found] = not self._changed.isdisjoint(inside), not self._unknown.isdisjoint(inside)
            changed, unknown = changed or self._ranges[found][0], unknown or self._ranges[found][1]
        self._settled.add(cell)
        if changed or cell.value is None:
            self._work_out(cell, unknown)

    def _refuse_new_circle(self, cell: Cell, inside: list[Cell]) -> None:
        for member in (cell, *(other for other in inside if other not in self._settled)):
            by_place = any(word.kind == "call" and word.function in _BY_PLACE for word in self._words(member))
            if member in member.sheet.edited and not by_place:
                raise WorkbookError(f"The formula in {member} would depend on its own result: put it elsewhere.")

    def _work_out(self, cell: Cell, unknown: bool) -> None:
        before = cell.value
        try:
            if unknown:
                raise BeyondError
            result = self._evaluator.result(cell)
        except BeyondError:
            result = None
            self._unknown.add(cell)
            for part in _spilled(cell):
                part.put_result(None)
        if result != before or isinstance(result, bool) != isinstance(before, bool):
            cell.sheet.results.setdefault(cell, before)
            cell.put_result(result)
        if before is not None or result is not None:
            self._changed.add(cell)


def _spilled(cell: Cell) -> list[Cell]:
    area = cell.array
    if area is None or area.single:
        return []
    return [other for place, other in cell.sheet.cells.items() if area.holds(*place) and other is not cell]
