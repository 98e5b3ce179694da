"""Text before and after, side by side, with the words that differ marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from offline_agent.review import FileChange
from offline_agent.review.changes import Hunk
from offline_agent.web.previews import clipped

_MOST_WORDS, _LONGEST = 1500, 20_000


class Pair(NamedTuple):
    """None is a side that has nothing there. With neither side, it parts two stretches."""

    before: str | None = None
    after: str | None = None
    numbers: tuple[int | None, int | None] = (None, None)


def pairs_of(file: FileChange) -> list[Pair]:
    pairs = [pair for hunk in file.hunks for pair in (Pair(), *_lines(hunk))][1:]
    pairs += [Pair(one.before or None, one.after or None, (one.page, one.page)) for one in file.paragraphs]
    for one in file.members:
        after = f"{one.name} (changed)" if one.change == "changed" else one.name
        pairs.append(Pair(None if one.change == "added" else one.name, None if one.change == "removed" else after))
    return pairs


def worded(pair: Pair) -> dict[str, Any]:
    """Each side as pieces of text, of which every second one differs."""
    old, new = (None if text is None else clipped(text, _LONGEST) for text in (pair.before, pair.after))
    sides = [None if text is None else [text] for text in (old, new)]
    words = [re.findall(r"\w+|\W", text or "") for text in (old, new)]
    if old and new and old != new and max(map(len, words)) <= _MOST_WORDS:
        sides = [*_pieces(*words)]
    return {"sides": sides, "numbers": pair.numbers, "same": pair.before == pair.after}


def _pieces(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    first, second = [""], [""]
    for tag, x, end_x, y, end_y in SequenceMatcher(None, old, new).get_opcodes():
        texts = "".join(old[x:end_x]), "".join(new[y:end_y])
        # A lone space between two changed words does not part them.
        differs = tag != "equal" or (texts[0] == " " and len(first) % 2 == 0)
        for pieces, text in zip((first, second), texts, strict=True):
            if differs == (len(pieces) % 2 == 0):
                pieces[-1] += text
            else:
                pieces.append(text)
    return first, second


def _lines(hunk: Hunk) -> Iterator[Pair]:
    old, new = hunk.before, hunk.after
    for _, run in groupby(hunk.lines, lambda line: line[0] == " "):
        lines = list(run)
        sides = ([line[1:] for line in lines if line[0] != sign] for sign in "+-")
        for before, after in zip_longest(*sides):
            yield Pair(before, after, (None if before is None else old, None if after is None else new))
            old, new = old + (before is not None), new + (after is not None)
