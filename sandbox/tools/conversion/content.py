"""What a text, a table or a document holds, as the blocks of a new document or as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import documents
from documents import content as read
from word.looks import Looks
from writing.blocks import Block, Prose, StyledText, Tabular, text_blocks
from writing.files import WritingError
from writing.markdown import markdown_blocks
from writing.shown import shown_table

_MAX_CELLS = 100_000  # Some 500 pages. More would outlast a command's time.


@dataclass(frozen=True)
class Content:
    blocks: list[Block]
    losses: list[str]
    notes: list[str]


def of_text(source: Path) -> Content:
    document = documents.read(source)
    is_markdown = source.suffix.lower() in (".md", ".markdown")
    blocks = markdown_blocks(document.text, source.parent) if is_markdown else text_blocks(document.text)
    return Content(blocks, [], document.notes)


def of_table(source: Path, sheet: str | None) -> Content:
    """A workbook's sheets follow one another under their names, unless one is chosen."""
    first = shown_table(source, sheet)
    names = first.sheets if len(first.sheets) > 1 and not sheet else []
    blocks: list[Block] = []
    for name, table in {name: shown_table(source, name) for name in names}.items() or [("", first)]:
        if sum(map(len, table.rows)) > _MAX_CELLS:
            raise WritingError(f"{source} has over {_MAX_CELLS:,} cells, too many for a document: choose fewer rows.")
        if table.rows:
            blocks += [Prose([StyledText(name)], "heading", 1)] if name else []
            blocks += [Prose([StyledText(line, bold=not number)]) for number, line in enumerate(table.title)]
            blocks.append(Tabular.of_texts(table.rows))
    if not blocks:
        raise WritingError(f"{source} is empty: there is nothing to convert.")
    losses = ["fonts and colours", "any charts, pictures and hidden cells"] if first.sheets else []
    return Content(blocks, losses, [note for note in first.notes if not (names and "sheet=" in note)])


def read_whole(source: Path) -> documents.Document:
    document = documents.read(source)
    if not document.text.strip():
        raise WritingError(f"No text was found in {source}: there is nothing to convert.")
    return document


def of_document(source: Path) -> Content:
    document = read_whole(source)
    looks = Looks(source) if source.suffix.lower() in (".docx", ".docm", ".dotx") else None
    blocks: list[Block] = []
    for page in filter(lambda page: page.text, document.pages):
        blocks += ["page break"] if blocks else []
        blocks += _blocks(page)
    if looks is None:
        return Content(blocks, ["the layout", "fonts and emphasis", "pictures"], document.notes)
    return Content(looks.applied_to(blocks), ["the layout", "fonts and colours", *looks.losses], document.notes)


def _blocks(page: documents.Page) -> Iterator[Block]:
    if not page.blocks:
        yield from text_blocks(page.text)
    for block in page.blocks:
        if isinstance(block, read.DocumentTable):
            yield Tabular.of_texts(block.rows)
        elif block.level:
            yield Prose([StyledText(block.text)], "heading", min(block.level, 6))
        elif re.fullmatch(r"[-•] .*", block.text):
            yield Prose([StyledText(block.text[2:])], "bullet", 1)
        else:
            yield Prose([StyledText(block.text)])


def as_text(document: documents.Document) -> str:
    return "\n\n".join(each.text for page in document.pages for each in page.blocks or [page] if each.text)


def as_markdown(document: documents.Document) -> str:
    pieces = []
    for block in (each for page in document.pages for each in page.blocks or [page] if each.text):
        if isinstance(block, read.DocumentTable):
            lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in block.rows]
            pieces.append("\n".join([lines[0], "|" + "---|" * len(block.rows[0]), *lines[1:]]))
        else:
            pieces.append(block.markdown)
    return "\n\n".join(pieces)
