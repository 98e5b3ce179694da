"""The XML parts of a zipped document, as Microsoft Office and LibreOffice save them."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from .content import FormatError
from .reader import check_size

LOCKED = "is locked with a password: save a copy without one"
# Parsed, XML takes over ten times its size.
_LARGEST_PART = 48 << 20
_OLE = b"\xd0\xcf\x11\xe0"


class Link(NamedTuple):
    kind: str
    part: str


class Parts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {entry.filename.lower().replace("\\", "/"): entry for entry in archive.infolist()}

    def xml(self, name: str) -> Element:
        """Tags lose their namespaces, which differ between editions of a format. Use `attribute` for attributes."""
        entry = self._names[name.lower()]
        check_size(entry.file_size, _LARGEST_PART)
        if entry.flag_bits & 1:
            raise FormatError(LOCKED)
        root = fromstring(self._archive.read(entry))
        for element in root.iter():
            element.tag = _local(element.tag)
        return root

    def has(self, name: str) -> bool:
        return name.lower() in self._names

    def links(self, name: str = "") -> dict[str, Link]:
        """The parts that an Office part refers to, by their ids. With no name, those of the whole file."""
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        found = {}
        for link in self.xml(listing) if self.has(listing) else ():
            part = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/")
            if self.has(part):
                found[link.get("Id", "")] = Link(link.get("Type", "").rpartition("/")[2], part)
        return found

    def linked(self, name: str, kind: str) -> list[str]:
        return sorted(link.part for link in self.links(name).values() if link.kind == kind)


@contextmanager
def open_parts(path: Path) -> Iterator[Parts]:
    with path.open("rb") as file:
        # Office puts an encrypted document in the container of its old formats.
        if file.read(4) == _OLE:
            raise FormatError("is locked with a password, or in an old format: save a new copy without a password")
        with zipfile.ZipFile(file) as archive:
            yield Parts(archive)


def attribute(element: Element | None, name: str, default: str = "") -> str:
    attributes = element.items() if element is not None else ()
    return next((value for key, value in attributes if _local(key) == name), default)


def outermost(element: Element, *tags: str, skip: tuple[str, ...] = ()) -> Iterator[Element]:
    """The elements below with these tags, through any wrappers but those to skip, and not those within them."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in skip:
            yield from outermost(child, *tags, skip=skip)


@cache
def _local(name: str) -> str:
    return name.rpartition("}")[2]
