"""Each kind of chart, drawn on matplotlib's axes."""

import textwrap
from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from writing.files import WritingError, counted

from .series import Plot, label_of

_MAX_BARS, _MAX_UPRIGHT_BARS, _MAX_SLICES = 100, 31, 10
_AXIS_CHARACTERS = 90  # How many fit side by side under the chart
_MARKERS = "osD^vPX"


def line(axes: Any, plot: Plot) -> None:
    table = _side_by_side(plot)
    for (name, values), marker in zip(plot.series.items(), cycle(_MARKERS)):
        ordered = table[name].reset_index(drop=True).dropna() if _has_categories(table) else values.sort_index()
        axes.plot(ordered.index, ordered.to_numpy(), marker=marker * (len(values) <= 60), markersize=4, label=name)
    _mark_x(axes, table.index)


def bar(axes: Any, plot: Plot) -> None:
    table = _side_by_side(plot)
    if len(table) > _MAX_BARS:
        raise WritingError(f"{len(table)} bars are over the {_MAX_BARS} that can be read: use a line, or fewer rows.")
    labels, thickness = _labels(table.index), 0.8 / len(table.columns)
    # Names are easier to read beside lying bars than slanted under upright ones. Time still runs to the right.
    lying = _has_categories(table) and (max(map(len, labels)) > 14 or len(table) > _MAX_UPRIGHT_BARS)
    for number, name in enumerate(table.columns):
        places = np.arange(len(table)) - 0.4 + thickness * (number + 0.5)
        bars = (axes.barh if lying else axes.bar)(places, table[name].to_numpy(), thickness, label=name)
        if table.size <= (40 if lying else 12):
            axes.bar_label(
                bars, ["" if pd.isna(each) else _rounded(each) for each in table[name]], padding=2, fontsize=8
            )
    axes.grid(visible=False, axis="y" if lying else "x")
    if not lying:
        _mark_categories(axes, labels)
        return
    axes.set_yticks(range(len(table)), [textwrap.fill(label, 36, max_lines=2, placeholder="…") for label in labels])
    axes.set(xlabel=axes.get_ylabel(), ylabel=axes.get_xlabel(), ylim=(len(table) - 0.4, -0.6))
    axes.margins(x=0.1)
    axes.figure.set_figheight(max(4, 1.5 + len(table) * min(0.6, 0.2 + 0.12 * len(table.columns))))


def scatter(axes: Any, plot: Plot) -> None:
    places = pd.concat(plot.series.values()).index
    categories = list(places.unique()) if _has_categories(places) else None
    for (name, values), marker in zip(plot.series.items(), cycle(_MARKERS)):
        x = values.index if categories is None else values.index.map(categories.index)
        many = len(values) > 2000
        axes.plot(x, values.to_numpy(), marker, markersize=2 if many else 5, alpha=0.75, label=name, rasterized=many)
    _mark_x(axes, places.unique())


def fit_lines(axes: Any, plot: Plot) -> None:
    """Add the least-squares line of each series that is drawn. Over dates, x counts days from the first."""
    for drawn, (name, values) in zip(list(axes.lines), plot.series.items(), strict=True):
        if _has_categories(values) or values.index.nunique() < 2:
            raise WritingError(f"A line can only be fitted where {plot.x_label} has two or more numbers or dates.")
        over_time = isinstance(values.index, pd.DatetimeIndex)
        x = ((values.index - values.index.min()) / pd.Timedelta(days=1) if over_time else values.index).to_numpy(float)
        y = values.to_numpy(float)
        slope, intercept = np.polyfit(x, y, 1)
        spread = np.sum((y - y.mean()) ** 2)
        explained = 1 - np.sum((y - slope * x - intercept) ** 2) / spread if spread else 1
        sign = "-" if intercept < 0 else "+"
        formula = f"y = {slope:.5g} {'days' if over_time else 'x'} {sign} {abs(intercept):.5g}, R² = {explained:.4f}"
        ends = [int(x.argmin()), int(x.argmax())]
        axes.plot(values.index[ends], slope * x[ends] + intercept, "--", color=drawn.get_color(), label=formula)
        plot.notes.append(f"The line fitted to {name} is {formula}.")


