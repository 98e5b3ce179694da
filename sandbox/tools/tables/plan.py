"""Working out how a changed frame maps onto the file that it was read from. No other row of the file is lost."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .matching import Stack, match
from .reader import Table
from .source import Line, New, TableError
from .spelling import Speller
from .tracing import Traced, kept, trace

_BLANK = New(None, "")


class SavingPlan:
    """`table`'s file with `frame` in place of its records. Cells that came from `others` keep their spelling too."""

    def __init__(self, table: Table, frame: pd.DataFrame, others: Sequence[Table], keep_spelling: bool) -> None:
        self._table, self._shape = table, table.shape
        self._match = found = match(frame, Stack([table]), in_place=True)
        fresh = [Traced.fresh(str(name), values) for name, values in frame.items()]
        self._columns = trace(frame, others, found)[0] if keep_spelling else fresh
        self._old_names = [found.columns[at].name if at in found.columns else None for at in range(frame.shape[1])]
        self.headings = [column.name for column in self._columns]
        self.sources = [None if name is None else table.shape.columns[name] for name in self._old_names]
        """The grid's column for each of the frame's."""
        self.origins: list[int | None] = [None if row < 0 else table.shape.body[row] for row in found.rows.tolist()]
        """The grid's row for each of the frame's."""
        self._kept = [
            kept(found, at, column) & (column.cells == table.cells[name][found.rows])
            if name is not None and keep_spelling and table.shape.body
            else np.zeros(len(frame), bool)
            for at, (name, column) in enumerate(zip(self._old_names, self._columns, strict=True))
        ]
        self._places = list(table.shape.columns.values())
        width = max(map(len, table.grid.rows[self._shape.start :][:1]), default=0)
        self._margins = sorted(set(range(width)) - set(self._places))

    @property
    def changes_nothing(self) -> bool:
        in_order = self.origins == self._shape.body and self.headings == list(self._shape.columns)
        return in_order and all(cells.all() for cells in self._kept)

    def records(self) -> Iterator[list[int | New]]:
        """A number stands for that cell of the record's origin."""
        return map(list, zip(*map(self._cells, range(len(self._columns))), strict=True))

    def lines(self) -> Iterator[Line]:
        shape, rows = self._shape, self._match.rows
        yield from (self._other(number, 0, 0) for number in range(shape.start))
        if shape.has_header or not shape.body:
            yield self._header()
        first = shape.start + shape.has_header
        end = shape.body[-1] + 1 if shape.body else first
        between = deque(np.setdiff1d(np.arange(first, end), shape.body).tolist())
        reordered = bool((np.diff(rows[rows >= 0]) < 0).any())
        if reordered and any(number in shape.totals and number > shape.body[0] for number in between):
            name = Path(self._table.path).name
            raise TableError(f"{name} has subtotals, which another order would make wrong: write a new file.")
        section = 0
        for position, (origin, cells) in enumerate(zip(self.origins, self.records(), strict=False)):
            # In a new order, blank rows and comments stay where they are.
            here = shape.body[min(position, len(shape.body) - 1)] if reordered else origin or first
            while between and between[0] < max(here, shape.body[0]):
                yield self._other(number := between.popleft(), section, position)
                section = position if number in shape.totals else section
            yield self._line(origin, cells)
        for number in [*between, *range(end, len(self._table.grid.rows))]:
            yield self._other(number, section, len(rows))
            section = len(rows) if number in shape.totals else section

    def _speller(self, column: Traced) -> Speller:
        return Speller(column, self._table.layout.decimal)

    def _cells(self, at: int) -> Iterator[int | New]:
        source, keeps, speller = self.sources[at] or 0, self._kept[at], self._speller(self._columns[at])
        if keeps.all():
            return repeat(source, len(keeps))
        cells = speller.safe_cells() if self._table.layout.format == "delimited" else speller.cells()
        return (source if keep else cell for keep, cell in zip(keeps.tolist(), cells, strict=True))

    def _header(self) -> Line:
        cells: list[int | New] = [
            source if source is not None and name == old else New(name, name)
            for name, old, source in zip(self.headings, self._old_names, self.sources, strict=True)
        ]
        return self._line(self._shape.start if self._shape.has_header else None, cells)

    def _other(self, number: int, first: int, last: int) -> Line:
        """A row that is no record. A total is taken again, over the new rows from `first` to `last`."""
        shape = self._shape
        cells: list[int | New] = [_BLANK if source is None else source for source in self.sources]
        if number in shape.totals:
            of_all = number < shape.body[0] or (number == max(shape.totals) and not self._is_subtotal(number))
            for at, source in enumerate(self.sources):
                unchanged = self.origins == shape.body and self._kept[at].all()
                if source in shape.totals[number] and not unchanged:
                    cells[at] = self._sum(self._columns[at], slice(None) if of_all else slice(first, last), cells[at])
        elif number not in shape.aligned:
            return Line(number)
        elif number < shape.start and (self.sources != self._places or self.headings != self._old_names):
            cells = list(self._group_labels())
        return self._line(number, cells)

    def _is_subtotal(self, number: int) -> bool:
        return number < self._shape.body[-1] or (len(self._shape.totals) > 1 and number - 1 == self._shape.body[-1])

    def _sum(self, column: Traced, part: slice, old: int | New) -> int | New:
        if column.values.dtype.kind not in "ifO":
            return old
        total: Any = pd.to_numeric(column.values.iloc[part], errors="coerce").sum()
        single = Traced.fresh(column.name, pd.Series([round(float(total), 9)]))
        single.like = column.like
        return next(self._speller(single).cells())

    def _group_labels(self) -> Iterator[New]:
        """The upper row of a header in two, with each label over the first of its columns."""
        last = ""
        for source, name, old in zip(self.sources, self.headings, self._old_names, strict=True):
            label = self._shape.groups.get(source, "") if source is not None and name == old else ""
            yield New(label, label) if label != last else _BLANK
            last = label

    def _line(self, origin: int | None, cells: list[int | New]) -> Line:
        if origin is not None and cells == self._places:
            return Line(origin)
        for margin in self._margins:
            # A trailing separator stays at the end when columns are added.
            trailing = margin > max(self._places, default=0)
            cells.insert(len(cells) if trailing else margin, _BLANK if origin is None else margin)
        return Line(origin, cells)
