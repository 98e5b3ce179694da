"""xls and ods workbooks: the values in their cells, and of ods the formulas and drawings too."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from xml.etree.ElementTree import Element, iterparse

from python_calamine import CalamineWorkbook

from . import workbook
from .findings import LOCKED, Finding, Unreadable, opening
from .matching import CellRows, Formula
from .package import attribute, local
from .sheets import SheetContent, Workbook, spelled

_THINGS = {"annotation": "comments", "object": "charts", "a": "links", "text-box": "text boxes"}
_AREA = re.compile(
    r""""[^"]*"|\[\$?(?P<sheet>'(?:[^']|'')*'|[^.\]]*)\.(?P<first>[^:\]]+)(?::[^\]]*\.(?P<last>[^\]]+))?\]"""
)


@dataclass
class OtherWorkbook(Workbook):
    misnamed: str = ""  # how its format differs from what its name says


def read(data: bytes, ending: str) -> OtherWorkbook:
    with opening("a workbook"):
        form = _format_of(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {
            name: {at: [*map(spelled, row)] for at, row in enumerate(sheet.to_python(skip_empty_area=False))}
            for name, sheet in ((name, book.get_sheet_by_name(name)) for name in book.sheet_names)
        }
        things = _add_formulas(data, grids) if form == "ods" else {}
    sheets = [
        SheetContent(
            name, CellRows({at: rows[at] for at in sorted(rows) if any(rows[at])}), things.get(name, Counter())
        )
        for name, rows in grids.items()
    ]
    return OtherWorkbook(sheets, misnamed=f"is an {form} workbook with the name of an {ending} one" * (form != ending))


def compare(before: OtherWorkbook | None, after: OtherWorkbook) -> Finding:
    if after.misnamed and not (before and before.misnamed):
        return {"damage": after.misnamed}
    return workbook.compare(before, after)


def _format_of(data: bytes) -> str:
    if not data.startswith(b"PK"):
        return "xls"
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" not in archive.namelist():
            return "xlsx"
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise Unreadable(LOCKED)
    return "ods"


def _add_formulas(data: bytes, grids: dict[str, dict[int, list[str]]]) -> dict[str, Counter[str]]:
    """Put each formula in place of its result, which is all that calamine reads. Returns what else each sheet holds."""
    things: dict[str, Counter[str]] = {}
    name, at = "", 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            tag = local(element.tag)
            if event == "start" and tag == "table":
                name, at = attribute(element, "name") or "", 0
            elif event == "start" and tag in _THINGS:
                things.setdefault(name, Counter())[_THINGS[tag]] += 1
            elif event == "end" and tag == "table-row":
                rows = range(at, at := at + int(attribute(element, "number-rows-repeated") or 1))
                for column, formula in _formulas(element).items() if name in grids else ():
                    for row in (grids[name].setdefault(number, []) for number in rows):
                        row += [""] * (column + 1 - len(row))
                        row[column] = formula
                element.clear()
    return things


def _formulas(row: Element) -> dict[int, Formula]:
    found: dict[int, Formula] = {}
    at = 0
    for cell in row:
        columns = range(at, at := at + int(attribute(cell, "number-columns-repeated") or 1))
        if text := attribute(cell, "formula"):
            found |= dict.fromkeys(columns, Formula("=" + _AREA.sub(_as_in_excel, text.partition("=")[2])))
    return found


def _as_in_excel(area: re.Match[str]) -> str:
    """[$Data.B2:.B4] is Data!B2:B4."""
    if not area["first"]:
        return area[0]
    return f"{area['sheet']}!" * bool(area["sheet"]) + ":".join(filter(None, (area["first"], area["last"])))
