"""Finding, for a frame that a script has made, the columns and rows of the tables that it came from.

pandas keeps no such record, and scripts reset the index, so they are found by their values.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .naming import folded
from .reader import Table

Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
_SAMPLE, _TELLING_COLUMNS = 4000, 3


class Stack:
    """Tables with the same columns, one under another."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        self.names = list(tables[0].frame)
        self._own = [{folded(name): name for name in table.frame} for table in tables]
        self.values = cache(self._values)

    def parts(self, name: str) -> list[tuple[Table, str]]:
        """Each table, and what it calls the column."""
        pairs = zip(self.tables, self._own, strict=True)
        return [(table, name if name in table.cells else own[folded(name)]) for table, own in pairs]

    def _values(self, name: str) -> pd.Series:
        return pd.concat([table.frame[own] for table, own in self.parts(name)], ignore_index=True)

    def cells(self, name: str) -> NDArray[Any]:
        parts = [table.cells[own] for table, own in self.parts(name)]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]


@dataclass(frozen=True)
class Numbered:
    """A column of the stack and one of the frame, with a number for each value. A blank is 0."""

    name: str
    old: Ints
    new: Ints

    @property
    def known(self) -> Mask:
        return np.asarray(self.new <= self.old.max(initial=0))


@dataclass(frozen=True)
class Match:
    stack: Stack
    columns: dict[int, Numbered]
    """By their place in the frame."""
    rows: Ints
    """For each row of the frame, that of the stack, or -1."""
    exact: Mask
    """Whether the two rows are equal in all those columns."""

    def same(self, at: int) -> Mask:
        """Whether each cell of the column equals the one in its row of the stack."""
        column = self.columns[at]
        return np.asarray((self.rows >= 0) & (np.append(column.old, -1)[self.rows] == column.new))


def match(frame: pd.DataFrame, stack: Stack, *, in_place: bool = False) -> Match:
    named = _by_name(frame, stack)
    gone = [name for name in stack.names if name not in named.values()]
    places = [at for at in range(frame.shape[1]) if at not in named]
    renamed = _by_values(frame, places, stack, gone, 0.5 if in_place else 0.99, alone=not named)
    return _matched(frame, stack, named, renamed, 0.5 if in_place else 0.9)


def other_side(frame: pd.DataFrame, first: Match, places: list[int]) -> Match | None:
    """A join of two tables of one shape has their columns twice. The second set is among those at `places`."""
    keys = [at for at, column in first.columns.items() if folded(column.name) == folded(str(frame.columns[at]))]
    key = max(keys, key=lambda at: len(np.unique(first.columns[at].new)), default=None)
    if key is None or len(first.stack.tables) < 2:
        return None
    names = [name for name in first.stack.names if name != first.columns[key].name]
    renamed = _by_values(frame, places, first.stack, names, 0.99, alone=False)
    named = {key: first.columns[key].name}
    return _matched(frame, first.stack, named, renamed, 0.9, first.rows[first.exact]) if renamed else None


def _matched(
    frame: pd.DataFrame,
    stack: Stack,
    named: dict[int, str],
    renamed: dict[int, str],
    least: float,
    taken: Ints | None = None,
) -> Match:
    columns = {at: numbered(name, stack.values(name), frame.iloc[:, at]) for at, name in (named | renamed).items()}
    found = _with_rows(frame, stack, columns, taken)
    # A new column may hold values of an old one by chance, but not row by row.
    filled = {at: columns[at].new > 0 for at in renamed}
    if strangers := [at for at in renamed if found.same(at)[filled[at]].mean() <= least]:
        return _with_rows(frame, stack, {at: own for at, own in columns.items() if at not in strangers}, taken)
    return found


def numbered(name: str, old: pd.Series, new: pd.Series) -> Numbered:
    if (old.dtype.kind == "b") != (new.dtype.kind == "b") or (old.dtype.kind == "i" and new.dtype == object):
        old = old.astype(object)  # pandas would turn True into 1.
    both = pd.concat([old, new], ignore_index=True)
    try:
        numbers = pd.factorize(both)[0]
    except TypeError:
        numbers = pd.factorize(both.map(lambda value: repr(value) if isinstance(value, list | dict) else value))[0]
    numbers = (numbers + 1).astype(np.int32)
    return Numbered(name, numbers[: len(old)], numbers[len(old) :])


def kind_of_values(values: pd.Series) -> str:
    """numpy's letter, with f for any number."""
    kind = values.iloc[:_SAMPLE].dropna().infer_objects().dtype.kind if values.dtype == object else values.dtype.kind
    return "f" if kind == "i" else str(kind)


