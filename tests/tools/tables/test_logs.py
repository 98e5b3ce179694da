import sys

import pandas as pd
import pytest

from offline_agent.folders import bundled

sys.path.insert(0, str(bundled("sandbox") / "tools"))
from tables import TableError, read_log


def rows(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.log").write_bytes(text.encode(encoding))
    frame = read_log(tmp_path / "a.log")
    return [{key: value for key, value in row.items() if pd.notna(value)} for row in frame.to_dict("records")]


def test_an_access_log_has_its_usual_columns(tmp_path):
    line = '10.0.0.1 - - [02/Mar/2024:09:15:00 +0100] "GET /a?b=1 HTTP/1.1" 404 12 "-" "curl/8"\n'
    when = pd.Timestamp("2024-03-02 09:15")
    assert rows(tmp_path, line) == [
        {
            "ip": "10.0.0.1",
            "time": when,
            "date": when.normalize(),
            "method": "GET",
            "path": "/a?b=1",
            "status": 404,
            "bytes": 12,
            "agent": "curl/8",
        }
    ]


@pytest.mark.parametrize(
    "start",
    [
        "2024-03-02 09:15:00,120 WARN ",
        "[2024-03-02T09:15:00Z] [WARN] ",
        "WARN 2024/03/02 09:15 - ",
        "Mar  2 09:15:00 WARN: ",
    ],
)
@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n\r\n", "utf-16"), ("\r\n", "cp1252")])
def test_the_level_and_the_fields_come_out_of_any_usual_layout(tmp_path, start, end, encoding):
    (row,) = rows(tmp_path, f'{start}[db] slow for user=Zoë took=250ms note="a b"{end}    a traceback{end}', encoding)
    assert row.pop("date").day == 2
    assert row.pop("time").strftime("%m-%d %H:%M") == "03-02 09:15"
    assert row.pop("message").startswith("[db] slow")
    assert row == {"level": "WARN", "component": "db", "user": "Zoë", "took": 250, "note": "a b"}


def test_numbers_in_different_units_stay_text(tmp_path):
    found = rows(tmp_path, "2024-03-02 09:15 took=2s\n2024-03-02 09:16 took=30ms\n")
    assert [row["took"] for row in found] == ["2s", "30ms"]


def test_other_text_is_refused(tmp_path):
    with pytest.raises(TableError, match="read its lines"):
        rows(tmp_path, "Dear all,\nthe build is green.\n2024-03-02 09:15 is when it ran\n")


def test_times_without_a_day_are_given_none(tmp_path):
    (tmp_path / "a.log").write_text("02:19:00 INFO 0 errors\n02:20:00 ERROR refused\n")
    frame = read_log(tmp_path / "a.log")
    assert "date" not in frame and frame[["time", "level"]].values.tolist()[1] == ["02:20:00", "ERROR"]
