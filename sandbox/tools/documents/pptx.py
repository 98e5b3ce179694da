"""PowerPoint files: each slide's title, then its other text and tables, then the speaker's notes."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from .content import Block, Page, Reading, cell, page, paragraph, table
from .parts import Link, Parts, attribute, open_parts, outermost

_TITLES = ("title", "ctrTitle")


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    with open_parts(path) as parts:
        main = parts.linked("", "officeDocument")[0]
        if (root := parts.xml(main)).tag != "presentation":
            raise ValueError("no presentation")
        links = parts.links(main)
        # An entry has two attributes called id. The one with a namespace is the link.
        slides = [links[link].part for entry in root.findall("sldIdLst/*") for key, link in entry.items() if "}" in key]
        for number in reading.numbers(len(slides)):
            yield page(f"slide {number}", _slide(parts, slides[number - 1]))


def _slide(parts: Parts, name: str) -> Iterator[Block]:
    shapes, links = outermost(parts.xml(name), "sp", "graphicFrame", skip=("Fallback",)), parts.links(name)
    for shape in sorted(shapes, key=lambda shape: _role(shape) not in _TITLES):
        if _role(shape) in _TITLES:
            yield paragraph(cell(_paragraphs(shape)), 1)
        elif (grid := shape.find(".//tbl")) is not None:
            yield table([cell(_paragraphs(one)) for one in row.findall("tc")] for row in grid.findall("tr"))
        elif _role(shape) != "sldNum":
            yield from _paragraphs(shape)
            yield from _graphics(parts, shape, links)
    for notes in parts.linked(name, "notesSlide"):
        said = cell(
            block for shape in parts.xml(notes).iter("sp") if _role(shape) == "body" for block in _paragraphs(shape)
        )
        yield paragraph(f"Notes: {said}" if said.strip() else "")


def _graphics(parts: Parts, shape: Element, links: dict[str, Link]) -> Iterator[Block]:
    """The words of a diagram, and the title and numbers of a chart, which are in parts of their own."""
    for element in shape.findall(".//graphicData/*"):
        if link := links.get(attribute(element, "dm") or attribute(element, "id")):
            if link.kind not in ("chart", "diagramData"):
                continue
            root = parts.xml(link.part)
            yield from _paragraphs(root)
            if series := list(root.iter("ser")):
                columns = [_points(series[0], "cat"), *(_points(one, "val") for one in series)]
                header = ["", *(one.findtext("tx//v", "") for one in series)]
                yield table([header, *([column.get(key, "") for column in columns] for key in columns[0])])


def _points(series: Element, tag: str) -> dict[str, str]:
    return {point.get("idx", ""): point.findtext("v", "") for point in series.findall(f"{tag}//pt")}


def _role(shape: Element) -> str:
    return attribute(shape.find("nvSpPr/nvPr/ph"), "type")


def _paragraphs(parent: Element) -> Iterator[Block]:
    for element in parent.iter("p"):
        yield paragraph("".join(part.text or "\n" * (part.tag == "br") for part in outermost(element, "t", "br")))
