"""The tables of a new PDF, which wrap their text and break across pages."""

from collections.abc import Callable
from typing import Any

from reportlab import platypus
from reportlab.lib import colors
from reportlab.pdfbase.pdfmetrics import stringWidth
from writing.blocks import StyledText, Tabular, column_widths, plain

from .lettering import ALIGNS, BOLD, GREY, REGULAR, Lettering, style

_PADDING = 4
_SIZES = (9, 8, 7, 6)
_BATCH = 80  # More rows than any page holds


def least_width(table: Tabular) -> float:
    """At which it is still easy to read, and no word breaks."""
    return sum(_extents(table, _SIZES[1], str.split))


def _extents(table: Tabular, size: float, pieces: Callable[[str], list[str]]) -> list[float]:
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


def table_of(table: Tabular, lettering: Lettering, room: float) -> Any:
    size = next((size for size in _SIZES if sum(_extents(table, size, str.split)) <= room), _SIZES[-2])
    widths = column_widths(_extents(table, size, str.split), _extents(table, size, str.splitlines), room)
    styles = [style(size, alignment=ALIGNS[align]) for align in table.aligns]

    def cell(spans: list[StyledText], column: int, *, header: bool) -> Any:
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
        ("GRID", (0, 0), (-1, -1), 0.4, GREY),
        ("BACKGROUND", (0, 0), (-1, 0), colors.Color(0.93, 0.93, 0.93)),
        *(("ALIGN", (at, 0), (at, -1), align.upper()) for at, align in enumerate(table.aligns)),
    ]
    options = {
        "colWidths": widths,
        "style": commands,
        "repeatRows": 1,
        "splitInRow": 1,
        "spaceBefore": 4,
        "spaceAfter": 10,
    }
    return _in_batches(rows, options)


def _in_batches(rows: list[list[Any]], options: dict[str, Any]) -> Any:
    return platypus.LongTable(rows, **options) if len(rows) <= _BATCH else _Batches(rows, options)


class _Batches(platypus.Flowable):  # type: ignore[misc]
    """ReportLab goes through all the rows that are left at each page break. Here it sees only the next few."""

    def __init__(self, rows: list[list[Any]], options: dict[str, Any]) -> None:
        super().__init__()
        self._rows, self._options = rows, options
        self.spaceBefore = options["spaceBefore"]

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        return width, height + 1

    def split(self, width: float, height: float) -> list[Any]:
        batch = platypus.LongTable(self._rows[:_BATCH], **self._options)
        if not (parts := batch.splitOn(self.canv, width, height)):
            return []
        return [parts[0], _in_batches(parts[1]._cellvalues + self._rows[_BATCH:], self._options)]
