"""Where the rows or columns of a table go. Removing, inserting, moving and sorting are all one new order."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence

from .areas import ACROSS, LAST, Area, Axis, Span


class TornError(Exception):
    """A range cannot follow. The message ends a sentence that names it."""


class Moves:
    def __init__(
        self,
        axis: Axis,
        lines: Span,
        order: Sequence[int | None],
        models: Mapping[int, int] | None = None,
        band: Span | None = None,
    ) -> None:
        """`lines` are replaced by `order`: some of the same lines, and None for each new one. Later lines shift.

        `models` has the old line that each new line is to look like. Only cells within `band` move: for rows, that
        is the first and last column.
        """
        self.axis, (self.first, self.last), self.models = axis, lines, models or {}
        self.band, self.banded = band or (1, LAST[ACROSS[axis]]), band is not None
        self.growth = len(order) - (self.last - self.first + 1)
        self.new = [place for place, line in enumerate(order, self.first) if line is None]
        self._to = {line: place for place, line in enumerate(order, self.first) if line is not None}
        self._kept, self._slots = sorted(self._to), list(self._to.values())
        self._images = [self._to[line] for line in self._kept]
        self.reorders = self._images != self._slots
        self.ends = {self.last}
        """The lines after which a range grows: the last, and those above a subtotal."""
        self._spans: dict[tuple[int, int, bool], Span] = {}

    def to(self, line: int) -> int | None:
        """Where a line's cells go. None if they are removed."""
        if line > self.last:
            return min(line + self.growth, LAST[self.axis])
        return line if line < self.first else self._to.get(line)

    def slot(self, line: int) -> int:
        """Where a position goes, whatever is in it: sorting does not move it, and removing does not lose it."""
        if line > self.last:
            return min(line + self.growth, LAST[self.axis])
        if line <= self.first:
            return line
        index = bisect_left(self._kept, line)
        return self._slots[index] if index < len(self._slots) else self.last + self.growth + 1

    def slots(self, span: Span) -> Span:
        """Where a stretch of positions goes. One that ends with the table still does."""
        end = span[1] if span[1] == LAST[self.axis] else self.slot(span[1] + 1) - 1
        return self.slot(span[0]), max(end, self.slot(span[0]))

    def span(self, span: Span, grow: bool = False) -> Span:
        """Where a range's cells go. With `grow`, one that reaches the last line takes in those added after it."""
        if (*span, grow) not in self._spans:
            self._spans[*span, grow] = self._span(*span, grow)
        return self._spans[*span, grow]

    def _span(self, low: int, high: int, grow: bool) -> Span:
        if high == LAST[self.axis] and low <= self.first:
            return low, high
        if grow and low <= self.first <= self.last <= high and low <= high + self.growth:
            return low, min(high + self.growth, LAST[self.axis])
        pieces = self.pieces((low, high))
        if not pieces:
            raise TornError("which would be removed")
        start, end = pieces[0][0], pieces[-1][1]
        inserted = bisect_right(self.new, end) - bisect_left(self.new, start)
        if end - start + 1 != sum(b - a + 1 for a, b in pieces) + inserted:
            raise TornError(f"whose {self.axis}s would no longer be together")
        if grow and high in self.ends:
            index = bisect_right(self.new, end)
            while index < len(self.new) and self.new[index] == end + 1:
                end, index = end + 1, index + 1
        return start, end

    def pieces(self, span: Span, with_new: bool = False) -> list[Span]:
        """The runs of lines that a range's cells end up in. `with_new` adds the lines modelled on them."""
        low, high = span
        lines = self._images[bisect_left(self._kept, low) : bisect_right(self._kept, high)]
        if with_new:
            lines += [place for place, model in self.models.items() if low <= model <= high]
        parts = [(line, line) for line in lines]
        if low < self.first:
            parts.append((low, min(high, self.first - 1)))
        if high > self.last:
            parts.append((self.slot(max(low, self.last + 1)), high if high == LAST[self.axis] else self.slot(high)))
        found: list[Span] = []
        for start, end in sorted(parts):
            if found and start <= found[-1][1] + 1:
                start = found.pop()[0]
            found.append((start, end))
        return found

    def rigid(self, span: Span) -> bool:
        """Whether the range's cells move as one block, with nothing added, lost or reordered."""
        low, high = span
        if high < self.first or low > self.last:
            return True
        lines = range(max(low, self.first - 1), min(high, self.last + 1) + 1)
        start = self.to(lines[0])
        return start is not None and all(self.to(line) == start + line - lines[0] for line in lines)

    def reaches(self, area: Area) -> bool:
        low, high = area.span(ACROSS[self.axis])
        return low <= self.band[1] and high >= self.band[0]

    def straddles(self, area: Area) -> bool:
        """Whether the area has cells that move and cells that stay, outside the band."""
        low, high = area.span(ACROSS[self.axis])
        return self.reaches(area) and (low < self.band[0] or high > self.band[1])

    def cell(self, row: int, column: int) -> tuple[int, int] | None:
        line, across = (row, column) if self.axis == "row" else (column, row)
        if (to := self.to(line) if self.band[0] <= across <= self.band[1] else line) is None:
            return None
        return (to, column) if self.axis == "row" else (row, to)

    def scattered(self, area: Area) -> list[Area]:
        """Where a format that covers `area` goes. It stays with its cells, and spreads to new ones like them."""
        if not self.reaches(area):
            return [area]
        across = ACROSS[self.axis]
        (low, high), (start, end) = area.span(across), self.band
        inside = area.over(across, (max(low, start), min(high, end)))
        outside = [area.over(across, (a, b)) for a, b in ((low, start - 1), (end + 1, high)) if a <= b]
        spreads = self.axis == "row" or area.left < area.right  # One column's rules are not its neighbour's.
        return [inside.over(self.axis, piece) for piece in self.pieces(area.span(self.axis), spreads)] + outside
