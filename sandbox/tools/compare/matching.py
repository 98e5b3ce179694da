"""Which column and which row of a changed table is which of the old one. The time grows in step with the table."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

Row = Sequence[str]
Pairs = dict[int, int]  # new position -> old position
_HEADER_WITHIN = 30
_MAX_TRIED = 20  # leaving out each column in turn takes the square of their number


class Formula(str):
    """A cell's formula, as opposed to text that happens to start with an equals sign."""

    __slots__ = ()


class Text(str):
    """A workbook's text that looks like a number or a date. A sum passes over it."""

    __slots__ = ()


@dataclass
class CellRows:
    rows: dict[int, Row]  # by position from 0, without the empty ones
    width: int = field(init=False)
    header: int = field(init=False)  # the first row that is nearly as full as any near the top

    def __post_init__(self) -> None:
        self.width = max(map(len, self.rows.values()), default=0)
        self.rows = {at: (*row, *[""] * (self.width - len(row))) for at, row in self.rows.items()}
        top = {at: sum(map(bool, row)) for at, row in list(self.rows.items())[:_HEADER_WITHIN]}
        self.header = next((at for at, cells in top.items() if 3 * cells >= 2 * max(top.values())), -1)

    @property
    def names(self) -> Row:
        return self.rows.get(self.header, ())

    def is_headed(self, column: int) -> bool:
        name = self.names[column]
        return len(self.rows) > 1 and not isinstance(name, Formula) and any(map(str.isalpha, name))

    def filled_columns(self) -> list[int]:
        return [column for column in range(self.width) if any(row[column] for row in self.rows.values())]

    def values(self, column: int) -> set[str]:
        return {_masked(row[column]) for row in self.rows.values()} - {""}


def match_columns(old: CellRows, new: CellRows) -> Pairs:
    """By name, then by what they hold, then by their place."""
    olds, news = old.filled_columns(), new.filled_columns()
    pairs = _by_key({at: old.names[at] for at in olds if old.names[at]}, {at: new.names[at] for at in news})
    left = {at: old.values(at) for at in olds if at not in pairs.values()}
    for at in news:
        if left and at not in pairs:
            values = new.values(at)
            best = max(left, key=lambda other: (_overlap(left[other], values), -abs(other - at)))
            if _overlap(left[best], values) >= 0.5:
                pairs[at] = best
                del left[best]
    # Without a heading, a column whose values all changed is known only by its place.
    pairs |= {at: at for at in news if at not in pairs and at in left and not (old.is_headed(at) and new.is_headed(at))}
    return dict(sorted(pairs.items()))


def match_rows(old: CellRows, new: CellRows, columns: Pairs) -> Pairs:
    """Equal rows first, wherever they are. Then rows that were edited."""
    if not columns:
        return {}
    olds = {at: tuple(_masked(row[column]) for column in columns.values()) for at, row in old.rows.items()}
    news = {at: tuple(_masked(row[column]) for column in columns) for at, row in new.rows.items()}
    pairs = _by_key(olds, news)
    if len(pairs) < min(len(olds), len(news)):
        steady = _steady_columns(olds, news, len(columns))
        if 0 < len(steady) < len(columns):
            pairs |= _by_key(*(_only(rows, steady) for rows in _unpaired(olds, news, pairs)))
        pairs |= _by_rare_values(olds, news, pairs)
        pairs |= _by_place(olds, news, pairs)
        pairs |= _by_all_but_one(olds, news, pairs, len(columns))
    return dict(sorted(pairs.items()))


def is_in_order(pairs: Pairs) -> bool:
    olds = list(pairs.values())
    return olds == sorted(olds)


def _masked(cell: str) -> str:
    """A formula is spelled anew wherever its row goes, so its text says nothing about which row this is."""
    return "=" if isinstance(cell, Formula) else cell


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(1, min(len(first), len(second)))


def _by_key(olds: Mapping[int, Hashable], news: Mapping[int, Hashable]) -> Pairs:
    """Of several equal ones, take the one that keeps the order."""
    pairs = {at: at for at, key in news.items() if olds.get(at) == key} if len(olds) == len(news) else {}
    places = defaultdict(list)
    for at, key in reversed(list(olds.items())):
        if at not in pairs:
            places[key].append(-at)  # the next in order is near the end, where it is cheap to take out
    last = -1
    for at, key in news.items():
        if at not in pairs and (equal := places.get(key)):
            pairs[at] = -equal.pop(bisect_left(equal, -last) - 1)
        last = pairs.get(at, last)
    return pairs


def _unpaired(olds: Mapping[int, Row], news: Mapping[int, Row], pairs: Pairs) -> tuple[dict[int, Row], dict[int, Row]]:
    taken = set(pairs.values())
    return {at: olds[at] for at in olds if at not in taken}, {at: news[at] for at in news if at not in pairs}


def _only(rows: Mapping[int, Row], columns: Sequence[int]) -> dict[int, Row]:
    return {at: key for at, row in rows.items() if any(key := tuple(row[column] for column in columns))}


def _steady_columns(olds: Mapping[int, Row], news: Mapping[int, Row], width: int) -> list[int]:
    """Those in which most values are still there. The others were rewritten as a whole."""
    steady = []
    for column in range(width):
        before, after = (Counter(row[column] for row in rows.values()) for rows in (olds, news))
        if 2 * (before & after).total() > min(len(olds), len(news)):
            steady.append(column)
    return steady


def _by_rare_values(olds: Mapping[int, Row], news: Mapping[int, Row], pairs: Pairs) -> Pairs:
    """A value that only one old row has, such as an id, leads to that row."""
    left, arrived = _unpaired(olds, news, pairs)
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for column in range(len(next(iter(arrived.values()), ())) if left else 0):
        times = Counter(row[column] for row in olds.values())
        owners = {row[column]: at for at, row in left.items() if row[column] and times[row[column]] == 1}
        for at, row in arrived.items():
            if row[column] in owners:
                votes[at][owners[row[column]]] += 1
    found = {}
    for at, candidates in votes.items():
        best = candidates.most_common(1)[0][0]
        if best in left and _likeness(left[best], arrived[at]) >= 0.5:
            found[at] = best
            del left[best]
    return found


def _by_place(olds: Mapping[int, Row], news: Mapping[int, Row], pairs: Pairs) -> Pairs:
    """A new row right where an old one went missing is that row, unless they have nothing in common."""
    following = dict(zip([-1, *olds], olds, strict=False))
    taken, found, last = set(pairs.values()), {}, -1
    for at, row in news.items():
        if at in pairs:
            last = pairs[at]
        elif (candidate := following.get(last)) is not None and candidate not in taken:
            if sum(map(bool, row)) == 1 or _likeness(olds[candidate], row) >= 0.3:
                found[at] = candidate
                taken.add(candidate)
            last = candidate
    return found


def _by_all_but_one(olds: Mapping[int, Row], news: Mapping[int, Row], pairs: Pairs, width: int) -> Pairs:
    """Rows that differ only in a column of few values, such as a status, which cannot be what tells rows apart."""
    found: Pairs = {}
    for column in range(width if 2 < width <= _MAX_TRIED else 0):
        left, arrived = _unpaired(olds, news, pairs | found)
        if not (left and arrived):
            break
        if 2 * len({row[column] for row in olds.values()}) <= len(olds):
            others = [other for other in range(width) if other != column]
            found |= _by_key(_only(left, others), _only(arrived, others))
    return found


def _likeness(first: Row, second: Row) -> float:
    cells = [one == other for one, other in zip(first, second, strict=True) if one or other]
    return sum(cells) / max(1, len(cells))
