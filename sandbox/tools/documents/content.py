"""What every format is read into: pages of paragraphs and tables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

Rows = list[list[str]]
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ud800-\udfff]")


class DocumentError(ValueError):
    """A file that cannot be read. The message is one sentence, with the file's name, the cause and the fix."""


class FormatError(Exception):
    """Raised by a format's reader. The message is that of a DocumentError, less the file's name at its start."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    level: int = 0
    """Of a heading, from 1."""

    @property
    def markdown(self) -> str:
        return f"{'#' * min(self.level, 6)} {' '.join(self.text.split())}" if self.level else self.text


@dataclass(frozen=True)
class DocumentTable:
    rows: Rows

    @property
    def text(self) -> str:
        """An empty cell keeps its place, as it tells a debit from a credit."""
        return "\n".join(" | ".join(row).rstrip(" |") for row in self.rows)

    @property
    def markdown(self) -> str:
        """As a list, so that a reader of Markdown takes each row by itself."""
        return "\n".join(f"- {line}" for line in self.text.split("\n"))


Block = Paragraph | DocumentTable


@dataclass(frozen=True)
class Page:
    label: str
    """Such as "page 3", "slide 2" or "message 5". Empty where the format has no pages."""
    text: str
    blocks: tuple[Block, ...] = field(default=(), repr=False, compare=False)

    @property
    def markdown(self) -> str:
        """The text with its headings marked, and an empty line between paragraphs."""
        return "\n\n".join(block.markdown for block in self.blocks) or self.text


@dataclass(frozen=True)
class Document:
    pages: list[Page]
    notes: list[str]
    """Sentences for the user, such as that OCR was used."""
    page_count: int
    """Of the whole file, which is more than `len(pages)` when only some were asked for."""

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages if page.text)

    def __str__(self) -> str:
        return self.text


@dataclass
class Reading:
    """What a format's reader is asked for, and what it has to say beside the pages."""

    ocr: bool = True
    wanted: slice = field(default_factory=lambda: slice(None))
    page_count: int = 1
    scans: list[int] = field(default_factory=list)
    """The numbers of the pages that are pictures of text."""
    notes: list[str] = field(default_factory=list)

    def numbers(self, page_count: int) -> range:
        """The pages to read, counted from 1."""
        self.page_count = page_count
        return range(1, page_count + 1)[self.wanted]


def page(label: str, blocks: Iterable[Block]) -> Page:
    kept = tuple(block for block in blocks if block.text)
    return Page(label, "\n".join(block.text for block in kept), kept)


def paragraph(text: str, level: int = 0) -> Paragraph:
    """Without empty lines, runs of spaces and invisible characters."""
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).splitlines())
    return Paragraph("\n".join(filter(None, lines)), level)


def table(rows: Iterable[Iterable[str]]) -> DocumentTable:
    """Without empty rows, with each cell on one line, and all rows of one length."""
    cleaned = ([" ".join(_INVISIBLE.sub("", cell).split()) for cell in row] for row in rows)
    filled = [row for row in cleaned if any(row)]
    width = max(map(len, filled), default=0)
    return DocumentTable([row + [""] * (width - len(row)) for row in filled])


def cell(blocks: Iterable[Block]) -> str:
    return " ".join(block.text for block in blocks)
