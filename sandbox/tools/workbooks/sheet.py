"""A worksheet's cells."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape

from .areas import Area, address
from .package import Element, WorkbookError, add, make, tag
from .tokens import copied

_MAX_TEXT = 32_767
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Fault(str):
    """A spreadsheet's error value, such as #N/A."""


Value = str | float | bool | None
"""What a cell holds. A date is a count of days."""


def runs(string: Element) -> list[Element]:
    """The pieces of a text that may have several fonts, without its phonetic hints."""
    return [piece for piece in string.iter("{*}t") if tag(piece.getparent()) != "rPh"]


def text_of(string: Element) -> str:
    return "".join(unescape(piece.text or "") for piece in runs(string))


def escaped(text: str) -> str:
    """Characters that XML cannot hold are spelled `_x0007_`, and so is the `_` of text that looks like that."""
    unsafe = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
    return re.sub(unsafe, lambda match: f"_x{ord(match[0]):04X}_", text)


def set_text(piece: Element, text: str) -> None:
    piece.text = escaped(text)
    if text != text.strip() or "\n" in text:
        piece.set(_SPACE, "preserve")


@dataclass(eq=False, slots=True)
class Cell:
    sheet: "Sheet"
    row: int
    column: int
    element: Element
    value: Value = None
    formula: str | None = None
    """Without its `=`."""

    def __str__(self) -> str:
        return f"{self.sheet.name}!{address(self.row, self.column)}"

    @property
    def style(self) -> int:
        return int(self.element.get("s", 0))

    @style.setter
    def style(self, number: int) -> None:
        if number != self.style:
            self.element.set("s", str(number))

    @property
    def filled(self) -> bool:
        return self.formula is not None or self.value not in (None, "")

    @property
    def array(self) -> Area | None:
        """The cells that an array formula fills."""
        formula = self.element.find("{*}f") if self.formula is not None else None
        is_array = formula is not None and formula.get("t") in ("array", "dataTable")
        return Area.parse(formula.get("ref")) if formula is not None and is_array else None

    def put(self, value: Value) -> None:
        """Make it a constant."""
        if isinstance(value, str) and len(value) > _MAX_TEXT:
            raise WorkbookError(f"A cell holds {_MAX_TEXT} characters at most, and {self} would get more.")
        self._clear()
        if isinstance(value, str) and not isinstance(value, Fault):
            # The text goes in the cell itself, so the list of texts that other cells share is not disturbed.
            self.element.set("t", "inlineStr")
            set_text(add(add(self.element, "is"), "t"), value)
            self.value = value
        else:
            self.put_result(value)

    def put_formula(self, formula: str) -> None:
        self._clear()
        add(self.element, "f").text = self.formula = formula

    def reword(self, formula: str) -> None:
        """Change the formula's text, and keep its kind and its saved result."""
        if formula != self.formula:
            self.unshare()
            self.element.find("{*}f").text = self.formula = formula

    def put_result(self, value: Value) -> None:
        """Set the saved value, and keep any formula."""
        self.value = value
        for old in self.element.findall("{*}v") + self.element.findall("{*}is"):
            self.element.remove(old)
        self.element.attrib.pop("t", None)
        if value is None:
            return
        saved = make(self.element, "v")
        self.element.insert(int(self.formula is not None), saved)
        if isinstance(value, str | bool):
            self.element.set("t", "e" if isinstance(value, Fault) else "str" if isinstance(value, str) else "b")
        saved.text = escaped(value) if isinstance(value, str) else repr(float(value)).removesuffix(".0")

    def unshare(self) -> None:
        """Cells filled with one formula store it once. Before one of them changes, each gets its own copy."""
        formula = self.element.find("{*}f") if self.formula is not None else None
        if formula is not None and formula.get("t") == "shared":
            for member in self.sheet.shared.pop(formula.get("si")):
                own = member.element.find("{*}f")
                own.text = member.formula
                for attribute in ("t", "si", "ref"):
                    own.attrib.pop(attribute, None)

    def _clear(self) -> None:
        self.unshare()
        self.sheet.release(self)
        self.sheet.touched.add(self)
        self.sheet.lost_formula |= self.formula is not None
        self.sheet.edited.setdefault(self, self.value)
        del self.element[:]
        for attribute in ("t", "cm", "vm"):
            self.element.attrib.pop(attribute, None)
        self.value = self.formula = None