def histogram(axes: Any, plot: Plot) -> None:
    everything = np.concatenate([values.to_numpy() for values in plot.series.values()])
    count = int(np.clip(np.sqrt(len(everything)), 6, 40))
    low, high = everything.min(), everything.max()
    if np.all(everything % 1 == 0) and high - low <= 20:
        edges = np.arange(low - 0.5, high + 1)  # A bar for each whole number
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    else:
        edges = np.array(ticker.MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high))
        edges[0], edges[-1] = min(edges[0], low), max(edges[-1], high)  # A rounding error must not drop a value.
    axes.hist([values.to_numpy() for values in plot.series.values()], edges, edgecolor="white")
    for bars, name in zip(axes.containers, plot.series, strict=True):
        bars.set_label(name)
    axes.yaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    axes.grid(visible=False, axis="x")


def pie(axes: Any, plot: Plot) -> None:
    (values,) = plot.series.values()
    if (values < 0).any() or not values.sum():
        raise WritingError(f"A pie needs shares of a whole, and {plot.y_label} is negative or all 0: use a bar chart.")
    values = values.set_axis(_labels(values.index)).sort_values(ascending=False, kind="stable")
    if len(values) > _MAX_SLICES:
        rest = values.iloc[_MAX_SLICES - 1 :]
        values = pd.concat([values.iloc[: _MAX_SLICES - 1], pd.Series({counted(len(rest), "other"): rest.sum()})])
        plot.notes.append(f"The smallest {len(rest)} share one slice.")
    slices = axes.pie(values.to_numpy(), startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"})[0]
    for piece, (name, value) in zip(slices, values.items(), strict=True):
        share, middle = value / values.sum(), np.deg2rad((piece.theta1 + piece.theta2) / 2)
        piece.set_label(f"{_shortened(str(name), 50)}: {_rounded(value)} ({share:.1%})")
        if share >= 0.04:
            axes.text(1.15 * np.cos(middle), 1.15 * np.sin(middle), f"{share:.0%}", ha="center", va="center")
    axes.set(xlabel="", ylabel="")
    plot.legend = plot.x_label


KINDS: dict[str, Callable[[Any, Plot], None]] = {each.__name__: each for each in (line, bar, scatter, histogram, pie)}


def _has_categories(data: Any) -> bool:
    index = data if isinstance(data, pd.Index) else data.index
    return index.dtype.kind not in "fM"


def _side_by_side(plot: Plot) -> pd.DataFrame:
    """Numbers and dates in their order, and categories in the table's."""
    table = pd.concat(plot.series, axis=1, sort=False)
    return table.reindex(plot.order) if _has_categories(table) else table.sort_index()


def _labels(index: pd.Index) -> list[str]:
    if isinstance(index, pd.DatetimeIndex) and index.is_normalized and (index.day == 1).all():
        return list(index.strftime("%b %Y"))
    return [label_of(value) for value in index]


def _mark_x(axes: Any, places: pd.Index) -> None:
    if _has_categories(places):
        _mark_categories(axes, _labels(places))
    elif isinstance(places, pd.DatetimeIndex):
        locator = dates.AutoDateLocator(minticks=3, maxticks=12)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    elif (places % 1 == 0).all():  # No tick at the year 2021.5
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))


def _mark_categories(axes: Any, labels: list[str]) -> None:
    step = -(-len(labels) // _MAX_UPRIGHT_BARS)
    shown = [_shortened(label, 30) for label in labels[::step]]
    crowded = len(shown) * (max(map(len, shown)) + 1) > _AXIS_CHARACTERS
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(0, len(labels), step), shown, **slant)


def _shortened(label: str, length: int) -> str:
    return label if len(label) <= length else label[: length - 1] + "…"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
