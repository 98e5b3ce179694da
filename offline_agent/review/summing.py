"""A comparison in a sentence or two, and what in it keeps a run from being done."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from offline_agent.review.changes import Comparison, FileChange, TableChange
from offline_agent.review.words import clipped, counted, listed
from offline_agent.workspace import shown

_NAMED = 3  # more files than this are only counted
_NAME_LENGTH = 80


def summary(comparison: Comparison) -> str:
    """Such as "Moved 9 files into 2024/. Changed 3 cells in orders.xlsx.", then a warning of damage and losses."""
    warned = warnings(comparison)
    more = f" And {len(warned) - _NAMED:,} more." * (len(warned) > _NAMED)
    return headline(comparison) + f" Warning: {' '.join(warned[:_NAMED])}{more}" * bool(warned)


def headline(comparison: Comparison) -> str:
    added, modified, deleted = (
        [file for file in comparison.files if file.change == change] for change in ("added", "modified", "deleted")
    )
    moved = [file for file in comparison.files if file.moved_from]
    sentences = [_moves(moved)] if moved else []
    sentences += map(_edit, modified) if len(modified) <= _NAMED else [f"Changed {_named(modified)}"]
    if added:
        detail = listed(parts) if len(added) == 1 and (parts := list(doings(added[0]))) else ""
        sentences.append(f"Added {_named(added)}{f' ({detail})' * bool(detail)}")
    sentences += [f"Deleted {_named(deleted)}"] if deleted else []
    return " ".join(f"{sentence}." for sentence in sentences) or "No file changed."


def warnings(comparison: Comparison) -> list[str]:
    """The worst first. Removed rows and columns are left to the headline, where it names each file."""
    named = sum(file.change == "modified" for file in comparison.files) <= _NAMED
    others = [loss for file in comparison.files for loss in file.losses if not loss.collateral]
    lost = [loss.sentence for loss in others if not (named and loss.what in ("rows", "columns"))]
    unchecked = [file for file in comparison.files if file.unchecked]
    return (
        faults(comparison) + lost + [f"{_name(f.path)} was not checked: {shown(f.unchecked or '')}." for f in unchecked]
    )


def faults(comparison: Comparison, allowed: Collection[str] = ()) -> list[str]:
    """A sentence for each damaged file and each collateral loss, apart from the sorts that are `allowed`."""
    damage = [file.damage for file in comparison.files if file.damage]
    losses = (loss for file in comparison.files for loss in file.losses if loss.collateral)
    return damage + [loss.sentence for loss in losses if not _is_allowed(loss.what, allowed)]


def refusal(comparison: Comparison, allowed: Collection[str] = ()) -> str:
    """Why this result is not done, and what a user who wants it anyway can do. Empty if nothing is wrong."""
    if not (found := faults(comparison, allowed)):
        return ""
    text = " ".join(found[:_NAMED]) + f" And {len(found) - _NAMED:,} more." * (len(found) > _NAMED)
    if any(file.damage for file in comparison.files):
        return text
    sorts = {loss.what for file in comparison.files for loss in file.losses if loss.collateral}
    flags = " ".join(f"--allow-loss {what.replace(' ', '-')}" for what in sorted(sorts))
    return f"{text} If that is what you want, apply the run all the same, or give {flags}."


def doings(file: FileChange) -> Iterator[str]:
    """What a new file holds, or what was done to an old one, in a few words each."""
    page = "slide" if file.kind == "slides" else "page"
    if file.change == "added":
        if file.tables:
            yield from [counted(len(file.tables), "sheet")] * (len(file.tables) > 1)
            yield counted(sum(table.rows_added for table in file.tables), "row")
        yield from [counted(file.pages_after, page)] if file.pages_after else []
        yield from [counted(len(file.members), "file")] if file.members else []
        yield from ["{} x {} pixels".format(*file.pixels_after)] if file.pixels_after else []
        return
    yield from _table_doings(file.tables)
    if file.pages_before and file.pages_after and (more := file.pages_after - file.pages_before):
        yield f"{'added' if more > 0 else 'removed'} {counted(abs(more), page)}"
    else:
        yield from _counts([one.change for one in file.paragraphs], "line" if file.kind == "pdf" else "paragraph")
    yield from _counts([member.change for member in file.members], "file")
    if file.pixels_before and file.pixels_after and file.pixels_before != file.pixels_after:
        yield "resized {} x {} pixels to {} x {}".format(*file.pixels_before, *file.pixels_after)
    signs = Counter(line[0] for hunk in file.hunks for line in hunk.lines)
    if file.change == "modified" and signs["+"] == signs["-"] > 0:
        yield f"changed {counted(signs['+'], 'line')}"
    elif file.change == "modified":
        yield from _counts(["added"] * signs["+"] + ["removed"] * signs["-"], "line")


def _table_doings(tables: Sequence[TableChange]) -> Iterator[str]:
    kept = [table for table in tables if table.change == "modified"]
    if cells := sum(table.cells_changed for table in kept):
        yield f"changed {counted(cells, 'cell')}"
    for verb, rows, columns in (
        ("added", sum(table.rows_added for table in kept), [name for table in kept for name in table.added_columns]),
        ("removed", sum(one.rows_removed for one in kept), [name for table in kept for name in table.removed_columns]),
    ):
        sheets = [table.sheet or "" for table in tables if table.change == verb]
        yield from [f"{verb} {counted(rows, 'row')}"] * bool(rows)
        for noun, names in (("column", columns), ("sheet", sheets)):
            yield from [f"{verb} the {noun}{'s' * (len(names) > 1)} {listed([*map(_name, names)])}"] if names else []
    yield from ["reordered the rows"] * any(table.rows_reordered for table in kept)
    yield from ["reordered the columns"] * any(table.columns_reordered for table in kept)
    for table in kept:
        if table.renamed_from and table.sheet:
            yield f"renamed the sheet {_name(table.renamed_from)} to {_name(table.sheet)}"


def _counts(changes: Sequence[str], noun: str) -> Iterator[str]:
    times = Counter(changes)
    return (f"{verb} {counted(times[verb], noun)}" for verb in ("changed", "added", "removed") if times[verb])


def _edit(file: FileChange) -> str:
    if not (parts := list(doings(file))):
        return f"Changed {_name(file.path)}"
    text = listed(parts, limit=5)
    word = {"added": "to", "removed": "from", "reordered": "of"}.get(parts[0].split()[0], "in")
    return f"{text[0].upper()}{text[1:]} {word if len(parts) == 1 else 'in'} {_name(file.path)}"


def _moves(files: Sequence[FileChange]) -> str:
    pairs = [(file.moved_from or "", file.path) for file in files]
    folders = {posixpath.dirname(new) for _, new in pairs}
    stayed = all(posixpath.dirname(old) == posixpath.dirname(new) for old, new in pairs)
    if len(pairs) == 1:
        return f"{'Renamed' if stayed else 'Moved'} {_name(pairs[0][0])} to {_name(pairs[0][1])}"
    if stayed:
        return f"Renamed {_counted(files)}"
    top = _name(posixpath.commonpath(list(folders)))
    if len(folders) == 1:
        return f"Moved {_counted(files)} into {f'{top}/' if top else 'the top folder'}"
    return f"Moved {_counted(files)} into {counted(len(folders), 'folder')}{f' under {top}/' * bool(top)}"


def _named(files: Sequence[FileChange]) -> str:
    names = [_name(file.path) + "/" * (file.kind == "folder") for file in files[:_NAMED]]
    return listed(names) if len(files) <= _NAMED else _counted(files)


def _counted(files: Sequence[FileChange]) -> str:
    nouns = Counter("folder" if file.kind == "folder" else "file" for file in files)
    return listed([counted(number, noun) for noun, number in sorted(nouns.items())])


def _name(text: str) -> str:
    return clipped(shown(text), _NAME_LENGTH)


def _is_allowed(what: str, allowed: Collection[str]) -> bool:
    return not {"all", what, what.replace(" ", "-")}.isdisjoint(allowed)
