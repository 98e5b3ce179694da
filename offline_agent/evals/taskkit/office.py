"""The checks of OfficeBench, which compare text without case, commas or runs of spaces."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .trees import ORIGINAL

__all__ = ["cells_are", "cells_removed", "same_cells", "text_has", "text_lacks"]


def text_has(text: str, parts: Sequence[str], name: str = "The text") -> None:
    for part in parts:
        assert _has(text, part), f"{name} lacks {part!r}."


def text_lacks(text: str, parts: Sequence[str], name: str = "The text") -> None:
    assert not all(_has(text, part) for part in parts), f"{name} has all of {list(parts)}."


def cells_are(path: str, wanted: Sequence[tuple[int, int, str]]) -> None:
    cells = _cells(path)
    for row, column, value in wanted:
        found = cells.get((row, column), "")
        assert found == _plain(value), f"Row {row}, column {column} of {path} is {found!r}, not {value!r}."


def same_cells(path: str, workbook: bytes) -> None:
    found, wanted = _cells(path), _cells(io.BytesIO(workbook))
    cells_are(path, [(*place, wanted.get(place, "")) for place in sorted(found.keys() | wanted.keys())])


def cells_removed(path: str, values: Sequence[str]) -> None:
    """Each value has gone once, since another row may hold it too, and nothing else has gone or come."""
    found = Counter(_cells(path).values())
    wanted = Counter(_cells(ORIGINAL / path).values()) - Counter(map(_plain, values))
    assert not found - wanted, f"{path} still has {list(found - wanted)}."
    assert not wanted - found, f"{path} lost {list(wanted - found)}."


def _has(text: str, part: str) -> bool:
    """A whole number is not found inside a longer one: 15 does not have 5."""
    part = _plain(part)
    return bool(re.search(rf"(?<!\d){part}(?!\d)" if part.isdigit() else re.escape(part), _plain(text)))


def _cells(source: str | Path | io.BytesIO) -> dict[tuple[int, int], str]:
    """The active sheet's filled cells, by row and column. A formula counts by its saved result."""
    import openpyxl

    assert isinstance(source, io.BytesIO) or Path(source).is_file(), f"There is no file {source}."
    rows = openpyxl.load_workbook(source, data_only=True).active.iter_rows()
    return {(cell.row, cell.column): text for row in rows for cell in row if (text := _plain(cell.value))}


def _plain(value: object) -> str:
    text = "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
    return " ".join(text.replace(",", "").casefold().split())
