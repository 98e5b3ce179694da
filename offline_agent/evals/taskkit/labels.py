"""Judging an answer against the label of a public set, word by word."""

import math
import re
import unicodedata
from collections.abc import Sequence

__all__ = ["holds", "holds_most"]

# A number is one word, with its separators, so that 3.5 does not hold 3.
_WORD = re.compile(r"\d+(?:[.,:]\d+)*(?![^\W_])|[^\W_]+")


def holds(answer: str, labels: Sequence[str], other_words: int) -> None:
    """The answer has the words of each label, side by side, and few others."""
    said = _words(answer)
    used: set[int] = set()
    for label in labels:
        # A label with no word in it, such as a dash, is looked for as it is.
        wanted = _words(label)
        starts = [at for at in range(len(said)) if said[at : at + len(wanted)] == wanted]
        assert starts if wanted else label in answer, f"The answer does not give {label!r}."
        if wanted:
            used.update(range(starts[0], starts[0] + len(wanted)))
    assert len(said) - len(used) <= other_words, f"The answer has {len(said) - len(used)} other words."


def holds_most(answer: str, label: str, other_words: int) -> None:
    """For a label that is a passage of text, which a right answer may inflect or shorten: three words in four."""
    said, wanted = _words(answer), set(_words(label))
    assert len(wanted & set(said)) >= math.ceil(0.75 * len(wanted)), f"The answer does not give {label!r}."
    others = sum(word not in wanted for word in said)
    assert others <= other_words, f"The answer has {others} other words."


def _words(text: str) -> list[str]:
    """Without case or punctuation, and with 6,851 and 6851.0 alike."""
    return [_plain_number(word) for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold())]


def _plain_number(word: str) -> str:
    if not re.fullmatch(r"(\d+|\d{1,3}(,\d{3})+)(\.\d+)?", word):
        return word
    word = word.replace(",", "")
    return word.rstrip("0").rstrip(".") if "." in word else word
