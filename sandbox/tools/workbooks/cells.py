"""Changing what cells hold, and how they look."""

import re
from copy import deepcopy
from itertools import accumulate
from typing import Any

from openpyxl.utils.escape import unescape
from tables import ALL_SHEETS

from . import formulas, named
from .areas import Corner, address
from .book import Book, listed
from .conditions import Where, rows_where
from .editing import File, counted, editing, editing_table
from .evaluate import Evaluator
from .filling import fit_column
from .operands import BeyondError
from .package import Element, WorkbookError
from .sheet import Cell, Fault, runs, set_text, text_of
from .table import SheetTable
from .tokens import Token, copied, rewritten, tokens
from .values import kind, refuse_if_fixed, shown, spelled, typed, write

_FILLS = {
    "yellow": "FFFF00",
    "green": "C6EFCE",
    "red": "FFC7CE",
    "orange": "FCD5B4",
    "blue": "BDD7EE",
    "purple": "D9C3F0",
    "grey": "D9D9D9",
    "gray": "D9D9D9",
}
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"  # of a script that has spaces between its words


def set_cell(path: File, cell: str, value: Any, sheet: str | None = None) -> None:
    """Set a cell such as `B4` or `Summary!B4`. A value that starts with `=` is a formula, and `'=` is text."""
    words = tokens(str(cell).strip())
    if len(words) != 1 or len(words[0].corners) != 1:
        raise WorkbookError(f"{cell!r} is not a cell such as B4: use set_where to pick cells by a heading.")
    row, column = words[0].corners[0][:2]
    with editing_table(path, next(iter(words[0].sheets), sheet)) as table:
        book, target = table.book, table.sheet.cell(row, column)
        before = f"={target.formula}" if target.formula else spelled(shown(book, target))
        in_record = table.area.holds(row, column)
        if formulas.is_formula(value):
            _put_formula(book, target, formulas.for_cell(table, value, row if in_record else None))
        else:
            own = kind(shown(book, target)) if not in_record and kind(target.value) != "text" else None
            holds = table.holds(column)[0] if in_record else own
            write(book, target, typed(_literal(value), holds, book.styles.code(target.style)))
        named.set_total(book, table.sheet, row, column)
        now = f"={target.formula}" if target.formula else spelled(shown(book, target))
        book.summary = f"Set {target} to {now!r}" + (f", from {before!r}." if before else ".")


def set_where(path: File, column: str, value: Any, where: Where = None, sheet: str | None = None) -> None:
    """Set a column in the rows that `where` picks, or in all.

    A formula over other columns, such as `=[Qty]*[Price]`, is written as one. A formula over the column itself, such
    as `=[Price]*1.1`, is worked out once.
    """
    with editing_table(path, sheet) as table:
        book, line = table.book, table.column(column)
        cells = [table.sheet.cell(row, line) for row in (table.body if where is None else rows_where(table, where))]
        if formulas.is_formula(value):
            _set_by_formula(table, cells, formulas.for_records(table, value))
        else:
            constant = table.typed(line, _literal(value))
            for cell in cells:
                write(book, cell, constant)
        book.summary = f"Set {table.headings[line]} in {counted(len(cells), 'row')} of {table.sheet.name}."


def clear_column(path: File, column: str, sheet: str | None = None) -> None:
    """Empty a column's records. Its heading and its look stay."""
    set_where(path, column, None, sheet=sheet)


def _literal(value: Any) -> Any:
    return value[1:] if isinstance(value, str) and value.startswith("'=") else value


def _put_formula(book: Book, cell: Cell, formula: str) -> None:
    refuse_if_fixed(book, cell)
    cell.put_formula(formula)
    if book.styles.code(cell.style) == "@":  # Excel would show the formula as text once it is edited.
        cell.style = book.styles.with_code(cell.style, "General")


def _set_by_formula(table: SheetTable, cells: list[Cell], first: str) -> None:
    book, evaluator, top = table.book, Evaluator(table.book), table.rows[0]
    own = [w.area for w in tokens(first) if w.corners and book.sheets_of(w, table.sheet.name) == [table.sheet]]
    circular = any(area.holds(top, cell.column) for area in own for cell in cells[:1])
    # Raising the prices leaves a missing one missing, unless the formula has a case for that.
    decides = any(word.kind == "call" and word.function.startswith("IF") for word in tokens(first))
    results = {}
    for cell in cells:
        formula = copied(first, "row", cell.row - top)
        if not circular or cell.formula:
            formula = _around(formula, cell)
            if not _only_reordered(cell.formula or "", formula):
                _put_formula(book, cell, formula)
        elif cell.filled or decides:
            try:
                results[cell] = evaluator.result(Cell(cell.sheet, cell.row, cell.column, cell.element, None, formula))
            except BeyondError:
                raise WorkbookError(f"={formula} cannot be worked out here: put it in a new column.") from None
            if isinstance(results[cell], Fault):
                raise WorkbookError(f"={formula} gives {results[cell]}, since {cell} holds {cell.value!r}.")
    for cell, result in results.items():
        refuse_if_fixed(book, cell)
        cell.put(float(f"{result:.15g}") if isinstance(result, float) else result)


def _only_reordered(old: str, new: str) -> bool:
    """Whether both are one product, or one sum, of the same cells."""
    ours, theirs = (re.sub(r"[()\s]", "", formula) for formula in (old, new))
    sign = "*" if "*" in ours else "+"
    terms = sorted(ours.split(sign))
    return all(re.fullmatch(r"[A-Z]{1,3}\d+", term) for term in terms) and terms == sorted(theirs.split(sign))


