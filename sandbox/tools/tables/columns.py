"""Deciding what a column holds. Its typed values are a view for computing: the cells stay as they are."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import misfits
from .amounts import read_amounts
from .misfits import ColumnReading, Distinct, Hints, is_missing, shown
from .moments import read_moments
from .source import clean
from .texts import read_texts


def read_column(name: str, cells: NDArray[Any], rows: Sequence[int], hints: Hints) -> ColumnReading:
    """With a value for each cell, and whole sentences as notes. `rows` tells where in the file each cell is."""
    cells = cells.astype(object, copy=False)
    try:
        spellings = list(dict.fromkeys(cells))
    except TypeError:  # Lists, in JSON.
        return ColumnReading(pd.Series(cells, dtype=object))
    codes = np.fromiter(map(dict(zip(spellings, count())).__getitem__, cells), np.int32, len(cells))
    column = Distinct(name, list(map(clean, spellings)), np.bincount(codes))
    reading, kind = _typed(column, hints)
    if reading.values is None:
        texts = read_texts(column, spellings)
        values, notes = texts.values, reading.notes + texts.notes
    else:
        values, notes = reading.values, reading.notes + misfits.named(column, reading.values, codes, rows, kind)
    assert values is not None
    sentences = [f"Column {shown(name)} {note}." for note in notes]
    return replace(reading, values=values.take(codes).reset_index(drop=True), notes=sentences)


def _typed(column: Distinct, hints: Hints) -> tuple[ColumnReading, str]:
    if hints.kind == "text":
        return ColumnReading(notes=["is left as text, as it is in another file"]), "text"
    words = (str(cell).lower() for cell in column.cells if not is_missing(cell))
    if next(words, "") in ("true", "false") and all(word in ("true", "false") for word in words):
        truths = [None if is_missing(cell) else str(cell).lower() == "true" for cell in column.cells]
        return ColumnReading(pd.Series(truths, dtype="boolean" if None in truths else "bool")), "true and false"
    moments = read_moments(column, hints)
    if moments.values is not None or moments.notes:
        return moments, "dates"
    return read_amounts(column, hints), "numbers"
