"""An edit of a text as separate changes, so that one of them can be taken back."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from offline_agent.agent.paths import identifiers

_MOST_LINES, _ALIKE = 2000, 0.6


@dataclass(frozen=True)
class Hunk:
    at: int  # among the new lines
    old: Sequence[str]
    new: Sequence[str]


def unspoken(old: str, new: str, task: str) -> list[Hunk]:
    """The changes that have no word of the task in them, where other changes do have one."""
    before, after = old.split("\n"), new.split("\n")
    if max(len(before), len(after)) > _MOST_LINES:
        return []
    spoken = {word for word in identifiers(task) if len(word) > 3 or not word.isalpha()}
    words = [(hunk, {*identifiers(" ".join([*hunk.old, *hunk.new]))}) for hunk in _hunks(before, after)]
    if not any(own & spoken for _, own in words):
        return []
    moved = _bare(line for hunk, _ in words for line in hunk.old) & _bare(line for h, _ in words for line in h.new)
    strangers = [hunk for hunk, own in words if own and not own & spoken]
    return [hunk for hunk in strangers if not _bare([*hunk.old, *hunk.new]) <= moved]


def without(new: str, hunks: Collection[Hunk]) -> str:
    lines = new.split("\n")
    for hunk in sorted(hunks, key=lambda hunk: (hunk.at, len(hunk.new)), reverse=True):
        lines[hunk.at : hunk.at + len(hunk.new)] = hunk.old
    return "\n".join(lines)


def _bare(lines: Iterable[str]) -> set[str]:
    """An item of a list gains or loses its comma when the one after it comes or goes."""
    return {line.strip().removesuffix(",") for line in lines}


def _hunks(before: Sequence[str], after: Sequence[str]) -> Iterator[Hunk]:
    for how, start, end, at, stop in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if how != "equal":
            yield from _apart(at, before[start:end], after[at:stop])


def _apart(at: int, old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """A line that is changed is one thing, and the lines that come or go beside it are another."""
    alike = [SequenceMatcher(None, one, other).ratio() >= _ALIKE for one, other in zip(old, new, strict=False)]
    paired = [*alike, False].index(False)
    yield from (Hunk(at + one, [old[one]], [new[one]]) for one in range(paired))
    if old[paired:] or new[paired:]:
        yield Hunk(at + paired, old[paired:], new[paired:])
