"""A Word file as a zip of parts. A part that was not changed is written back byte for byte."""

import io
import posixpath
import zipfile
import zlib
from itertools import count
from pathlib import Path

from lxml import etree
from writing.files import Pathlike, WritingError, read_source

from .markup import NAMESPACES, Element, W, element

_MAX_MIB = 200
_MAX_XML_MIB = 40  # A parsed part takes over ten times its size, and a command has 1 GiB.
_TYPES = "[Content_Types].xml"
_STANDARD = "http://schemas.openxmlformats.org/package/2006"
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_PARSER = etree.XMLParser(resolve_entities=False)
_BLANK = {
    _TYPES: f'<Types xmlns="{_STANDARD}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/word/document.xml" ContentType="{_WORD_TYPE.format("document.main")}"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_STANDARD}/relationships">'
    f'<Relationship Id="rId1" Type="{NAMESPACES["r"]}/officeDocument" Target="word/document.xml"/></Relationships>',
    "word/document.xml": f'<w:document xmlns:w="{NAMESPACES["w"]}" xmlns:r="{NAMESPACES["r"]}"><w:body/></w:document>',
}


class WordPackage:
    def __init__(self, name: str, parts: dict[str, bytes]) -> None:
        self.name = name
        self.parts = dict(parts)
        self._parsed: dict[str, tuple[Element, bytes]] = {}
        self.main = next(iter(self.related("officeDocument", source="")), "")
        body = self.tree(self.main).find(W + "body") if self.main else None
        if body is None:
            raise WritingError(f"{name} is not an ordinary Word document: open it, and save it as .docx first.")
        self.body = body

    @classmethod
    def blank(cls, name: str) -> "WordPackage":
        return cls(name, {part: text.encode() for part, text in _BLANK.items()})

    @classmethod
    def open(cls, path: Pathlike) -> "WordPackage":
        data = read_source(path)
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise WritingError(f"{path} has a password or is an old .doc file: save it as .docx, without a password.")
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = archive.infolist()
                xml = sum(member.file_size for member in members if member.filename.endswith(".xml"))
                if xml > _MAX_XML_MIB << 20 or sum(member.file_size for member in members) > _MAX_MIB << 20:
                    raise WritingError(
                        f"{path} unpacks to over {_MAX_MIB} MiB, or {_MAX_XML_MIB} MiB of XML: split it in Word first."
                    )
                return cls(str(path), {member.filename: archive.read(member) for member in members})
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise WritingError(f"{path} is damaged, or is not a Word file: save it again as .docx.") from error

    def tree(self, part: str) -> Element:
        """The part's XML. Changes to it are saved."""
        if part not in self._parsed:
            try:
                root = etree.fromstring(self.parts[part], _PARSER)
            except (KeyError, etree.XMLSyntaxError) as error:
                raise WritingError(f"{self.name} is damaged ({part}): let Word repair it, and save it.") from error
            self._parsed[part] = root, _serialized(root)
        return self._parsed[part][0]

    def relationships(self, source: str) -> list[Element]:
        return list(self.tree(_rels_of(source)).iterfind("*")) if _rels_of(source) in self.parts else []

    def related(self, *kinds: str, source: str | None = None) -> list[str]:
        """The parts of these kinds that the main part, or `source`, points to."""
        source = self.main if source is None else source
        links = [link for kind in kinds for link in self.relationships(source) if _kind(link) == kind]
        return list(dict.fromkeys(part for link in links if (part := target_of(link, source)) in self.parts))

    def stories(self) -> list[str]:
        """The parts that hold the document's text, with the body first."""
        return [self.main, *self.related("header", "footer", "footnotes", "endnotes")]

    def relate(self, kind: str, target: str, *, external: bool = False) -> str:
        """Point from the main part to a new target, and return the id of that relationship."""
        rels = _rels_of(self.main)
        self.parts.setdefault(rels, f'<Relationships xmlns="{_STANDARD}/relationships"/>'.encode())
        taken = {link.get("Id") for link in self.tree(rels)}
        free = next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken)
        attributes = {"Id": free, "Type": f"{NAMESPACES['r']}/{kind}", "Target": target}
        attributes |= {"TargetMode": "External"} if external else {}
        etree.SubElement(self.tree(rels), f"{{{_STANDARD}/relationships}}Relationship", attributes)
        return free

    def add_part(self, kind: str, pattern: str, content_type: str, data: bytes) -> str:
        """Add a part beside the main one, and return its relationship's id. `pattern` has {} for a number."""
        folder = posixpath.dirname(self.main)
        names = (pattern.format(number or "") for number in count())
        name = next(name for name in names if posixpath.join(folder, name) not in self.parts)
        self.parts[posixpath.join(folder, name)] = data
        attributes = {"PartName": posixpath.join("/", folder, name), "ContentType": content_type}
        etree.SubElement(self.tree(_TYPES), f"{{{_STANDARD}/content-types}}Override", attributes)
        return self.relate(kind, name)

    def shared(self, kind: str) -> Element:
        """The styles, numbering or settings. A document that has none gets an empty part."""
        if not self.related(kind):
            self.add_part(kind, kind + "{}.xml", _WORD_TYPE.format(kind), _serialized(element(kind)))
        return self.tree(self.related(kind)[0])

    def make_document(self) -> None:
        """Turn a template (.dotx) into a document, which Word tells apart by a content type."""
        for entry in self.tree(_TYPES):
            if entry.get("ContentType") == _WORD_TYPE.format("template.main"):
                entry.set("ContentType", _WORD_TYPE.format("document.main"))

    def require_editable(self) -> None:
        if any(part.startswith("_xmlsignatures/") for part in self.parts):
            raise WritingError(f"{self.name} is signed, and a change would void that: work on an unsigned copy.")
        for settings in self.related("settings"):
            for lock in self.tree(settings).iter(W + "documentProtection"):
                if lock.get(W + "enforcement") in ("1", "true", "on") and lock.get(W + "edit", "none") != "none":
                    raise WritingError(f"{self.name} is locked for editing: stop its protection in Word first.")

    def to_bytes(self) -> bytes:
        changed = {part: now for part, (root, was) in self._parsed.items() if (now := _serialized(root)) != was}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for part, data in (self.parts | changed).items():
                # A bare ZipInfo is dated 1980, as Word's own are, so the same edit gives the same bytes.
                archive.writestr(zipfile.ZipInfo(part), data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


def copy_suffix(path: Pathlike) -> str:
    """The suffix that a document made from this file needs: Word refuses macros under .docx."""
    suffix = Path(path).suffix.lower()
    return suffix if suffix in (".docm", ".dotm") else ".docx"


def target_of(link: Element, source: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(source), link.get("Target", ""))).lstrip("/")


def _kind(link: Element) -> str:
    return link.get("Type", "").rpartition("/")[2]


def _rels_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", name + ".rels")


def _serialized(root: Element) -> bytes:
    return etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True)
