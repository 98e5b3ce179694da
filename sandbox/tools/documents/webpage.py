"""HTML, as a browser would show it, less the menus."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from decoding import decode
from lxml import etree

from .content import Block, Page, Paragraph, Reading, cell, page, paragraph, table

_HIDDEN = {"script", "style", "template", "noscript", "nav", "svg", "select"}
_HEADINGS = {"title": 1, **{f"h{level}": level for level in range(1, 7)}}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol", "p"),
    *("section", "summary", "table", "td", "th", "tr", "ul", *_HEADINGS),
}
_INVISIBLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_DECLARED = re.compile(rb"""<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_MOST_COLUMNS = 64


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    data = path.read_bytes()
    declared = _DECLARED.search(data[:4096])
    for _ in reading.numbers(1):
        yield page("", blocks_of(text_in(data, declared[1].decode() if declared else None)))


def text_in(data: bytes, declared: str | None) -> str:
    """In the encoding that a page or a message declares, unless its bytes show that to be wrong."""
    with suppress(LookupError, ValueError):
        if declared and not data.startswith(codecs.BOM_UTF8):
            # What is called Latin-1 is Windows' superset of it, which has the euro sign and curly quotes.
            return data.decode("cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared)
    return decode(data).text


def blocks_of(markup: str) -> list[Block]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(errors="replace") or b"<p>", parser)
    blocks = [] if root is None else _Flow(root).blocks
    # A page's title is often its first heading too.
    return blocks[1:] if blocks[1:] and blocks[0] == blocks[1] else blocks


class _Flow:
    """The blocks within an element."""

    def __init__(self, parent: etree._Element) -> None:
        self.blocks: list[Block] = []
        self._line: list[str] = []
        self._marker = ""
        self._take_content(parent)
        self._end_paragraph()

    def _take_content(self, parent: etree._Element) -> None:
        self._line.append(re.sub(r"\s+", " ", parent.text or ""))
        start, items = parent.get("start", ""), 0
        for element in parent:
            if element.tag == "li":
                self._end_paragraph()
                self._marker = f"{(int(start) if start.isdecimal() else 1) + items}. " if parent.tag == "ol" else "- "
                items += 1
            self._take(element)
            self._marker *= element.tag != "li"
            self._line.append(re.sub(r"\s+", " ", element.tail or ""))

    def _take(self, element: etree._Element) -> None:
        if not _is_shown(element):
            return
        if element.tag == "br":
            self._line.append("\n")
        elif element.tag == "pre":
            self._end_paragraph()
            self.blocks.append(Paragraph("".join(map(str, element.itertext())).strip("\n")))
        elif element.tag == "table" and (rows := _rows(element)):
            self._end_paragraph()
            self.blocks += [block for caption in element.findall("caption") for block in _Flow(caption).blocks]
            self.blocks.append(table(_spread(rows)))
        elif element.tag in _BLOCKS:
            self._end_paragraph()
            self._take_content(element)
            self._end_paragraph(_HEADINGS.get(element.tag, 0))
        else:
            self._take_content(element)

    def _end_paragraph(self, level: int = 0) -> None:
        text, self._line = "".join(self._line), []
        if text.strip():
            self.blocks.append(paragraph(self._marker + text.lstrip(), level))
            self._marker = ""


def _is_shown(element: etree._Element) -> bool:
    return not (element.tag in _HIDDEN or "hidden" in element.attrib or _INVISIBLE.search(element.get("style", "")))


def _rows(grid: etree._Element) -> list[list[etree._Element]]:
    """None for a table that only lays out the page, as those in mail do."""
    if next(grid.iterdescendants("table"), None) is not None:
        return []
    rows = [[one for one in row.iter("td", "th") if _is_shown(one)] for row in filter(_is_shown, grid.iter("tr"))]
    return rows if any(len(row) > 1 for row in rows) else []


def _spread(rows: list[list[etree._Element]]) -> Iterator[list[str]]:
    """A merged cell's text is in its first place, and its other places are empty."""
    covered_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        texts: list[str] = []
        for element in row:
            while covered_until.get(len(texts), 0) > number:
                texts.append("")
            across, down = (max(int(span), 1) if span.isdecimal() else 1 for span in _spans(element))
            for place in range(min(across, _MOST_COLUMNS)):
                covered_until[len(texts)] = number + down
                texts.append("" if place else cell(_Flow(element).blocks))
        yield texts


def _spans(element: etree._Element) -> tuple[str, str]:
    return element.get("colspan", ""), element.get("rowspan", "")
