"""Rectangles of cells, and how they are spelled. Rows and columns count from 1."""

import re
from typing import Literal, NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

Axis = Literal["row", "column"]
Span = tuple[int, int]
LAST: dict[Axis, int] = {"row": 1_048_576, "column": 16_384}
ACROSS: dict[Axis, Axis] = {"row": "column", "column": "row"}
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]{1,3}))?(?:(\$?)(\d+))?")


def letter(column: int) -> str:
    return str(get_column_letter(column))


def address(row: int, column: int) -> str:
    return f"{letter(column)}{row}"


class Corner(NamedTuple):
    """One end of a reference. `B:B` has no rows, and `2:2` no columns: those are 0."""

    row: int
    column: int
    row_fixed: bool = False
    column_fixed: bool = False

    @classmethod
    def parse(cls, text: str) -> "Corner":
        match = _CORNER.fullmatch(text)
        if not match or not text:
            raise ValueError(f"{text!r} is not a cell")
        column = column_index_from_string(match[2]) if match[2] else 0
        return cls(int(match[4] or 0), column, bool(match[3]), bool(match[1]))

    def line(self, axis: Axis) -> int:
        return self.row if axis == "row" else self.column

    def fixed(self, axis: Axis) -> bool:
        return self.row_fixed if axis == "row" else self.column_fixed

    def at(self, axis: Axis, line: int) -> "Corner":
        if not self.line(axis):
            return self
        return Corner(line, *self[1:]) if axis == "row" else Corner(self.row, line, *self[2:])

    def __str__(self) -> str:
        column = "$" * self.column_fixed + letter(self.column) if self.column else ""
        return column + ("$" * self.row_fixed + str(self.row) if self.row else "")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "Area":
        return cls.between([Corner.parse(corner) for corner in text.split(":")])

    @classmethod
    def between(cls, corners: list[Corner] | tuple[Corner, ...]) -> "Area":
        top, bottom = sorted((corners[0].row, corners[-1].row))
        left, right = sorted((corners[0].column, corners[-1].column))
        return cls(top or 1, left or 1, bottom or LAST["row"], right or LAST["column"])

    def span(self, axis: Axis) -> Span:
        return (self.top, self.bottom) if axis == "row" else (self.left, self.right)

    def over(self, axis: Axis, span: Span) -> "Area":
        if axis == "row":
            return Area(span[0], self.left, span[1], self.right)
        return Area(self.top, span[0], self.bottom, span[1])

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def meets(self, other: "Area") -> bool:
        rows = self.top <= other.bottom and other.top <= self.bottom
        return rows and self.left <= other.right and other.left <= self.right

    @property
    def single(self) -> bool:
        return self.top == self.bottom and self.left == self.right

    def __str__(self) -> str:
        start = address(self.top, self.left)
        return start if self.single else f"{start}:{address(self.bottom, self.right)}"
