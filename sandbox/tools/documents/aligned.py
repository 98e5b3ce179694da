"""Tables that have no grid: lines whose cells stand under each other."""

from collections.abc import Sequence
from itertools import pairwise

from .content import DocumentTable, table
from .spans import Line, Span, gap

Column = tuple[float, float]
# In heights of the text: between two rows at most, and between two lines of one cell.
_ROW_GAP, _WRAP_GAP = 2.0, 0.35
_BLOCK = 6  # the most lines of an address, or of the details at the top of a letter


def aligned_table(lines: Sequence[Line], start: int) -> tuple[DocumentTable, int] | None:
    """The table that starts at this line, if one does, and the line after its last."""
    if len(lines[start]) < 2:
        return None
    columns = [(span.left, span.right) for span in lines[start]]
    end = start + 1
    while end < len(lines) and gap(lines[end - 1], lines[end]) < _ROW_GAP:
        if not (wider := _with_line(columns, lines[end])) or _is_new_header(lines[start:end], lines[end]):
            break
        columns, end = wider, end + 1
    rows = _rows(lines[start:end], columns)
    while sum(map(len, rows[-1])) == len(rows[-1]):  # a remark under the table
        end -= len(rows.pop())
    full = [row[0] for row in rows if len(row[0]) > 1]
    if len(columns) == 2:
        # Two blocks side by side, such as addresses, are no table. Names with their amounts are.
        # So is a longer list of names with their codes.
        figures = [line[1].is_number or (len(full) > _BLOCK and any(map(str.isdigit, line[1].text))) for line in full]
        is_table = len(full) > 2 and sum(figures) >= len(full) - 1
    else:
        is_table = sum(len(line) > 2 for line in full) > 1
    if not is_table:
        return None
    cells = [[_cell([span for line in row for span in line], column) for column in columns] for row in rows]
    used = [place for place in range(len(columns)) if any(row[place] for row in cells)]
    return table([row[place] for place in used] for row in cells), end


def _with_line(columns: list[Column], line: Line) -> list[Column] | None:
    """The columns, grown to hold this line too. None if a cell would join two of them, or two cells share one."""
    grown = list(columns)
    taken: set[int] = set()
    for span in line:
        under = [place for place, column in enumerate(columns) if _overlaps(span, column)]
        if len(under) > 1 or taken.intersection(under):
            return None
        taken.update(under)
        if under:
            grown[under[0]] = (min(span.left, columns[under[0]][0]), max(span.right, columns[under[0]][1]))
        else:
            grown.append((span.left, span.right))
    return _paired(sorted(grown), columns, line) if taken else None


def _paired(grown: list[Column], before: list[Column], line: Line) -> list[Column]:
    """A heading on the left of its column need not overlap the short numbers on its right."""
    if len(line) == len(before) < len(grown):
        pairs = [
            (min(left, span.left), max(right, span.right)) for (left, right), span in zip(before, line, strict=True)
        ]
        if all(pairs[place][1] < pairs[place + 1][0] for place in range(len(pairs) - 1)):
            return pairs
    return grown


def _is_new_header(above: Sequence[Line], line: Line) -> bool:
    """Set apart, without numbers, and either wider than any line before it or unlike the row of numbers above."""
    if gap(above[-1], line) <= 0.8 or any(span.is_number for span in line):
        return False
    follows_numbers = any(span.is_number for span in above[-1])
    return len(line) > max(map(len, above)) or (follows_numbers and 2 < len(line) != len(above[-1]))


def _rows(lines: Sequence[Line], columns: list[Column]) -> list[list[Line]]:
    """A line with no numbers and few cells, close under a row, is the rest of that row's cells."""
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        is_rest = len(line) <= len(rows[-1][0]) / 2 and not any(span.is_number for span in line)
        # At the left edge it may as well be the title of the rows below.
        is_title = _overlaps(line[0], columns[0]) and not line[0].text[0].islower()
        if is_rest and not is_title and len(columns) > 2 and gap(above, line) < _WRAP_GAP:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _cell(spans: list[Span], column: Column) -> str:
    return " ".join(span.text for span in spans if column[0] <= (span.left + span.right) / 2 <= column[1])


def _overlaps(span: Span, column: Column) -> bool:
    return span.left < column[1] and column[0] < span.right
