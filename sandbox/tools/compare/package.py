"""The zip of XML parts that docx, xlsx and pptx files are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from .findings import LOCKED, Damaged, Unreadable

_NEEDED = {
    *("styles", "numbering", "header", "footer", "footnotes", "comments", "image", "chart", "drawing"),
    *("worksheet", "sharedStrings", "table", "slide", "slideLayout", "slideMaster"),
}
_NO_TARGET = "null"  # as Word spells it
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


class CheckedPackage:
    def __init__(self, data: bytes, root: str, what: str) -> None:
        """Checks what Office checks before it offers a repair. `root` is the tag that the main part starts with."""
        if not zipfile.is_zipfile(io.BytesIO(data)):
            raise Unreadable(LOCKED) if _ENCRYPTED in data else Damaged(f"is not {what}: it only has the name of one")
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._names = {unquote(name).casefold(): name for name in self._zip.namelist() if not name.endswith("/")}
        if len(set(self._zip.namelist())) < len(self._zip.namelist()):
            raise ValueError("a part is in it twice")
        for part in self._names:
            self._check(part)
        self.xml("[content_types].xml")
        self.main = next(iter(self.linked("", "officeDocument")), "")
        if not self.main or local(self.xml(self.main).tag) != root:
            raise ValueError("its main part is missing")

    def __contains__(self, part: str) -> bool:
        return part in self._names

    def parts(self) -> list[str]:
        return list(self._names)

    def read(self, part: str) -> bytes:
        if part not in self._names:
            raise ValueError(f"its part {part} is missing")
        return self._zip.read(self._names[part])

    def xml(self, part: str) -> Element:
        return ElementTree.fromstring(self.read(part))

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The type and the target of each link from a part to another, by its id."""
        folder = posixpath.dirname(part)
        return {
            link.get("Id", ""): (posixpath.basename(link.get("Type", "")), _resolved(folder, link.get("Target", "")))
            for link in self._relationships(part)
            if link.get("TargetMode") != "External" and not link.get("Target", "").startswith("#")
        }

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [target for kind, target in self.links(part).values() if kind in kinds]

    def addresses(self, part: str) -> set[str]:
        """Where the hyperlinks of a part lead."""
        links = self._relationships(part)
        return {link.get("Target", "") for link in links if link.get("Type", "").endswith("/hyperlink")}

    def _relationships(self, part: str) -> list[Element]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return list(self.xml(listing)) if listing in self._names else []

    def _check(self, part: str) -> None:
        with self._zip.open(self._names[part]) as stream:  # reading it to the end checks its checksum
            if part.endswith((".xml", ".rels")):
                expat.ParserCreate(namespace_separator=" ").ParseFile(stream)
            else:
                while stream.read(1 << 20):
                    pass
        # LibreOffice leaves links to missing parts in a Word file's glossary, which is no part of its content.
        if part.endswith(".rels") and "/glossary/" not in part:
            folder, name = posixpath.split(part.removesuffix(".rels"))
            for kind, target in self.links(posixpath.join(posixpath.dirname(folder), name)).values():
                if kind in _NEEDED and target not in self._names and posixpath.basename(target) != _NO_TARGET:
                    raise ValueError(f"its part {target} is missing")


def local(tag: str) -> str:
    """A name without its namespace, which differs between the strict and the usual form of the standard."""
    return tag.rpartition("}")[2]


def attribute(element: Element, name: str) -> str | None:
    return next((value for key, value in element.items() if local(key) == name), None)


def link_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def shown(root: Element) -> Iterator[Element]:
    """Every element, without the second spelling of a thing that is kept for older programs."""
    pending = [root]
    while pending:
        yield (element := pending.pop())
        pending += [child for child in reversed(element) if local(child.tag) != "Fallback"]


def _resolved(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/").casefold()
