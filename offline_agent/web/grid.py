"""A changed table as rows for a grid: those that changed, or the whole sheet with the changes marked in it."""

from collections.abc import Sequence
from typing import Any

from offline_agent.review import RowChange, TableChange


def in_order(table: TableChange) -> list[tuple[float, RowChange]]:
    """Each row with its place in the new sheet. A removed one lies between the rows that were its neighbours."""
    added = sorted(row.after for row in table.rows if row.change == "added" and row.after)
    placed = [(float(row.after), row) for row in table.rows if row.after]
    passed = 0
    for gone, row in enumerate(row for row in table.rows if row.change == "removed"):
        place = (row.before or 0) - gone
        while passed < len(added) and added[passed] < place + passed:
            passed += 1
        placed.append((place + passed - 0.5, row))
    return sorted(placed, key=lambda pair: pair[0])


def marked(table: TableChange, row: RowChange, cells: Sequence[Any] | None = None) -> dict[str, Any]:
    if row.change == "removed":
        return {"number": row.before, "change": "removed", "cells": _under_new_columns(table, row.values)}
    was = {cell.position: cell.before for cell in row.cells}
    return {"number": row.after, "change": row.change, "cells": cells or row.values, "was": was}


def merged(table: TableChange, rows: Sequence[tuple[int, list[Any]]], *, first: bool, last: bool) -> list[Any]:
    """One page of the new sheet, with its marks and the rows that were removed from there."""
    ordered = in_order(table)
    changed = {row.after: row for _, row in ordered if row.after}
    start, end = (rows[0][0] - 1, rows[-1][0]) if rows else (0, 0)
    shown: list[tuple[float, Any]] = [
        (number, marked(table, changed[number], cells) if number in changed else {"number": number, "cells": cells})
        for number, cells in rows
    ]
    gone = [(at, row) for at, row in ordered if not row.after and (first or at > start) and (last or at < end)]
    # Where more went than a page holds, they are only counted: the list of changed rows has them all.
    if len(gone) > max(len(rows), 100):
        shown.append((gone[0][0], {"gap": len(gone)}))
    else:
        shown += [(at, marked(table, row)) for at, row in gone]
    return [row for _, row in sorted(shown, key=lambda pair: pair[0])]


def _under_new_columns(table: TableChange, values: list[str]) -> list[str]:
    if table.change == "removed" or not (table.added_columns or table.removed_columns or table.columns_reordered):
        return values
    by_name = dict(zip(table.columns_before, values, strict=False))
    return [by_name.get(name, "") for name in table.columns]
