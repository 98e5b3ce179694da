"""Working out how a changed frame maps onto the file that it was read from."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

import pandas as pd

from . import dates, numerals
from .reader import Table
from .source import Kind, Line, New, Row, cell_at

_EXAMPLES = 50


@dataclass(frozen=True)
class Data:
    """A frame as plain Python values, with None for every kind of blank."""

    names: list[str]
    rows: list[Row]
    labels: list[Any]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Data":
        columns = [[_plain(value) for value in column.tolist()] for _, column in frame.items()]
        return cls(
            [str(name) for name in frame.columns],
            list(map(list, zip(*columns, strict=True))),
            list(frame.index),
        )


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | list | dict):
        return value
    if pd.isna(value) is True:
        return None
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime(warn=False)
    if isinstance(value, float):
        return float(f"{value:.15g}")  # 0.1 + 0.2 is 0.3, as in a spreadsheet.
    return _plain(value.item()) if hasattr(value, "item") and not value.ndim else str(value)


def spelled(value: Any, decimal: str = ".", examples: tuple[str, ...] = (), form: str | None = None) -> New:
    if isinstance(value, datetime):
        return New(value, dates.spell(value, form))
    if isinstance(value, bool):
        like = next((text for text in examples if text.lower() in ("true", "false")), "True")
        return New(
            value,
            str(value).lower() if like.islower() else str(value).upper() if like.isupper() else str(value),
        )
    if isinstance(value, int | float):
        return New(value, numerals.spell(value, decimal, examples))
    return New(value, "" if value is None else str(value))


class Plan:
    """The lines of `table`'s file with `new` in place of its data."""

    def __init__(self, table: Table, new: Data, keep_spelling: bool) -> None:
        self._table, self._shape, self._new, self._keep = table, table.shape, new, keep_spelling
        self._old = Data.of(table.frame)
        self._places = list(table.shape.columns.values())
        self._sources = self._match_columns()
        self._spellers = [self._speller(source) for source in self._sources]
        self._width = max(map(len, table.grid.rows[self._shape.start :][:1]), default=0)
        self._margins = sorted(set(range(self._width)) - set(self._places))

    def lines(self) -> list[Line]:
        shape, matches = self._shape, self._match_rows()
        lines = [Line(number) for number in range(shape.start)]
        if shape.has_header or not shape.body:
            lines.append(self._header())
        body, end = set(shape.body), shape.body[-1] + 1 if shape.body else shape.start + shape.has_header
        between = deque(n for n in range(shape.start + shape.has_header, end) if n not in body)
        found = [match for match in matches if match is not None]
        if any(a > b for a, b in pairwise(found)):
            between.clear()  # Blank rows, subtotals and repeated headers have no place in a new order.
        section = 0
        for position, match in enumerate(matches):
            while between and match is not None and between[0] < shape.body[match]:
                lines.append(self._other(between.popleft(), section, position))
                section = position if lines[-1].kind == "total" else section
            lines.append(self._record(self._new.rows[position], match))
        for number in range(end, len(self._table.grid.rows)):
            lines.append(self._other(number, section, len(matches)))
            section = 0 if lines[-1].kind == "total" else section
        return lines

    def _match_columns(self) -> list[int | None]:
        """For each new column, the old one: by name, or by its values when it was renamed."""
        old, new = self._old, self._new
        gone = {at: {_key(row[at]) for row in old.rows} for at, name in enumerate(old.names) if name not in new.names}
        sources: list[int | None] = []
        for at, name in enumerate(new.names):
            if name in old.names:
                sources.append(old.names.index(name))
                continue
            values = {_key(row[at]) for row in new.rows}
            alike = [source for source, known in gone.items() if 2 * len(values & known) > len(values)]
            sources.append(at if at in alike else next(iter(alike), None))
        return sources

    def _match_rows(self) -> list[int | None]:
        """For each new row, the old one. Index labels are only a hint, since scripts reset them."""
        shared = [(at, source) for at, source in enumerate(self._sources) if source is not None]
        old = [tuple(_key(row[source]) for _, source in shared) for row in self._old.rows]
        new = [tuple(_key(row[at]) for at, _ in shared) for row in self._new.rows]
        equal: dict[tuple[Any, ...], deque[int]] = defaultdict(deque)
        holders: dict[tuple[int, Any], list[int]] = defaultdict(list)
        for number, row in enumerate(old):
            equal[row].append(number)
            for cell in enumerate(row):
                holders[cell].append(number)
        matches: list[int | None] = []
        for row, label in zip(new, self._new.labels, strict=True):
            labelled = [label] if type(label) is int and 0 <= label < len(old) else []
            if labelled and old[label] == row:
                matches.append(label)
            elif equal.get(row):
                matches.append(equal[row][0])
                equal[row].rotate(-1)
            else:
                rarest = sorted(filter(None, map(holders.get, enumerate(row))), key=len)[:3]
                candidates = labelled + [number for numbers in rarest for number in numbers[:3]]
                scores = {n: sum(a == b for a, b in zip(old[n], row, strict=True)) for n in candidates}
                best = max(scores, key=scores.__getitem__, default=None)
                near = best is not None and (best in labelled or 2 * scores[best] >= len(row))
                matches.append(best if near else None)
        return matches

    def _speller(self, source: int | None) -> Callable[[Any], New]:
        if source is None or not self._keep:
            return lambda value: spelled(value, self._table.layout.decimal)
        rows, pairs = self._table.grid.rows, []
        for number, row in zip(self._shape.body, self._old.rows, strict=True):
            cell = cell_at(rows[number], self._places[source])
            if isinstance(cell, str) and isinstance(row[source], int | float | datetime):
                pairs.append((cell, row[source]))
                if len(pairs) == _EXAMPLES:
                    break
        form = dates.find_format([pair for pair in pairs if isinstance(pair[1], datetime)])
        examples = tuple(text for text, value in pairs if not isinstance(value, datetime))
        decimal = self._table.decimals[self._old.names[source]]
        return lambda value: spelled(value, decimal, examples, form)

    def _header(self) -> Line:
        cells = [
            self._places[source] if source is not None and name == self._old.names[source] else New(name, name)
            for name, source in zip(self._new.names, self._sources, strict=True)
        ]
        return self._line(self._shape.start if self._shape.has_header else None, cells)

    def _record(self, row: Row, match: int | None) -> Line:
        old = self._old.rows[match] if match is not None and self._keep else None
        cells = [
            self._places[source] if old and source is not None and old[source] == value else spell(value)
            for value, source, spell in zip(row, self._sources, self._spellers, strict=True)
        ]
        return self._line(None if match is None else self._shape.body[match], cells, "record")

    def _other(self, number: int, first: int, last: int) -> Line:
        """A row that is not data. A total is taken again, over the new rows from `first` to `last`."""
        if number not in self._shape.totals:
            return Line(number)
        grand = number == max(self._shape.totals) and number > self._shape.body[-1]
        cells: list[int | New] = []
        for at, source in enumerate(self._sources):
            cells.append(New(None, "") if source is None else self._places[source])
            if source is not None and self._places[source] in self._shape.totals[number]:
                values = [row[at] for row in self._new.rows]
                if values != [row[source] for row in self._old.rows]:
                    parts = values if grand else values[first:last]
                    cells[-1] = self._spellers[at](_plain(sum(v for v in parts if isinstance(v, int | float))))
        return self._line(number, cells, "total")

    def _line(self, origin: int | None, cells: list[int | New], kind: Kind = "other") -> Line:
        for margin in self._margins:
            # A trailing separator stays at the end when columns are added.
            trailing = margin > max(self._places, default=0)
            cells.insert(len(cells) if trailing else margin, New(None, "") if origin is None else margin)
        unchanged = len(cells) == len(self._places) + len(self._margins) and cells == list(range(len(cells)))
        return Line(origin, None if unchanged and origin is not None else cells, kind)


def _key(value: Any) -> Any:
    return repr(value) if isinstance(value, list | dict) else value
