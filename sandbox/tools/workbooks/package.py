"""A workbook as a zip of XML parts. A part that was not changed is saved with the bytes that it had."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from copy import copy
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree
from tables.source import TableError

Element = Any
_MAX_XML_MIB = 16  # Some 400,000 cells. Editing them takes 45 times as much memory, and a command has 1 GiB.
_MAX_UNPACKED_MIB = 150
_TYPES = "[Content_Types].xml"
_PARSER = etree.XMLParser(resolve_entities=False)


class WorkbookError(TableError):
    """An edit that was not made. The file is as it was."""


class Relationship(NamedTuple):
    id: str
    kind: str
    """The last word of the relationship's type, such as `worksheet` or `chart`."""
    part: str


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def make(like: Element, local: str, /, **attributes: str) -> Element:
    """A new element in the namespace of `like`, which differs between ordinary and strict workbooks."""
    return like.makeelement(like.tag.removesuffix(tag(like)) + local, attributes)


def add(parent: Element, local: str, /, **attributes: str) -> Element:
    parent.append(child := make(parent, local, **attributes))
    return child


def discard(element: Element) -> None:
    """Remove an element, and any list that this leaves empty: Excel calls an empty list damage."""
    parent = element.getparent()
    parent.remove(element)
    if parent.get("count"):
        parent.set("count", str(len(parent)))
    if all(tag(child) == "sqref" for child in parent) and parent.getparent() is not None:
        discard(parent.getparent() if tag(parent) == "sparklines" else parent)


def link_id(element: Element) -> str:
    return next((str(value) for key, value in element.items() if key.endswith("}id")), "")


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name, self._original = name, data
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise WorkbookError(f"{name} is an old or password-protected workbook: save it as xlsx first.")
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                self._entries = {entry.filename: entry for entry in archive.infolist()}
                self._refuse_over(sum(entry.file_size for entry in archive.infolist()), _MAX_UNPACKED_MIB, "")
                self.parts = {part: archive.read(part) for part in self._entries}
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise WorkbookError(f"{name} is not an xlsx workbook, or is damaged: save it as xlsx first.") from error
        if any(part.startswith("_xmlsignatures/") for part in self.parts):
            raise WorkbookError(f"{name} is signed, and any change would break the signature: remove that first.")
        self._read, self._parsed = dict(self.parts), 0
        self._trees: dict[str, tuple[Element, bytes]] = {}

    def _refuse_over(self, size: int, limit: int, what: str) -> None:
        if size > limit << 20:
            raise WorkbookError(f"{self.name} unpacks to over {limit} MiB{what}, too much to edit: write a new file.")

    def xml(self, part: str) -> Element:
        """The part's root. Changes to it are saved."""
        if part not in self._trees:
            self._parsed += len(self.parts.get(part, b""))
            self._refuse_over(self._parsed, _MAX_XML_MIB, " of cells")
            try:
                root = etree.fromstring(self.parts[part], _PARSER)
            except (KeyError, etree.XMLSyntaxError) as error:
                raise WorkbookError(f"{self.name} is not an xlsx workbook, or is damaged in {part}.") from error
            self._trees[part] = root, sha256(_serialised(root)).digest()
        return self._trees[part][0]

    def links(self, part: str, kind: str | None = None) -> list[Relationship]:
        """The parts that `part` uses. The package itself is the part ''."""
        found = []
        for link in self.xml(_links_of(part)) if _links_of(part) in self.parts else ():
            path = posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target", "")))
            target = posixpath.normpath(path).lstrip("/")
            if link.get("TargetMode") != "External" and target in self.parts:
                found.append(Relationship(link.get("Id"), link.get("Type").rpartition("/")[2], target))
        return [link for link in found if kind in (None, link.kind)]

    def reached(self, part: str = "") -> Iterator[Relationship]:
        """All that `part` uses, directly or not, once each."""
        seen, waiting = {part}, [part]
        while waiting:
            for link in self.links(waiting.pop()):
                if link.part not in seen:
                    seen.add(link.part)
                    waiting.append(link.part)
                    yield link

    def attach(self, owner: str, part: str, kind: str, data: bytes) -> str:
        """Add a part for `owner` to use. Returns the link's id."""
        self.parts[part] = data
        content = f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"
        add(self.xml(_TYPES), "Override", PartName=f"/{part}", ContentType=content)
        links = self.xml(_links_of(owner))
        taken = {link.get("Id") for link in links}
        free = next(name for n in range(1, len(taken) + 2) if (name := f"rId{n}") not in taken)
        family = self.xml(_links_of("")).xpath("*/@Type[contains(., 'relationships/officeDocument')]")[0]
        target = posixpath.relpath(f"/{part}", posixpath.dirname(f"/{owner}"))
        add(links, "Relationship", Id=free, Type=f"{family.rpartition('/')[0]}/{kind}", Target=target)
        return free

    def detach(self, owner: str, link: str) -> None:
        """Remove a link, and the parts that only it led to."""
        before, links = {found.part for found in self.reached()}, self.xml(_links_of(owner))
        links[:] = [other for other in links if other.get("Id") != link]
        gone = before - {found.part for found in self.reached()}
        for part in gone | set(map(_links_of, gone)):
            self.parts.pop(part, None)
            self._trees.pop(part, None)
        types = self.xml(_TYPES)
        types[:] = [entry for entry in types if entry.get("PartName", "").lstrip("/") not in gone]

    def saved(self) -> bytes:
        for part, (root, before) in self._trees.items():
            if sha256(now := _serialised(root)).digest() != before:
                self.parts[part] = now
        if self.parts == self._read:
            return self._original
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for part, data in self.parts.items():
                # A new part gets no date of today, so the same edit always gives the same bytes.
                entry = copy(self._entries.get(part)) or zipfile.ZipInfo(part)
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


def _links_of(part: str) -> str:
    return posixpath.join(posixpath.dirname(part), "_rels", posixpath.basename(part) + ".rels")


def _serialised(root: Element) -> bytes:
    return bytes(etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True))
