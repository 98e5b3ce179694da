"""New PDFs, from blocks."""

import io
from collections.abc import Sequence
from typing import Any

from reportlab import platypus, rl_config
from reportlab.lib import colors
from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from writing.blocks import Block, Figure, Prose, Span, Tabular, column_widths, plain, summary
from writing.files import Pathlike, WritingError, require_suffix, save_as
from writing.markdown import markdown_blocks

from .lettering import BOLD, REGULAR, Lettering

_MARGIN = 56  # Points, as are all lengths here: 2 cm
_INDENT = 20
_PADDING = 4
_HEADINGS = (18, 14, 12, 11, 10, 10)
_TABLE_SIZES = (9, 8, 7, 6)
_ALIGNS = {"left": TA_LEFT, "center": TA_CENTER, "right": TA_RIGHT}
_MAX_COLUMNS = 40
_GREY = colors.Color(0.65, 0.65, 0.65)
rl_config.useA85 = 0  # It makes pictures a quarter larger, and slowly.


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
    wide = any(sum(_extents(table, _TABLE_SIZES[1], str.split)) > A4[0] - 2 * _MARGIN for table in tables)
    buffer, size = io.BytesIO(), landscape(A4) if wide else A4
    titles = (plain(block.spans) for block in blocks if isinstance(block, Prose) and block.kind == "heading")
    # With `invariant`, the file has no time stamp and no random id.
    document = _Document(buffer, pagesize=size, invariant=True, title=next(titles, ""), author="", subject="")
    width, height = (length - 2 * _MARGIN for length in size)
    frame = platypus.Frame(_MARGIN, _MARGIN, width, height, 0, 0, 0, 0)
    document.addPageTemplates(platypus.PageTemplate(frames=[frame], onPage=_number_page))
    story = [_flowable(block, lettering, width, height) for block in blocks]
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
        return _table(block, lettering, width)
    if isinstance(block, Figure):
        picture = platypus.Image(io.BytesIO(block.data), *block.fitted(width, height - 1), hAlign="LEFT")
        picture.spaceAfter = 8
        return picture
    if block == "rule":
        return platypus.HRFlowable(width="100%", thickness=0.5, color=_GREY, spaceBefore=4, spaceAfter=8)
    return platypus.PageBreak()


def _style(size: float, **options: Any) -> Any:
    return ParagraphStyle("", **{"fontName": REGULAR, "fontSize": size, "leading": size * 1.35} | options)


def _paragraph(block: Prose, lettering: Lettering) -> Any:
    options: dict[str, Any] = {"alignment": _ALIGNS[block.align], "allowWidows": False}
    text = lettering.markup(block.spans, bold=block.kind == "heading")
    if block.kind == "heading":
        size = _HEADINGS[min(block.level, len(_HEADINGS)) - 1]
        options |= {"spaceBefore": 14, "spaceAfter": 6, "keepWithNext": True, "heading": block.level}
        return platypus.Paragraph(text, _style(size, **options))
    indent = _INDENT * (min(block.level, 9) + (block.kind == "quote"))
    marker = {"bullet": "•\u2013"[(block.level - 1) % 2], "number": f"{block.number}."}.get(block.kind)
    options |= {"leftIndent": indent, "spaceBefore": 0 if marker else 8, "spaceAfter": 3 if marker else 8}
    options |= {"bulletFontName": REGULAR, "bulletIndent": indent - _INDENT + 2}
    options |= {"textColor": colors.Color(0.3, 0.3, 0.3)} if block.kind == "quote" else {}
    return platypus.Paragraph(text, _style(9 if block.kind == "code" else 10, **options), bulletText=marker)


def _extents(table: Tabular, size: float, pieces: Any) -> list[float]:
    """For each column, the width of its widest word or line."""
    extents = []
    for column in zip(*table.rows, strict=True):
        bold = {
            piece for cell in column if cell is column[0] or any(s.bold for s in cell) for piece in pieces(plain(cell))
        }
        regular = {piece for cell in column for piece in pieces(plain(cell))}
        widths = [
            stringWidth(piece, font, size) for font, texts in ((BOLD, bold), (REGULAR, regular)) for piece in texts
        ]
        extents.append(max([size, *widths]) + 2 * _PADDING + 1)
    return extents


def _table(table: Tabular, lettering: Lettering, room: float) -> Any:
    size = next((size for size in _TABLE_SIZES if sum(_extents(table, size, str.split)) <= room), _TABLE_SIZES[-2])
    widths = column_widths(_extents(table, size, str.split), _extents(table, size, str.splitlines), room)
    styles = [_style(size, alignment=_ALIGNS[align]) for align in table.aligns]

    def cell(spans: list[Span], column: int, *, header: bool) -> Any:
        text, markup = plain(spans), lettering.markup(spans, bold=header)
        if text == markup and stringWidth(text, REGULAR, size) <= widths[column] - 2 * _PADDING:
            return text  # Several times quicker than a paragraph
        return platypus.Paragraph(markup, styles[column])

    rows = [
        [cell(spans, at, header=not number) for at, spans in enumerate(row)] for number, row in enumerate(table.rows)
    ]
    commands = [
        ("FONT", (0, 0), (-1, -1), REGULAR, size, size * 1.35),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), _PADDING),
        ("RIGHTPADDING", (0, 0), (-1, -1), _PADDING),
        ("GRID", (0, 0), (-1, -1), 0.4, _GREY),
        ("BACKGROUND", (0, 0), (-1, 0), colors.Color(0.93, 0.93, 0.93)),
        *(("ALIGN", (at, 0), (at, -1), align.upper()) for at, align in enumerate(table.aligns)),
    ]
    return platypus.LongTable(rows, widths, style=commands, repeatRows=1, splitInRow=1, spaceBefore=4, spaceAfter=10)
