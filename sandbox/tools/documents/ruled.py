"""Tables that are drawn as a grid of lines."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .content import DocumentTable, Rows, table
from .spans import Line, Span, lines_of, top

# In points. Lines that are nearer than this touch, or are one.
_NEAR = 3.0
# More is a drawing.
_MOST_RULES = 600


class Rule(NamedTuple):
    """A straight line, across or down the page."""

    is_across: bool
    at: float
    start: float
    end: float

    def reaches(self, place: float) -> bool:
        return self.start - _NEAR <= place <= self.end + _NEAR


def ruled_tables(words: Sequence[Span], rules: Sequence[Rule]) -> tuple[list[tuple[float, DocumentTable]], list[Span]]:
    """The tables, each with the place of its top, and the words that are in none."""
    found, loose = [], list(words)
    whole = list(_joined(rules))
    for across, down in _grids(whole) if len(whole) <= _MOST_RULES else ():
        xs = _distinct([*(rule.at for rule in down), min(one.start for one in across), max(one.end for one in across)])
        ys = _distinct([*(rule.at for rule in across), min(one.start for one in down), max(one.end for one in down)])
        bands: dict[int, list[Span]] = defaultdict(list)
        outside: list[Span] = []
        for word in loose:
            is_inside = xs[0] < (word.left + word.right) / 2 < xs[-1] and ys[0] < word.middle < ys[-1]
            (bands[bisect(ys, word.middle)] if is_inside else outside).append(word)
        rows = [row for _, band in sorted(bands.items()) for row in _rows(band, xs, down)]
        # A frame, or a box with a title, is not a table.
        if sum(sum(map(bool, row)) > 1 for row in rows) > 1:
            used = [place for place in range(len(xs) - 1) if any(row[place] for row in rows)]
            found.append((ys[0], table([row[place] for place in used] for row in rows)))
            loose = outside
    return found, loose


def _joined(rules: Sequence[Rule]) -> Iterator[Rule]:
    """Programs draw a grid cell by cell."""
    levels = _distinct(rule.at for rule in rules)
    last = None
    for rule in sorted(rule._replace(at=levels[bisect(levels, rule.at) - 1]) for rule in rules):
        if last and last[:2] == rule[:2] and last.reaches(rule.start):
            last = last._replace(end=max(last.end, rule.end))
            continue
        if last:
            yield last
        last = rule
    if last:
        yield last


def _grids(rules: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The groups of lines that cross each other, as those across and those down."""
    left = set(rules)
    for first in rules:
        if first not in left:
            continue
        group = [first]
        left.remove(first)
        for rule in group:
            crossing = {
                other
                for other in left
                if other.is_across != rule.is_across and rule.reaches(other.at) and other.reaches(rule.at)
            }
            left -= crossing
            group += crossing
        if len(group) > 2:
            yield [rule for rule in group if rule.is_across], [rule for rule in group if not rule.is_across]


def _distinct(places: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > _NEAR:
            kept.append(place)
    return kept


def _rows(band: list[Span], xs: list[float], down: list[Rule]) -> Rows:
    """What is between two lines across: one row, unless numbers stand under each other there."""
    words: dict[int, list[Span]] = defaultdict(list)
    for word in band:
        # A merged cell lacks some of the lines, and its text belongs to its first column.
        walls = [rule.at for rule in down if rule.at < (word.left + word.right) / 2 and rule.reaches(word.middle)]
        words[max(0, bisect(xs, max(walls, default=xs[0])) - 1)].append(word)
    columns = [lines_of(words[place]) for place in range(len(xs) - 1)]
    numbers = max(([line for line in lines if line[-1].is_number] for lines in columns), key=len)
    starts = [top(line) for line in numbers[1:]] if any(_only_numbers(lines) for lines in columns) else []
    return [
        [" ".join(span.text for line in lines if start <= line[0].middle < end for span in line) for lines in columns]
        for start, end in pairwise([float("-inf"), *starts, float("inf")])
    ]


def _only_numbers(lines: list[Line]) -> bool:
    return len(lines) > 1 and all(line[-1].is_number for line in lines)