class Sheet:
    def __init__(self, name: str, part: str, root: Element, strings: list[str], epoch: datetime) -> None:
        self.name, self.part, self.root = name, part, root
        self.rows: dict[int, Element] = {}
        self.cells: dict[tuple[int, int], Cell] = {}
        self.shared: dict[str, list[Cell]] = defaultdict(list)
        self.touched: set[Cell] = set()
        """Cells that changed, or whose formula may give something else, since the last calculation."""
        self.released: set[int] = set()
        """Shared texts that some cell no longer uses."""
        self.edited: dict[Cell, Value] = {}
        """Cells that were written to, and what they held before."""
        self.results: dict[Cell, Value] = {}
        """Formulas whose saved result changed, and what it was before."""
        self.moved = self.shifted = False
        """Whether rows or columns have moved at all, and since the last calculation."""
        self.lost_formula = self._out_of_order = False
        self.protected = any(lock.get("sheet") in ("1", "true") for lock in root.iterfind("{*}sheetProtection"))
        self._blocks: list[tuple[Area, str]] | None = None
        self._strings, self._epoch = strings, epoch
        row = 0
        for line in root.iterfind("{*}sheetData/{*}row"):
            row, column = int(line.get("r", row + 1)), 0
            self.rows[row] = line
            for element in line.iterchildren("{*}c"):
                letters = element.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                self.cells[row, column] = self._read(Cell(self, row, column, element))
        for members in self.shared.values():
            first = next(member for member in members if member.formula)
            for member in members:
                down = copied(str(first.formula), "row", member.row - first.row)
                member.formula = copied(down, "column", member.column - first.column)

    def _read(self, cell: Cell) -> Cell:
        kind = cell.element.get("t")
        for child in cell.element:
            if (name := tag(child)) == "f":
                cell.formula = child.text or ""
                if child.get("t") == "shared":
                    self.shared[child.get("si")].append(cell)
            elif name == "is":
                cell.value = text_of(child)
            elif name == "v" and (child.text or kind == "str"):
                cell.value = self._value(child.text or "", kind)
        return cell

    def _value(self, text: str, kind: str | None) -> Value:
        match kind:
            case "s":
                return self._strings[int(text)]
            case "str" | "inlineStr":
                return str(unescape(text))
            case "e":
                return Fault(text)
            case "b":
                return text in ("1", "true")
            case "d":
                return float(to_excel(datetime.fromisoformat(text).replace(tzinfo=None), self._epoch))
        return int(text) if text.isdigit() else float(text)

    def value(self, row: int, column: int) -> Value:
        return cell.value if (cell := self.cells.get((row, column))) else None

    def formula(self, row: int, column: int) -> str | None:
        return cell.formula if (cell := self.cells.get((row, column))) else None

    def cell(self, row: int, column: int) -> Cell:
        """The cell, made with the style of its row or column if it is not there."""
        if (row, column) not in self.cells:
            cell = self.cells[row, column] = Cell(self, row, column, make(self.root, "c", r=address(row, column)))
            line, look = self.rows.get(row), self.column_look(column)
            if line is not None and line.get("customFormat") in ("1", "true"):
                cell.style = int(line.get("s", 0))
            elif look is not None:
                cell.style = int(look.get("style", 0))
            self._out_of_order = True
        return self.cells[row, column]

    def column_look(self, column: int) -> Element | None:
        looks = self.root.iterfind("{*}cols/{*}col")
        return next((look for look in looks if int(look.get("min")) <= column <= int(look.get("max"))), None)

    def formulas(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.formula is not None]

    def merged(self) -> list[Area]:
        return [Area.parse(merge.get("ref")) for merge in self.root.iterfind("{*}mergeCells/{*}mergeCell")]

    def blocks(self) -> list[tuple[Area, str]]:
        """The groups of cells that are one thing, and what each is."""
        if self._blocks is None:
            arrays = [area for cell in self.formulas() if (area := cell.array) and not area.single]
            self._blocks = [(a, "merged cells") for a in self.merged()] + [(a, "array formula in") for a in arrays]
        return self._blocks

    def replace_cells(self, cells: dict[tuple[int, int], Cell]) -> None:
        self.cells, self._blocks = cells, None
        self.moved = self.shifted = True

    def release(self, cell: Cell) -> None:
        if cell.element.get("t") == "s" and cell.value is not None:
            self.released.add(int(cell.element.findtext("{*}v")))

    def store(self) -> None:
        """Put the rows and cells into the XML in their present order."""
        if not (self.moved or self._out_of_order):
            return
        by_row = {row: list(places) for row, places in groupby(sorted(self.cells), key=lambda place: place[0])}
        data = self.root.find("{*}sheetData")
        lines = {row: self.rows.get(row) for row in sorted({*self.rows, *by_row})}
        kept = set(lines.values())
        for line in [line for line in data if line not in kept]:
            data.remove(line)
        for row, line in lines.items():
            line = make(data, "row") if line is None else line
            data.append(line)
            line.set("r", str(row))
            elements = [self.cells[place].element for place in by_row.get(row, ())]
            if elements != line.findall("{*}c"):
                line.attrib.pop("spans", None)
                line[:] = elements + line.findall("{*}extLst")
            for place, element in zip(by_row.get(row, ()), elements, strict=True):
                element.set("r", address(*place))
        columns = [column for _, column in self.cells] or [1]
        used = Area(min(by_row, default=1), min(columns), max(by_row, default=1), max(columns))
        for dimension in self.root.iterfind("{*}dimension"):
            dimension.set("ref", str(used))
