"""Cells that do not fit their column, such as OVRFLW among numbers. For computing they are blank."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import dates

Parsed = TypeVar("Parsed")
_MISSING = {"na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "?", ".", "\\n", "<na>"}
_MISSING |= {"-", "--", "---", "\u2013", "\u2014", "\u2212"}
_MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
_WORD_OR_BOUND = re.compile(r"\D+|[<>≤≥~≈]=?\s?-?[\d.,]+\s?\S{0,5}")
# A NaN has bits to spare, which pandas moves about with it. They number the word that it stands for.
_NAN, _SPARE = 0x7FF8 << 48, (1 << 32) - 1
_words = {"": 0}


def is_missing(cell: Any) -> bool:
    """Blank, or a word for "no value". Those words count only among numbers and dates."""
    return cell is None or (isinstance(cell, str) and cell.lower() in _MISSING)


@dataclass(frozen=True)
class Distinct:
    """A column's distinct cells, cleaned. Each is parsed once."""

    name: str
    cells: list[Any]
    counts: NDArray[np.intp]

    @property
    def words(self) -> list[str]:
        """Of its name."""
        return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower())


@dataclass(frozen=True)
class Sifted(Generic[Parsed]):
    """What one parser makes of each distinct cell."""

    parsed: list[Parsed | None]
    strays: list[Any]
    """Those that it cannot parse, and that are not words for "no value"."""
    stray_cells: int
    filled_cells: int

    @property
    def strays_are_slips(self) -> bool:
        """One or two among many. To blank more cells that have a value in them would spoil the answers."""
        return self.stray_cells <= max(min(2, self.filled_cells // 10), self.filled_cells // 100)

    def may_be(self, kind: str, hints: "Hints") -> bool:
        """Whether other files, which hold that kind in this column, outweigh the strays of this one."""
        few = len(self.strays) <= 2 or self.stray_cells < self.filled_cells / 2
        return hints.kind == kind and few and self.strays_are_remarks

    @property
    def strays_are_remarks(self) -> bool:
        """Such as `pending` or `<0.05`, in place of a value. `14B` is rather a value of another kind."""
        return all(_WORD_OR_BOUND.fullmatch(str(cell)) for cell in self.strays)


def sift(column: Distinct, parse: Callable[[Any], Parsed | None]) -> Sifted[Parsed] | None:
    """None as soon as it is plain that the column holds something else."""
    parsed: list[Parsed | None] = []
    strays, blanks, limit = [], [], max(20, len(column.cells) // 20)
    for at, cell in enumerate(column.cells):
        parsed.append(value := None if cell is None else parse(cell))
        if value is None and is_missing(cell):
            blanks.append(at)
        elif value is None:
            strays.append(at)
            if len(strays) > limit or len(strays) > 200 + at // 2:
                return None
    filled = int(column.counts.sum() - column.counts[blanks].sum())
    return Sifted(parsed, [column.cells[at] for at in strays], int(column.counts[strays].sum()), filled)


@dataclass(frozen=True)
class Hints:
    """What the rest of the file, or the files that are read with it, say about a column."""

    decimal: str | None = None
    day_first: bool | None = None
    separator: str | None = None
    kind: str = ""
    """`numbers`, `dates` or `text`: what the column is to be in all the files."""


@dataclass
class ColumnReading:
    """A column as numbers or as dates. Without `values` it stays text, and the notes say why."""

    values: pd.Series | None = None
    """One for each distinct cell."""
    notes: list[str] = field(default_factory=list)
    decimals: set[str] = field(default_factory=set)
    """The decimal marks that some value proves."""
    orders: set[bool] = field(default_factory=set)
    """Whether the day comes first, as far as some value proves it."""
    wants_hints: bool = False
    decimal: str | None = None


def blank_for(word: str) -> float:
    return float(np.array(_NAN + _words.setdefault(word, len(_words)), np.int64).view(np.float64))


def words_in(column: pd.Series) -> NDArray[Any]:
    """For each cell, the word that it was read from if it is a misfit among numbers, or else ""."""
    if column.dtype != np.float64:
        return np.full(len(column), "", object)
    numbers = np.where(column.isna(), column.to_numpy().view(np.int64) & _SPARE, 0)
    return np.array(list(_words), object)[np.where(numbers < len(_words), numbers, 0)]


def named(column: Distinct, values: pd.Series, codes: NDArray[Any], rows: Sequence[int], kind: str) -> list[str]:
    """A note on the cells that hold something, and read as blank."""
    misfits = [at for at in np.flatnonzero(values.isna()) if column.cells[at] is not None]
    if not misfits:
        return []
    told = []
    for at in misfits[:4]:
        places = [str(rows[place] + 1) for place in np.flatnonzero(codes == at)[:4]]
        more = "..." * (len(places) > 3)
        told.append(f"{shown(column.cells[at])} (row{'s' * (len(places) > 1)} {', '.join(places[:3])}{more})")
    count = int(column.counts[misfits].sum())
    cells = "1 cell reads" if count == 1 else f"{count} cells read"
    return [f"holds {kind}, and {cells} as blank: {', '.join(told)}{' and others' * (len(misfits) > 4)}"]


def as_text(cell: Any) -> str:
    return dates.spell(cell) if isinstance(cell, datetime) else "" if cell is None else str(cell)


def shown(cell: Any) -> str:
    return repr(as_text(cell)[:40])


def sole(options: set[Parsed]) -> Parsed | None:
    return next(iter(options)) if len(options) == 1 else None
