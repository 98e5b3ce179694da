"""A traced column as cells: those that were read as they were spelled, and the others in their manner."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

import pandas as pd

from . import dates
from .misfits import as_text
from .numerals import Manner
from .reader import Table
from .source import New, clean
from .texts import is_formula
from .tracing import Traced

_EXAMPLES, _CHUNK = 50, 10_000


class Speller:
    def __init__(self, column: Traced, decimal: str = ".") -> None:
        self._column = column
        self._examples = _examples(*column.like) if column.like else []
        own = column.like[0].readings[column.like[1]].decimal if column.like else None
        numbers = [text for text, value in self._examples if not isinstance(value, datetime)]
        self.manner = _fitted(Manner.of(numbers, own or decimal), column)
        self.date_format = _date_format(self._examples)
        self._spell: Callable[[Any], str] = lru_cache(4096, typed=True)(self._text)

    def cells(self) -> Iterator[New]:
        """Where a file has types, a cell's own is its value. A CSV file's are those of the reader."""
        column = self._column
        formats = [table.layout.format for table in column.tables]
        for value, cell, origin in self._each():
            if origin < 0:
                value = _rounded(value)
                yield New(value, str(value) if isinstance(value, list | dict) else self._spell(value))
            elif formats[origin] != "delimited":
                # A workbook stores 39.959999999999994 for the 39.96 that it shows.
                seen = cell if formats[origin] == "json" else _rounded(cell)
                yield New(cell, self._spell(seen) if type(cell) is float else as_text(cell))
            else:
                yield New(cell or None if value is None or isinstance(value, str) else value, cell or "")

    def safe_cells(self) -> Iterator[New]:
        """For a CSV file: text that a spreadsheet would compute gets an apostrophe, unless it was in one before."""
        was_csv = list(map(_is_csv, self._column.tables))
        for cell, origin in zip(self.cells(), self._column.origins, strict=True):
            guarded = isinstance(cell.value, str) and is_formula(cell.text) and not (origin >= 0 and was_csv[origin])
            yield New(cell.value, f"'{cell.text}") if guarded else cell

    def safe_texts(self) -> Iterator[str]:
        column = self._column
        if (column.origins >= 0).all() and all(map(_is_csv, column.tables)):
            return (cell or "" for cell in column.cells)  # The same, without making each value.
        return (cell.text for cell in self.safe_cells())

    def _each(self) -> Iterator[tuple[Any, Any, int]]:
        column = self._column
        for start in range(0, len(column.values), _CHUNK):
            part = slice(start, start + _CHUNK)
            values = plain_values(column.values.iloc[part])
            yield from zip(values, column.cells[part], column.origins[part].tolist(), strict=True)

    def _text(self, value: Any) -> str:
        if isinstance(value, datetime):
            return dates.spell(value, self.date_format)
        if isinstance(value, bool):
            like = next((text for text, _ in self._examples if text.lower() in ("true", "false")), "True")
            return str(value).lower() if like.islower() else str(value).upper() if like.isupper() else str(value)
        return self.manner.spell(value) if isinstance(value, int | float) else as_text(value)


def _is_csv(table: Table) -> bool:
    return table.layout.format == "delimited" and table.path.lower().removesuffix(".gz").endswith((".csv", ".tsv"))


def plain_values(values: pd.Series) -> list[Any]:
    """As Python's own types, with None for every kind of blank."""
    plain = values.dt.to_pydatetime() if values.dtype.kind == "M" else values
    cells = plain.astype(object).where(values.notna().to_numpy(), None).tolist()
    return list(map(_plain, cells)) if values.dtype.kind in "Om" else list(cells)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime(warn=False)
    if value is None or type(value) in (int, float, bool) or isinstance(value, str | list | dict | datetime):
        return value
    if isinstance(value, Decimal):
        return float(value)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text := str(value)):
        return datetime.fromisoformat(text)
    return _plain(value.item()) if hasattr(value, "item") and not value.ndim else text


def _rounded(value: Any) -> Any:
    return float(f"{value:.15g}") if isinstance(value, float) else value  # 0.1 + 0.2 is 0.3, as in a spreadsheet.


def _examples(table: Table, name: str) -> list[tuple[str, Any]]:
    pairs = zip(table.cells[name], plain_values(table.frame[name].iloc[: 20 * _EXAMPLES]), strict=False)
    typed = ((c, value) for c, value in pairs if isinstance(c, str) and isinstance(value, int | float | datetime))
    return [(clean(cell), value) for cell, value in islice(typed, _EXAMPLES)]


def _date_format(examples: list[tuple[str, Any]]) -> str | None:
    moments = [pair for pair in examples if isinstance(pair[1], datetime)]
    return dates.find_format(moments[:12]) if moments else None


def _fitted(manner: Manner, column: Traced) -> Manner:
    """A column that was rounded is not padded to its old number of decimals again."""
    if not manner.places or column.values.dtype.kind not in "if" or 2 * (column.origins < 0).sum() <= len(column.cells):
        return manner
    if column.values.dtype.kind == "i":
        return replace(manner, places=0)
    values = column.values.dropna()
    needed = next((n for n in range(2, manner.places) if (values.round(n) == values).all()), manner.places)
    return replace(manner, places=needed)
