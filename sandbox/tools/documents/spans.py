"""Text with its place on a page, and how it joins into lines. Distances count from the top left."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# In heights of the text. A wider gap parts two cells, and a narrower one is no space at all.
_CELL_GAP, _WORD_GAP = 0.9, 0.08
_SENTENCE_GAP = 1.3
_NUMBER = re.compile(r"\W*(?:[A-Z]{3} ?)?\d[\d\W]*(?:[A-Z]{3})?")
BULLET = re.compile(r"[-–•◦▪■‣*·\ue000-\uf8ff]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]")  # noqa: RUF001


@dataclass(frozen=True)
class Span:
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def is_number(self) -> bool:
        """An amount, a date or the like."""
        return bool(_NUMBER.fullmatch(self.text.strip()))

    def joined(self, other: "Span", between: str) -> "Span":
        """With the height of the longer, so that a raised or lowered letter does not move the line."""
        main = self if len(self.text) >= len(other.text) else other
        left, right = min(self.left, other.left), max(self.right, other.right)
        return Span(self.text + between + other.text, left, main.top, right, main.bottom)


Line = list[Span]
"""Its cells, from left to right."""


def lines_of(words: Iterable[Span]) -> list[Line]:
    """From top to bottom. The words come in the order in which they were written."""
    phrases: list[Span] = []
    for word in words:
        if phrases and _follows(phrases[-1], word):
            phrases[-1] = phrases[-1].joined(word, " ")
        else:
            phrases.append(word)
    lines: list[Line] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        if lines and phrase.middle - lines[-1][0].middle < min(phrase.height, lines[-1][0].height) / 2:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [_cells(line) for line in lines]


def top(line: Sequence[Span]) -> float:
    return min(span.top for span in line)


def gap(above: Sequence[Span], below: Sequence[Span]) -> float:
    """Between two lines, in heights of the smaller text."""
    return (top(below) - max(span.bottom for span in above)) / min(span.height for span in (*above, *below))


def _follows(phrase: Span, word: Span) -> bool:
    height = min(phrase.height, word.height)
    shared = min(phrase.bottom, word.bottom) - max(phrase.top, word.top)
    apart = phrase.left - word.right if _is_right_to_left(word) else word.left - phrase.right
    # Justified text can have a wide gap after a sentence.
    ends_sentence = (
        phrase.text.endswith((".", ".)", "?", "!")) and phrase.text.count(" ") > 2 and word.text[0].isupper()
    )
    return shared > height / 2 and -height / 2 < apart < (_SENTENCE_GAP if ends_sentence else _CELL_GAP) * height


def _cells(line: Line) -> Line:
    cells: Line = []
    for span in sorted(line, key=lambda span: span.left):
        last = cells[-1] if cells else None
        apart = (span.left - last.right) / min(span.height, last.height) if last else _CELL_GAP
        if last and last.text == span.text and abs(span.left - last.left) < span.height / 4:
            continue  # printed twice, to look bold
        if last and apart < _CELL_GAP:
            first, second = (span, last) if _is_right_to_left(span) else (last, span)
            cells[-1] = first.joined(second, "" if abs(apart) < _WORD_GAP else " ")
        else:
            cells.append(span)
    return cells


def _is_right_to_left(span: Span) -> bool:
    return unicodedata.bidirectional(span.text[0]) in ("R", "AL")
