"""The table on a sheet: its headings, its records, and the totals that close it."""

import math
import re
from collections import Counter
from itertools import groupby, pairwise
from typing import Any

from tables import shape as shapes
from tables.shape import Shape

from .areas import LAST, Area, Corner, Span, letter
from .book import Book, folded, listed
from .package import WorkbookError
from .sheet import Cell, Sheet
from .tokens import copied, tokens
from .values import comparable, kind, shown, typed, usual_kind, write

_MAX_GRID_CELLS = 20_000_000
_SAMPLE = 200


class SheetTable:
    def __init__(self, book: Book, sheet: Sheet, shape: Shape | None = None) -> None:
        """`shape` is where a reader found the table, if one did."""
        self.book, self.sheet = book, sheet
        self._filled = {place: cell for place, cell in sheet.cells.items() if cell.filled}
        self.aside = self._aside()
        """Columns beside the table that hold something else, such as a rate or a lookup table."""
        if shape is None or self.aside:
            shape = self._shape({column for _, column in self._filled} - self.aside)
        self.top = shape.start + 1
        self.header = self.top if shape.has_header else None
        self.headings = {at + 1: name for name, at in shape.columns.items()}
        self.body = [row + 1 for row in shape.body]
        self.totals = sorted(row + 1 for row in shape.totals)
        """Subtotals between the records, and totals below them."""
        self._end_at_next_table()
        self._set_summaries_apart()
        self._typed_totals = {
            cell: (self._is_grand(cell), self._sum(cell, self._is_grand(cell)))
            for row, columns in shape.totals.items()
            for column in columns
            if (cell := sheet.cells.get((row + 1, column + 1))) and cell.formula is None
        }

    @property
    def columns(self) -> list[int]:
        return sorted(self.headings)

    @property
    def rows(self) -> Span:
        """From the first record to the last. A table with none has an empty row for the first to go in."""
        first = self.body[0] if self.body else (self.header or self.top - 1) + 1
        return first, self.body[-1] if self.body else first

    @property
    def area(self) -> Area:
        """The records."""
        columns = self.columns
        return Area(self.rows[0], min(columns, default=1), self.rows[1], max(columns, default=1))

    @property
    def closing(self) -> list[int]:
        return [row for row in self.totals if row > self.rows[1]]

    def column(self, name: str) -> int:
        """By heading, or else by letter."""
        for spelling in (str, folded, lambda text: re.sub(r"[\W_]", "", folded(text)) or text):
            if len(found := [at for at, own in self.headings.items() if spelling(own) == spelling(name)]) == 1:
                return found[0]
        if re.fullmatch(r"[A-Za-z]{1,2}", str(name)) and Corner.parse(name).column in self.columns:
            return Corner.parse(name).column
        raise WorkbookError(
            f"{self.sheet.name} has no column {name!r}: it has {listed(list(self.headings.values())) or 'none'}."
        )

    def values(self, column: int) -> list[Any]:
        """One for each record. A label that is merged down the column applies to each row."""
        merged = [area for area in self.sheet.merged() if area.left == column and area.top < area.bottom]
        labelled = {row: area.top for area in merged for row in range(area.top, area.bottom + 1)}
        return [shown(self.book, self.sheet.cells.get((labelled.get(row, row), column))) for row in self.body]

    def holds(self, column: int) -> tuple[str | None, str]:
        """The kind of value that the column mostly has, and its usual number format."""
        cells = [cell for row in self.body if (cell := self.sheet.cells.get((row, column))) and cell.filled][:_SAMPLE]
        codes = Counter(self.book.styles.code(cell.style) for cell in cells)
        return usual_kind([shown(self.book, cell) for cell in cells]), max(
            codes, key=codes.__getitem__, default="General"
        )

    def typed(self, column: int, value: Any) -> Any:
        return typed(value, *self.holds(column))

    def update_typed_totals(self) -> None:
        """A total that was typed in as a number stays a number, and stays the total."""
        for cell, (grand, before) in self._typed_totals.items():
            there = self.sheet.cells.get((cell.row, cell.column)) is cell and cell not in self.sheet.edited
            if there and (now := self._sum(cell, grand)) != before:
                write(self.book, cell, now)

    def _sum(self, total: Cell, grand: bool) -> float:
        start = 0 if grand else max((row for row in self.totals if row < total.row), default=0)
        end = total.row if total.row > self.rows[0] else LAST["row"]  # A total may stand above its records.
        values = comparable([self.sheet.value(row, total.column) for row in self.body if start < row < end])
        return float(f"{math.fsum(value for value in values if kind(value) == 'number'):.15g}")

    def _is_grand(self, total: Cell) -> bool:
        value = comparable([total.value])[0]
        misses = [abs(self._sum(total, grand) - value) if kind(value) == "number" else 0 for grand in (True, False)]
        return bool(misses[0] <= misses[1])

    def _shape(self, columns: set[int]) -> Shape:
        cells = {place: cell for place, cell in self._filled.items() if place[1] in columns}
        height, width = max((row for row, _ in cells), default=0), max(columns, default=0)
        if height * width > _MAX_GRID_CELLS:
            raise WorkbookError(f"{self.sheet.name} reaches to {letter(width)}{height}, too far to edit.")
        grid: list[list[Any]] = [[None] * width for _ in range(height)]
        for (row, column), cell in cells.items():
            grid[row - 1][column - 1] = shown(self.book, cell)
        return shapes.find(grid)

    def _aside(self) -> set[int]:
        """An empty column ends the table, unless what comes after it goes with the same records."""
        widths = Counter(row for row, _ in self._filled)
        start = min((row for row, width in widths.items() if width > 1), default=1)
        heights = Counter(column for row, column in self._filled if row >= start)
        blocks = [{c for _, c in run} for _, run in groupby(enumerate(sorted(heights)), lambda p: p[1] - p[0])]
        if len(blocks) < 2:
            return set()
        main = max(blocks, key=lambda block: sum(heights[column] for column in block))
        shape, aside = self._shape(main), set()
        body, end = [row + 1 for row in shape.body], max(row for row, column in self._filled if column in main)
        for block in blocks:
            rows = sorted({row for row, column in self._filled if column in block and row > shape.start + 1})
            headed = all(kind(self.sheet.value(shape.start + 1, column)) == "text" for column in block)
            shorter_list = 0 < len(rows) < len(body) and rows == body[: len(rows)] and len(block) > 1
            goes_along = (headed and not shorter_list) or set(rows) >= set(body)
            if block is not main and (not goes_along or max(rows, default=0) > end):
                aside |= block
        return aside

    def _end_at_next_table(self) -> None:
        """After an empty row, words over the columns of numbers are the headings of another table."""
        gaps = [at for at, (a, b) in enumerate(pairwise(self.body), 1) if b > a + 1]
        sample = self.body[: min([*gaps, _SAMPLE])]
        numeric = [c for c in self.columns if usual_kind([self.sheet.value(r, c) for r in sample]) == "number"]
        ends = {t.area.bottom for t in self.book.tables if t.sheet is self.sheet and t.area.meets(self.area)}
        for at in gaps:
            headings = [[self.sheet.value(row, column) for column in numeric] for row in self.body[at : at + 2]]
            wordy = next((usual_kind(comparable(row)) == "text" for row in headings if usual_kind(row)), False)
            if wordy or any(self.body[at - 1] <= end < self.body[at] for end in ends):
                self.book.notes.append(f"What starts in row {self.body[at]} was taken for another table.")
                self.totals = [row for row in self.totals if row < self.body[at]]
                del self.body[at:]
                return

    def _set_summaries_apart(self) -> None:
        """Formulas tell more than values can: a row that sums up those above it is no record, whatever its label."""
        columns = set(self.columns)
        cells = [cell for cell in self.sheet.formulas() if cell.column in columns and cell.row >= self.rows[0]]
        found = {cell.row for cell in cells if ":" in str(cell.formula) and self._sums_up(cell)}
        named = [t for t in self.book.tables if t.sheet is self.sheet and t.area.meets(self.area)]
        found |= {table.area.bottom for table in named if table.body.bottom < table.area.bottom}
        end = self.rows[1]
        self.body = [row for row in self.body if row not in found]
        # Under an invoice's subtotal come lines such as VAT and shipping, with only a label and an amount.
        widths = Counter(row for row, column in self._filled if column in columns)
        usual = max((widths[row] for row in self.body[:_SAMPLE]), default=0)
        for total in sorted(found):
            below = [row for row in self.body if row > total]
            if all(widths[row] < usual and widths[row] <= 3 for row in below):
                self.body = [row for row in self.body if row < total]
                found |= set(below)
                break
        near = next((row for row in range(end + 3, LAST["row"]) if not widths[row] and not widths[row - 1]), end)
        self.totals = sorted({*self.totals, *(row for row in found if row < near)})

    def _sums_up(self, cell: Cell) -> bool:
        formula, above = str(cell.formula), cell.row - 1
        if any(self.sheet.formula(cell.row + by, cell.column) == copied(formula, "row", by) for by in (-1, 1)):
            return False  # It is filled down, like a moving average.
        areas = [
            w.area
            for w in tokens(formula)
            if len(w.corners) > 1 and self.sheet in self.book.sheets_of(w, self.sheet.name)
        ]
        for area in areas:
            if self.top <= area.top <= area.bottom <= above and area.left <= cell.column <= area.right:
                between = [row for row in self.body if area.bottom < row < cell.row]
                if len(between) <= 1 or all(self.sheet.formula(row, cell.column) for row in between):
                    return True
        return False