def _around(formula: str, cell: Cell) -> str:
    """`=[Amount]*2` on a cell with `=C2*D2` gives `=(C2*D2)*2`."""

    def inlined(word: Token) -> Token:
        is_own = not word.prefix and word.corners == (Corner(cell.row, cell.column),)
        return Token("text", f"({cell.formula})") if is_own and cell.formula else word

    return rewritten(formula, "cells", inlined)


def replace_text(
    path: File, old: str, new: str, column: str | None = None, sheet: str | None = None, inside_words: bool = False
) -> None:
    """Replace whole words in the text of cells, keeping their fonts. The sheet `*` stands for all of them."""
    if not (old := str(old)):
        raise WorkbookError("Say which text to replace.")
    before, after = (not inside_words and re.match(_LETTER, end) for end in (old[0], old[-1]))
    pattern = re.compile(f"(?<!{_LETTER})" * bool(before) + re.escape(old) + f"(?!{_LETTER})" * bool(after))
    with editing(path) as book:
        sheets = book.sheets if sheet == ALL_SHEETS else [book.sheet(sheet)]
        cells = [cell for one in sheets for cell in one.cells.values()]
        if column is not None:
            table = SheetTable(book, sheets[0])
            cells = [table.sheet.cell(row, table.column(column)) for row in table.body]
        texts = [cell for cell in cells if cell.formula is None and kind(cell.value) == "text"]
        if not (found := [cell for cell in texts if pattern.search(str(cell.value))]):
            near = list(dict.fromkeys(str(c.value)[:60] for c in texts if old.casefold() in str(c.value).casefold()))
            hint = f"it has {listed(near, 5)}" if near else f"the sheets are {listed([s.name for s in book.sheets])}"
            raise WorkbookError(f"No cell of {', '.join(one.name for one in sheets)} has the words {old!r}: {hint}.")
        for cell in found:
            _replace(book, cell, pattern, str(new))
        book.summary = f"Replaced {old!r} with {new!r} in {counted(len(found), 'cell')}."
        for other in book.sheets:
            left = (c for c in other.cells.values() if c not in other.edited and (c.formula or kind(c.value) == "text"))
            if still := next((cell for cell in left if pattern.search(cell.formula or str(cell.value))), None):
                book.notes.append(f"It is still in {'the formula in ' * bool(still.formula)}{still}.")


def _replace(book: Book, cell: Cell, pattern: re.Pattern[str], new: str) -> None:
    shared = cell.element.get("t") == "s"
    string = deepcopy(book.strings[int(cell.element.findtext("{*}v"))] if shared else cell.element.find("{*}is"))
    write(book, cell, pattern.sub(lambda _: new, str(cell.value)))
    if string is not None and string.find("{*}r") is not None and cell.element.find("{*}is") is not None:
        _replace_in_runs(string, pattern, new)
        cell.element.find("{*}is")[:] = string.findall("{*}t") + string.findall("{*}r")


def _replace_in_runs(string: Element, pattern: re.Pattern[str], new: str) -> None:
    """The new text takes the font in which the old one starts."""
    letters, pieces = list(text_of(string)), runs(string)
    for match in pattern.finditer(text_of(string)):
        letters[match.start() : match.end()] = [new] + [""] * (len(match[0]) - 1)
    ends = list(accumulate(len(unescape(piece.text or "")) for piece in pieces))
    for piece, start, end in zip(pieces, [0, *ends], ends, strict=False):
        set_text(piece, "".join(letters[start:end]))


def format_cells(
    path: File,
    column: str | None = None,
    where: Where = None,
    bold: bool | None = None,
    fill: str | None = None,
    number_format: str | None = None,
    sheet: str | None = None,
) -> None:
    """Format a column, the rows that `where` picks, or the cells where both meet. With neither, the headings.

    `fill` is a colour's name, or six hexadecimal digits. `number_format` is a code such as `#,##0.00`.
    """
    rgb = fill and _FILLS.get(fill.strip().lower(), fill.strip().removeprefix("#").upper())
    if rgb and not re.fullmatch(r"[0-9A-F]{6}", rgb):
        raise WorkbookError(f"{fill!r} is not a colour: use six hexadecimal digits, or {listed(list(_FILLS))}.")
    if number_format and not _is_format(number_format):
        raise WorkbookError(f"{number_format!r} is not a number format such as 0.00, #,##0, 0% or yyyy-mm-dd.")
    if bold is None and not rgb and not number_format:
        raise WorkbookError("Say how to format the cells: with bold, fill or number_format.")
    with editing_table(path, sheet) as table:
        styles, columns = table.book.styles, [table.column(column)] if column else table.columns
        whole = [*table.body, *table.totals] if column else [table.header or table.top]
        rows = whole if where is None else [int(where)] if str(where).isdecimal() else rows_where(table, where)
        for cell in [table.sheet.cell(row, line) for row in rows for line in columns]:
            if table.sheet.protected:
                raise WorkbookError(f"{table.sheet.name} is protected: unprotect it first.")
            cell.style = cell.style if bold is None else styles.with_bold(cell.style, bold)
            cell.style = styles.with_fill(cell.style, rgb) if rgb else cell.style
            cell.style = styles.with_code(cell.style, number_format) if number_format else cell.style
        if number_format and column:
            fit_column(table, columns[0])
        start = address(min(rows, default=table.top), min(columns, default=1))
        table.book.summary = (
            f"Formatted {counted(len(rows) * len(columns), 'cell')} of {table.sheet.name}, from {start}."
        )


def _is_format(code: str) -> bool:
    bare = re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].|AM/PM|General|E[-+]', "0", code)
    return bool(re.fullmatch(r"(?i)[^a-z\"\[\]]*(?:[ymdhs][^a-z\"\[\]]*)*", bare)) and bare.count(";") < 4
