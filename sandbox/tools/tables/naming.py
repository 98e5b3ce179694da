"""The columns of a result: those that it has, and those that were asked for."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from .source import TableError


def as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        raise TableError("The table comes first: write_table(frame, path).")
    if isinstance(table, pd.Series):
        table = table.to_frame("value" if table.name is None or table.name in table.index.names else table.name)
    frame = table.copy(deep=False) if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
    if isinstance(frame.columns, pd.MultiIndex):
        frame.columns = ["_".join(filter(None, map(str, parts))) for parts in frame.columns]
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def folded(name: str) -> str:
    """`Unit Price` and `unit_price` are one column."""
    return " ".join(name.replace("_", " ").casefold().split())


def with_columns(table: Any, wanted: Sequence[str]) -> pd.DataFrame:
    """Columns are matched by name, and those left over by position."""
    frame = as_frame(table)
    by_name = {_key(name): name for name in frame.columns}
    spare = [name for name in frame.columns if _key(name) not in map(_key, wanted)]
    unmatched = [name for name in wanted if _key(name) not in by_name]
    if unmatched and len(unmatched) != len(spare):
        raise TableError(f"The result has the columns {list(frame.columns)}, and must have {list(wanted)}.")
    by_name |= {_key(name): column for name, column in zip(unmatched, spare, strict=False)}
    return pd.DataFrame({name: frame[by_name[_key(name)]] for name in wanted})


def _key(name: object) -> str:
    return "".join(filter(str.isalnum, str(name).lower()))
