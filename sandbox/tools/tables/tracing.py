"""Giving each value of a frame the cell that it was read from, so that it is written as it was spelled."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .matching import Ints, Mask, Match, Stack, grouped, kind_of_values, match, numbered, other_side
from .misfits import words_in
from .naming import folded
from .reader import READ_FROM, Table
from .source import clean
from .texts import AsRead, Trimmed


@dataclass
class Traced:
    """A column to write."""

    name: str
    values: pd.Series
    cells: NDArray[Any]
    origins: Ints
    """For each of `cells`, the place in `tables` of the one that it is from. -1 is a value that the script made."""
    tables: list[Table]
    like: tuple[Table, str] | None = None
    """The column that it is a copy of. Changed values are spelled in its manner."""

    @classmethod
    def fresh(cls, name: str, values: pd.Series) -> "Traced":
        return cls(name, values, np.empty(len(values), object), np.full(len(values), -1, np.int32), [])

    def take(self, stack: Stack, name: str, rows: Ints, chosen: Mask) -> None:
        owners = np.repeat(np.arange(len(stack.tables)), [len(table.frame) for table in stack.tables])
        cells = stack.cells(name)
        if cells.dtype != self.cells.dtype:  # The reader packs some columns, and they stay packed if they can.
            self.cells = self.cells.astype(object) if self.tables else np.empty(len(self.cells), cells.dtype)
        self.cells[chosen] = cells[rows[chosen]]
        self.origins[chosen] = len(self.tables) + owners[rows[chosen]]
        self.tables += stack.tables


def trace(frame: pd.DataFrame, tables: Sequence[Table], own: Match | None = None) -> tuple[list[Traced], bool]:
    """The columns, and whether the rows are records of the tables, as against a summary of them.

    `own` is the match with the file that the frame is written back to.
    """
    found, nearest = _matches(frame, tables, own)
    of_records = [each for each in found if each is own or not _is_summary(frame, each)]
    fits = [_fit(each, frame, each is nearest) for each in of_records]
    columns = [Traced.fresh(str(name), values) for name, values in frame.items()]
    for at, column in enumerate(columns):
        best = np.zeros(len(frame), np.int32)
        for each, fit in zip(of_records, fits, strict=True):
            if at in each.columns:
                name, own_fit = each.columns[at].name, fit * kept(each, at, column)
                column.take(each.stack, name, each.rows, own_fit > best)
                column.like, best = column.like or each.stack.parts(name)[0], np.maximum(best, own_fit)
        _trim(column)
        _by_value(column, [(each.stack, each.columns[at].name) for each in found if at in each.columns], tables)
        _warn_of_mixing(column)
    return columns, any(fit.any() or not len(frame) for fit in fits)


def _matches(frame: pd.DataFrame, tables: Sequence[Table], own: Match | None) -> tuple[list[Match], Match | None]:
    """And among them the one with the tables that the frame is known to come from."""
    keys, by_key = frame.attrs.get(READ_FROM, ()), {(table.path, table.grid.sheet): table for table in tables}
    alike = defaultdict(list)
    for key in dict.fromkeys([*(key for key in keys if key in by_key), *by_key]):
        alike[key in keys, *sorted(map(folded, by_key[key].frame))].append(by_key[key])
    matches = [own] * bool(own) + [match(frame, Stack(same)) for same in alike.values()]
    found = [each for each in matches if each and each.columns]
    if left := [at for at in range(frame.shape[1]) if not any(at in each.columns for each in found)]:
        found += [second for each in found if (second := other_side(frame, each, left)) and len(second.columns) > 1]
    return found, own or (matches[0] if sum(shape[0] is True for shape in alike) == 1 else None)


def _fit(found: Match, frame: pd.DataFrame, is_nearest: bool) -> Ints:
    """How well each row fits its source. Best is an equal row that no other has taken, in a table with many columns."""
    grade = 1 + 3 * is_nearest + found.exact.astype(np.int32) + (found.exact & ~pd.Index(found.rows).duplicated())
    # That two rows both have a blank does not make one the source of the other.
    telling = np.any([found.same(at) & (column.new > 0) for at, column in found.columns.items()], axis=0)
    sure = is_nearest or len(found.columns) == frame.shape[1]
    return np.where(telling | (sure & (found.rows >= 0)), grade * (frame.shape[1] + 1) + len(found.columns), 0)


def kept(found: Match, at: int, column: Traced) -> Mask:
    """Which cells the script has only carried along."""
    same, old = found.same(at), found.stack.values(found.columns[at].name)
    if old.dtype.kind == "O" and (tidied := _are(AsRead, old)).any():
        return same & (_are(AsRead, column.values) | ~tidied[found.rows])
    return same


def _are(kind: type, values: pd.Series) -> Mask:
    return np.fromiter((isinstance(value, kind) for value in values.to_numpy(object)), bool, len(values))


def _trim(column: Traced) -> None:
    if column.values.dtype.kind == "O" and (trimmed := _are(Trimmed, column.values)).any():
        column.cells[trimmed] = [clean(cell) or "" for cell in column.cells[trimmed]]


def _is_summary(frame: pd.DataFrame, found: Match) -> bool:
    """Each row stands for a group of records. Its sum is not a changed amount, even where it equals one."""
    keys = [column for column in found.columns.values() if column.known.all()]
    if not keys:
        return not found.exact.any() and 2 * int((found.rows >= 0).sum()) < len(frame)
    if len(keys) == frame.shape[1]:
        return False
    groups = grouped(keys)
    distinct = len(np.unique(groups.new)) == len(frame)
    return distinct and len(keys) < len(found.stack.names) and int(np.isin(groups.old, groups.new).sum()) > len(frame)


def _by_value(column: Traced, sources: list[tuple[Stack, str]], tables: Sequence[Table]) -> None:
    """Numbers and dates that have left their rows, as a group's key or by `melt`, if the column has no others."""
    left = (column.origins < 0) & column.values.notna().to_numpy()
    if not left.any() or isinstance(column.values.dtype, pd.StringDtype):
        return
    if not sources and _are_telling(column.values.dropna().iloc[:50]):
        columns = ((table, name, values) for table in tables for name, values in table.frame.items())
        sources = [(Stack([table]), name) for table, name, values in columns if _share_values(values, column.values)]
    pairs = [(stack, name, values) for stack, name in sources if (values := stack.values(name)).dtype.kind != "O"]
    numbers = [numbered(name, values, column.values) for _, name, values in pairs]
    if not numbers or not np.any([each.known for each in numbers], axis=0).all():
        return
    for (stack, name, _), each in zip(pairs, numbers, strict=True):
        firsts = np.full(max(each.old.max(initial=0), each.new.max()) + 1, -1)
        firsts[each.old[::-1]] = np.arange(len(each.old))[::-1]
        column.take(stack, name, firsts[each.new], left & (column.origins < 0) & (firsts[each.new] >= 0))
    words = words_in(column.values)
    misfits = (column.origins < 0) & (words != "")
    column.cells[misfits], column.origins[misfits] = words[misfits], 0


