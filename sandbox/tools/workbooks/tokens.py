"""The words of a formula. Joined again they give its very text, so a rewrite changes only what it means to."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from .areas import LAST, Area, Axis, Corner

_CELL, _COLUMN, _ROW = r"\$?[A-Za-z]{1,3}\$?[1-9]\d*", r"\$?[A-Za-z]{1,3}", r"\$?[1-9]\d*"
_INSIDE = r"'.|[^\[\]']"
_TOKEN = re.compile(
    rf"""(?P<text>"(?:[^"]|"")*")
    |(?P<sheet>(?:'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+(?::[\w.]+)?|\[\d+\])!)?
     (?:(?P<error>\#(?:N/A|[A-Z/0_]+[!?]))
       |(?P<cells>(?:{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[!]))
       |(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
       |(?P<call>[\w.]+\()
       |(?P<field>[\w.\\]*\[(?:{_INSIDE}|\[(?:{_INSIDE})*\])*\])
       |(?P<name>[\w\\][\w.\\?]*))
    |(?P<space>\s+)|(?P<sign><>|<=|>=|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    """A group's name in the pattern. A `field` is a column of a named table, as in `Sales[Net]`."""
    text: str
    prefix: str = ""
    """The sheet as it is spelled, with its `!`."""
    corners: tuple[Corner, ...] = ()

    @property
    def area(self) -> Area:
        return Area.between(self.corners)

    @property
    def sheets(self) -> list[str]:
        """No name for the formula's own sheet, one name, or the two ends of a run of sheets."""
        name = self.prefix[:-1]
        name = name[1:-1].replace("''", "'") if name.startswith("'") else name
        return [] if not name else [name] if "[" in name else name.split(":")

    @property
    def function(self) -> str:
        return re.sub(r"_XL\w+\.", "", self.text[:-1].upper())

    def to(self, *corners: Corner) -> "Token":
        return self if corners == self.corners else Token("cells", ":".join(map(str, corners)), self.prefix, corners)


class Place(NamedTuple):
    """Which argument of which call a token is in."""

    function: str
    argument: int
    call: int
    """The index of the call's token."""


@lru_cache(maxsize=100_000)
def tokens(formula: str) -> tuple[Token, ...]:
    found = []
    for match in _TOKEN.finditer(formula):
        kind = str(match.lastgroup)
        corners = tuple(map(Corner.parse, match[kind].split(":"))) if kind == "cells" else ()
        if any(corner.row > LAST["row"] or corner.column > LAST["column"] for corner in corners):
            kind, corners = "name", ()
        found.append(Token(kind, match[str(match.lastgroup)], match["sheet"] or "", corners))
    return tuple(found)


def joined(words: list[Token] | Iterator[Token]) -> str:
    return "".join(word.prefix + word.text for word in words)


def rewritten(formula: str, kind: str, change: Callable[[Token], Token]) -> str:
    return joined(change(word) if word.kind == kind else word for word in tokens(formula))


def places(words: tuple[Token, ...]) -> list[Place]:
    stack, found = [Place("", 0, -1)], []
    for index, word in enumerate(words):
        if word.text == ",":
            stack[-1] = stack[-1]._replace(argument=stack[-1].argument + 1)
        elif word.text in (")", "}") and len(stack) > 1:
            stack.pop()
        found.append(stack[-1])
        if word.kind == "call" or word.text in ("(", "{"):
            stack.append(Place(word.function, 0, index))
    return found


def copied(formula: str, axis: Axis, by: int, only: int | None = None) -> str:
    """The formula as a spreadsheet pastes it `by` rows or columns further on. `only` leaves other lines alone."""

    def pasted(corner: Corner) -> Corner:
        if corner.fixed(axis) or only not in (None, corner.line(axis)):
            return corner
        return corner.at(axis, (corner.line(axis) + by - 1) % LAST[axis] + 1)

    return rewritten(formula, "cells", lambda word: word.to(*map(pasted, word.corners))) if by else formula


def prefix(*sheets: str) -> str:
    # A name that could be read as a cell, in either notation, or as a truth value needs quotes too.
    plain = r"(?i)(?!(?:[a-z]{1,3}\d+|r\d*(?:c\d*)?|c\d*|true|false)$)[a-z_][a-z0-9_]*"
    name = ":".join(sheets)
    return name + "!" if all(re.fullmatch(plain, sheet) for sheet in sheets) else "'" + name.replace("'", "''") + "'!"


def field_parts(word: Token) -> tuple[str, list[str]]:
    """The table's name, and what is in the brackets: `Sales[[#This Row],[Net]]` has `#This Row` and `Net`."""
    table, _, inside = word.text[:-1].partition("[")
    parts = [inside.removeprefix("@")]
    if parts[0].lstrip().startswith("["):  # A list, in which a plain name needs no brackets of its own.
        parts = [a or b.strip() for a, b in re.findall(rf"\[((?:{_INSIDE})*)\]|([^\[\],:]+)", parts[0])]
    return table, ["#This Row"] * inside.startswith("@") + [part for part in parts if part]


def field_name(heading: str) -> str:
    """A heading as it is spelled between brackets."""
    return re.sub(r"([\[\]#'])", r"'\1", heading)
