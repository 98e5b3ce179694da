"""Whether a formula still points at the cells that it pointed at, after rows, columns or sheets have moved."""

import random
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from .matching import Pairs, is_in_order

Verdict = Literal["follows", "edited", "astray"]
Span = tuple[int, int] | None  # the first and the last, from 0; None is all
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
# Text, other workbooks' cells and tables' columns come first, so that nothing inside them is taken for a reference.
_PIECE = re.compile(
    rf""""(?:[^"]|"")*"|'?\[\d+\][^!]*![\w$:]+|\[[^\]]*\]"""
    rf"""|(?<![\w.$])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"""
    rf"""(?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!])""",
    re.IGNORECASE,
)


class Reference(NamedTuple):
    sheet: str
    rows: Span
    columns: Span


class FormulaSite(NamedTuple):
    """Where a formula is. One outside the cells, as in a chart, has no row or column."""

    sheet: str
    row: int | None = None
    column: int | None = None


class Axis:
    """How the rows, or the columns, of a sheet moved."""

    def __init__(self, pairs: Pairs, removed: Iterable[int], added: Iterable[int]) -> None:
        self._removed, self._added = set(removed), set(added)
        self._to = {old: new for new, old in pairs.items()}
        self.moved = any(old != new for new, old in pairs.items()) or bool(self._removed - self._added)
        self.sorted = not is_in_order(pairs)
        # With a random mark on each line, two spans hold the same lines when their marks add up to the same.
        draw = random.Random(0)
        marks = {old: draw.getrandbits(60) for old in self._to} if self.moved else {}
        self._old_sums = _running_sums(marks)
        self._new_sums = _running_sums({self._to[old]: mark for old, mark in marks.items()})

    def judge(self, old: Span, new: Span, was_at: int | None, is_at: int | None) -> Verdict:
        """`was_at` and `is_at` are the formula's own line, if it is on this sheet."""
        if not self.moved or old is None or new is None:
            return "follows" if old == new else "edited"
        if old[0] == old[1] and old[0] not in self._to and new[0] == new[1]:
            refilled = old[0] in self._removed and old == new and new[0] not in self._added
            return "astray" if refilled else "follows"
        if _sum(self._old_sums, old) == _sum(self._new_sums, new):
            return "follows"
        if self.sorted and self._as_sorted(old, new, was_at, is_at):
            return "follows"
        return "edited" if old != new and new[0] == new[1] and new[0] in self._added else "astray"

    def _as_sorted(self, old: tuple[int, int], new: tuple[int, int], was_at: int | None, is_at: int | None) -> bool:
        """In a spreadsheet program, a sorted formula keeps its distances, and the other formulas their places."""
        in_place = old == new and not (self._removed or self._added)
        if was_at is None or is_at is None:
            return in_place
        if new[0] <= is_at <= new[1] and not old[0] <= was_at <= old[1]:
            return False  # a total that was sorted in among its own rows
        if new == (old[0], is_at) and old[1] == was_at:
            return True  # a running total
        if was_at == is_at:
            return in_place
        return new[0] - old[0] == new[1] - old[1] == is_at - was_at or (in_place and was_at not in old)


@dataclass(frozen=True)
class SheetMoves:
    """What became of a sheet."""

    name: str  # the one that it has now, in lower case
    rows: Axis
    columns: Axis


class BookMoves:
    """What became of each sheet, by its old name in lower case. A sheet that is gone has None."""

    def __init__(self, sheets: Mapping[str, SheetMoves | None], names: Iterable[str]) -> None:
        self._sheets, self._names = sheets, set(names)
        self._settled = all(
            moves and moves.name == name and not (moves.rows.moved or moves.columns.moved)
            for name, moves in sheets.items()
        )

    def judge(self, old: str, was: FormulaSite, new: str, now: FormulaSite) -> Verdict:
        if self._settled and old == new:
            return "follows"
        if new.count("#REF!") > old.count("#REF!"):
            return "astray"
        (old_shape, olds), (new_shape, news) = _taken_apart(old, was.sheet), _taken_apart(new, now.sheet)
        if any(one.sheet in self._sheets and one.sheet not in self._names for one in news):
            return "astray"
        if old_shape != new_shape:
            return "edited"
        verdicts = {self._judge_one(before, was, after, now) for before, after in zip(olds, news, strict=True)}
        return "astray" if "astray" in verdicts else "edited" if "edited" in verdicts else "follows"

    def _judge_one(self, old: Reference, was: FormulaSite, new: Reference, now: FormulaSite) -> Verdict:
        moves = self._sheets.get(old.sheet)
        if not moves or moves.name != new.sheet:
            return "follows" if old == new else "edited"
        if old.sheet != was.sheet:
            was = now = FormulaSite("")
        verdicts = {
            moves.rows.judge(old.rows, new.rows, was.row, now.row),
            moves.columns.judge(old.columns, new.columns, was.column, now.column),
        }
        return "astray" if "astray" in verdicts else "edited" if "edited" in verdicts else "follows"


def _taken_apart(formula: str, sheet: str) -> tuple[str, list[Reference]]:
    """The formula with a gap for each reference, and the references."""
    references = []

    def gap(piece: re.Match[str]) -> str:
        if not piece["area"]:
            return piece[0]
        area, name = piece["area"].upper(), piece["sheet"]
        name = (name[1:-1].replace("''", "'") if name[0] == "'" else name).casefold() if name else sheet
        rows = [int(number) - 1 for number in re.findall(r"\d+", area)]
        columns = [_column(word) for word in re.findall("[A-Z]+", area)]
        references.append(Reference(name, *((min(ends), max(ends)) if ends else None for ends in (rows, columns))))
        return "\0"

    return _PIECE.sub(gap, formula), references


def _column(word: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(word))) - 1


def _running_sums(marks: Mapping[int, int]) -> list[int]:
    return list(accumulate((marks.get(at, 0) for at in range(max(marks, default=-1) + 1)), initial=0))


def _sum(sums: list[int], span: tuple[int, int]) -> int:
    last = len(sums) - 1
    return sums[min(span[1] + 1, last)] - sums[min(max(span[0], 0), last)]
