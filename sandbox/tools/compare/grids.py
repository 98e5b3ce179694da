"""The difference between two tables, by row, column and cell."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from .findings import MAX_LISTED, MAX_PREVIEW, Finding, counted, loss, some
from .matching import CellRows, Formula, Pairs, Text, is_in_order, match_columns, match_rows

EMPTY = CellRows({})
_FIRST_ROWS = 3
# Whether a formula is the old one, spelled for where things are now. It gets both, each with its row and column.
Follows = Callable[[Formula, tuple[int, int], Formula, tuple[int, int]], bool]


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@dataclass
class Matched:
    """A table before and after, with its columns and rows paired."""

    old: CellRows
    new: CellRows

    @cached_property
    def columns(self) -> Pairs:
        return match_columns(self.old, self.new)

    @cached_property
    def rows(self) -> Pairs:
        return match_rows(self.old, self.new, self.columns)

    @cached_property
    def removed_rows(self) -> list[int]:
        return sorted(self.old.rows.keys() - set(self.rows.values()))

    @cached_property
    def removed_columns(self) -> list[int]:
        return sorted(set(self.old.filled_columns()) - set(self.columns.values()))

    @cached_property
    def added_columns(self) -> list[int]:
        return [column for column in self.new.filled_columns() if column not in self.columns]

    def cells(self) -> Iterator[tuple[str, tuple[int, int], str, tuple[int, int]]]:
        """Each cell that is in both: its old text and place, then its new ones."""
        for row, was in self.rows.items():
            old, new = self.old.rows[was], self.new.rows[row]
            for column, origin in self.columns.items():
                yield old[origin], (was, origin), new[column], (row, column)

    def change(self, follows: Follows | None = None) -> Finding:
        """The fields of a `TableChange`."""
        edits = {row: cells for row in self.rows if (cells := self._edits(row, follows))}
        added = [row for row in self.new.rows if row not in self.rows]
        filled = {row for row in self.rows if any(self.new.rows[row][column] for column in self.added_columns)}
        filled -= {self.new.header}  # that cell is the column's name
        removed, limit = self.removed_rows, MAX_LISTED if self.old.rows and self.new.rows else MAX_PREVIEW
        rows = [{"change": "removed", "before": at + 1, "values": self.old.rows[at]} for at in removed[:limit]]
        others = sorted({*edits, *added, *filled})
        rows += [self._row(at, edits.get(at, [])) for at in others[:limit]]
        body = [at for at in self.new.rows if at > self.new.header]
        return {
            "columns": [_name(self.new, column) for column in range(self.new.width)],
            "columns_before": [_name(self.old, column) for column in range(self.old.width)],
            "added_columns": [_name(self.new, column) for column in self.added_columns],
            "removed_columns": [_name(self.old, column) for column in self.removed_columns],
            "columns_reordered": not is_in_order(self.columns),
            "rows_reordered": not is_in_order(self.rows),
            "first_rows": {} if is_in_order(self.rows) else {at + 1: self.new.rows[at] for at in body[:_FIRST_ROWS]},
            "rows_added": sum(row != self.new.header for row in added),
            "rows_removed": sum(row != self.old.header for row in removed),
            "cells_changed": sum(map(len, edits.values())),
            "rows": rows,
            "rows_left_out": len(removed) + len(others) - len(rows),
        }

    def losses(self, where: str = "") -> Iterator[Finding]:
        if self.removed_rows:
            formulas = sum(isinstance(cell, Formula) for row in self.removed_rows for cell in self.old.rows[row])
            held = f", with {counted(formulas, 'formulas')}" * bool(formulas)
            yield loss("rows", f"lost {counted(len(self.removed_rows), 'rows')}{where}{held}", collateral=False)
        if names := [_name(self.old, column) for column in self.removed_columns]:
            yield loss("columns", f"lost the column{'s' * (len(names) > 1)} {some(names)}{where}", collateral=False)

    def _edits(self, row: int, follows: Follows | None) -> list[Finding]:
        was = self.rows[row]
        old, new, edits = self.old.rows[was], self.new.rows[row], []
        for column, origin in self.columns.items():
            before, after = old[origin], new[column]
            if before == after and isinstance(before, Text) != isinstance(after, Text):
                side = "before" if isinstance(before, Text) else "after"
                edits.append(self._cell(row, column, before) | {side: f"{before} (as text)"})
            if before == after or (
                follows
                and isinstance(before, Formula)
                and isinstance(after, Formula)
                and follows(before, (was, origin), after, (row, column))
            ):
                continue
            edits.append(self._cell(row, column, before))
        return edits

    def _row(self, row: int, edits: list[Finding]) -> Finding:
        values = self.new.rows[row]
        if row not in self.rows:
            return {"change": "added", "after": row + 1, "values": values}
        cells = edits + [self._cell(row, column, "") for column in self.added_columns if values[column]]
        return {"change": "changed", "before": self.rows[row] + 1, "after": row + 1, "values": values, "cells": cells}

    def _cell(self, row: int, column: int, before: str) -> Finding:
        place = {"cell": f"{letters(column)}{row + 1}", "column": _name(self.new, column), "position": column}
        return place | {"before": before, "after": self.new.rows[row][column]}


def _name(grid: CellRows, column: int) -> str:
    return grid.names[column] or letters(column)
