"""New PDFs, from blocks."""

import io
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from reportlab import platypus
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4, landscape
from writing.blocks import Block, Figure, Prose, Tabular, plain, summary
from writing.files import Pathlike, WritingError, require_suffix, save_as
from writing.markdown import markdown_blocks

from .grids import least_width, table_of
from .lettering import ALIGNS, GREY, REGULAR, Lettering, style

_MARGIN = 56  # Points, as are all lengths here: 2 cm
_INDENT = 20
_HEADINGS = (18, 14, 12, 11, 10, 10)
_MAX_COLUMNS = 40


def create(path: Pathlike, markdown: str) -> None:
    """Make an A4 PDF from Markdown: headings, lists, emphasis, links, tables and pictures. Lines stay lines."""
    require_suffix(path, ".pdf")
    blocks = markdown_blocks(markdown)
    print(f"Wrote {save_as(path, pdf_from(blocks))}: {summary(blocks)}.")


def pdf_from(blocks: Sequence[Block]) -> bytes:
    """Upright, unless a table's words would have to break."""
    tables = [block for block in blocks if isinstance(block, Tabular)]
    if any(len(table.aligns) > _MAX_COLUMNS for table in tables):
        raise WritingError(f"A table of over {_MAX_COLUMNS} columns does not fit on a page: choose fewer.")
    spans = [span for block in blocks if isinstance(block, Prose) for span in block.spans]
    lettering = Lettering(plain([*spans, *(span for t in tables for row in t.rows for cell in row for span in cell)]))
    wide = any(least_width(table) > A4[0] - 2 * _MARGIN for table in tables)
    buffer, size = io.BytesIO(), landscape(A4) if wide else A4
    titles = (plain(block.spans) for block in blocks if isinstance(block, Prose) and block.kind == "heading")
    # With `invariant`, the file has no time stamp and no random id.
    document = _Document(buffer, pagesize=size, invariant=True, title=next(titles, ""), author="", subject="")
    width, height = (length - 2 * _MARGIN for length in size)
    frame = platypus.Frame(_MARGIN, _MARGIN, width, height, 0, 0, 0, 0)
    document.addPageTemplates(platypus.PageTemplate(frames=[frame], onPage=_number_page))
    # A page break at the start, or after another, would leave a page empty.
    blocks = [this for last, this in pairwise(["page break", *blocks]) if not last == this == "page break"]
    story = []
    for block in blocks:
        if isinstance(block, Prose) and block.kind == "heading":
            story.append(platypus.CondPageBreak(100))  # So that no page ends in a heading
        story.append(_flowable(block, lettering, width, height))
    document.build(story or [platypus.Spacer(0, 0)])
    return buffer.getvalue()


class _Document(platypus.BaseDocTemplate):  # type: ignore[misc]
    """Makes a bookmark of each heading."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._open_levels: list[int] = []
        self._bookmarks = 0

    def afterFlowable(self, flowable: Any) -> None:  # noqa: N802
        if level := getattr(getattr(flowable, "style", None), "heading", 0):
            self._open_levels = [above for above in self._open_levels if above < level] + [level]
            self._bookmarks += 1
            self.canv.bookmarkPage(key := f"heading{self._bookmarks}")
            self.canv.addOutlineEntry(flowable.getPlainText() or " ", key, len(self._open_levels) - 1)


def _number_page(canvas: Any, document: Any) -> None:
    if document.page > 1:
        canvas.setFont(REGULAR, 8)
        canvas.drawCentredString(document.pagesize[0] / 2, _MARGIN / 2, str(document.page))


def _flowable(block: Block, lettering: Lettering, width: float, height: float) -> Any:
    if isinstance(block, Prose):
        return _paragraph(block, lettering)
    if isinstance(block, Tabular):
        return table_of(block, lettering, width)
    if isinstance(block, Figure):
        picture = platypus.Image(io.BytesIO(block.data), *block.fitted(width, height - 1), hAlign=block.align.upper())
        picture.spaceAfter = 8
        return picture
    if block == "rule":
        return platypus.HRFlowable(width="100%", thickness=0.5, color=GREY, spaceBefore=4, spaceAfter=8)
    return platypus.PageBreak()


def _paragraph(block: Prose, lettering: Lettering) -> Any:
    options: dict[str, Any] = {"alignment": ALIGNS[block.align], "allowWidows": False}
    text = lettering.markup(block.spans, bold=block.kind == "heading")
    if block.kind == "heading":
        size = _HEADINGS[min(block.level, len(_HEADINGS)) - 1]
        options |= {"spaceBefore": 14, "spaceAfter": 6, "heading": block.level}
        return platypus.Paragraph(text, style(size, **options))
    indent = _INDENT * (min(block.level, 9) + (block.kind == "quote"))
    marker = {"bullet": "•\u2013"[(block.level - 1) % 2], "number": f"{block.number}."}.get(block.kind)
    options |= {"leftIndent": indent, "spaceBefore": 0 if marker else 8, "spaceAfter": 3 if marker else 8}
    options |= {"bulletFontName": REGULAR, "bulletIndent": indent - _INDENT + 2}
    options |= {"textColor": colors.Color(0.3, 0.3, 0.3)} if block.kind == "quote" else {}
    return platypus.Paragraph(text, style(9 if block.kind == "code" else 10, **options), bulletText=marker)
