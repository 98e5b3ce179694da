"""What is tied to a sheet's cells, other than formulas and drawings, follows them when they move."""

from copy import deepcopy
from itertools import groupby

from .areas import LAST, Area
from .book import Mention
from .moves import Moves, TornError
from .package import Element, WorkbookError, add, discard, link_id, make, tag
from .references import Follower
from .sheet import Sheet
from .tokens import copied


def rule_of(mention: Mention) -> Element | None:
    """The conditional format, validation or sparkline that holds a formula."""
    return next((above for above in mention.element.iterancestors() if _covered(above)), None)


def _covered(element: Element) -> list[Area]:
    text = element.get("sqref") or element.findtext("{*}sqref") or ""
    return [Area.parse(part) for part in text.split()]


def follow_rule(follower: Follower, mention: Mention, rule: Element) -> None:
    """A rule's formula is written for the first of its cells, which may be another one afterwards."""
    moves, axis, areas = follower.moves, follower.moves.axis, _covered(rule)
    here = mention.home == follower.sheet.name
    after = [piece for area in areas for piece in moves.scattered(area)] if here else areas
    if not after:
        return
    if tag(rule) == "sparkline":
        mention.reword(follower.formula(mention.formula, mention.owner, mention.home))
        return
    old, new = (min(area.span(axis)[0] for area in found) for found in (areas, after))
    if axis == "row":
        mention.reword(copied(follower.pattern(mention.formula, mention.owner, mention.home), axis, new - old))
        return
    kept = [line for area in areas for line in range(area.left, area.right + 1) if moves.cell(area.bottom, line)]
    source = min(kept, default=old) if here else old
    formula = follower.formula(copied(mention.formula, axis, source - old), mention.owner, mention.home)
    arrived = moves.to(source) if here and any(map(moves.reaches, areas)) else source
    mention.reword(copied(formula, axis, new - (arrived or source)))


def follow(follower: Follower) -> None:
    sheet, moves = follower.sheet, follower.moves
    for section in [section for section in sheet.root if tag(section) not in ("sheetData", "sheetViews")]:
        for element in [element for element in section.iter("{*}*") if _covered(element)]:
            _follow_covered(element, moves)
    for merge in sheet.root.findall("{*}mergeCells/{*}mergeCell"):
        _follow_merge(merge, sheet, moves)
    for link in sheet.root.findall("{*}hyperlinks/{*}hyperlink"):
        gone = not follow_cell(link, moves) and link_id(link)
        if gone and gone not in map(link_id, sheet.root.iterfind("{*}hyperlinks/*")):
            follower.book.package.detach(sheet.part, link_id(link))
    follow_filter(sheet.root, moves)
    for page_break in sheet.root.iterfind("{*}rowBreaks/*" if moves.axis == "row" else "{*}colBreaks/*"):
        page_break.set("id", str(moves.slot(int(page_break.get("id", 0)) + 1) - 1))
    if moves.axis == "column":
        _follow_widths(sheet, moves)


def _follow_covered(element: Element, moves: Moves) -> None:
    before = _covered(element)
    after = [piece for area in before for piece in moves.scattered(area)]
    if tag(element) == "sparkline":  # Each is for one cell.
        place = moves.cell(before[0].top, before[0].left)
        after = [Area(*place, *place)] if place else []
    if not after:
        discard(element)
    elif after != before and element.get("sqref"):
        element.set("sqref", " ".join(map(str, after)))
    elif after != before:
        element.find("{*}sqref").text = " ".join(map(str, after))


def follow_cell(element: Element, moves: Moves) -> bool:
    """For a link or comment, which goes when its cell does. Returns whether it is still there."""
    area = Area.parse(element.get("ref"))
    pieces = moves.pieces(area.span(moves.axis)) if moves.reaches(area) else [area.span(moves.axis)]
    if not pieces:
        discard(element)
    elif (moved := area.over(moves.axis, pieces[0])) != area:
        element.set("ref", str(moved))
    return bool(pieces)


