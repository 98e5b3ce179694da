"""Pictures, charts, text boxes and comments stay with their cells, and charts show the cells' values."""

import re

from .areas import Area, Axis
from .book import Book
from .layout import follow_cell
from .moves import Moves
from .package import Element, add, make, tag
from .references import Follower
from .sheet import Sheet, escaped
from .tokens import tokens

_EMU_PER_POINT = 12_700
_SHAPE = re.compile(r"<(\w+):shape\b.*?</\1:shape>", re.DOTALL)
_CORNER: dict[Axis, str] = {"row": "{*}row", "column": "{*}col"}


def follow(follower: Follower, table: Area) -> None:
    package, sheet, moves = follower.book.package, follower.sheet, follower.moves
    for section in sheet.root:
        if tag(section) != "sheetData":
            for anchor in section.iter("{*}anchor"):  # form controls and embedded objects
                _follow_anchor(anchor, sheet, moves, None)
    for link in package.links(sheet.part):
        if link.kind == "drawing":
            for anchor in list(package.xml(link.part).iter("{*}twoCellAnchor", "{*}oneCellAnchor")):
                _follow_anchor(anchor, sheet, moves, table)
        elif link.kind in ("comments", "threadedComment"):
            for comment in list(package.xml(link.part).iter("{*}comment", "{*}threadedComment")):
                siblings = comment.getparent()
                if not follow_cell(comment, moves) and link.kind == "comments" and siblings.getparent() is None:
                    package.xml(link.part).insert(1, siblings)  # This list has to be there, even if empty.
        elif link.kind == "vmlDrawing":
            # Excel's own files of this old kind are not always XML, so they are edited as text.
            text = package.parts[link.part].decode("latin-1")
            package.parts[link.part] = _SHAPE.sub(lambda shape: _shape(shape[0], moves), text).encode("latin-1")


def _follow_anchor(anchor: Element, sheet: Sheet, moves: Moves, table: Area | None) -> None:
    """A picture that fits in a record's row belongs to it. Anything else keeps its place, and its size."""
    corners = anchor.findall("{*}from") + anchor.findall("{*}to")
    if not corners or anchor.get("editAs") == "absolute":
        return
    row, column = (int(corners[0].findtext(name)) + 1 for name in _CORNER.values())
    if not moves.reaches(Area(row, column, row, column)):
        return
    line = row if moves.axis == "row" else column
    in_record = table is not None and table.holds(row, column) and _fits(anchor, sheet, row)
    to = moves.to(line) if in_record else moves.slot(line)
    if to is None:
        anchor.getparent().remove(anchor)
    elif to != line:
        for corner in corners:
            number = corner.find(_CORNER[moves.axis])
            number.text = str(int(number.text) + to - line)


def _fits(anchor: Element, sheet: Sheet, row: int) -> bool:
    if (end := anchor.find("{*}to")) is not None:
        return int(end.findtext("{*}row")) + int(end.findtext("{*}rowOff") != "0") <= row
    height = float(sheet.rows[row].get("ht", 15)) if row in sheet.rows else 15
    return int(anchor.find("{*}ext").get("cy")) <= 1.1 * height * _EMU_PER_POINT


def _shape(shape: str, moves: Moves) -> str:
    """The box of a comment, or a form control. Their rows and columns count from 0."""
    cell = [re.search(rf"<\w+:{name}>\s*(\d+)", shape) for name in ("Row", "Column")]
    anchor = re.search(r"<\w+:Anchor>([\d\s,]+)<", shape)
    numbers = [int(number) for number in anchor[1].split(",")] if anchor else []
    along = int(moves.axis == "column")
    if cell[0] and cell[1]:
        old = int(cell[0][1]) + 1, int(cell[1][1]) + 1
        if (new := moves.cell(*old)) is None:
            return ""
        by = new[along] - old[along]
        shape = re.sub(rf"(<\w+:{moves.axis.title()}>\s*)\d+", rf"\g<1>{new[along] - 1}", shape)
    elif numbers and moves.reaches(Area(numbers[2] + 1, numbers[0] + 1, numbers[2] + 1, numbers[0] + 1)):
        line = numbers[2 - 2 * along] + 1
        by = moves.slot(line) - line
    else:
        return shape
    if anchor and by:
        for index in (2 - 2 * along, 6 - 2 * along):
            numbers[index] = max(numbers[index] + by, 0)
        shape = shape.replace(anchor[0], anchor[0].replace(anchor[1], ", ".join(map(str, numbers))))
    return shape


def refresh_charts(book: Book, changed: set[Sheet]) -> None:
    """A chart keeps a copy of its values, which previews show in place of the cells'."""
    for mention in book.mentions():
        cache, words = mention.element.getnext(), tokens(mention.formula)
        if cache is None or tag(cache) not in ("numCache", "strCache") or [w.kind for w in words] != ["cells"]:
            continue
        area, sheets = words[0].area, book.sheets_of(words[0], mention.home)
        if len(sheets) == 1 and sheets[0] in changed and (area.top == area.bottom or area.left == area.right):
            _refresh(cache, sheets[0], area)


def _refresh(cache: Element, sheet: Sheet, area: Area) -> None:
    if not sheet.moved and not any(area.holds(cell.row, cell.column) for cell in (*sheet.edited, *sheet.results)):
        return
    numeric = tag(cache) == "numCache"
    values = {
        row - area.top + column - area.left: cell.value
        for (row, column), cell in sheet.cells.items()
        if area.holds(row, column) and cell.value is not None and not (numeric and isinstance(cell.value, str))
    }
    spelled = {n: escaped(value) if isinstance(value, str) else f"{value:.15g}" for n, value in sorted(values.items())}
    size = str(area.bottom - area.top + area.right - area.left + 1)
    before = {int(point.get("idx")): point.findtext("{*}v") for point in cache.iterfind("{*}pt")}
    if before == spelled and all(count.get("val") == size for count in cache.iterfind("{*}ptCount")):
        return
    points = [make(cache, "pt", idx=str(index)) for index in spelled]
    for point, text in zip(points, spelled.values(), strict=True):
        add(point, "v").text = text
    cache[:] = [*cache.findall("{*}formatCode"), make(cache, "ptCount", val=size), *points, *cache.findall("{*}extLst")]
