"""Working out one formula from the values that its cells now have."""

import math
import operator
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from .areas import LAST, Area
from .book import Book
from .expressions import Node, parse
from .functions import FUNCTIONS
from .operands import COMPARISONS, BeyondError, Block, FaultError, Operand, block, compare, number, single, text, truth
from .sheet import Cell, Fault, Sheet, Value
from .tokens import Token, field_parts, tokens

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}
_SUBTOTALS = ("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP")
_LOOKUPS = {"VLOOKUP", "XLOOKUP", "MATCH", "INDEX"}
_MAX_READS = 8_000_000  # Some seconds' worth. A SUMIF in each of 100,000 rows is left to a spreadsheet program.
_FIRST_SURE_DAY = 61  # Excel counts a 29 February 1900, and other programs do not.


class Evaluator:
    """Good for one calculation: it keeps the ranges that it has read."""

    def __init__(self, book: Book) -> None:
        self._book, self._reads = book, 0
        self._blocks: dict[tuple[Sheet, Area], Block] = {}
        places = [place for sheet in book.sheets for place in sheet.cells] or [(1, 1)]
        self._ends = max(row for row, _ in places), max(column for _, column in places)

    def result(self, cell: Cell) -> Value:
        """Raises BeyondError where it is not sure."""
        array = cell.array
        try:
            if array and not array.single:
                raise BeyondError
            found = self._safely(lambda: single(self._value(parse(str(cell.formula)), cell, array is not None)))
        except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise BeyondError from error  # a wrong number of arguments, the root of -1, and so on
        if isinstance(found, Block) or (isinstance(found, float) and not math.isfinite(found)):
            raise BeyondError
        return 0 if found is None else found + 0.0 if isinstance(found, float) else found

    def areas(self, word: Token, cell: Cell) -> list[tuple[Sheet, Area]]:
        """The cells that a reference, or a column of a named table, stands for."""
        if word.kind == "cells":
            return [(sheet, word.area) for sheet in self._book.sheets_of(word, cell.sheet.name)]
        table = self._book.table_of(word, cell.sheet, cell.row, cell.column)
        area = table.cells(field_parts(word)[1] if word.kind == "field" else [], cell.row) if table else None
        return [(table.sheet, area)] if table and area else []

    def _safely(self, compute: Callable[[], Operand]) -> Operand:
        try:
            return compute()
        except FaultError as error:
            return Fault(error.args[0])
        except ZeroDivisionError:
            return Fault("#DIV/0!")

    def _value(self, node: Node, cell: Cell, arrays: bool) -> Operand:
        word = node.word
        if word.kind == "call":
            return self._safely(lambda: self._call(node, cell, arrays or word.function == "SUMPRODUCT"))
        if word.text == "{":
            return Block([[single(self._value(item, cell, arrays)) for item in row.operands] for row in node.operands])
        if word.kind == "sign":
            return self._operate(word.text, [self._value(operand, cell, arrays) for operand in node.operands], arrays)
        match word.kind:
            case "number":
                return float(word.text)
            case "text":
                return word.text[1:-1].replace('""', '"')
            case "error":
                return Fault(word.text)
            case "omitted":
                return Block([[None]])
            case "name" if word.text.upper() in ("TRUE", "FALSE"):
                return word.text.upper() == "TRUE"
            case "name" if meaning := self._book.meaning(word, cell.sheet.name):
                corners = [corner for part in tokens(meaning) for corner in part.corners]
                if any((c.row and not c.row_fixed) or (c.column and not c.column_fixed) for c in corners):
                    raise BeyondError
                return self._value(parse(meaning), cell, arrays)
        return self._block(*self._area(node, cell))

    def _area(self, node: Node, cell: Cell) -> tuple[Sheet, Area]:
        if node.operands or len(found := self.areas(node.word, cell)) != 1:
            raise BeyondError
        return found[0]

    def _block(self, sheet: Sheet, area: Area) -> Block:
        if area.single:
            return Block([[sheet.value(area.top, area.left)]])
        if (sheet, area) not in self._blocks:
            # One empty line more than is used, so that a test for empty cells still finds one.
            rows = range(area.top, max(area.top, min(area.bottom, self._ends[0] + 1)) + 1)
            columns = range(area.left, max(area.left, min(area.right, self._ends[1] + 1)) + 1)
            self._spend(len(rows) * len(columns))
            values = [[sheet.value(row, column) for column in columns] for row in rows]
            self._blocks[sheet, area] = Block(values, rows[-1] < area.bottom or columns[-1] < area.right)
        return self._blocks[sheet, area]

    def _spend(self, reads: int) -> None:
        if self._reads + reads > _MAX_READS:
            raise BeyondError
        self._reads += reads

    def _operate(self, sign: str, operands: list[Operand], arrays: bool) -> Operand:
        blocks = [block(operand) for operand in operands]
        sizes = {found.size for found in blocks} - {(1, 1)}
        if not sizes or not arrays:
            return self._safely(lambda: _apply(sign, *map(single, operands)))
        if len(sizes) > 1 or any(found.cut for found in blocks):
            raise BeyondError
        height, width = sizes.pop()
        self._spend(5 * height * width)
        lines = zip(*(found.flat * (height * width // len(found.flat)) for found in blocks), strict=True)
        flat = [block(self._safely(partial(_apply, sign, *values))).flat[0] for values in lines]
        return Block([flat[start : start + width] for start in range(0, len(flat), width)])

    def _call(self, node: Node, cell: Cell, arrays: bool) -> Operand:
        name, given = node.word.function, node.operands
        if name in ("ROW", "COLUMN"):
            area = self._area(given[0], cell)[1] if given else Area(cell.row, cell.column, cell.row, cell.column)
            if not area.single:
                raise BeyondError
            return area.top if name == "ROW" else area.left
        if name == "SUBTOTAL":
            code = int(number(self._value(given[0], cell, arrays)))
            return FUNCTIONS[_SUBTOTALS[code % 100 - 1]](*(self._shown(part, cell, code > 100) for part in given[1:]))
        if name in ("IF", "IFS", "IFERROR", "IFNA", "CHOOSE"):
            return _choose(name, [partial(self._value, operand, cell, arrays) for operand in given])
        operands = [self._value(operand, cell, arrays) for operand in given]
        if name not in _LOOKUPS:
            self._spend(sum(len(operand.flat) for operand in operands if isinstance(operand, Block)))
        if name in ("DATE", "YEAR", "MONTH", "DAY"):
            return self._calendar(name, *(int(number(operand)) for operand in operands))
        return FUNCTIONS[name](*operands)

    def _shown(self, node: Node, cell: Cell, without_hidden: bool) -> Block:
        """SUBTOTAL passes over other subtotals, and over rows that a filter hides."""
        sheet, area = self._area(node, cell)
        values = []
        for row, line in enumerate(self._block(sheet, area).rows, area.top):
            if row in sheet.rows and sheet.rows[row].get("hidden") in ("1", "true"):
                if not without_hidden:
                    raise BeyondError  # The file does not say whether it was a filter or the user who hid it.
                continue
            for column, value in enumerate(line, area.left):
                if "SUBTOTAL(" not in (sheet.formula(row, column) or "").upper():
                    values.append(value)
        return Block([values])

    def _calendar(self, name: str, *parts: int) -> int:
        if name == "DATE":
            year, month, day = parts
            first = datetime(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)
            days = (first - self._book.epoch).days + day - 1
        else:
            (days,) = parts
        if not _FIRST_SURE_DAY <= days <= 2 * LAST["row"]:
            raise BeyondError
        return days if name == "DATE" else int(getattr(self._book.epoch + timedelta(days), name.lower()))


def _choose(name: str, options: list[Callable[[], Operand]]) -> Operand:
    """Functions that work out only the argument that they pick."""
    if name == "IF":
        return options[1]() if truth(options[0]()) else options[2]() if len(options) > 2 else False
    if name == "IFS":
        pairs = zip(options[::2], options[1::2], strict=True)
        return next((value() for test, value in pairs if truth(test())), Fault("#N/A"))
    if name == "CHOOSE":
        index = int(number(options[0]()))
        return options[index]() if 0 < index < len(options) else Fault("#VALUE!")
    try:
        return single(options[0]())
    except FaultError as error:
        return options[1]() if name == "IFERROR" or error.args[0] == "#N/A" else Fault(error.args[0])


def _apply(sign: str, *operands: Value) -> Value:
    if len(operands) == 1:
        return operands[0] if sign == "+" else -number(operands[0]) if sign == "-" else number(operands[0]) / 100
    left, right = map(single, operands)
    if sign in COMPARISONS:
        return compare(sign, left, right)
    return text(left) + text(right) if sign == "&" else float(_ARITHMETIC[sign](number(left), number(right)))
