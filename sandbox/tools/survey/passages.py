"""The pieces of text that match a task best, each with where it stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from survey.folder import kind_of, pages_of
from survey.relevance import Words, scores, shares

_FILES_READ, _KEPT = 60, 6
_SIZE = 420  # characters. A passage ends at the first line or sentence past this.
_ENOUGH = 20  # passages, to tell a rare word from a common one
_CLOSE = 0.5  # of the best passage's score


@dataclass(frozen=True)
class Passage:
    path: str
    place: str  # such as "page 3", where the format has pages
    line: int  # its first, counted from 1
    text: str
    share: float = 0  # of the task's words, in the wording that fits it best


def best_passages(paths: Sequence[str], task: str) -> list[Passage]:
    """Best first. Each line of the task is one wording of it."""
    words = Words(task)
    readable = [path for path in paths if kind_of(path) in ("text", "document", "code", "config", "picture")]
    found = [passage for path in readable[:_FILES_READ] for passage in _passages(path)]
    stems = [words.found_in(f"{passage.path} {passage.text}") for passage in found]
    score, fits = scores(stems), [shares(stems, Words(wording)) for wording in task.split("\n")]
    best = sorted(range(len(found)), key=lambda at: -score[at])[:_KEPT]
    close = [at for at in best if score[at] >= _CLOSE * score[best[0]]]
    return [replace(found[at], share=max(fit[at] for fit in fits) if len(found) >= _ENOUGH else 1) for at in close]


def best_lines(text: str, words: Words, most: int) -> list[int]:
    """Counted from 0, best first."""
    score = scores([words.found_in(line) for line in text.split("\n")])
    best = sorted(range(len(score)), key=lambda at: -score[at])[:most]
    return [at for at in best if score[at] > _CLOSE * score[best[0]]]


def _passages(path: str) -> Iterator[Passage]:
    for place, text in pages_of(path):
        line, held = 1, ""
        for piece in re.split(r"(?<=\n)|(?<=[.!?] )", text):
            held += piece
            if len(held) >= _SIZE or (len(held) >= _SIZE // 2 and held.endswith("\n\n")):
                yield Passage(path, place, line, held[: 3 * _SIZE].rstrip())
                line, held = line + held.count("\n"), ""
        if held.strip():
            yield Passage(path, place, line, held.rstrip())
