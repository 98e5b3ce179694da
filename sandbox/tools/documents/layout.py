"""From words with places to paragraphs and tables in reading order, for a page of a PDF or a scan."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from .aligned import aligned_table
from .content import Block, paragraph
from .ruled import Rule, ruled_tables
from .spans import BULLET, Line, Span, gap, lines_of, top

# Text is in columns if each side has this many lines, and its usual line this many characters.
_COLUMN_LINES, _COLUMN_CHARACTERS = 4, 24
_LABEL = re.compile(r"[^\s:]+(?: [^\s:]+){0,2}:(?: |$)")
_LONG_LINE = 50
# The dots that lead from an entry to its page number or amount.
_LEADER = re.compile(r"(?<![ .])(?: ?\.){5,}+ ?(?=\S)")
_CURRENCIES = ("$", "€", "£", "¥")


def arrange(words: Sequence[Span], rules: Sequence[Rule] = ()) -> list[Block]:
    tables, loose = ruled_tables(words, rules)
    lines = [_with_labels_joined(line) for line in lines_of(loose)]
    blocks: list[Block] = []
    # What lies above a table is read before it.
    for table_top, table in sorted(tables, key=lambda placed: placed[0]):
        blocks += [*_in_order([line for line in lines if top(line) < table_top]), table]
        lines = [line for line in lines if top(line) >= table_top]
    return [*blocks, *_in_order(lines)]


def _with_labels_joined(line: Line) -> Line:
    """A label goes with its value, a bullet with its item, and a currency's sign with its amount."""
    cells = line[:1]
    for span in line[1:]:
        last = cells[-1]
        if len(line) == 2 and BULLET.fullmatch(last.text) and not span.is_number:
            marker = last.text if last.text[-1] in ".)" else "-"
            cells[-1] = Span(f"{marker} {span.text}", last.left, span.top, span.right, span.bottom)
        elif (last.text.endswith(":") and not span.text.endswith(":")) or (last.text in _CURRENCIES and span.is_number):
            cells[-1] = last.joined(span, " ")
        else:
            cells.append(span)
    return cells


def _in_order(lines: list[Line]) -> Iterator[Block]:
    start = done = 0
    while start < len(lines):
        if not (found := _columns(lines, start, done)):
            start += 1
            continue
        rows, gutter = found
        yield from _column(lines[done : rows.start])
        for side in _sides(lines[rows], gutter):
            yield from _in_order(side)
        start = done = rows.stop
    yield from _column(lines[done:])


def _columns(lines: list[Line], at: int, earliest: int) -> tuple[slice, float] | None:
    """The lines around this one that are prose in columns, and where the gap between the first two columns is."""
    if len(lines[at][0].text) < _COLUMN_CHARACTERS:
        return None
    # Lines of two columns need not be level with each other.
    beside = [span for line in lines[at : at + 2] for span in line if span.left > lines[at][0].right]
    if not beside:
        return None
    nearest = min(beside, key=lambda span: span.left)
    gutter = nearest.left - nearest.height * 0.6
    start, end = at, at
    while end < len(lines) and _is_clear(lines[end], gutter):
        end += 1
    while start > earliest and _is_clear(lines[start - 1], gutter) and gap(lines[start - 1], lines[start]) < 1:
        start -= 1
    return (slice(start, end), gutter) if all(map(_is_prose, _sides(lines[start:end], gutter))) else None


def _is_clear(line: Line, gutter: float) -> bool:
    return not any(span.left < gutter < span.right for span in line)


def _sides(lines: list[Line], gutter: float) -> list[list[Line]]:
    left = ([span for span in line if span.left < gutter] for line in lines)
    right = ([span for span in line if span.left >= gutter] for line in lines)
    return [list(filter(None, side)) for side in (left, right)]


def _is_prose(lines: list[Line]) -> bool:
    """In prose, sentences run on from line to line. In the columns of a table, each line starts anew."""
    if len(lines) < _COLUMN_LINES:
        return False
    starts = [line[0].text[0] for line in lines]
    running_on = sum(letter.isalpha() and not letter.isupper() for letter in starts)
    numbers = sum(any(span.is_number for span in line) for line in lines)
    long_enough = median(len(line[0].text) for line in lines) >= _COLUMN_CHARACTERS
    return long_enough and running_on >= len(lines) / 4 and numbers < len(lines) / 2


def _column(lines: list[Line]) -> Iterator[Block]:
    edge = max((line[-1].right for line in lines), default=0)
    start = done = 0
    while start < len(lines):
        if found := aligned_table(lines, start):
            yield from _paragraphs(lines[done:start], edge)
            table, start = found
            done = start
            yield table
        else:
            start += 1
    yield from _paragraphs(lines[done:], edge)


def _paragraphs(lines: list[Line], edge: float) -> Iterator[Block]:
    for has_cells, run in groupby(lines, lambda line: len(line) > 1 or bool(_LEADER.search(line[0].text))):
        if has_cells:
            yield from (paragraph(" | ".join(_LEADER.sub(" | ", span.text) for span in line)) for line in run)
            continue
        text, last = "", None
        for (span,) in run:
            if not (last and _wraps(last, span, edge)):
                yield paragraph(text)
                text = span.text
            elif text.endswith("-") and text[-2].isalnum():
                # One that only breaks a word goes. That of "year-on-year" or "Franco-German" stays.
                is_break = text[-2].islower() and span.text[0].islower() and "-" not in text[:-1].rpartition(" ")[2]
                text = text.removesuffix("-" * is_break) + span.text
            else:
                text += f" {span.text}"
            last = span
        yield paragraph(text)


def _wraps(above: Span, below: Span, edge: float) -> bool:
    """Whether the line ended only because the next word did not fit."""
    first = below.text.split()[0]
    if gap([above], [below]) > 0.6 or not 0.8 < above.height / below.height < 1.25 or BULLET.fullmatch(first):
        return False
    runs_on = first[0].islower() or len(above.text) >= _LONG_LINE
    needed = (below.right - below.left) * (len(first) + 4) / len(below.text)
    is_full = above.right + needed > edge and len(above.text) >= _COLUMN_CHARACTERS
    return is_full and runs_on and below.left < above.right and not _LABEL.match(below.text)
