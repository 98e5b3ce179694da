"""Retrieval: which files and lines share words with a task. It knows no language, and no word is special."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from survey.folder import text_of

_READ_AT_MOST, _CHARACTERS_READ = 400, 200_000
_SHORTEST_STEM, _LONGEST_STEM = 4, 6
_NAME_WEIGHT = 2
_WORDS_TRIED, _LONGEST_PHRASE, _FEWEST_LETTERS = 120, 6, 8


def words_of(text: str) -> list[str]:
    return "".join(character if character.isalnum() else " " for character in text.casefold()).split()


class Words:
    """The words of a task, cut short so that `groceries` meets `grocery`."""

    def __init__(self, task: str) -> None:
        words = words_of(task)
        self._words, self._spelled = words, f" {' '.join(words)} "
        self.stems = {_stem(word) for word in words if len(word) > 2 or word.isdigit()}

    def found_in(self, text: str) -> set[str]:
        spaced = f" {' '.join(words_of(text))} "
        # A short stem or a number must be a whole word: `the` is not in `theatre`, nor 20 in 2024.
        return {stem for stem in self.stems if f" {stem}{' ' * _is_whole(stem)}" in spaced}

    def hits(self, text: str) -> int:
        """The letters of the task that the text has, so that a long word counts for more than `the`."""
        return sum(len(stem) - 2 or 1 for stem in self.found_in(text))

    def spells(self, value: str) -> bool:
        """Whether the task has the whole of this value."""
        words = words_of(value)
        return bool(words) and f" {' '.join(words)} " in self._spelled

    def phrase_in(self, text: str) -> str:
        """The longest run of the task's words that the text has too, unless it is too short to mean anything."""
        spaced, words, best = f" {' '.join(words_of(text[:_CHARACTERS_READ]))} ", self._words[:_WORDS_TRIED], ""
        for first in range(len(words)):
            for last in range(first + 2, min(first + _LONGEST_PHRASE, len(words)) + 1):
                if f" {(phrase := ' '.join(words[first:last]))} " not in spaced:
                    break
                best = max(best, phrase, key=len)
        return best if len(best) >= _FEWEST_LETTERS else ""


def scores(found: Sequence[set[str]]) -> list[float]:
    """For texts that have these of the task's words. The fewer texts have a word, the more it counts."""
    weights = _weights(found)
    return [sum(weights[stem] for stem in stems) for stems in found]


def shares(found: Sequence[set[str]], words: Words) -> list[float]:
    """How much of these words each text has, from 0 to 1. One that no text has counts as the rarest."""
    weights = _weights(found, words.stems)
    whole = sum(weights[stem] for stem in words.stems)
    return [sum(weights[stem] for stem in stems & words.stems) / (whole or 1) for stems in found]


def _weights(found: Sequence[set[str]], others: Iterable[str] = ()) -> dict[str, float]:
    spread = dict.fromkeys(others, 1) | Counter(stem for stems in found for stem in stems)
    return {stem: math.log(1 + len(found) / count) * min(len(stem), 5) for stem, count in spread.items()}


def ranked(paths: Sequence[str], words: Words) -> list[str]:
    """Best first, by their names and, for as many as can be read quickly, their text."""
    if len(paths) < 2:
        return list(paths)
    score = dict(zip(paths, (_NAME_WEIGHT * one for one in scores([words.found_in(p) for p in paths])), strict=True))
    read = sorted(paths, key=lambda path: (-score[path], path.count("/")))[:_READ_AT_MOST]
    texts = (text_of(path)[:_CHARACTERS_READ].casefold() for path in read)
    for path, extra in zip(read, scores([{s for s in words.stems if s in text} for text in texts]), strict=True):
        score[path] += extra
    return sorted(paths, key=lambda path: -score[path])


def _stem(word: str) -> str:
    return word if word.isdigit() else word[: min(_LONGEST_STEM, max(_SHORTEST_STEM, len(word) - 2))]


def _is_whole(stem: str) -> bool:
    return stem.isdigit() or len(stem) < _SHORTEST_STEM
