import sqlite3
import sys
from contextlib import closing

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
    ],
)
def test_other_databases_spellings_work(expression, expected):
    with closing(sqlite3.connect(":memory:")) as connection:
        add_functions(connection)
        row = "SELECT '2024-03-30' AS first, '2024-04-02 09:30:00' AS last, 'Ana Roy' AS name, 4 AS n"
        assert connection.execute(f"SELECT {in_sqlite(expression)} FROM ({row})").fetchone() == (expected,)
