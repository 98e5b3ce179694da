"""The pandas that models learnt. Shown the error from today's, a small one only writes the same line again."""

import json
import re
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_integer_dtype, is_numeric_dtype
from pandas.api.typing import DataFrameGroupBy

Method = Callable[..., Any]
_LOOKS_LIKE_A_PATTERN = re.compile(r"\\[dDsSwW$.]|\[.+\]|^\^.|.\$$")


@cache
def allow_old_pandas() -> None:
    """For the rest of this process."""
    strings, locator = type(pd.Series(["a"]).str), type(pd.DataFrame().loc)
    for owner, names, wrapper in (
        (strings, "split rsplit", _by_position("pat", "n", "expand")),
        (strings, "replace", _with_patterns),
        (strings, "contains", _in_any_case),
        (json.JSONEncoder, "default", _with_pandas_values),
        (pd.DataFrame, "drop", _by_position("labels", "axis")),
        (pd.DataFrame, "mean median std sum corr", _skipping_text),
        (DataFrameGroupBy, "mean median std sum", _on_numbers),
        (DataFrameGroupBy, "__getitem__", _as_list),
        (pd.DataFrame, "fillna", _with_method),
        (pd.Series, "fillna", _with_method),
        (pd.Series, "__getitem__", _counting),
        (locator, "__setitem__", _widening),
    ):
        for name in names.split():
            setattr(owner, name, wraps(getattr(owner, name))(wrapper(getattr(owner, name))))
    for kind in (pd.DataFrame, pd.Series):
        kind.iteritems = kind.items
    pd.DataFrame.applymap, pd.DataFrame.append = pd.DataFrame.map, _append
    strings.__iter__ = lambda self: (self.get(at) for at in range(int(self.len().max())))
    pd.Series.str = property(lambda series: strings(_as_text(series)))


def _by_position(*names: str) -> Callable[[Method], Method]:
    def wrapper(method: Method) -> Method:
        return lambda self, *given, **options: method(self, **dict(zip(names, given, strict=False)), **options)

    return wrapper


def _with_patterns(method: Method) -> Method:
    def replace(self: Any, pat: Any, *given: Any, **options: Any) -> Any:
        if isinstance(pat, str) and _LOOKS_LIKE_A_PATTERN.search(pat) and not self.contains(pat, regex=False).any():
            options.setdefault("regex", True)
        replaced = method(self, pat, *given, **options)
        if replaced.dtype == self._orig.dtype and not re.search(r"^\s+$|\\s", str(pat)):
            # A cell without the pattern stays the very object that was read, and so keeps its spelling.
            return self._orig.where(replaced == self._orig, replaced)
        return replaced

    return replace


def _in_any_case(method: Method) -> Method:
    """Whoever looks for Netflix wants NETFLIX.COM too. ERROR is meant as it is written."""

    def contains(self: Any, pat: Any, *given: Any, **options: Any) -> Any:
        if isinstance(pat, str) and re.fullmatch(r"[\w |.'&-]+", pat) and not (pat.isupper() or given):
            options.setdefault("case", False)
        return method(self, pat, *given, **options)

    return contains


def _with_pandas_values(method: Method) -> Method:
    def default(self: Any, value: Any) -> Any:
        if value is pd.NA or value is pd.NaT:
            return None
        if isinstance(value, pd.Timestamp):
            return str(value).removesuffix(" 00:00:00")
        if isinstance(value, pd.DataFrame):
            return value.to_dict("records")
        if isinstance(value, pd.Series):
            return value.tolist() if is_integer_dtype(value.index) else value.to_dict()
        return value.tolist() if hasattr(value, "tolist") else method(self, value)

    return default


def _skipping_text(method: Method) -> Method:
    def reduce(self: Any, *given: Any, **options: Any) -> Any:
        try:
            return method(self, *given, **options)
        except (TypeError, ValueError):
            return method(self, *given, **options | {"numeric_only": True})

    return reduce


def _on_numbers(method: Method) -> Method:
    """Today a sum of groups also joins up the text of each other column."""

    def reduce(self: Any, *given: Any, **options: Any) -> Any:
        numbers = None if given or options else method(self, numeric_only=True)
        keys = 0 if self.as_index else len(self.keys) if isinstance(self.keys, list) else 1
        return numbers if numbers is not None and len(numbers.columns) > keys else method(self, *given, **options)

    return reduce


def _as_list(method: Method) -> Method:
    return lambda self, key: method(self, list(key) if isinstance(key, tuple) and len(key) > 1 else key)


def _with_method(fillna: Method) -> Method:
    def fill(self: Any, *given: Any, method: str = "", **options: Any) -> Any:
        if method:
            return (self.ffill if method in ("ffill", "pad") else self.bfill)(**options)
        return fillna(self, *given, **options)

    return fill


def _counting(method: Method) -> Method:
    def item(self: Any, key: Any) -> Any:
        try:
            return method(self, key)
        except KeyError:
            if type(key) is int and key in (0, 1, -1) and len(self) and self.index.inferred_type == "string":
                return self.iloc[key]
            raise

    return item


def _widening(method: Method) -> Method:
    """A column of whole numbers takes a fraction, and any column takes text."""

    def assign(self: Any, key: Any, value: Any) -> None:
        try:
            method(self, key, value)
        except TypeError:
            if not (isinstance(key, tuple) and isinstance(key[-1], str)):
                raise
            frame, column = self.obj, key[-1]
            numbers = is_numeric_dtype(frame[column]) and is_numeric_dtype(pd.Series(value))
            frame[column] = frame[column].astype("Float64" if numbers else object)
            method(self, key, value)

    return assign


def _append(self: Any, other: Any, ignore_index: bool = False) -> Any:
    rows = pd.DataFrame([other] if isinstance(other, dict | pd.Series) else other)
    return pd.concat([self, rows], ignore_index=ignore_index)


def _as_text(series: Any) -> Any:
    """The reader has typed what a script takes for text. Fractions are left to fail, since their spelling is gone."""
    if is_datetime64_any_dtype(series):
        return series.dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
    return series.astype("str") if is_integer_dtype(series) else series
