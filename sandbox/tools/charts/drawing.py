"""A chart's frame: its title, axes and legend, and its file."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from tables import read_table
from writing.files import Pathlike, WritingError, counted, quoted, require_suffix, save_as
from writing.fonts import font_file

from .kinds import KINDS, fit_lines
from .series import Plot, plot_of

_TAB20: Any = matplotlib.colormaps["tab20"]
_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.formatter.limits": (-5, 9),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.prop_cycle": f"cycler(color={[*_TAB20.colors[::2], *_TAB20.colors[1::2]]})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "0.9",
    "svg.fonttype": "none",  # Text stays text, which can be searched and edited.
    "svg.hashsalt": "chart",  # The ids in an SVG file are random otherwise.
    "text.parse_math": False,  # Or "$5 to $10" would be a formula.
}


def chart(
    table: Any,
    target: Pathlike,
    kind: str,
    x: str | None = None,
    y: str | Sequence[str] | None = None,
    *,
    by: str | None = None,
    how: str | None = None,
    title: str | None = None,
    fit: bool = False,
    sheet: str | None = None,
) -> None:
    """Draw columns of a table file or DataFrame as a line, bar, scatter, histogram or pie chart, in a .png or .svg.

    `y` is one column or several; without it, rows are counted. A histogram takes only `x`. `by` gives each of that
    column's values its own series. Rows with the same x are combined by `how`: sum, mean, median, min, max or count.
    Bars and pies sum them unless told otherwise, and lines take the mean. `fit` adds a straight line through the
    points of a scatter or line chart, and prints its formula.
    """
    require_suffix(target, ".png", ".svg")
    if (kind := str(kind).lower()) not in KINDS:
        raise WritingError(f"There is no {quoted(kind)} chart: choose from {', '.join(KINDS)}.")
    if fit and kind not in ("scatter", "line"):
        raise WritingError(f"A line cannot be fitted to a {kind} chart: use a scatter chart.")
    table = table if sheet is None else read_table(table, sheet)
    plot, form = plot_of(table, kind, x, y, by, how), Path(target).suffix[1:].lower()
    usual = f"Distribution of {plot.x_label}" if kind == "histogram" else f"{plot.y_label} by {plot.x_label}"
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = _figure(plot, kind, title or usual, fit=fit)
        if form == "png":
            _require_letters(figure)
        figure.savefig(buffer := io.BytesIO(), format=form, dpi=150, metadata={"Date": None})
    values = counted(sum(map(len, plot.series.values())), "value")
    print(" ".join([f"Drew {save_as(target, buffer.getvalue())}: a {kind} chart, {usual}, of {values}.", *plot.notes]))


def _figure(plot: Plot, kind: str, title: str, *, fit: bool) -> Figure:
    # A figure of our own needs no pyplot, which is slow to import.
    figure = Figure((9, 5.5), layout="constrained")
    axes = figure.add_subplot(xlabel=textwrap.fill(plot.x_label, 80), ylabel=textwrap.fill(plot.y_label, 55))
    figure.suptitle(textwrap.fill(title, 80))
    KINDS[kind](axes, plot)
    if fit:
        fit_lines(axes, plot)
    for axis in (axes.xaxis, axes.yaxis):
        # Below 10,000 they may be years.
        if (
            type(axis.get_major_formatter()) is ticker.ScalarFormatter
            and 1e4 <= max(map(abs, axis.get_data_interval())) < 1e15
        ):
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.15g}"))
    if plot.legend or len(plot.series) > 1 or fit:
        handles: list[Any] = [*axes.containers] or [*axes.lines] or [*axes.patches]
        wrapped = [textwrap.fill(each.get_label(), 40, max_lines=3, placeholder="…") for each in handles]
        place: Any = "outside lower center" if fit else "outside right center"  # A formula is long.
        figure.legend(handles, wrapped, title=plot.legend, loc=place, ncols=1 + fit, frameon=False)
    return figure


def _require_letters(figure: Figure) -> None:
    known = FT2Font(str(font_file("DejaVuSans"))).get_charmap()
    used = "".join(text.get_text() for text in figure.findobj(Text))
    if lacking := sorted(each for each in set(used) if ord(each) not in known and not each.isspace()):
        raise WritingError(f"The characters {''.join(lacking[:8])!r} cannot be drawn in a PNG here: make an .svg file.")
