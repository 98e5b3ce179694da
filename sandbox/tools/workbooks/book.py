"""A workbook: its sheets, and every place in it that can refer to cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.utils.escape import unescape

from .areas import Area
from .package import Element, Package, WorkbookError, add, link_id, make, tag
from .sheet import Sheet, text_of
from .styles import Styles
from .tokens import Token, field_name, field_parts, tokens

_AFTER_NAMES = ("sheets", "functionGroups", "externalReferences", "definedNames")
_FORMULA_TAGS = ("{*}f", "{*}formula", "{*}formula1", "{*}formula2")
_PART_FORMULAS = {
    "chart": ("A chart", ["{*}f"], []),
    "chartEx": ("A chart", ["{*}f"], []),
    "drawing": ("A text box", [], ["textlink"]),
    "ctrlProp": ("A form control", [], ["fmlaLink", "fmlaRange", "fmlaGroup", "fmlaTxbx"]),
    "table": ("A named table", ["{*}calculatedColumnFormula", "{*}totalsRowFormula"], []),
}
_OWNERS = {"sparkline": "A sparkline", "cfRule": "A conditional format", "dataValidation": "A validation rule"}


def listed(names: list[str], most: int = 20) -> str:
    return ", ".join(map(repr, names[:most])) + (f" and {len(names) - most} more" if len(names) > most else "")


def folded(text: object) -> str:
    """For comparing names as people do."""
    return " ".join(str(text).split()).casefold()


@dataclass(frozen=True)
class Mention:
    """A formula or reference that is kept somewhere other than in a cell."""

    owner: str
    """For messages, such as `A chart`."""
    home: str | None
    """The sheet that it belongs to."""
    element: Element
    attribute: str | None = None

    @property
    def formula(self) -> str:
        return str((self.element.get(self.attribute) if self.attribute else self.element.text) or "")

    def reword(self, formula: str) -> None:
        if self.attribute:
            self.element.set(self.attribute, formula)
        elif formula != self.formula:
            self.element.text = formula


@dataclass(frozen=True)
class NamedTable:
    """What Excel makes of a range with "Format as Table"."""

    sheet: Sheet
    root: Element

    @property
    def name(self) -> str:
        return str(self.root.get("displayName"))

    @property
    def area(self) -> Area:
        return Area.parse(self.root.get("ref"))

    @property
    def body(self) -> Area:
        top, bottom = self.area.span("row")
        header, totals = int(self.root.get("headerRowCount", 1)), int(self.root.get("totalsRowCount", 0))
        return self.area.over("row", (top + header, bottom - totals))

    @property
    def columns(self) -> list[Element]:
        return list(self.root.iterfind("{*}tableColumns/{*}tableColumn"))

    def cells(self, parts: list[str], row: int) -> Area | None:
        """What a reference such as `Sales[[#Totals],[Net]]` stands for, in a formula in `row`."""
        area, body = self.area, self.body
        spans = {"#all": area.span("row"), "#data": body.span("row"), "#this row": (row, row)}
        spans |= {"#headers": (area.top, area.top), "#totals": (area.bottom, area.bottom)}
        names = [field_name(unescape(column.get("name"))).casefold() for column in self.columns]
        wanted = [part.casefold() for part in parts]
        if not set(wanted) <= {*spans, *names}:
            return None
        rows = [line for part in wanted for line in spans.get(part, ())] or list(body.span("row"))
        columns = [area.left + names.index(part) for part in wanted if part in names] or list(area.span("column"))
        return Area(min(rows), min(columns), max(rows), max(columns))


class Book:
    def __init__(self, data: bytes, name: str) -> None:
        self.name, self.package = name, Package(data, name)
        self.summary = ""
        """What was done, in a sentence."""
        self.notes: list[str] = []
        """What the user should know beyond what was asked for, a sentence each."""
        self.part = next((link.part for link in self.package.links("", "officeDocument")), "")
        if not self.part.endswith(".xml") or tag(self.package.xml(self.part)) != "workbook":
            raise WorkbookError(f"{name} is not an xlsx workbook: save it as xlsx first.")
        self.root = self.package.xml(self.part)
        from_1904 = any(entry.get("date1904") in ("1", "true") for entry in self.root.iterfind("{*}workbookPr"))
        self.epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
        shared = self.package.links(self.part, "sharedStrings")
        self.strings = self.package.xml(shared[0].part).findall("{*}si") if shared else []
        texts = [text_of(string) for string in self.strings]
        parts = {link.id: link.part for link in self.package.links(self.part, "worksheet")}
        found = {tab.get("name"): parts[link_id(tab)] for tab in self.tabs if link_id(tab) in parts}
        roots = {title: self.package.xml(part) for title, part in found.items()}
        try:
            self.sheets = [Sheet(title, part, roots[title], texts, self.epoch) for title, part in found.items()]
        except (ValueError, IndexError, StopIteration) as error:
            raise WorkbookError(f"{name} has damaged cells: open and save it in a spreadsheet first.") from error

    @property
    def tabs(self) -> list[Element]:
        """An entry for each sheet in order, chart sheets too."""
        return list(self.root.iterfind("{*}sheets/{*}sheet"))

    @cached_property
    def styles(self) -> Styles:
        if not self.package.links(self.part, "styles"):
            plain = (
                f'<styleSheet xmlns="{self.root.nsmap[self.root.prefix]}"><fonts><font/></fonts><fills>'
                '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
                "</fills><borders><border/></borders><cellXfs><xf/></cellXfs></styleSheet>"
            )
            self.package.attach(self.part, "xl/styles.xml", "styles", plain.encode())
        return Styles(self.package.xml(self.package.links(self.part, "styles")[0].part))

    @cached_property
    def tables(self) -> list[NamedTable]:
        links = [(sheet, link) for sheet in self.sheets for link in self.package.links(sheet.part, "table")]
        return [NamedTable(sheet, self.package.xml(link.part)) for sheet, link in links]

    def sheet(self, name: str | None) -> Sheet:
        """By name, or the one that the workbook opens on, unless that is empty."""
        if name is None:
            active = [int(view.get("activeTab", 0)) for view in self.root.iterfind("{*}bookViews/{*}workbookView")]
            shown = [tab.get("name") for tab in self.tabs if tab.get("state", "visible") == "visible"]
            opens_on = [tab.get("name") for tab in self.tabs[min(active, default=0) :][:1]]
            ranked = sorted(self.sheets, key=lambda s: (s.name not in shown, not s.cells, s.name not in opens_on))
        else:
            ranked = [s for s in self.sheets if s.name == name] or [
                s for s in self.sheets if folded(s.name) == folded(name)
            ]
        if not ranked:
            raise WorkbookError(f"{self.name} has no sheet {name!r}: it has {listed([s.name for s in self.sheets])}.")
        return ranked[0]

    def sheets_of(self, word: Token, home: str | None) -> list[Sheet]:
        """The sheets that a reference on sheet `home` reads. A link to another workbook reads none."""
        if not word.prefix:
            return [sheet for sheet in self.sheets if sheet.name == home]
        names, ends = [sheet.name.casefold() for sheet in self.sheets], [name.casefold() for name in word.sheets]
        if not all(end in names for end in ends):
            return []
        first, last = sorted((names.index(ends[0]), names.index(ends[-1])))
        return self.sheets[first : last + 1]

    def table_of(self, word: Token, sheet: Sheet | None = None, row: int = 0, column: int = 0) -> NamedTable | None:
        """The named table that a word means, in a formula at that place."""
        name = field_parts(word)[0] if word.kind == "field" else word.text
        if "[" in word.prefix or word.kind not in ("field", "name"):
            return None
        if not name:
            return next((t for t in self.tables if t.sheet is sheet and t.area.holds(row, column)), None)
        return next((table for table in self.tables if table.name.casefold() == name.casefold()), None)

    def names(self) -> Iterator[Mention]:
        for entry in self.root.findall("{*}definedNames/{*}definedName"):
            home = self.tabs[int(entry.get("localSheetId"))].get("name") if entry.get("localSheetId") else None
            yield Mention(f"The name {entry.get('name')}", home, entry)

    def meaning(self, word: Token, home: str | None) -> str | None:
        """The formula that a defined name stands for. A sheet's own name hides the workbook's."""
        same = {
            name.home: name.formula for name in self.names() if folded(name.element.get("name")) == folded(word.text)
        }
        return None if "[" in word.prefix else same.get(next(iter(word.sheets), home), same.get(None))

    def words(self, formula: str, home: str | None) -> list[Token]:
        """A formula's words, and those of the names that it uses."""
        words, seen = list(tokens(formula)), set()
        for word in words:
            if word.kind == "name" and word not in seen:
                seen.add(word)
                words += tokens(self.meaning(word, home) or "")
        return words

    def mentions(self) -> Iterator[Mention]:
        yield from self.names()
        for sheet in self.sheets:
            for section in sheet.root:
                if tag(section) != "sheetData":
                    yield from _in_section(section, sheet.name)
        owners = {link.id: link.part for link in self.package.links(self.part)}
        for tab in self.tabs:
            for link in self.package.reached(owners[link_id(tab)]) if link_id(tab) in owners else ():
                if link.kind in _PART_FORMULAS:
                    owner, tags, attributes = _PART_FORMULAS[link.kind]
                    root, home = self.package.xml(link.part), tab.get("name")
                    yield from (Mention(owner, home, found) for name in tags for found in root.iter(name))
                    for name in attributes:
                        yield from (Mention(owner, home, found, name) for found in root.xpath(f"//*[@{name}!='']"))

    def pivot_sources(self) -> list[Element]:
        caches = [link.part for link in self.package.reached(self.part) if link.kind == "pivotCacheDefinition"]
        sources = [source for part in caches for source in self.package.xml(part).iter("{*}worksheetSource")]
        return [source for source in sources if not link_id(source)]  # A link leads to another workbook.

    def ask_to_recalculate(self) -> None:
        if self.root.find("{*}calcPr") is None:
            [entry for entry in self.root if tag(entry) in _AFTER_NAMES][-1].addnext(make(self.root, "calcPr"))
        self.root.find("{*}calcPr").set("fullCalcOnLoad", "1")

    def forget_calculation_order(self) -> None:
        """The list of formula cells is only a cache, but Excel calls a wrong one damage."""
        for link in self.package.links(self.part, "calcChain"):
            self.package.detach(self.part, link.id)

    def erase_texts(self, numbers: set[int]) -> None:
        """A name that was removed from the cells must not linger in the file's list of texts."""
        cells = (cell.element for sheet in self.sheets for cell in sheet.cells.values() if cell.value is not None)
        used = {int(cell.findtext("{*}v")) for cell in cells if cell.get("t") == "s"} if numbers else set()
        for number in numbers - used:
            del self.strings[number][:]
            add(self.strings[number], "t")


def _in_section(section: Element, home: str) -> Iterator[Mention]:
    for found in section.iter(*_FORMULA_TAGS):
        if found.text and not len(found):
            owner = next((_OWNERS[tag(above)] for above in found.iterancestors() if tag(above) in _OWNERS), "A rule")
            yield Mention(f"{owner} on {home}", home, found)
    for found in section.iter("{*}cfvo"):
        if found.get("val"):
            yield Mention(f"A conditional format on {home}", home, found, "val")
    for found in section.iter("{*}hyperlink"):
        if found.get("location") and not link_id(found):
            yield Mention(f"A link on {home}", home, found, "location")
