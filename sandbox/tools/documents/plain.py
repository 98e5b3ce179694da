"""Plain text, in any encoding."""

from collections.abc import Iterator
from pathlib import Path

from decoding import decode

from .content import FormatError, Page, Reading


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    decoded = decode(path.read_bytes())
    if not decoded.is_text:
        raise FormatError("is neither text nor a document that can be read: save it as PDF or docx")
    if decoded.note:
        reading.notes.append(decoded.note)
    for _ in reading.numbers(1):
        yield Page("", decoded.text.replace("\r\n", "\n").replace("\r", "\n"))
