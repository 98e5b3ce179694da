"""A comparison, cut to what fits on a page and with its tables laid out as tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from offline_agent import review
from offline_agent.review import AccountLine, Comparison, RowChange, TableChange

_MAX_LINES, _LEAST_LINES, _MAX_COLUMNS = 3000, 10, 50


class HtmlRow(NamedTuple):
    change: str
    label: str
    cells: list[tuple[str | None, str]]  # the old value, if it changed, and the new one


class HtmlTable(NamedTuple):
    caption: str
    names: list[str]
    rows: list[HtmlRow]


class Section(NamedTuple):
    lines: list[AccountLine]
    grids: list[HtmlTable]


@dataclass
class ChangesPage:
    summary: str
    files: list[Section] = field(default_factory=list)
    cut: bool = False


def lay_out_changes(comparison: Comparison) -> ChangesPage:
    page, left = ChangesPage(review.summary(comparison)), _MAX_LINES
    for position, file in enumerate(review.worst_first(comparison)):
        if left <= 0:
            page.cut = True
            break
        room = max(_LEAST_LINES, left // (len(comparison.files) - position))
        lines = list(islice(review.lines(file, tables=False), room + 1))
        each = max(_LEAST_LINES, room // max(1, len(file.tables)))
        grids = [grid for table in file.tables for grid in _grids(table, each)]
        page.cut |= len(lines) > room or any(len(table.rows) > each for table in file.tables)
        page.cut |= any(len(table.columns) > _MAX_COLUMNS for table in file.tables)
        left -= len(lines) + sum(len(grid.rows) for grid in grids)
        if (
            len(lines) == 1
            and page.files
            and not (grids or page.files[-1].grids)
            and file.change in ("moved", "deleted")
        ):
            page.files[-1].lines.append(lines[0])  # a list reads better than a box for each
        else:
            page.files.append(Section(lines[:room], grids))
    return page


def _grids(table: TableChange, limit: int) -> Iterator[HtmlTable]:
    """Removed rows go by themselves, since they have the old columns."""
    removed = [row for row in table.rows if row.change == "removed"][:limit]
    others = [row for row in table.rows if row.change != "removed"][:limit]
    where = f"Sheet {table.sheet}" if table.sheet else ""
    if removed:
        caption = f"{where}: removed rows" if where else "Removed rows"
        yield HtmlTable(caption, table.columns_before[:_MAX_COLUMNS], [*map(_row, removed)])
    if others:
        yield HtmlTable(where, table.columns[:_MAX_COLUMNS], [*map(_row, others)])


def _row(row: RowChange) -> HtmlRow:
    old = {cell.position: cell.before for cell in row.cells}
    sign = {"added": "+", "removed": "-", "changed": ""}[row.change]
    cells = [(old.get(position), value) for position, value in enumerate(row.values[:_MAX_COLUMNS])]
    return HtmlRow(row.change, f"{sign}{row.after or row.before}", cells)
