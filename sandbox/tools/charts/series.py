"""From a table's columns to the series of a chart."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype
from tables import read_table
from tables.naming import as_frame
from writing.display import displayed
from writing.files import WritingError, counted, quoted, read_source
from writing.shown import column_named

HOWS = {"sum": "Total", "mean": "Mean", "median": "Median", "min": "Lowest", "max": "Highest", "count": "Count"}
_SYNONYMS = {"total": "sum", "average": "mean", "avg": "mean"}
_MAX_SERIES = 20


@dataclass
class Plot:
    series: dict[str, pd.Series]
    """By the name in the legend, with x as each one's index."""
    x_label: str
    y_label: str
    legend: str | None
    notes: list[str]
    order: list[Any] = field(default_factory=list)
    """Each x, as they first come in the table."""


def plot_of(
    table: Any, kind: str, x: str | None, y: str | Sequence[str] | None, by: str | None, how: str | None
) -> Plot:
    frame = _frame(table)
    names = list(frame.columns)
    measures = [column_named(name, names) for name in ([y] if isinstance(y, str | int) else y or [])]
    along, by = (None if name is None or name == "" else column_named(name, names) for name in (x, by))
    if kind == "histogram":  # It has one column, which may come as either.
        measures, along = measures if along is None else [along], None
    elif along is None:
        raise WritingError(f"A {kind} chart needs a column for x: choose from {', '.join(names)}.")
    how = _how(how, kind, measures, names)
    if kind == "pie" and (by or measures[1:]):
        raise WritingError("A pie shows one series: use a bar chart for several.")
    notes: list[str] = []
    if how == "count" and along:
        columns = {name: frame[name].notna().astype(int) for name in measures} or {"rows": pd.Series(1, frame.index)}
    else:
        columns = {name: _numbers(frame[name], notes) for name in measures}
    places = _places(frame[along], kind, notes) if along else None
    series = _split(frame, columns, places, by, notes)
    label = ", ".join(columns) if len(columns) < 4 else "Value"
    if along is None or places is None:
        return Plot(series, label, "Count", by, notes)
    if how and (how == "count" or any(values.index.has_duplicates for values in series.values())):
        series = {
            name: values.groupby(level=0, sort=False).agg(how.replace("count", "sum"))
            for name, values in series.items()
        }
        label = f"{HOWS[how]} of {label}" if how == "count" else f"{HOWS[how]} {label}"
        notes.append(f"Rows with the same {along} are shown as their {how}.")
    return Plot(series, along, label, by, notes, list(places.dropna().unique()))


def _frame(table: Any) -> pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        read_source(table)
        table = read_table(table)
    return as_frame(table).rename(columns=str).reset_index(drop=True)


def _how(how: str | None, kind: str, measures: list[str], names: list[str]) -> str | None:
    if not measures and (kind in ("scatter", "histogram") or (how or "count") != "count"):
        raise WritingError(f"This {kind} chart needs a column of numbers: choose from {', '.join(names)}.")
    if how and (how := _SYNONYMS.get(how.lower(), how.lower())) not in HOWS:
        raise WritingError(f"Values cannot be combined by {quoted(how)}: choose from {', '.join(HOWS)}.")
    return "count" if not measures else how or {"bar": "sum", "pie": "sum", "line": "mean"}.get(kind)


def _numbers(column: pd.Series, notes: list[str]) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    numbers = numbers.where(numbers.abs() != float("inf"))
    others = column[numbers.isna() & column.notna()]
    if is_datetime64_any_dtype(column) or len(others) >= numbers.count():
        example = f", such as {quoted(others.iloc[0])}" if len(others) else ""
        raise WritingError(f"The column {column.name} holds other things than numbers{example}: choose another.")
    if len(others):
        notes.append(f"{counted(len(others), 'value')} of {column.name} left out, such as {quoted(others.iloc[0])}.")
    return numbers


def _places(column: pd.Series, kind: str, notes: list[str]) -> pd.Series:
    """Numbers and dates go on a scale, and anything else is a category."""
    if is_datetime64_any_dtype(column):
        return column.dt.tz_localize(None)
    if kind == "scatter" and pd.to_numeric(column, errors="coerce").count() > column.count() / 2:
        return _numbers(column, notes)
    if is_numeric_dtype(column) and not is_bool_dtype(column):
        return column.astype(float)
    return column.astype(object).map(label_of, na_action="ignore")


def _split(
    frame: pd.DataFrame, columns: dict[str, pd.Series], places: pd.Series | None, by: str | None, notes: list[str]
) -> dict[str, pd.Series]:
    if places is not None and (unplaced := int(places.isna().sum())):
        notes.append(f"{counted(unplaced, 'row')} with no {places.name} left out.")
    groups = frame[by].astype(object).map(label_of) if by else pd.Series("", frame.index)
    if groups.nunique() * len(columns) > _MAX_SERIES:
        raise WritingError(f"A chart with over {_MAX_SERIES} series cannot be read: choose fewer, or leave out by=.")
    series = {}
    for group in groups.unique():
        for name, numbers in columns.items():
            kept = numbers.notna() & (groups == group) & (True if places is None else places.notna())
            label = f"{group}: {name}" if by and len(columns) > 1 else group or name
            if kept.any():
                series[label] = numbers[kept] if places is None else numbers[kept].set_axis(places[kept])
    if not series:
        raise WritingError("No row has all that the chart needs: choose other columns.")
    return series


def label_of(value: Any) -> str:
    return "(blank)" if pd.isna(value) else re.sub(r"\s+", " ", displayed(value))
