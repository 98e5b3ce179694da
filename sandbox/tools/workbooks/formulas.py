"""From a formula as people say it, such as `=[Net]*0.2`, to one that a cell can hold."""

import re

from openpyxl.utils.formulas import FORMULAE

from .areas import Corner
from .book import listed
from .expressions import parse
from .package import WorkbookError
from .table import SheetTable
from .tokens import Place, Token, copied, joined, places, tokens

_NEWER = {
    *("CONCAT", "TEXTJOIN", "TEXTBEFORE", "TEXTAFTER", "IFS", "IFNA", "SWITCH", "XOR", "MAXIFS", "MINIFS", "XLOOKUP"),
    *("XMATCH", "DAYS", "ISOWEEKNUM", "NUMBERVALUE", "STDEV.S", "STDEV.P", "VAR.S", "VAR.P", "RANK.EQ", "RANK.AVG"),
    *("PERCENTILE.INC", "PERCENTILE.EXC", "QUARTILE.INC", "QUARTILE.EXC", "MODE.SNGL", "CEILING.MATH", "FLOOR.MATH"),
}
"""A file spells these with a prefix."""
_OF_ONE_RANGE = re.compile(r"SUM|AVERAGE|MIN|MAX|MEDIAN|COUNTA?|COUNTBLANK|PRODUCT|(STDEV|VAR|MODE).*")
_RANGE_ARGUMENTS = {
    r"(SUM|AVERAGE)IF": (0, 2),
    r"COUNTIFS?": range(0, 255, 2),
    r"(SUM|AVERAGE|MIN|MAX)IFS": (0, *range(1, 255, 2)),
    r"LARGE|SMALL|INDEX|PERCENTILE.*|QUARTILE.*": (0,),
    r"RANK.*|X?MATCH|SUBTOTAL": (1,),
    r"XLOOKUP": (1, 2),
    r"SUMPRODUCT|CORREL|SLOPE|INTERCEPT": range(255),
}


def is_formula(value: object) -> bool:
    return isinstance(value, str) and value.startswith("=") and len(value) > 1


def for_cell(table: SheetTable, text: str, row: int | None) -> str:
    """A heading in brackets is the cell in `row`. With no row, or where a range is due, it is the whole column."""
    words = tokens(text[1:].strip())
    where = places(words)
    formula = joined([_translated(table, words, where, index, row) for index in range(len(words))])
    try:
        parse(formula)
    except ValueError as error:
        raise WorkbookError(f"{text} is not a formula: {error}. One looks like =ROUND([Net]*0.2, 2).") from None
    return formula


def for_records(table: SheetTable, text: str) -> str:
    """The formula for the first record. One like `=C5*D5` is taken as written for row 5."""
    cells = [word.corners[0] for word in tokens(text) if len(word.corners) == 1 and not word.prefix]
    inside = [cell.row for cell in cells if not cell.row_fixed and table.area.holds(cell.row, cell.column)]
    row = max(inside, default=table.rows[0])
    pinned = joined([_pinned(table, word, row) for word in tokens(text)])
    return copied(for_cell(table, pinned, row), "row", table.rows[0] - row)


def _pinned(table: SheetTable, word: Token, row: int) -> Token:
    """A rate outside the records, or a range of them all, is the same for each record, with or without its `$`."""
    if word.kind != "cells" or not word.corners[0].row:
        return word
    area, records = word.area, table.area
    own = table.book.sheets_of(word, table.sheet.name) == [table.sheet]
    elsewhere = not own and (area.top, area.bottom) != (row, row)
    whole = area.top <= records.top < records.bottom <= area.bottom
    if elsewhere or (own and (whole or not area.meets(records))):
        return word.to(*(corner._replace(row_fixed=True) for corner in word.corners))
    return word


def _translated(table: SheetTable, words: tuple[Token, ...], where: list[Place], index: int, row: int | None) -> Token:
    word, book = words[index], table.book
    if word.prefix and not book.sheets_of(word, None):
        there = listed([sheet.name for sheet in book.sheets])
        raise WorkbookError(f"{book.name} has no sheet {word.sheets[0]!r}: it has {there}.")
    if word.kind == "call":
        if word.function not in FORMULAE and word.function not in _NEWER and word.function != "DATEDIF":
            raise WorkbookError(f"{word.function} is not a function that can be written here: use an English name.")
        return word._replace(text="_xlfn." * (word.function in _NEWER) + word.function + "(")
    known = word.text.upper() in ("TRUE", "FALSE") or book.meaning(word, table.sheet.name) or book.table_of(word)
    if word.kind not in ("field", "name") or known:
        return word
    owner = SheetTable(book, book.sheets_of(word, None)[0]) if word.prefix else table
    column = owner.column(re.sub(r"(?s)^[^\[]*\[(?:@\[(.*)\]|@?(.*))\]$", lambda m: m[1] or m[2], word.text))
    if row is None or owner.sheet is not table.sheet or _wants_range(words, where, index):
        return word.to(*(Corner(end, column, True, True) for end in owner.rows))
    return word.to(Corner(row, column))


def _wants_range(words: tuple[Token, ...], where: list[Place], index: int) -> bool:
    place = where[index]
    if _OF_ONE_RANGE.fullmatch(place.function):
        return sum(at.call == place.call and word.kind != "space" for word, at in zip(words, where, strict=True)) == 1
    return any(re.fullmatch(name, place.function) and place.argument in at for name, at in _RANGE_ARGUMENTS.items())


def number_format(table: SheetTable, formula: str) -> str:
    """That of the formula's inputs, where the result is of their kind: money times a count is money."""
    words = tokens(formula)
    inputs = [(at, word.area.left) for at, word in enumerate(words) if word.kind == "cells" and not word.prefix]
    held = [(at, *table.holds(column)) for at, column in inputs]
    calls = {word.function for word in words if word.kind == "call"}
    if dated := [code for _, holds, code in held if holds == "date"]:
        stays = len(dated) == 1 and calls <= {"EDATE", "EOMONTH", "WORKDAY", "MIN", "MAX"}
        return dated[0] if stays else "General"
    if calls & {"DATE", "TODAY"} and words[0].kind == "call" and not any(word.text == "-" for word in words):
        return "yyyy-mm-dd" if words[0].function in ("DATE", "TODAY") else "General"
    amounts = [(at, code) for at, holds, code in held if holds == "number" and "%" not in code and "." in code]
    amounts += [(at, code) for at, holds, code in held if holds == "number" and re.search(r'[$€£¥"]', code)]
    ratio = any("/" in [word.text for word in words[:at]] for at, _ in amounts)
    counts = any(re.match("COUNT|RANK|LEN|X?MATCH|.LOOKUP", call) for call in calls)
    return amounts[0][1] if amounts and not ratio and not counts else "General"
