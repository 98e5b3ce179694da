"""The text of a paragraph, which Word stores in runs that may begin and end anywhere."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from .markup import MC, NAMESPACES, Element, W, remove, run_content
from .package import WordPackage

_SYMBOLS = {W + "tab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "\u2011"}
_WRAPPERS = {W + name for name in ("r", "hyperlink", "ins", "smartTag")}
_WORDS = re.compile(r"\w+|\W")


def runs_in(elements: Iterable[Element]) -> Iterator[Element]:
    """The runs that show. Those of a text box are inside a run, and belong to the box's own paragraphs."""
    for child in elements:
        if child.tag == W + "r":
            yield child
        elif child.tag not in (W + "pPr", W + "del", W + "moveFrom"):
            yield from runs_in(child)


def text_in(piece: Element) -> str:
    """What a child of a run adds to the text. A page break adds nothing, so that no edit removes it."""
    if piece.tag == W + "t":
        return piece.text or ""
    return "" if piece.get(W + "type") in ("page", "column") else _SYMBOLS.get(str(piece.tag), "")


def pieces_of(elements: Iterable[Element]) -> list[Element]:
    return [piece for run in runs_in(elements) for piece in run if text_in(piece)]


def text_of(elements: Iterable[Element]) -> str:
    """`elements` is a paragraph, or some of its children."""
    return "".join(map(text_in, pieces_of(elements)))


def change(elements: Iterable[Element], start: int, end: int, new: str) -> None:
    """Put `new` in place of a stretch of the text. Words that stay the same at either end keep their look."""
    old_words, new_words = _WORDS.findall(text_of(elements)[start:end]), _WORDS.findall(new)
    if old_words == new_words:
        return
    head = _same_at_start(old_words, new_words)
    tail = _same_at_start(old_words[head:][::-1], new_words[head:][::-1])
    if head + tail == len(old_words):  # Added words need a neighbour to take their look from.
        head, tail = (head - 1, tail) if head else (head, tail - 1)
    skipped, spared = len("".join(old_words[:head])), len("".join(old_words[len(old_words) - tail :]))
    splice(elements, start + skipped, end - spared, new[skipped : len(new) - spared])


def _same_at_start(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def splice(elements: Iterable[Element], start: int, end: int, new: str) -> None:
    """Put `new` in place of a stretch of at least one character, with the look of its first."""
    position = 0
    for piece in pieces_of(elements):
        text = text_in(piece)
        if position < end and start < position + len(text):
            _set_text(piece, text[: max(start - position, 0)] + new + text[end - position :])
            new = ""
        position += len(text)


def _set_text(piece: Element, text: str) -> None:
    for control in piece.iterancestors(W + "sdt"):
        # Word would fill a content control from its data again, or go on treating the text as a prompt.
        settings = control.iterfind("w:sdtPr/*", NAMESPACES)
        remove(each for each in settings if str(each.tag).endswith(("}dataBinding", "}showingPlcHdr")))
    for content in run_content(text):
        piece.addprevious(content)
    parents = list(piece.iterancestors())
    remove([piece])
    for parent in parents:
        if parent.tag not in _WRAPPERS or any(child.tag != W + "rPr" for child in parent):
            break
        remove([parent])


@dataclass(frozen=True)
class WordParagraph:
    part: str
    copies: list[Element]
    """Word saves a text box twice, the second time for older programs. An edit goes to every copy."""

    @property
    def text(self) -> str:
        return text_of(self.copies[0])


def all_paragraphs(package: WordPackage) -> list[WordParagraph]:
    """Every paragraph that has text: the body's, then those of headers, footers and notes."""
    found = []
    for part in package.stories():
        root, twins = package.tree(part), dict[Element, Element]()
        for fallback in root.iter(MC + "Fallback"):
            for choice in fallback.itersiblings(MC + "Choice", preceding=True):
                twins |= dict(zip(choice.iter(W + "p"), fallback.iter(W + "p"), strict=False))
        twins = {first: second for first, second in twins.items() if text_of(first) == text_of(second)}
        seconds = set(twins.values())
        for paragraph in root.iter(W + "p"):
            if paragraph not in seconds and text_of(paragraph).strip():
                found.append(WordParagraph(part, [paragraph, twins[paragraph]] if paragraph in twins else [paragraph]))
    return found
