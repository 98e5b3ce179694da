"""Statistics for SQLite, under the names that other databases and spreadsheets give them."""

import math
import sqlite3
import statistics
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

Numbers = Sequence[float]


def _percentile(values: Numbers, share: float) -> float:
    """Between the two nearest values, as in numpy and in a spreadsheet's PERCENTILE."""
    if not 0 <= share <= 1:
        raise ValueError(share)
    ordered, place = sorted(values), share * (len(values) - 1)
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return low + (high - low) * (place % 1)


# A line's functions take y first, as in standard SQL and in spreadsheets.
_STATISTICS: dict[tuple[str, int], Callable[..., Any]] = {
    ("median", 1): statistics.median,
    ("stddev stddev_samp stdev std sd", 1): statistics.stdev,
    ("stddev_pop stdevp", 1): statistics.pstdev,
    ("variance var_samp var", 1): statistics.variance,
    ("var_pop varp", 1): statistics.pvariance,
    ("percentile_cont quantile quantile_cont", 2): lambda x, p: _percentile(x, p[0]),
    ("percentile_disc quantile_disc", 2): lambda x, p: sorted(x)[max(0, math.ceil(round(p[0] * len(x), 9)) - 1)],
    # SQLite's own takes 90, and a spreadsheet's takes 0.9.
    ("percentile", 2): lambda x, p: _percentile(x, p[0] if p[0] < 1 else p[0] / 100),
    ("regr_slope slope", 2): lambda y, x: statistics.linear_regression(x, y).slope,
    ("regr_intercept intercept", 2): lambda y, x: statistics.linear_regression(x, y).intercept,
    ("regr_r2 rsq", 2): lambda y, x: statistics.correlation(x, y) ** 2,
    ("corr correl", 2): statistics.correlation,
    ("covar_samp", 2): statistics.covariance,
    ("covar_pop", 2): lambda y, x: statistics.covariance(x, y) * (len(x) - 1) / len(x),
}


def add_statistics(connection: sqlite3.Connection) -> None:
    """Each works with GROUP BY and with OVER."""
    for (names, arguments), statistic in _STATISTICS.items():
        for name in names.split():
            connection.create_window_function(name, arguments, partial(_Window, statistic))  # type: ignore[arg-type]


class _Window:
    """Rows with a NULL are skipped. Too few rows, or a line through one x, give NULL."""

    def __init__(self, statistic: Callable[..., Any]) -> None:
        self._statistic = statistic
        self._rows: deque[tuple[Any, ...]] = deque()
        self._known: list[Any] = []

    def step(self, *row: Any) -> None:
        if None not in row:
            self._rows.append(row)
            self._known.clear()

    def inverse(self, *row: Any) -> None:
        if None not in row:
            self._rows.popleft()
            self._known.clear()

    def value(self) -> Any:
        if not self._known:  # SQLite asks again for each row of a partition.
            try:
                self._known.append(self._statistic(*zip(*self._rows, strict=True)) if self._rows else None)
            except statistics.StatisticsError:
                self._known.append(None)
        return self._known[0]

    def finalize(self) -> Any:
        return self.value()
