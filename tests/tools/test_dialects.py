import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

from offline_agent.folders import bundled

sys.path.insert(0, str(bundled("sandbox") / "tools"))
from dialects import add_functions, in_sqlite


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("EXTRACT(QUARTER FROM last)", 2),
        ("date_trunc('day', last)", "2024-04-02"),
        ("TO_CHAR(last, 'YYYY-MM')", "2024-04"),
        ("DATE_FORMAT(last, '%H:%i')", "09:30"),
        ("DATEDIFF(last, first)", 3),
        ("DATEDIFF(day, first, last)", 3),
        ("CAST(last AS DATE) || last::date", "2024-04-02" * 2),
        ("CONCAT(LEFT(name, 1), SPLIT_PART(name, ' ', 2))", "ARoy"),
        ("name ILIKE 'ana%'", 1),
        ("MEDIAN(n)", 4),
        ("YEAR(NULL)", None),
        ("STDDEV(n)", None),
    ],
)
def test_other_databases_spellings_work(expression, expected):
    with closing(sqlite3.connect(":memory:")) as connection:
        add_functions(connection)
        row = "SELECT '2024-03-30' AS first, '2024-04-02 09:30:00' AS last, 'Ana Roy' AS name, 4 AS n"
        assert connection.execute(f"SELECT {in_sqlite(expression)} FROM ({row})").fetchone() == (expected,)


@pytest.mark.parametrize(
    ("expression", "oracle"),
    [
        ("STDDEV(y)", lambda x, y: np.std(y, ddof=1)),
        ("var_pop(y)", lambda x, y: np.var(y)),
        ("median(y)", lambda x, y: np.median(y)),
        ("percentile(y, 90)", lambda x, y: np.percentile(y, 90)),
        ("percentile(y, 0.9)", lambda x, y: np.percentile(y, 90)),
        ("PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY abs(y))", lambda x, y: np.percentile(abs(y), 25)),
        ("percentile_disc(y, 0.3)", lambda x, y: np.percentile(y, 30, method="inverted_cdf")),
        ("regr_slope(y, x)", lambda x, y: np.polyfit(x, y, 1)[0]),
        ("regr_intercept(y, x)", lambda x, y: np.polyfit(x, y, 1)[1]),
        ("regr_r2(y, x)", lambda x, y: np.corrcoef(x, y)[0, 1] ** 2),
        ("covar_pop(y, x)", lambda x, y: np.cov(x, y, bias=True)[0, 1]),
        ("stdev(y) OVER (ORDER BY x ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)", lambda x, y: np.std(y[-3:], ddof=1)),
    ],
)
def test_statistics_agree_with_numpy_and_skip_blanks(expression, oracle):
    x, y = np.arange(20.0), np.random.default_rng(0).normal(size=20)
    with closing(sqlite3.connect(":memory:")) as connection:
        add_functions(connection)
        connection.execute("CREATE TABLE t (x, y)")
        connection.executemany("INSERT INTO t VALUES (?, ?)", [(-1, None), *zip(x, y, strict=True)])
        assert connection.execute(f"SELECT {in_sqlite(expression)} FROM t").fetchall()[-1] == (
            pytest.approx(oracle(x, y)),
        )
