"""A changed table as rows for a grid: those that changed, or the whole sheet with the changes marked in it."""

from collections.abc import Iterator, Sequence
from typing import Any

from offline_agent.review import RowChange, TableChange

_MOST_REMOVED = 100  # on one page


class MarkedTable:
    def __init__(self, table: TableChange) -> None:
        self.table = table
        self._removed = list(_removed_in_place(table))
        self._by_number = {row.after: row for row in table.rows if row.after}
        placed: list[tuple[float, RowChange]] = [*self._removed, *self._by_number.items()]
        placed.sort(key=lambda pair: pair[0])
        self.places, self.changed = [at for at, _ in placed], [row for _, row in placed]

    def marked(self, row: RowChange, cells: Sequence[Any] | None = None) -> dict[str, Any]:
        if row.change == "removed":
            return {"number": row.before, "change": "removed", "cells": self._under_new_columns(row.values)}
        was = {cell.position: cell.before for cell in row.cells}
        return {"number": row.after, "change": row.change, "cells": cells or row.values, "was": was}

    def merged(self, rows: Sequence[tuple[int, list[Any]]], *, first: bool, last: bool) -> list[Any]:
        """One page of the new sheet, with its marks and the rows that were removed from there."""
        shown: list[tuple[float, Any]] = [
            (at, self.marked(self._by_number[at], cells) if at in self._by_number else {"number": at, "cells": cells})
            for at, cells in rows
        ]
        start, end = (rows[0][0] - 1, rows[-1][0]) if rows else (0, 0)
        gone = [(at, row) for at, row in self._removed if (first or at > start) and (last or at < end)]
        if len(gone) > _MOST_REMOVED:  # they are only counted: the list of changed rows has them
            shown.append((gone[0][0], {"gap": len(gone)}))
        else:
            shown += [(at, self.marked(row)) for at, row in gone]
        return [row for _, row in sorted(shown, key=lambda pair: pair[0])]

    def _under_new_columns(self, values: list[str]) -> list[str]:
        table = self.table
        if table.change == "removed" or not (table.added_columns or table.removed_columns or table.columns_reordered):
            return values
        by_name = dict(zip(table.columns_before, values, strict=False))
        return [by_name.get(name, "") for name in table.columns]


def _removed_in_place(table: TableChange) -> Iterator[tuple[float, RowChange]]:
    """Each removed row with a place in the new sheet, between the rows that were its neighbours."""
    added = sorted(row.after for row in table.rows if row.change == "added" and row.after)
    passed = 0
    for gone, row in enumerate(row for row in table.rows if row.change == "removed"):
        place = (row.before or 0) - gone
        while passed < len(added) and added[passed] < place + passed:
            passed += 1
        yield place + passed - 0.5, row
