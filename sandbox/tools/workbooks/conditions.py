"""Picking records: by their row number, or by a condition on a column."""

import unicodedata
from collections.abc import Callable
from datetime import datetime, time
from typing import Any

from .book import folded, listed
from .operands import COMPARISONS
from .package import WorkbookError
from .table import SheetTable
from .values import comparable, kind, spelled, typed, usual_kind

Where = Any
"""A row's number, a condition such as `("Qty", ">", 5)`, a list of numbers, or a list of conditions that all hold."""
_SIGNS = {"==": "=", "is": "=", "!=": "<>", "is not": "<>"}
_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "contains": lambda text, part: part in text,
    "starts with": str.startswith,
    "ends with": str.endswith,
}
_KINDS = ("number", "date", "text", "truth", None)


def sort_key(value: Any) -> tuple[int, str, Any]:
    """Numbers, dates, then text, in which case and accents come second."""
    if kind(value) == "text":
        letters = unicodedata.normalize("NFKD", folded(value))
        return _KINDS.index("text"), "", ("".join(c for c in letters if not unicodedata.combining(c)), letters)
    if kind(value) == "number":
        return 0, "", float(f"{value:.15g}")
    return _KINDS.index(kind(value)), type(value).__name__, value if kind(value) else 0


def rows_where(table: SheetTable, where: Where) -> list[int]:
    """At least one row."""
    if isinstance(where, dict):
        where = [(column, "=", value) for column, value in where.items()]
    several = isinstance(where, list | tuple | range) and bool(where) and not isinstance(where[0], str)
    parts = list(where) if several else [where]
    if all(str(part).isdecimal() for part in parts):
        if missing := sorted(set(map(int, parts)) - set(table.body)):
            held = "its data are in rows {} to {}".format(*table.rows) if table.body else "it has none"
            raise WorkbookError(f"Row {missing[0]} of {table.sheet.name} is not a row of data: {held}.")
        return sorted(set(map(int, parts)))
    found = set(table.body)
    for part in parts:
        found &= _matching(table, part)
    if not found:
        raise WorkbookError(f"No row of {table.sheet.name} meets all of {parts}.")
    return sorted(found)


def _matching(table: SheetTable, condition: Any) -> set[int]:
    if not isinstance(condition, list | tuple) or len(condition) not in (2, 3):
        raise WorkbookError(f"{condition!r} is not a row's number, or a condition such as ('Qty', '>', 5).")
    column, word = table.column(condition[0]), folded(condition[1])
    values, wanted = table.values(column), condition[2] if len(condition) == 3 else None
    if word == "except":  # Unlike "not contains", it must leave out a row, or a slip in the text would go unseen.
        return set(table.body) - _matching(table, (condition[0], "contains", wanted))
    word = _SIGNS.get(word, word).removeprefix("is ")
    test = {"<>": "=", "not contains": "contains"}.get(word, word.removeprefix("not "))
    if test == "empty" or (test == "=" and wanted in (None, "")):
        hits = [not spelled(value).strip() for value in values]
    elif test in _TEXT_TESTS:
        hits = [_TEXT_TESTS[test](folded(spelled(value)), folded(spelled(wanted))) for value in values]
    elif test in COMPARISONS or test == "in":
        options = wanted if test == "in" and isinstance(wanted, list | tuple | set) else [wanted]
        each = [_compared(table, column, values, "=" if test == "in" else test, option) for option in options]
        hits = [any(found[at] for found in each) for at in range(len(values))]
    else:
        known = ["=", "!=", "<", "<=", ">", ">=", *_TEXT_TESTS, "not contains", "in", "not in", "empty", "not empty"]
        raise WorkbookError(f"{condition[1]!r} is not a comparison: use one of {listed(known)}.")
    rows = {row for row, hit in zip(table.body, hits, strict=True) if hit == (test == word)}
    if not rows:
        there = listed(list(dict.fromkeys(spelled(value)[:40] for value in values)), 12) or "no values"
        said = " ".join([table.headings[column], str(condition[1]), *map(repr, condition[2:])])
        raise WorkbookError(f"No row of {table.sheet.name} has {said}: that column has {there}.")
    return rows


def _compared(table: SheetTable, column: int, values: list[Any], sign: str, wanted: Any) -> list[bool]:
    if sign == "=" and table.holds(column)[0] == "text":  # The accounts 4000.10 and 4000.1 are two.
        exact = [folded(spelled(value)) == folded(spelled(wanted)) for value in values]
        if any(exact) or isinstance(wanted, str):
            return exact
    values = comparable(values)
    holds = usual_kind(values)
    target = spelled(wanted) if holds == "text" else typed(wanted, holds, table.holds(column)[1].strip("@"))
    if sign != "=" and holds and kind(target) != holds:
        raise WorkbookError(f"{table.headings[column]} holds {holds}s, which cannot be compared with {wanted!r}.")
    if isinstance(target, datetime) and target.time() == time():  # A day stands for the whole of it.
        values = [datetime.combine(v.date(), time()) if isinstance(v, datetime) else v for v in values]
    limit = sort_key(target)
    return [found[:2] == limit[:2] and COMPARISONS[sign](found, limit) for found in map(sort_key, values)]
