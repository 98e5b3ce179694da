"""Joining, cutting and turning the pages of PDFs."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject
from writing.files import (
    Pathlike,
    WritingError,
    counted,
    first_and_last,
    not_carried,
    require_suffix,
    same_file,
    save,
    save_as,
    save_beside,
)

from .opening import OpenPdf, bytes_of
from .ranges import Pages, page_indexes, spelled

# What a PDF says of itself as a whole, and still holds for some of its pages.
_SETTINGS = ("/Lang", "/Metadata", "/OCProperties", "/OutputIntents", "/PageLayout", "/PageMode", "/ViewerPreferences")
_UNCOPIED = {"/StructTreeRoot": "the tags for screen readers", "/PageLabels": "the pages' own labels"}


def merge(paths: Iterable[Pathlike], target: Pathlike, *, leave_out_pages: Mapping[str, Pages] | None = None) -> None:
    """Join PDFs in the order given, with their bookmarks, links, form fields and attachments. Pictures are pages.

    Each file also gets a bookmark with its name. A form whose field names are taken gets a prefix for them.
    """
    require_suffix(target, ".pdf")
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not paths:
        raise WritingError("There are no PDFs to merge: name them.")
    # pypdf tells readers apart by their id(), so each must live until the end.
    sources = [OpenPdf(path, in_place=same_file(path, target)) for path in paths]
    writer, losses, cuts = PdfWriter(), [], ""
    for number, source in enumerate(sources, 1):
        with source.reading():
            if set(source.reader.get_fields() or ()) & set(writer.get_fields() or ()):
                source.reader.add_form_topname(f"file{number}")  # Fields with one name would share one value.
            _resolve_links(source, set(writer.named_destinations))
            cut = (leave_out_pages or {}).get(str(source.path))
            gone = page_indexes(cut, source.length, source.path) if cut else []
            kept = [index for index in range(source.length) if index not in gone]
            if not kept:
                raise WritingError(f"That leaves no page of {source.path}: leave the file out instead.")
            writer.append(source.reader, outline_item=Path(source.path).stem, pages=kept)
            cuts += f" Left out of {source.path}: page {', '.join(str(index + 1) for index in gone)}." * bool(gone)
            losses += _carry_over(source, writer)
    total = f"{counted(len(writer.pages), 'page')}.{cuts}{not_carried(losses)}"
    print(f"Merged {counted(len(paths), 'PDF')} into {save_as(target, _packed(writer))}: {total}")


def extract(path: Pathlike, pages: Pages, target: Pathlike) -> None:
    """Copy pages such as "1-3, 7" or "last" to a new PDF, in the order given."""
    require_suffix(target, ".pdf")
    source = OpenPdf(path, in_place=same_file(path, target))
    chosen = page_indexes(pages, source.length, path)
    data, losses = _part(source, chosen)
    print(f"Copied {spelled(chosen)} of {path} to {save_as(target, data)}.{not_carried(losses)}")


def split(path: Pathlike, folder: Pathlike | None = None, every: int = 1) -> list[str]:
    """Write each `every` pages to a PDF of their own, as report-01.pdf, in `folder` or beside it. Returns the paths."""
    if not str(every).isdecimal() or not int(every):
        raise WritingError(f"A PDF cannot be split every {every!r} pages: give a whole number from 1.")
    source, original = OpenPdf(path), Path(path)
    starts = range(0, source.length, int(every))
    parts = [_part(source, list(range(start, min(start + int(every), source.length)))) for start in starts]
    place, taken = original.parent if folder is None else Path(folder), set[str]()
    written = [
        save_beside(place / f"{original.stem}-{number:0{len(str(len(parts)))}}.pdf", data, taken)
        for number, (data, _) in enumerate(parts, 1)
    ]
    print(f"Split {path} into {counted(len(written), 'file')}: {first_and_last(written)}.{not_carried(parts[0][1])}")
    return list(map(str, written))


def remove_pages(path: Pathlike, pages: Pages) -> None:
    """Take pages such as "2, 5-7" out of a PDF, in place. Nothing of them stays hidden in the file."""
    source = OpenPdf(path, in_place=True)
    chosen = page_indexes(pages, source.length, path)
    if not (kept := sorted(set(range(source.length)) - set(chosen))):
        raise WritingError(f"That would leave {path} with no pages: delete the file instead.")
    data, losses = _part(source, kept)
    save(path, data)
    print(f"Removed {spelled(chosen)} from {path}, which leaves {len(kept)}.{not_carried(losses)}")


def rotate(path: Pathlike, degrees: int, pages: Pages | None = None) -> None:
    """Turn all pages, or some, clockwise and in place. -90 turns them to the left."""
    if str(degrees).removeprefix("-") not in ("90", "180", "270"):
        raise WritingError(f"A page cannot be turned by {degrees!r} degrees: give 90, 180, 270 or -90.")
    source = OpenPdf(path, in_place=True)
    chosen = page_indexes("all" if pages is None else pages, source.length, path)
    with source.reading():
        writer = PdfWriter(clone_from=source.reader)
        for index in chosen:
            writer.pages[index].rotation += int(degrees)
        data = bytes_of(writer)
    save(path, data)
    print(f"Turned {spelled(chosen)} of {path} by {int(degrees) % 360} degrees clockwise.")


def _part(source: OpenPdf, indexes: list[int]) -> tuple[bytes, list[str]]:
    writer = PdfWriter()
    with source.reading():
        writer.append(source.reader, pages=indexes)
        writer.metadata = source.reader.metadata
        losses = _carry_over(source, writer)
        for key in _SETTINGS:
            if key in source.reader.root_object:
                writer.root_object[NameObject(key)] = source.reader.root_object.raw_get(key).clone(writer)
        return _packed(writer), losses


def _carry_over(source: OpenPdf, writer: PdfWriter) -> list[str]:
    """Copy what pypdf leaves behind with the pages, and return what is lost all the same."""
    root: Any = source.reader.root_object
    for name, versions in source.reader.attachments.items():
        for data in versions:
            writer.add_attachment(name, data)
    if "/AcroForm" in root and "/AcroForm" in writer.root_object:
        form: Any = writer.root_object["/AcroForm"]
        form.pop("/XFA", None)  # This second copy of the form describes the pages as they were.
        fonts = form.setdefault(NameObject("/DR"), DictionaryObject()).get_object()
        fonts = fonts.setdefault(NameObject("/Font"), DictionaryObject()).get_object()
        for name, font in _at(root, "/AcroForm", "/DR", "/Font").items():
            fonts.setdefault(name, font.clone(writer))
    return source.losses() + [what for key, what in _UNCOPIED.items() if key in root]


def _at(entry: Any, *keys: str) -> Any:
    for key in keys:
        entry = entry[key] if isinstance(entry, dict) and key in entry else {}
    return entry


def _resolve_links(source: OpenPdf, taken: set[str]) -> None:
    """Two files often name a place alike, as "page.1". The links of the second would lead into the first."""
    places = source.reader.named_destinations
    if not taken & set(places):
        return
    for page in source.reader.pages:
        for annotation in (entry.get_object() for entry in _at(page, "/Annots")):
            for holder, key in ((annotation, "/Dest"), (_at(annotation, "/A"), "/D")):
                name = _at(holder, key)
                if isinstance(name, str) and name in places:
                    holder[NameObject(key)] = ArrayObject(places[name].dest_array)


def _packed(writer: PdfWriter) -> bytes:
    writer.compress_identical_objects(remove_duplicates=False)
    return bytes_of(writer)
