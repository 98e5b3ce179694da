"""Which of the candidates are kept, and why each of the others is not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from offline_agent.memory.entries import Entry
from offline_agent.memory.words import stems

_OF_ONE_FILE = 2
_CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True)
class Hit:
    entry: Entry
    score: float
    kept: bool
    why: str


def select(hits: Sequence[Hit], most: int, tokens: int | None = None) -> list[Hit]:
    """All of them, best first, with only those still kept that add something and fit. The best always fits."""
    ranked = sorted(hits, key=lambda hit: (-hit.score, -hit.entry.uses, -hit.entry.created))
    seen: Counter[str] = Counter()
    turns = []
    for place, hit in enumerate(ranked):
        seen[hit.entry.source] += hit.entry.kind == "passage"
        turns.append((seen[hit.entry.source] > _OF_ONE_FILE, place))
    kept: list[Entry] = []
    # A third passage of one file waits until the other files have had their turn.
    for _, place in sorted(turns):
        if not (hit := ranked[place]).kept:
            continue
        if why := _objection(hit.entry, kept, most, tokens):
            ranked[place] = replace(hit, kept=False, why=why)
        else:
            kept.append(hit.entry)
    return ranked


def _objection(entry: Entry, kept: Sequence[Entry], most: int, tokens: int | None) -> str:
    if any(_says(entry) and _says(entry) <= _says(other) for other in kept):
        return "it repeats one that is kept"
    if len(kept) >= most:
        return f"{most} others are kept"
    if kept and tokens and sum(len(one.text) for one in (*kept, entry)) > tokens * _CHARACTERS_A_TOKEN:
        return f"it does not fit in {tokens} tokens"
    return ""


def _says(entry: Entry) -> frozenset[str]:
    """Of a passage without its headings, which differ between two copies of a file."""
    return stems(entry.text.split(": ", 1)[-1] if entry.kind == "passage" else entry.text)