def _follow_merge(merge: Element, sheet: Sheet, moves: Moves) -> None:
    area, axis = Area.parse(merge.get("ref")), moves.axis
    span = area.span(axis)
    if axis == "column" and span == (moves.first, moves.last) and span[0] < span[1]:
        moved = area.over(axis, (moves.first, moves.last + moves.growth))  # A title as wide as the table stays so.
    elif not moves.reaches(area):
        return
    elif not moves.pieces(span):
        discard(merge)
        return
    else:
        try:
            moved = area.over(axis, moves.span(span))
            if moves.straddles(area) and moved != area:
                raise TornError
        except TornError:
            raise WorkbookError(f"The merged cells {area} on {sheet.name} would be torn: unmerge them first.") from None
    # The value is in the first cell, and must be so afterwards.
    cell = sheet.cells.get((area.top, area.left))
    if cell and moves.cell(area.top, area.left) != (moved.top, moved.left):
        places = ((r, c) for r in range(area.top, area.bottom + 1) for c in range(area.left, area.right + 1))
        if heir := next((place for place in places if moves.cell(*place) == (moved.top, moved.left)), None):
            other = sheet.cell(*heir)
            sheet.cells[heir], sheet.cells[area.top, area.left] = cell, other
            (cell.row, cell.column), (other.row, other.column) = heir, (area.top, area.left)
    if moved.single:
        discard(merge)
    elif moved != area:
        merge.set("ref", str(moved))
    if axis == "row" and area.top == area.bottom >= moves.first:
        for line in [line for line, model in moves.models.items() if model == area.top and not moved.single]:
            merges = merge.getparent()
            add(merges, "mergeCell", ref=str(moved.over(axis, (line, line))))
            merges.set("count", str(len(merges)))


def framed(area: Area, moves: Moves) -> Area:
    """Where a filter, print area or named table goes: it is a frame around the data, whatever their order."""
    if not moves.reaches(area):
        return area
    low, high = moves.slots(area.span(moves.axis))
    beside = moves.axis == "row" and moves.straddles(area)
    return area.over(moves.axis, (low, max(high, area.bottom) if beside else high))


def follow_filter(owner: Element, moves: Moves) -> None:
    """`owner` is a sheet or a named table."""
    for state in owner.findall("{*}sortState") + owner.findall("{*}autoFilter/{*}sortState"):
        if moves.reaches(Area.parse(state.get("ref"))):
            state.getparent().remove(state)  # It only remembers the last sort, for the arrow in the heading.
    for found in owner.findall("{*}autoFilter[@ref]"):
        old = Area.parse(found.get("ref"))
        if (new := framed(old, moves)) != old:
            found.set("ref", str(new))
        if moves.axis == "column" and moves.reaches(old):
            for column in found.findall("{*}filterColumn"):
                line = moves.to(old.left + int(column.get("colId")))
                if line is None or not new.left <= line <= new.right:
                    found.remove(column)
                else:
                    column.set("colId", str(line - new.left))
            found[:] = sorted(found, key=lambda column: int(column.get("colId", LAST["column"])))


def _follow_widths(sheet: Sheet, moves: Moves) -> None:
    looks = {
        place: look
        for look in sheet.root.iterfind("{*}cols/{*}col")
        for low, high in moves.pieces((int(look.get("min")), int(look.get("max"))), with_new=True)
        for place in range(low, high + 1)
    }
    for line in moves.new:
        if line in looks:
            looks[line] = deepcopy(looks[line])
            looks[line].attrib.pop("hidden", None)
    _store_widths(sheet, looks)


def widen(sheet: Sheet, column: int, characters: float) -> None:
    """Make a column at least so wide. A number that does not fit is shown as ####."""
    look = sheet.column_look(column)
    if characters + 2 > float(9 if look is None else look.get("width", 9)):
        entries = sheet.root.iterfind("{*}cols/{*}col")
        looks = {n: entry for entry in entries for n in range(int(entry.get("min")), int(entry.get("max")) + 1)}
        looks[column] = make(sheet.root, "col") if look is None else deepcopy(look)
        looks[column].attrib.update({"width": str(min(characters + 2, 50)), "customWidth": "1"})
        _store_widths(sheet, looks)


def _store_widths(sheet: Sheet, looks: dict[int, Element]) -> None:
    for old in sheet.root.findall("{*}cols"):
        sheet.root.remove(old)
    entries = make(sheet.root, "cols")
    for (look, _), run in groupby(enumerate(sorted(looks)), key=lambda pair: (looks[pair[1]], pair[1] - pair[0])):
        lines = [str(line) for _, line in run]
        add(entries, "col", **{**look.attrib, "min": lines[0], "max": lines[-1]})
    if looks:
        sheet.root.find("{*}sheetData").addprevious(entries)
