"""Choosing the reader for a file, and saying in one sentence why it could not be read."""

import importlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from .content import Document, DocumentError, DocumentTable, FormatError, Page, Reading, Rows

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
# The module that reads each. It is imported when it is needed, as some take a tenth of a second.
_FORMATS = {
    **dict.fromkeys((".docx", ".docm", ".dotx"), "docx"),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx"), "pptx"),
    **dict.fromkeys((".odt", ".ott", ".odp"), "opendocument"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "webpage"),
    **dict.fromkeys((".eml", ".mbox"), "messages"),
    **dict.fromkeys(PICTURE_SUFFIXES, "picture"),
    ".pdf": "pdf",
    ".rtf": "rtf",
}
SUFFIXES = frozenset(_FORMATS.keys() - PICTURE_SUFFIXES)
"""Of documents. `read` also takes pictures, and takes any other file for plain text."""

_SAVE_AS = {
    **dict.fromkeys((".doc", ".dot", ".pages", ".wpd"), "docx"),
    **dict.fromkeys((".ppt", ".pps"), "pptx"),
    ".msg": "eml",
    ".pst": "mbox",
}
_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf"}
_MIB = 1 << 20
# The others are read a page or a part at a time.
_READ_WHOLE = ("plain", "rtf", "webpage")
_LARGEST_WHOLE, _LARGEST = 32 * _MIB, 2048 * _MIB


def read(
    path: str | os.PathLike[str], *, ocr: bool = True, max_pages: int | None = None, first_page: int = 1
) -> Document:
    """Without `ocr`, a scanned page is empty, and a note says so."""
    path, start = Path(path), max(first_page, 1) - 1
    reading = Reading(ocr, slice(start, None if max_pages is None else start + max_pages))
    pages = list(pages_of(path, reading))
    return Document(pages, notes_on(reading, len(pages)), reading.page_count)


def tables(path: str | os.PathLike[str]) -> list[Rows]:
    """Each as a list of rows, and each row as a list of texts. A table that runs over several pages is one."""
    found: list[Rows] = []
    open_ended = False
    for page in read(path).pages:
        on_page = [block.rows for block in page.blocks if isinstance(block, DocumentTable)]
        if open_ended and on_page and _continues(found[-1], on_page[0]):
            found[-1] = found[-1] + on_page[0][on_page[0][0] == found[-1][0] :]
            found += on_page[1:]
        else:
            found += on_page
        open_ended = bool(on_page) and page.label.startswith("page")
    return found


def pages_of(path: Path, reading: Reading) -> Iterator[Page]:
    with explaining(path):
        yield from importlib.import_module(f".{_format(path)}", __package__).pages(path, reading)


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in reading a file into a DocumentError."""
    name = str(path) if str(path).isprintable() else ascii(str(path))
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise FormatError("is not a file: name one file")
        yield
    except FormatError as error:
        raise DocumentError(f"{name} {error}.") from None
    except FileNotFoundError:
        raise DocumentError(f"{name} does not exist: check the name.") from None
    except PermissionError:
        raise DocumentError(f"{name} may not be read: check its permissions.") from None
    except MemoryError:
        raise DocumentError(f"{name} takes too much memory to read: split it.") from None
    except ImportError as error:
        raise DocumentError(f"{name} needs {error.name}, which this sandbox lacks: run without --image.") from error
    except Exception as error:
        # Parsers fail in too many ways to list on a file that is cut off or scrambled.
        raise DocumentError(f"{name} is damaged, or is not what its name says: open it and save it again.") from error


def _format(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(5)
    suffix = path.suffix.lower()
    # Programs that export for Word often write RTF and name it .doc.
    kind = _SIGNATURES.get(start) or _FORMATS.get(suffix, "messages" if path.name == "mbox" else "plain")
    if kind == "plain" and suffix in _SAVE_AS:
        raise FormatError(f"is in a format that cannot be read: save it as {_SAVE_AS[suffix]}")
    if not start and kind not in (*_READ_WHOLE, "messages"):
        raise FormatError("is empty: if it is kept in a cloud, download it first")
    check_size(path.stat().st_size, _LARGEST_WHOLE if kind in _READ_WHOLE else _LARGEST)
    return kind


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FormatError(f"has more than {limit // _MIB} MiB to read: split it")


def notes_on(reading: Reading, pages_read: int) -> list[str]:
    notes = list(reading.notes)
    if pages_read < reading.page_count:
        notes.append(
            f"Only {pages_read} of its {reading.page_count} pages {'was' if pages_read == 1 else 'were'} read."
        )
    where = f" on page{'s' * (len(reading.scans) > 1)} {_ranges(reading.scans)}" * (reading.page_count > 1)
    if reading.scans and reading.ocr:
        notes.append(f"OCR was used{where}, so some letters and digits may be wrong.")
    elif reading.scans:
        notes.append(f"Text in pictures{where} was not read, as that needs OCR.")
    return notes


def _ranges(numbers: list[int]) -> str:
    """Such as "1-3, 7"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _continues(before: Rows, after: Rows) -> bool:
    """Whether the header is repeated, or there is none and the first row has digits where the last one had."""
    digits = [[any(map(str.isdigit, text)) for text in row] for row in (before[-1], after[0])]
    return after[0] == before[0] or (digits[0] == digits[1] and any(digits[0]))
