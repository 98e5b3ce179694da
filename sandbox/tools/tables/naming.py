"""Giving a result the columns that were asked for."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from .source import TableError
from .writer import as_frame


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