def grouped(columns: Sequence[Numbered]) -> Numbered:
    """With a number for each combination of their values."""
    numbers = np.zeros(len(columns[0].old) + len(columns[0].new), np.int64)
    for column in columns:
        both = np.concatenate([column.old, column.new])
        numbers = pd.factorize(numbers * (int(both.max(initial=0)) + 1) + both)[0]
    return Numbered("", numbers[: len(columns[0].old)], numbers[len(columns[0].old) :])


def _by_name(frame: pd.DataFrame, stack: Stack) -> dict[int, str]:
    names = {folded(name): name for name in stack.names} | {name: name for name in stack.names}
    found = {}
    for at, name in enumerate(map(str, frame.columns)):
        if own := names.get(name) or names.get(folded(name)):
            found[at] = own
    return found


def _by_values(
    frame: pd.DataFrame, places: list[int], stack: Stack, names: list[str], least: float, *, alone: bool
) -> dict[int, str]:
    """The columns at `places` that are some of `names` renamed, as the `price_x` of a join is."""
    free, found = list(names), {}
    for at in places if free else ():
        sample = frame.iloc[:_SAMPLE, at].dropna()
        stem, scores = re.sub(r"_[^_]*$", "", str(frame.columns[at])), {}
        for name in free:
            old = stack.values(name)
            if object in (old.dtype, sample.dtype) or kind_of_values(old) == kind_of_values(sample):
                column = numbered(name, old, sample)
                known = np.unique(column.new) <= column.old.max(initial=0)
                if len(known) > alone and known.mean() > least:
                    scores[name] = name == stem, known.mean(), stack.names.index(name) == at
        if scores:
            found[at] = max(scores, key=scores.__getitem__)
            free.remove(found[at])
    return found


def _with_rows(frame: pd.DataFrame, stack: Stack, columns: dict[int, Numbered], taken: Ints | None) -> Match:
    size, shared = sum(len(table.frame) for table in stack.tables), list(columns.values())
    rows = np.full(len(frame), -1)
    if not shared or not size:
        return Match(stack, columns, rows, rows >= 0)
    labels = rows.copy()
    if frame.index.dtype.kind == "i" and not frame.index.hasnans and taken is None:
        labels = np.where((frame.index >= 0) & (frame.index < size), frame.index, -1)
    whole = grouped(shared)
    # Among equal rows, only the index can tell which one is meant.
    labelled = (labels >= 0) & (whole.old[labels] == whole.new) & ~pd.Index(labels).duplicated()
    rows[labelled] = labels[labelled]
    used = np.zeros(size, bool)
    used[rows[labelled] if taken is None else taken] = True
    rows[~labelled] = _in_turn(whole.old, whole.new[~labelled], used)
    exact = rows >= 0
    used[rows[exact]] = True
    if not exact.all():
        rows[~exact] = _nearest([Numbered(c.name, c.old, c.new[~exact]) for c in shared], labels[~exact], used)
    return Match(stack, columns, rows, exact)


def _in_turn(old: Ints, new: Ints, used: Mask) -> Ints:
    """The n-th new row with a value gets the n-th old one with it, those that are not used first."""
    order = np.lexsort((used, old))
    sizes = np.bincount(old, minlength=int(new.max(initial=0)) + 1)
    turns = pd.Series(new).groupby(new).cumcount().to_numpy()
    places = (np.cumsum(sizes) - sizes)[new] + turns % np.maximum(sizes[new], 1)
    return np.where(sizes[new] > 0, order[np.minimum(places, len(old) - 1)], -1)


def _nearest(columns: list[Numbered], labels: Ints, used: Mask) -> Ints:
    """For changed rows: the one that the index names, unless another has more in common."""

    def common(rows: Ints) -> Ints:
        scores = np.sum([column.old[rows] == column.new for column in columns], axis=0, dtype=np.int32)
        return np.where((rows < 0) | used[rows], -1, scores)

    best, scores = labels, common(labels)
    unchanged = [column for column in columns if column.known.all()]
    telling = sorted(columns, key=lambda column: -int(column.old.max(initial=0)))[:_TELLING_COLUMNS]
    for column in [grouped(unchanged), *telling] if unchanged else telling:
        rows = _in_turn(column.old, column.new, used)
        own = common(rows)
        better = (own > scores) & (2 * own >= len(columns))
        best, scores = np.where(better, rows, best), np.where(better, own, scores)
    return np.where(scores >= 0, best, -1)
