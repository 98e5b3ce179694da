"""LibreOffice's texts and presentations, as they read with all tracked changes accepted."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from .content import Block, FormatError, Page, Reading, cell, page, paragraph, table
from .parts import LOCKED, attribute, open_parts, outermost

_NOT_SHOWN = ("tracked-changes", "title", "desc", "binary-data", "ruby-text")
_ASIDES = ("text-box", "custom-shape", "note", "annotation")
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_MOST_REPEATS = 64
_MANIFEST = "META-INF/manifest.xml"


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    with open_parts(path) as parts:
        if parts.has(_MANIFEST) and parts.xml(_MANIFEST).find(".//encryption-data") is not None:
            raise FormatError(LOCKED)
        body = parts.xml("content.xml").findall("body/*")[0]
        masters = parts.xml("styles.xml").findall("master-styles/*/*") if parts.has("styles.xml") else []
    if body.tag == "presentation":
        slides = body.findall("page")
        for number in reading.numbers(len(slides)):
            yield page(f"slide {number}", _blocks(slides[number - 1]))
        return
    if body.find("tracked-changes/*") is not None:
        reading.notes.append("It has tracked changes, and is read as if they were accepted.")
    for _ in reading.numbers(1):
        yield page("", [*_margins(masters, "header"), *_blocks(body), *_margins(masters, "footer")])


def _margins(masters: list[Element], kind: str) -> list[Block]:
    shown = (one for one in masters if one.tag.startswith(kind) and attribute(one, "display") != "false")
    return list({block.text: block for one in shown for block in _blocks(one)}.values())


def _blocks(parent: Element) -> Iterator[Block]:
    for element in outermost(parent, "p", "h", "table", "list-item", skip=_NOT_SHOWN):
        if element.tag == "table":
            yield table(map(_cells, outermost(element, "table-row")))
        elif element.tag == "list-item":
            blocks = list(_blocks(element))
            if blocks and blocks[0].text and element[0].tag == "p":
                blocks[0] = paragraph(f"- {blocks[0].text}")
            yield from blocks
        else:
            yield paragraph(_text(element), int(attribute(element, "outline-level", "1")) if element.tag == "h" else 0)
            for aside in outermost(element, *_ASIDES):
                yield from _aside(aside)


def _aside(element: Element) -> Iterator[Block]:
    if element.tag == "note":
        yield paragraph(f"[{element.findtext('note-citation', '')}] {cell(_blocks(element))}")
    elif element.tag == "annotation":
        yield paragraph(f"Comment by {element.findtext('creator') or 'someone'}: {cell(_blocks(element))}")
    else:
        yield from _blocks(element)


def _cells(row: Element) -> Iterator[str]:
    for element in outermost(row, "table-cell", "covered-table-cell"):
        yield from [cell(_blocks(element))] * min(
            int(attribute(element, "number-columns-repeated", "1")), _MOST_REPEATS
        )


def _text(parent: Element) -> str:
    pieces = [(parent.text or "").replace("\n", " ")]
    for element in parent:
        if element.tag == "note":
            pieces.append(f"[{element.findtext('note-citation', '')}]")
        elif element.tag not in (*_NOT_SHOWN, *_ASIDES):
            pieces.append(_CHARACTERS.get(element.tag) or _text(element))
        pieces.append((element.tail or "").replace("\n", " "))
    return "".join(pieces)