def _are_telling(sample: pd.Series) -> bool:
    """A count of 3 is not the price that was written $3.00."""
    if kind_of_values(sample) != "f":
        return kind_of_values(sample) == "M"
    return bool(sample.nunique() > 2 and ((sample % 1 != 0).any() or (sample.abs() >= 100).all()))


def _share_values(old: pd.Series, new: pd.Series) -> bool:
    if kind_of_values(old) != kind_of_values(new):
        return False
    return bool(old.dropna().iloc[:50].isin(new).any() or new.dropna().iloc[:50].isin(old).any())


def _warn_of_mixing(column: Traced) -> None:
    """1.234 and 01/02/2024 mean one thing in one file, and another in the next."""
    tables = [column.tables[at] for at in np.flatnonzero(np.bincount(column.origins + 1)[1:])]
    readings = [(t, r) for t in tables for name, r in t.readings.items() if folded(name) == folded(column.name)]
    for what, ways in (
        ("decimal marks", {reading.decimal: table for table, reading in readings if reading.decimal}),
        ("orders of day and month", {order: table for table, reading in readings for order in reading.orders}),
    ):
        if len(names := sorted({Path(table.path).name for table in ways.values()})) > 1:
            print(f"Column {column.name!r} keeps the different {what} of {' and '.join(names)}.", file=sys.stderr)
