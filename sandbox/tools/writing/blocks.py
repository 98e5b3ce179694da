"""The content of a new document, whatever format it is then written in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .files import counted

Alignment = Literal["left", "center", "right"]
ProseKind = Literal["body", "heading", "bullet", "number", "quote", "code"]
_FIGURE = re.compile(r"[-+\u2212(]?[$€£¥]? ?-?\d[\d.,' \xa0]*[%$€£¥]?\)?")


@dataclass(frozen=True)
class StyledText:
    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Prose:
    """A paragraph."""

    spans: list[StyledText]
    kind: ProseKind = "body"
    level: int = 0
    """Of a heading, or how deep it is in lists, from 1."""
    number: int = 0
    """Of an item in a numbered list."""
    align: Alignment = "left"


@dataclass(frozen=True)
class Tabular:
    """A table. Its first row is the header, and all rows are equally long."""

    rows: list[list[list[StyledText]]]
    aligns: list[Alignment]

    @classmethod
    def of(cls, rows: list[list[list[StyledText]]], aligns: Sequence[Alignment | None] = ()) -> "Tabular":
        """A column with no alignment of its own goes to the right if it holds only numbers."""
        width = max(map(len, rows))
        rows = [row + [[]] * (width - len(row)) for row in rows]
        chosen: list[Alignment] = []
        for column in range(width):
            texts = [text for row in rows[1:] if (text := plain(row[column]).strip())]
            usual: Alignment = "right" if texts and all(map(_FIGURE.fullmatch, texts)) else "left"
            chosen.append((aligns[column] if aligns else None) or usual)
        return cls(rows, chosen)

    @classmethod
    def of_texts(cls, rows: Sequence[Sequence[str]]) -> "Tabular":
        return cls.of([[[StyledText(text)] for text in row] for row in rows])


@dataclass(frozen=True)
class Figure:
    """A PNG or JPEG picture, with its size in points."""

    data: bytes
    format: Literal["png", "jpeg"]
    width: float
    height: float
    description: str = ""
    align: Alignment = "left"

    def fitted(self, width: float, height: float) -> tuple[float, float]:
        scale = min(1, width / self.width, height / self.height)
        return self.width * scale, self.height * scale


Block = Prose | Tabular | Figure | Literal["rule", "page break"]


def plain(spans: Sequence[StyledText]) -> str:
    return "".join(span.text for span in spans)


def text_blocks(text: str) -> list[Block]:
    """Plain text, in which no character is markup. An empty line ends a paragraph."""
    paragraphs = re.split(r"\n(?:[ \t]*\n)+", "\n".join(text.splitlines()).strip("\n"))
    return [Prose([StyledText(paragraph)]) for paragraph in paragraphs if paragraph.strip()]


def column_widths(least: Sequence[float], most: Sequence[float], room: float) -> list[float]:
    """Share out a table's width. Each column gets its longest word first, and the rest goes where text wraps."""
    if sum(most) <= room:
        return [width * room / sum(most) for width in most]
    if sum(least) <= room:
        share = (room - sum(least)) / (sum(most) - sum(least))
        return [low + (high - low) * share for low, high in zip(least, most, strict=True)]
    # Some words must break. Those in the widest columns do, rather than dates and amounts.
    cap = max((room - sum(sorted(least)[:kept])) / (len(least) - kept) for kept in range(len(least)))
    return [min(low, cap) for low in least]


def summary(blocks: Sequence[Block]) -> str:
    names = {Prose: "paragraph", Tabular: "table", Figure: "picture"}
    counts = {name: sum(isinstance(block, kind) for block in blocks) for kind, name in names.items()}
    return ", ".join(counted(count, name) for name, count in counts.items() if count) or "no text"
