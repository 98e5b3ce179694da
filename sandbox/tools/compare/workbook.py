"""What changed in a workbook, and what it lost on the way."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from . import settings, sheets
from .findings import Finding, counted, fewer, loss, replaced, some
from .grids import EMPTY, Matched, letters
from .matching import Formula
from .references import Axis, BookMoves, FormulaSite, SheetMoves
from .sheets import SheetContent, Workbook

# These sit on cells, so they rightly go when their row or column does. Removing them can also be the whole task.
_ON_CELLS = {"comments", "links", "merged ranges", "conditional formats", "validation rules"}
_DEFAULT_NAMES = ("Sheet", "Sheet1")


@dataclass
class _Pair:
    old: SheetContent
    new: SheetContent
    matched: Matched

    @property
    def where(self) -> str:
        return f" of the sheet {self.new.name}"


def read(data: bytes, ending: str) -> Workbook:
    return sheets.read(data)


def compare(before: Workbook | None, after: Workbook) -> Finding:
    before = before or Workbook()
    pairs = _paired(before.sheets, after.sheets)
    gone = [sheet for sheet in before.sheets if all(pair.old is not sheet for pair in pairs)]
    new = [sheet for sheet in after.sheets if all(pair.new is not sheet for pair in pairs)]
    moves = {pair.old.name.casefold(): _moves(pair) for pair in pairs}
    book = BookMoves({sheet.name.casefold(): None for sheet in gone} | moves, [s.name.casefold() for s in after.sheets])
    astray = [place for pair in pairs for place in _astray(pair, book)]
    names = {
        name: book.judge(old, FormulaSite(""), after.names[name], FormulaSite(""))
        for name, old in before.names.items()
        if name in after.names
    }
    astray += [f"the name {name}" for name, verdict in names.items() if verdict == "astray"]
    tables = [table for pair in pairs if (table := _table(pair, book))]
    # One sheet, read by a script and saved as a new workbook over the old, comes back under the library's own name.
    rebuilt = len(after.sheets) == 1 and any(one.old.name != one.new.name in _DEFAULT_NAMES for one in pairs)
    losses = [loss("sheets", f"lost the sheet {sheet.name}", collateral=rebuilt) for sheet in gone]
    losses += [found for pair in pairs for found in _losses(pair, alone=not (tables or new))]
    if astray:
        sentence = f"has {counted(len(astray), 'formulas')} left pointing at the wrong cells ({some(astray)})"
        losses.append(loss("references", sentence, collateral=True))
    for what, number in fewer(before.things, after.things).items():
        with_sheet = what == "named ranges" and bool(gone)
        losses.append(loss(what, f"lost {counted(number, what)}", collateral=not with_sheet))
    tables += [Matched(EMPTY, sheet.grid).change() | {"sheet": sheet.name, "change": "added"} for sheet in new]
    tables += [Matched(sheet.grid, EMPTY).change() | {"sheet": sheet.name, "change": "removed"} for sheet in gone]
    notes = [note for pair in pairs for note in _notes(pair)]
    notes += [f"{counted(n, what)} in the sheet {sheet.name}" for sheet in new for what, n in (+sheet.things).items()]
    edited = (name for name, verdict in names.items() if verdict == "edited")
    notes += [f"the name {name} changed: {before.names[name]} -> {after.names[name]}" for name in edited]
    if [pair.new.name for pair in pairs] != [sheet.name for sheet in after.sheets if all(sheet is not s for s in new)]:
        notes.append(f"sheets reordered: {', '.join(sheet.name for sheet in after.sheets)}")
    return {"tables": tables, "losses": losses, "notes": notes}


def _paired(olds: list[SheetContent], news: list[SheetContent]) -> list[_Pair]:
    """By name. A sheet that went and one that came are the same if they have mostly the same headings."""
    pairs, left = [], [sheet for sheet in news if all(sheet.name != old.name for old in olds)]
    for old in olds:
        headings = set(old.grid.names)
        alike = (new for new in left if 2 * len(headings & set(new.grid.names)) >= len(headings or new.grid.names))
        if new := next((new for new in news if new.name == old.name), None) or next(alike, None):
            pairs.append(_Pair(old, new, Matched(old.grid, new.grid)))
            left = [sheet for sheet in left if sheet is not new]
    return pairs


def _moves(pair: _Pair) -> SheetMoves:
    matched = pair.matched
    rows = Axis(matched.rows, matched.removed_rows, matched.new.rows.keys() - matched.rows.keys())
    return SheetMoves(
        pair.new.name.casefold(), rows, Axis(matched.columns, matched.removed_columns, matched.added_columns)
    )


def _table(pair: _Pair, book: BookMoves) -> Finding | None:
    was, now = pair.old.name.casefold(), pair.new.name.casefold()
    change = pair.matched.change(
        lambda old, source, new, at: book.judge(old, FormulaSite(was, *source), new, FormulaSite(now, *at)) == "follows"
    )
    renamed = pair.old.name if pair.old.name != pair.new.name else None
    if renamed or any(value for key, value in change.items() if key not in ("columns", "columns_before")):
        return change | {"sheet": pair.new.name, "change": "modified", "renamed_from": renamed}
    return None


def _astray(pair: _Pair, book: BookMoves) -> Iterator[str]:
    was, now = pair.old.name.casefold(), pair.new.name.casefold()
    for old, source, new, (row, column) in pair.matched.cells():
        if isinstance(old, Formula) and isinstance(new, Formula):
            verdict = book.judge(old, FormulaSite(was, *source), new, FormulaSite(now, row, column))
            if verdict == "astray":
                yield f"{pair.new.name}!{letters(column)}{row + 1} {new}"
    if len(pair.old.charted) == len(pair.new.charted):
        for old, new in zip(pair.old.charted, pair.new.charted, strict=True):
            if book.judge(old, FormulaSite(""), new, FormulaSite("")) == "astray":
                yield f"a chart's {new}"


def _losses(pair: _Pair, *, alone: bool) -> Iterator[Finding]:
    """`alone` is whether no cell of the workbook changed."""
    matched = pair.matched
    yield from matched.losses(pair.where)
    frozen = [
        f"{letters(column)}{row + 1}"
        for old, _, new, (row, column) in matched.cells()
        if isinstance(old, Formula) and not isinstance(new, Formula)
    ]
    if frozen:
        sentence = f"has plain values or nothing in place of {counted(len(frozen), 'formulas')}{pair.where}"
        yield loss("formulas", f"{sentence} ({some(frozen)})", collateral=True)
    meant = alone or bool(matched.removed_rows or matched.removed_columns)
    for what, number in fewer(pair.old.things, pair.new.things).items():
        yield loss(what, f"lost {counted(number, what)}{pair.where}", collateral=not (meant and what in _ON_CELLS))
    kept = Counter(at in pair.new.looks for _, was, new, at in matched.cells() if new and was in pair.old.looks)
    if kept[False] > kept[True]:
        sentence = f"lost the formatting of {counted(kept[False], 'cells')}{pair.where}"
        yield loss("formatting", sentence, collateral=True)


def _notes(pair: _Pair) -> Iterator[str]:
    for what, number in fewer(pair.new.things, pair.old.things).items():
        yield f"{counted(number, what)} added to the sheet {pair.new.name}"
    yield from settings.changes(pair.old.settings, pair.new.settings, pair.matched, pair.new.name)
    yield from replaced(f"comments{pair.where}", pair.old.comments, pair.new.comments)
    yield from replaced(f"links{pair.where}", pair.old.addresses, pair.new.addresses)
    restyled = [
        f"{letters(at[1])}{at[0] + 1} {pair.new.looks.get(at, 'plain')}"
        for old, was, new, at in pair.matched.cells()
        if old and new and pair.old.looks.get(was) != pair.new.looks.get(at)
    ]
    if restyled:
        yield f"formatting changed in {counted(len(restyled), 'cells')}{pair.where} ({some(restyled)})"
