"""Files of one shape as one table."""

import os
import re
from collections.abc import Sequence

import pandas as pd

from .reader import read_table


def read_tables(paths: Sequence[str], sheet: str | None = None, *, label: str) -> pd.DataFrame:
    """The column `label` tells each row's file: by its name if it is called file or source, or else by what differs."""
    values = list(map(os.path.basename, paths)) if re.search("file|source", label) else _what_differs(paths)
    frames = [read_table(path, sheet).assign(**{label: value}) for path, value in zip(paths, values, strict=True)]
    return pd.concat(frames, ignore_index=True)


def _what_differs(paths: Sequence[str]) -> Sequence[str | int]:
    """North and south, of sales_north.csv and sales_south.csv."""
    pieces = [re.split("([/_ ])", os.path.splitext(path)[0]) for path in paths]
    start = len(os.path.commonprefix(pieces))  # noqa: RUF071 (pieces, not paths)
    end = len(os.path.commonprefix([own[start:][::-1] for own in pieces]))  # noqa: RUF071
    texts = ["".join(own[start : len(own) - end]) for own in pieces]
    return list(map(int, texts)) if all(map(str.isdecimal, texts)) else texts
