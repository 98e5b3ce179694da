"""A comparison as lines of text, for the terminal, a page and the model."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Literal, NamedTuple

from offline_agent.review.changes import Comparison, FileChange, ParagraphChange, RowChange, TableChange
from offline_agent.review.comparing import compare_stored
from offline_agent.review.summing import doings, summary
from offline_agent.review.words import clipped
from offline_agent.units import format_size
from offline_agent.workspace import Patch, Workspace, shown

_AROUND = 40  # characters that are shown before a change in a long paragraph
_TOLD_LINE = 160


class AccountLine(NamedTuple):
    kind: Literal["header", "warning", "note", "added", "removed", "changed", "same", "more"]
    text: str


def lines(file: FileChange, *, tables: bool = True) -> Iterator[AccountLine]:
    """Its heading, then what is wrong with it, then its changes. No line holds a line end."""
    yield AccountLine("header", _heading(file))
    yield from _remarks(file)
    for table in file.tables if tables else ():
        yield from _table(table)
    yield from _details(file)


def _heading(file: FileChange) -> str:
    name = shown(file.path) + "/" * (file.kind == "folder")
    name = f"{shown(file.moved_from)} -> {name}" if file.moved_from else name
    if file.change == "moved":
        return f"moved {name}"
    parts = list(doings(file))
    if not parts and file.kind != "text" and not file.hunks:
        sizes = [format_size(size) for size in (file.size_before, file.size_after) if size is not None]
        parts = [" -> ".join(sizes)] if sizes else []
    return f"{file.change} {name}" + f": {', '.join(parts)}" * bool(parts)


def _remarks(file: FileChange) -> Iterator[AccountLine]:
    losses = [loss for loss in file.losses if loss.collateral or loss.what not in ("rows", "columns")]
    unchecked = file.unchecked and f"Not checked: {shown(file.unchecked)}."
    for text in filter(None, [file.damage, *(loss.sentence for loss in losses), unchecked]):
        yield AccountLine("warning", f"! {text}")
    yield from (AccountLine("note", f"  {shown(note)}") for note in file.notes)


def _details(file: FileChange) -> Iterator[AccountLine]:
    page = None
    for paragraph in file.paragraphs:
        if paragraph.page != page:
            page = paragraph.page
            yield AccountLine("note", f"@ {'slide' if file.kind == 'slides' else 'page'} {page}")
        yield from _paragraph(paragraph)
    for member in file.members:
        yield _signed(member.change, f"{member.name} ({format_size(member.size)})")
    for hunk in file.hunks:
        if file.change == "modified":
            yield AccountLine("note", f"@ line {hunk.after}")
        for line in hunk.lines:
            yield _signed("added" if line[0] == "+" else "removed" if line[0] == "-" else "same", line[1:])


def worst_first(comparison: Comparison) -> list[FileChange]:
    """For a view that may be cut short."""
    return sorted(comparison.files, key=lambda file: not (file.damage or any(one.collateral for one in file.losses)))


def shares(comparison: Comparison, limit: int, *, each: int = 4) -> Iterator[AccountLine]:
    """About `limit` lines. A long change leaves room for the other files."""
    files = worst_first(comparison)
    accounts = [list(islice(lines(file), limit + 1)) for file in files[:limit]]
    rooms = range(each, max(each, limit) + 1)
    fitting = bisect_right(rooms, limit, key=lambda room: sum(min(room, len(account)) for account in accounts))
    room, left = rooms[max(0, fitting - 1)], len(files)
    for account in accounts:
        yield from account[:room] + [AccountLine("more", "[more]")] * (len(account) > room)
        limit, left = limit - min(room, len(account)), left - 1
        if limit <= 0:
            break
    if left:
        yield AccountLine("more", f"[{left:,} more files]")


def told(comparison: Comparison, limit: int) -> str:
    """For the model: the summary, and as much of each file's changes as fits in `limit` characters."""
    opening = summary(comparison)
    count = limit // 8
    while count > 0:
        texts = [line.text for line in shares(comparison, count, each=3) if line.kind != "same"]
        if len(text := "\n".join([opening, *(clipped(line, _TOLD_LINE) for line in texts)])) <= limit:
            return text
        count = min(count - 1, count * 4 // 5)
    return clipped(opening, limit)


def choices(workspace: Workspace, checkpoint: str) -> Iterator[Patch]:
    """What can be applied one by one, each with the account of its files in place of a patch's text."""
    files = {file.path: file for file in compare_stored(workspace, checkpoint).files}
    for patch in workspace.patches(checkpoint):
        texts = [line.text for path in patch.paths if path in files for line in lines(files[path])]
        yield replace(patch, text="\n".join(texts) + "\n") if texts else patch


def _table(table: TableChange) -> Iterator[AccountLine]:
    if table.sheet is not None:
        state = f" ({table.change})" * (table.change != "modified")
        yield AccountLine("note", f"@ sheet {shown(table.sheet)}{state}")
    if table.change == "modified":
        yield from (_signed("removed", f"column {name}") for name in table.removed_columns)
        yield from (_signed("added", f"column {name}") for name in table.added_columns)
    yield from (_signed("same", _numbered(number, values)) for number, values in table.first_rows.items())
    yield from map(_row, table.rows)
    if table.rows_left_out:
        yield AccountLine("more", f"[{table.rows_left_out:,} more rows]")


def _row(row: RowChange) -> AccountLine:
    if row.change != "changed":
        return _signed(row.change, _numbered(row.after or row.before, row.values))
    edited = {cell.after for cell in row.cells}
    label = next((f" ({clipped(value, 30)})" for value in row.values if value and value not in edited), "")
    cells = [f"{cell.column} {cell.before or '(empty)'} -> {cell.after or '(empty)'}" for cell in row.cells]
    return _signed("changed", f"row {row.after}{label}: {'; '.join(cells)}")


def _numbered(number: int | None, values: list[str]) -> str:
    return f"row {number}: {' | '.join(values).rstrip(' |')}"


def _paragraph(paragraph: ParagraphChange) -> Iterator[AccountLine]:
    """A long paragraph starts shortly before its change, which a line that is cut short would otherwise hide."""
    shared = next((at for at, (a, b) in enumerate(zip_longest(paragraph.before, paragraph.after)) if a != b), 0)
    start = paragraph.before.rfind(" ", 0, shared - _AROUND) + 1 if shared > 2 * _AROUND else 0
    if paragraph.change != "added":
        yield _signed("removed", "..." * bool(start) + paragraph.before[start:])
    if paragraph.change != "removed":
        yield _signed("added", "..." * bool(start) + paragraph.after[start:])


def _signed(kind: Literal["added", "removed", "changed", "same"], text: str) -> AccountLine:
    sign = {"added": "+", "removed": "-", "changed": "~", "same": " "}[kind]
    return AccountLine(kind, sign + "\t".join(map(shown, text.split("\t"))))
