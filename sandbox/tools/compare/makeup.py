"""What Word, PowerPoint and PDF files hold beside their text, and whether they open at all."""

import hashlib
import io
import re
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from .findings import LOCKED, Damaged, Unreadable, opening
from .package import CheckedPackage, attribute, link_id, local, shown

Runs = list[tuple[str, str]]  # a paragraph's pieces of text, each with its look
_THINGS = {
    "pic": "pictures",
    "imagedata": "pictures",
    "chart": "charts",
    "txbxContent": "text boxes",
    "tbl": "tables",
    "oMath": "equations",
    "footnoteReference": "footnotes",
    "endnoteReference": "footnotes",
    "commentReference": "comments",
    "hyperlink": "links",
    "hlinkClick": "links",
    "fldSimple": "fields",
    "instrText": "fields",
    "ins": "tracked changes",
    "del": "tracked changes",
}
# Word also splits a paragraph for its language and its spelling marks, which nobody sees.
_LOOKS = {"b", "i", "u", "strike", "caps", "color", "highlight", "sz", "vertAlign", "rStyle", "rFonts"}
_OFF = {"0", "false", "none", "auto", "noStrike"}
_JOINED = re.compile(rb"%%EOF\s*%PDF-\d")


@dataclass
class PageMakeup:
    """A page, a slide, or all of a Word file."""

    things: Counter[str]
    fingerprint: str = ""  # tells pages without text apart
    turn: int = 0


@dataclass
class Makeup:
    pages: list[PageMakeup] = field(default_factory=list)
    things: Counter[str] = field(default_factory=Counter)  # that are on no page
    paragraphs: list[Runs] = field(default_factory=list)
    styled: int = 0  # paragraphs with a style or a numbering of their own
    layouts: list[str] = field(default_factory=list)  # of each paragraph: its style and its alignment
    addresses: set[str] = field(default_factory=set)  # of its links
    pictures: set[int] = field(default_factory=set)  # their checksums


def of_word(data: bytes) -> Makeup:
    with opening("a Word document"):
        package = CheckedPackage(data, "document", "a Word document")
        makeup = Makeup()
        _add(package, package.main, makeup)
        for part in package.linked(package.main, "header", "footer"):
            inside = list(shown(package.xml(part)))
            makeup.things["headers or footers"] += any(local(element.tag) in ("t", "pic") for element in inside)
        makeup.things["macros"] = len(package.linked(package.main, "vbaProject"))
    return makeup


def of_slides(data: bytes) -> Makeup:
    with opening("a PowerPoint file"):
        package = CheckedPackage(data, "presentation", "a PowerPoint file")
        makeup, links = Makeup(), package.links(package.main)
        for element in package.xml(package.main).iter():
            if local(element.tag) == "sldId" and link_id(element):
                _add(package, part := links[link_id(element)][1], makeup)
                makeup.pages[-1].things["speaker notes"] = len(package.linked(part, "notesSlide"))
    return makeup


def of_open_document(data: bytes) -> Makeup:
    with opening("an OpenDocument text"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise Unreadable(LOCKED)
        tags = Counter(local(element.tag) for element in fromstring(archive.read("content.xml")).iter())
    return Makeup([PageMakeup(Counter({"pictures": tags["image"], "text boxes": tags["text-box"]}))])


def of_pdf(data: bytes) -> Makeup:
    from pypdf import PdfReader

    if b"%PDF-" not in data[:1024]:
        raise Damaged("is not a PDF: it only has the name of one")
    if joints := len(_JOINED.findall(data)):
        raise Damaged(f"is the bytes of {joints + 1} PDF files end to end, of which a reader shows only one")
    with opening("a PDF"):
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise Unreadable(LOCKED)
        if not reader.pages:
            raise ValueError("it has no page")
        things = Counter({"form fields": len(reader.get_fields() or ()), "bookmarks": _bookmarks(reader.outline)})
        return Makeup([_pdf_page(page) for page in reader.pages], things)


def _add(package: CheckedPackage, part: str, makeup: Makeup) -> None:
    elements = list(shown(package.xml(part)))
    makeup.addresses |= package.addresses(part)
    makeup.pictures |= {zlib.crc32(package.read(image)) for image in package.linked(part, "image") if image in package}
    makeup.pages.append(
        PageMakeup(Counter(_THINGS[tag] for element in elements if (tag := local(element.tag)) in _THINGS))
    )
    makeup.styled += sum(local(element.tag) in ("pStyle", "numPr") for element in elements)
    for element in elements:
        if local(element.tag) == "p" and (runs := _runs(element)):
            makeup.paragraphs.append(runs)
            makeup.layouts.append(_layout(element))


def _layout(paragraph: Element) -> str:
    settings = (one for child in paragraph if local(child.tag) == "pPr" for one in child)
    return " ".join(attribute(one, "val") or "" for one in settings if local(one.tag) in ("pStyle", "jc"))


def _runs(parent: Element) -> Runs:
    runs = []
    for child in parent:
        if local(child.tag) != "r":
            runs += _runs(child)
        elif text := "".join(piece.text or "" for piece in child if local(piece.tag) == "t"):
            runs.append((text, "".join(_look(piece) for piece in child if local(piece.tag) == "rPr")))
    return runs


def _look(properties: Element) -> str:
    """Word has an element for each property, and PowerPoint an attribute."""
    marks = dict(properties.items())
    marks |= {local(one.tag): attribute(one, "val") or attribute(one, "ascii") or "1" for one in properties}
    marks |= {"rFonts": "0"} if marks.get("rFonts") == "1" else {}  # only a hint for other scripts
    on = {name: value.replace("true", "1") for name, value in marks.items() if name in _LOOKS and value not in _OFF}
    return str(sorted(on.items())) if on else ""


def _pdf_page(page: Any) -> PageMakeup:
    contents = page.get_contents()
    seen = hashlib.sha256(contents.get_data() if contents is not None else b"")
    kinds = (_resolved(link).get("/Subtype") for link in _resolved(page.get("/Annots")))
    things = Counter("links" if kind == "/Link" else "annotations" for kind in kinds if kind not in (None, "/Popup"))
    pending = [page]
    known: dict[int, Any] = {}
    while pending:
        resources = _resolved(pending.pop().get("/Resources"))
        for link in _resolved(resources.get("/XObject")).values():
            if id(drawn := _resolved(link)) not in known:
                known[id(drawn)] = drawn
                pending.append(drawn)
                things["pictures"] += drawn.get("/Subtype") == "/Image"
                seen.update(getattr(drawn, "_data", b""))  # as stored, since decoding a scan is slow
    return PageMakeup(things, seen.hexdigest(), page.rotation % 360)


def _resolved(value: Any) -> Any:
    """A PDF may give any value as a link to it, and a link may lead nowhere."""
    found = value.get_object() if value is not None else None
    return found if isinstance(found, dict | list) else {}


def _bookmarks(outline: list[Any]) -> int:
    return sum(_bookmarks(item) if isinstance(item, list) else 1 for item in outline)
