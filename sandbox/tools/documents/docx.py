"""Word files, as they read with all tracked changes accepted."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from .content import Block, Page, Reading, cell, page, paragraph, table
from .numbering import Numbering
from .parts import Parts, attribute, open_parts, outermost

# A fallback repeats a text box for older versions of Word.
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "pPr", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_MARKS = {"footnoteReference": "", "endnoteReference": "end "}
_OFF = ("0", "false", "off")
_BODY_LEVEL = 9
_MOST_COLUMNS = 63


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    with open_parts(path) as parts:
        main = next(iter(parts.linked("", "officeDocument")), "word/document.xml")
        if (body := parts.xml(main).find("body")) is None:
            raise ValueError("no body")
        word = _Word(parts, main)
        blocks = [*word.margins("header"), *word.blocks(body), *word.notes(), *word.margins("footer")]
    if any(body.find(f".//{tag}") is not None for tag in ("ins", "del", "moveTo")):
        reading.notes.append("It has tracked changes, and is read as if they were accepted.")
    for _ in reading.numbers(1):
        yield page("", blocks)


class _Word:
    def __init__(self, parts: Parts, main: str) -> None:
        self._parts, self._main = parts, main
        self._styles = {attribute(style, "styleId"): style for root in self._roots("styles") for style in root}
        self._numbering = Numbering(next(self._roots("numbering"), Element("numbering")))
        self._cited: dict[str, list[str]] = {tag: [] for tag in _NOTE_MARKS}

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in outermost(parent, "p", "tbl", skip=_NOT_SHOWN):
            if element.tag == "tbl":
                rows = outermost(element, "tr")
                yield table(self._cells(row) for row in rows if row.find("trPr/del") is None)
                continue
            text = "".join(self._text(element))
            if text.strip() or element.find("pPr/rPr/del") is None:
                marker = self._numbering.next(
                    self._setting(element, "numPr/numId"), self._setting(element, "numPr/ilvl")
                )
                level = int(self._setting(element, "outlineLvl") or _BODY_LEVEL)
                yield paragraph(f"{marker} {text}" if text.strip() else "", level + 1 if level < _BODY_LEVEL else 0)
            for box in outermost(element, "txbxContent", skip=_NOT_SHOWN):
                yield from self.blocks(box)

    def margins(self, kind: str) -> list[Block]:
        """The headers or the footers. Those of first, odd and even pages often say the same."""
        return list({block.text: block for root in self._roots(kind) for block in self.blocks(root)}.values())

    def notes(self) -> Iterator[Block]:
        for tag, word in _NOTE_MARKS.items():
            notes = {
                attribute(note, "id"): note for root in self._roots(tag.replace("Reference", "s")) for note in root
            }
            for number, key in enumerate(list(self._cited[tag]), 1):
                if key in notes:
                    yield paragraph(f"[{word}{number}] {cell(self.blocks(notes[key]))}")
        for comment in (comment for root in self._roots("comments") for comment in root):
            yield paragraph(f"Comment by {attribute(comment, 'author') or 'someone'}: {cell(self.blocks(comment))}")

    def _roots(self, kind: str) -> Iterator[Element]:
        return map(self._parts.xml, self._parts.linked(self._main, kind))

    def _cells(self, row: Element) -> list[str]:
        cells = [""] * min(int(attribute(row.find("trPr/gridBefore"), "val", "0")), _MOST_COLUMNS)
        for element in outermost(row, "tc"):
            span = min(int(attribute(element.find("tcPr/gridSpan"), "val", "1")), _MOST_COLUMNS)
            cells += [cell(self.blocks(element)), *[""] * (span - 1)]
        return cells

    def _text(self, parent: Element) -> Iterator[str]:
        for element in parent:
            if element.tag == "t":
                yield element.text or ""
            elif element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag]
            elif element.tag in _NOTE_MARKS:
                self._cited[element.tag].append(attribute(element, "id"))
                yield f"[{_NOTE_MARKS[element.tag]}{len(self._cited[element.tag])}]"
            elif element.tag == "checkBox":
                ticked = element.find("checked" if element.find("checked") is not None else "default")
                yield "☒" if _is_on(ticked) else "☐"
            elif element.tag not in (*_NOT_SHOWN, "txbxContent", "rPr") and not _is_on(element.find("rPr/vanish")):
                yield from self._text(element)

    def _setting(self, element: Element, name: str) -> str:
        """Of a paragraph, else of its style, else of the styles that this is based on."""
        holder: Element | None = element
        style = attribute(element.find("pPr/pStyle"), "val")
        seen = set()
        while holder is not None:
            if value := attribute(holder.find(f"pPr/{name}"), "val"):
                return value
            holder = None if style in seen or not style else self._styles.get(style)
            seen.add(style)
            style = attribute(holder.find("basedOn"), "val") if holder is not None else ""
        return ""


def _is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in _OFF
