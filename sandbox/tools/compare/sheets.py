"""Reading a workbook: its cells, and all else that a sheet can hold."""

import io
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any
from xml.etree.ElementTree import Element

import openpyxl

from .findings import opening
from .matching import CellRows, Formula, Text
from .package import CheckedPackage, link_id, local, shown
from .settings import Settings

_WHAT = "an Excel workbook"
# A sheet's own XML can be huge, so these are counted by their tags, with no tree. In text, "<" is always escaped.
_TAG = re.compile(rb"<(?:\w+:)?(sparkline|cfRule|dataValidation|hyperlink|mergeCell|control|oleObject)[\s/>]")
_BY_TAG = {
    b"sparkline": "sparklines",
    b"cfRule": "conditional formats",
    b"dataValidation": "validation rules",
    b"hyperlink": "links",
    b"mergeCell": "merged ranges",
    b"control": "controls",
    b"oleObject": "embedded objects",
}
_BY_LINK = {"pivotTable": "pivot tables", "table": "tables", "slicer": "slicers"}
# A date needs a format to be a date, and these are what programs give it unasked.
_PLAIN_FORMATS = {"general", "mm-dd-yy", "m/d/yy h:mm", "yyyy-mm-dd", "yyyy-mm-dd h:mm:ss", "yyyy-mm-dd hh:mm:ss"}
_LIKE_A_VALUE = re.compile(r"-?\d[-+\d.e :]*|TRUE|FALSE")


@dataclass
class SheetContent:
    name: str
    grid: CellRows
    things: Counter[str]
    looks: dict[tuple[int, int], str] = field(default_factory=dict)  # of the cells that are not plain
    charted: list[str] = field(default_factory=list)  # the ranges that its charts show
    comments: set[str] = field(default_factory=set)
    addresses: set[str] = field(default_factory=set)
    settings: Settings = field(default_factory=Settings)


@dataclass
class Workbook:
    sheets: list[SheetContent] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # of ranges
    things: Counter[str] = field(default_factory=Counter)  # that belong to no sheet


def read(data: bytes) -> Workbook:
    with opening(_WHAT):
        package = CheckedPackage(data, "workbook", _WHAT)
        cells = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
        book, links = Workbook(), package.links(package.main)
        for element in package.xml(package.main).iter():
            name = element.get("name", "")
            if local(element.tag) == "sheet":
                part, hidden = links[link_id(element)][1], element.get("state", "visible") != "visible"
                book.sheets.append(_sheet(name, cells[name], package, part, hidden=hidden))
            elif local(element.tag) == "definedName" and not name.startswith("_xl"):  # Excel's own, as for printing
                book.names[name] = element.text or ""
        if not book.sheets:
            raise ValueError("it has no sheet")
        book.things["macros"] = len(package.linked(package.main, "vbaProject"))
        book.things["data connections"] = len(package.linked(package.main, "connections", "externalLink"))
        book.things["named ranges"] = len(book.names)
    return book


def _sheet(name: str, cells: Any, package: CheckedPackage, part: str, *, hidden: bool) -> SheetContent:
    xml = package.read(part)
    things, settings = Counter(_BY_TAG[tag] for tag in _TAG.findall(xml)), Settings.of(xml, hidden=hidden)
    del xml  # as the cells need the memory
    charted, comments = [], []
    for kind, target in package.links(part).values():
        if kind in _BY_LINK:
            things[_BY_LINK[kind]] += 1
        elif kind == "comments":
            comments += [_comment(element) for element in package.xml(target).iter() if local(element.tag) == "comment"]
        elif kind == "drawing":
            things += _drawn(package, target)
            for chart in package.linked(target, "chart"):
                charted += [element.text or "" for element in package.xml(chart).iter() if local(element.tag) == "f"]
    rows, looks = _cells(cells) if hasattr(cells, "iter_rows") else ({}, {})  # a chart may be a sheet of its own
    things["comments"] = len(comments)
    return SheetContent(name, CellRows(rows), things, looks, charted, set(comments), package.addresses(part), settings)


def _comment(comment: Element) -> str:
    return " ".join("".join(piece.text or "" for piece in comment.iter() if local(piece.tag) == "t").split())


def _drawn(package: CheckedPackage, part: str) -> Counter[str]:
    things = Counter({"charts": len(package.linked(part, "chart", "chartEx"))})
    for element in shown(package.xml(part)):
        if local(element.tag) == "pic":
            things["pictures"] += 1
        elif local(element.tag) in ("sp", "cxnSp"):
            things["text boxes" if any(local(inner.tag) == "t" for inner in element.iter()) else "shapes"] += 1
    return things


def _cells(sheet: Any) -> tuple[dict[int, Any], dict[tuple[int, int], str]]:
    sheet.reset_dimensions()  # the size that a file states is often wrong
    rows, looks = {}, {}
    known: dict[int, str] = {0: ""}
    for at, cells in enumerate(sheet.iter_rows()):
        row = ["" if cell.value is None else _text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            rows[at] = row
        for column, text in enumerate(row):
            if text:
                style = cells[column]._style_id
                if look := known[style] if style in known else known.setdefault(style, _look(cells[column])):
                    looks[at, column] = look
    return rows, looks


def _text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "f":
        return Formula(value if isinstance(value, str) else getattr(value, "text", None) or "=TABLE()")
    return spelled(value)


def spelled(value: object) -> str:
    if isinstance(value, str):
        return Text(value) if _LIKE_A_VALUE.fullmatch(value) else value
    if isinstance(value, float):
        return f"{value:.15g}"  # all that Excel keeps
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).upper() if isinstance(value, bool) else str(value)


def _look(cell: Any) -> str:
    """What sets a cell apart from a plain one."""
    font, fill, border = cell.font, cell.fill, cell.border
    sides = (border.left, border.right, border.top, border.bottom)
    marks = {
        "bold": font.b,
        "italic": font.i,
        "underlined": font.u,
        "struck through": font.strike,
        "coloured": font.color is not None and font.color.type == "rgb" and font.color.rgb[-6:] != "000000",
        f"filled {fill.fgColor.value}" if getattr(fill, "patternType", None) else "": True,
        "framed": any(side is not None and side.style for side in sides),
        cell.number_format: cell.number_format.lower().replace("\\", "") not in _PLAIN_FORMATS,
    }
    return ", ".join(mark for mark, present in marks.items() if mark and present)
