"""What `documents.read` leaves out of a Word file, and a PDF of it should have: emphasis, alignment and pictures."""

import re
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from documents import DocumentError
from writing.blocks import Alignment, Block, Figure, Prose, StyledText, plain
from writing.figures import figure_of
from writing.files import Pathlike

from .markup import MC, WP, Element, R, W
from .package import WordPackage, target_of
from .styles import inherited, lineage
from .text import pieces_of, text_in, text_of

_ALIGNS: dict[str | None, Alignment] = {"center": "center", "right": "right", "end": "right"}
_NOTE = re.compile(r"\[(?:end )?\d+\]")
_EMUS_PER_POINT = 12700


class Looks:
    def __init__(self, path: Pathlike) -> None:
        self._package = package = WordPackage.open(path)
        self.losses = ["comments"] if any(len(package.tree(part)) for part in package.related("comments")) else []
        self._by_text: dict[str, deque[tuple[Element, str, list[Block]]]] = defaultdict(deque)
        """For each text, the paragraphs that have it, with their part and the pictures and breaks before them."""
        waiting: list[Block] = []
        for part in [*package.related("header"), package.main, *package.related("footer")]:
            for paragraph in package.tree(part).iter(W + "p"):
                if next(paragraph.iterancestors(MC + "Fallback", W + "txbxContent"), None) is not None:
                    continue
                marks = [
                    each for each in paragraph.iter(W + "t", W + "br") if each.get(W + "type") == "page" or each.text
                ]
                before = bool(marks) and marks[0].tag == W + "br"
                waiting += ["page break"] if before or self._is_on([paragraph], "w:pPr/w:pageBreakBefore") else []
                waiting += [replace(each, align=self._align(paragraph)) for each in self._figures(paragraph, part)]
                if _bare(text_of(paragraph)) and next(paragraph.iterancestors(W + "tc"), None) is None:
                    self._by_text[_bare(text_of(paragraph))].append((paragraph, part, waiting))
                    waiting = ["page break"] if any(each.tag == W + "br" for each in marks[1:]) else []
        self._last = waiting

    def applied_to(self, blocks: list[Block]) -> list[Block]:
        """The words stay the reader's. A paragraph that is not found again keeps its plain look."""
        result: list[Block] = []
        for block in blocks:
            if not isinstance(block, Prose):
                result.append(block)
                continue
            text = plain(block.spans)
            # The reader puts an item's number before its text, and marks a footnote as [1].
            keys = (_bare(each) for words in (text, text.partition(" ")[2]) for each in (words, _NOTE.sub("", words)))
            key = next((key for key in keys if self._by_text.get(key)), None)
            if key is not None:
                paragraph, part, figures = self._by_text[key].popleft()
                result += [
                    *figures,
                    replace(block, spans=self._spans(text, paragraph, part), align=self._align(paragraph)),
                ]
            elif not ("comments" in self.losses and text.startswith("Comment by ")):
                result.append(block)
        unplaced = [figure for found in self._by_text.values() for _, _, figures in found for figure in figures]
        return [*result, *unplaced, *self._last]

    def _spans(self, text: str, paragraph: Element, part: str) -> list[StyledText]:
        """Each letter of the reader's text gets the look of the same letter in the paragraph, counted from the end."""
        looks = [
            look for piece in pieces_of(paragraph) for look in [self._look(piece, part)] * len(_bare(text_in(piece)))
        ]
        own = _bare(text_of(paragraph))
        letters, look = [], StyledText("")
        for letter in reversed(text):
            if looks and letter == own[len(looks) - 1]:
                look = looks.pop()
            letters.append((letter, look))
        runs = groupby(reversed(letters), lambda pair: pair[1])
        return [replace(look, text="".join(letter for letter, _ in run)) for look, run in runs]

    def _look(self, piece: Element, part: str) -> StyledText:
        run, paragraph = next(piece.iterancestors(W + "r")), next(piece.iterancestors(W + "p"))
        bold, italic, struck = (self._is_on([run, paragraph], f"w:rPr/w:{name}") for name in ("b", "i", "strike"))
        links = (self._link(each.get(R + "id"), part) for each in run.iterancestors(W + "hyperlink"))
        return StyledText(
            "", bold, italic, struck, link=next((each.get("Target") for each in links if each is not None), None)
        )

    def _is_on(self, owners: list[Element], path: str) -> bool:
        return inherited([each for owner in owners for each in lineage(self._package, owner)], path) in (
            "",
            "1",
            "true",
        )

    def _align(self, paragraph: Element) -> Alignment:
        return _ALIGNS.get(inherited(lineage(self._package, paragraph), "w:pPr/w:jc"), "left")

    def _link(self, identifier: str | None, part: str) -> Element | None:
        return next((link for link in self._package.relationships(part) if link.get("Id") == identifier), None)

    def _figures(self, paragraph: Element, part: str) -> list[Figure]:
        figures = []
        for drawing in paragraph.iter(W + "drawing", W + "pict", W + "object"):
            if next(drawing.iterancestors(MC + "Fallback"), None) is not None:
                continue
            picture, size = drawing.find(".//{*}blip"), drawing.find(f".//{WP}extent")
            link = None if picture is None else self._link(picture.get(R + "embed"), part)
            if link is not None and size is not None:
                with suppress(DocumentError, KeyError):  # Such as a drawing in Windows' own format
                    figure = figure_of(self._package.parts[target_of(link, part)])
                    width = max(float(size.get("cx", "0")) / _EMUS_PER_POINT, 1)
                    figures.append(replace(figure, width=width, height=figure.height * width / figure.width))
                    continue
            self.losses.append("charts and shapes")
        return figures


def _bare(text: str) -> str:
    """Without what the reader evens out."""
    return re.sub(r"[\s\-\u2011\xad\u200b]", "", text)
