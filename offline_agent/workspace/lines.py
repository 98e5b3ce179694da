"""Which lines of two texts are the same, found in time that grows in step with their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_CONTEXT = 3
# Myers' search takes the square of the edits that it allows, so after this many it starts afresh from the best place
# so far. The diff is then still right, but may not be the shortest.
_EDITS_AT_A_TIME = 24
_LINES_PER_SEARCH = 500  # a piece that needs more searches than its length earns has the rest shown as replaced
_ANCHOR_LENGTHS = (1, 24)  # where single lines all repeat, as in a column of digits, longer runs seldom do
_Pair = tuple[int, int]


class Stretch(NamedTuple):
    """Changes that lie close together, with the lines around them. Each line starts with "-", "+" or a space."""

    old: range
    new: range
    lines: list[str]


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[Stretch]:
    group: list[tuple[range, range]] = []
    x = y = 0
    for same_x, same_y in [*_same(old, new), (len(old), len(new))]:
        if same_x > x or same_y > y:
            if group and x - group[-1][0].stop > 2 * _CONTEXT:
                yield _stretch(group, old, new)
                group = []
            group.append((range(x, same_x), range(y, same_y)))
        x, y = same_x + 1, same_y + 1
    if group:
        yield _stretch(group, old, new)


def _stretch(edits: list[tuple[range, range]], old: Sequence[str], new: Sequence[str]) -> Stretch:
    lead, trail = min(_CONTEXT, edits[0][0].start), min(_CONTEXT, len(old) - edits[-1][0].stop)
    before, after = (range(edits[0][side].start - lead, edits[-1][side].stop + trail) for side in (0, 1))
    lines, at = [], before.start
    for removed, added in edits:
        lines += [f" {line}" for line in old[at : removed.start]]
        lines += [f"-{old[x]}" for x in removed] + [f"+{new[y]}" for y in added]
        at = removed.stop
    return Stretch(before, after, lines + [f" {line}" for line in old[at : before.stop]])


def _same(old: Sequence[str], new: Sequence[str]) -> Iterator[_Pair]:
    """Lines that only one side has are set aside first, which leaves little of a text that was rewritten."""
    shared = set(old) & set(new)
    xs, ys = ([at for at, line in enumerate(side) if line in shared] for side in (old, new))
    return ((xs[x], ys[y]) for x, y in _anchored([old[x] for x in xs], [new[y] for y in ys], _ANCHOR_LENGTHS))


def _anchored(old: list[str], new: list[str], lengths: Sequence[int]) -> Iterator[_Pair]:
    """A run of lines that each side has once cuts the texts into smaller pieces."""
    if not lengths or min(len(old), len(new)) < lengths[0]:
        yield from _search(old, new)
        return
    first, second = ([*map(hash, zip(*(side[at:] for at in range(lengths[0])), strict=False))] for side in (old, new))
    in_old, in_new = Counter(first), Counter(second)
    single = {run: y for y, run in enumerate(second) if in_old[run] == in_new[run] == 1}
    anchors = _rising([(x, single[run]) for x, run in enumerate(first) if run in single and old[x] == new[single[run]]])
    x = y = 0
    for end_x, end_y in [*anchors, (len(old), len(new))]:
        if end_x > x and end_y > y:
            yield from ((x + dx, y + dy) for dx, dy in _anchored(old[x:end_x], new[y:end_y], lengths[1:]))
        if end_x < len(old):
            yield end_x, end_y
        x, y = end_x + 1, end_y + 1


def _rising(pairs: list[_Pair]) -> list[_Pair]:
    """The most pairs that are in order on both sides, by patience sorting."""
    tops: list[int] = []
    ends: list[int] = []
    previous = []
    for at, (_, y) in enumerate(pairs):
        pile = bisect_left(tops, y)
        previous.append(ends[pile - 1] if pile else -1)
        tops[pile : pile + 1], ends[pile : pile + 1] = [y], [at]
    chain, at = [], ends[-1] if ends else -1
    while at >= 0:
        chain.append(pairs[at])
        at = previous[at]
    return chain[::-1]


class _Path(NamedTuple):
    """Ends at (x, y), after a run of equal lines."""

    x: int
    y: int
    run: int
    before: "_Path | None"


def _search(old: list[str], new: list[str]) -> Iterator[_Pair]:
    tail = 0
    while tail < min(len(old), len(new)) and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    x = y = 0
    for _ in range(20 + (len(old) + len(new)) // _LINES_PER_SEARCH):
        if x == len(old) or y == len(new):
            break
        paths = [_furthest(old, new, x, y)]
        x, y = paths[0].x, paths[0].y
        while before := paths[-1].before:
            paths.append(before)
        for path in reversed(paths):
            yield from ((path.x - back, path.y - back) for back in range(path.run, 0, -1))
    yield from ((len(old) + step, len(new) + step) for step in range(tail))


def _furthest(old: list[str], new: list[str], x: int, y: int) -> _Path:
    def slid(x: int, y: int, before: _Path | None) -> _Path:
        run, step = 0, 1
        while step:  # in slices that double, since repeated lines make many long runs
            piece = old[x + run : x + run + step]
            equal = len(piece) == step and piece == new[y + run : y + run + step]
            run, step = (run + step, 2 * step) if equal else (run, step // 2)
        return _Path(x + run, y + run, run, before)

    front = [slid(x, y, None)]  # the best path on each diagonal, from the most insertions to the most removals
    for _ in range(_EDITS_AT_A_TIME):
        if ended := [path for path in front if path.x == len(old) or path.y == len(new)]:
            front = ended
            break
        inner = (slid(a.x + 1, a.y, a) if a.x >= b.x else slid(b.x, b.y + 1, b) for a, b in pairwise(front))
        first, last = front[0], front[-1]
        front = [slid(first.x, first.y + 1, first), *inner, slid(last.x + 1, last.y, last)]
    return max(front, key=lambda path: path.x + path.y)
