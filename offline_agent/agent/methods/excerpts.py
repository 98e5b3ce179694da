"""The part of a long file that a task is about, so that only that part is read and written again."""

import re
from dataclasses import dataclass

_WHOLE_CHARACTERS = 2400
_WHOLE_LINES = 90
_REACH = 20


@dataclass(frozen=True)
class Excerpt:
    text: str
    whole: bool


def excerpt(text: str, hints: str) -> Excerpt:
    lines = text.splitlines(keepends=True)
    if len(text) <= _WHOLE_CHARACTERS and len(lines) <= _WHOLE_LINES:
        return Excerpt(text, whole=True)
    wanted = _words(hints)
    matches = [_words(line) & wanted for line in lines]
    rarity = {word: 1 / sum(word in found for found in matches) for word in set().union(*matches)}

    def score(i: int) -> float:
        nearby = set().union(*matches[max(0, i - 6) : i + 3])
        defines = bool(re.match(r"\s*(def|class|function|\[)", lines[i]))
        return (2 + defines) * sum(rarity[word] for word in matches[i]) + sum(rarity[word] for word in nearby)

    best = max(reversed(range(len(lines))), key=score)
    starts = [i for i in range(len(lines)) if i == 0 or (not lines[i - 1].strip() and lines[i].strip())]
    outer = [i for i in starts if not lines[i][0].isspace()]
    first = _nearest(best, [i for i in outer if i <= best], [i for i in starts if i <= best], max(0, best - 6))
    last = _nearest(best, [i for i in outer if i > best], [i for i in starts if i > best], min(len(lines), best + 10))
    return Excerpt("".join(lines[first:last]).rstrip("\n") + "\n" * lines[last - 1].endswith("\n"), whole=False)


def _nearest(line: int, preferred: list[int], others: list[int], fallback: int) -> int:
    for edges in (preferred, others):
        if near := [edge for edge in edges if abs(edge - line) <= 2 * _REACH]:
            return min(near, key=lambda edge: abs(edge - line))
    return fallback


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower())) | set(re.findall(r"[a-z]{3,}", text.lower()))
