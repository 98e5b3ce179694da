"""A log as a table, since a small model picks the wrong piece of a line far more often than the wrong column."""

import os
import re
from collections import Counter
from datetime import date
from pathlib import Path

import pandas as pd

from .files import read_bytes
from .source import TableError, read_text

_ACCESS = re.compile(
    r'(?P<ip>\S+) \S+ (?P<user>\S+) \[(?P<time>[^\] ]+)[^\]]*\] "(?P<method>\S+) ?(?P<path>[^" ]*)[^"]*" '
    r'(?P<status>\d{3}) (?P<bytes>\S+)(?: "(?P<referrer>[^"]*)" "(?P<agent>[^"]*)")?(?: +(?P<duration>[\d.]+)$)?'
)
_STAMPED = re.compile(
    r"(?P<before>\W?[A-Z]+\W? +)?\[?(?P<time>\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d(?::\d\d)?"
    r"|(?:[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d)"
    r"(?:[.,]\d+)?(?:Z| ?[-+]\d\d:?\d\d| UTC)?\]?[-:| \t]*(?P<message>.*)"
)
_LEVEL = re.compile(
    r"\[?\b(?:level=)?(TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|CRIT(?:ICAL)?|FATAL|SEVERE)\b *\]?[-:| \t]*"
)
_PAIR = re.compile(r"""(?<![^\s,;(\[])([A-Za-z_][\w.]*)=(?:"([^"]*)"|'([^']*)'|([^\s,;)\]]*))""")
# What people ask about, where a message has it among its words.
_FOUND = {
    "component": re.compile(r"^(?:\[([A-Za-z][\w.-]*)\]|([a-z][\w.-]*)(?:: | - | \| ))"),
    "ip": re.compile(r"\b(\d{1,3}(?:\.\d{1,3}){3})\b"),
    "user": re.compile(r"\b(?:password|publickey) for (?:invalid user )?(\S+)|\b[Uu]ser:? '?([\w.@-]*\w)"),
    "path": re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) (/\S*)"),
    "status": re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) /\S* (?:-> )?([1-5]\d\d)\b"),
    "ms": re.compile(r"(?<![\w=.])(\d+(?:\.\d+)?) ?ms\b"),
}
_FIELDS = 12


def read_log(path: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each line that has a time. Times are as written, whatever their zone, and text if no day is."""
    name = Path(path).name
    lines = [line for line in read_text(read_bytes(Path(path)), name).decoded.text.splitlines() if line.strip()]
    rows = [row for line in lines if (row := _row(line))]
    # An indented line goes on from the one before, as in a traceback.
    if not rows or len(rows) < sum(not line[0].isspace() for line in lines) * 0.6:
        raise TableError(f"{name} is not a log of a known form: read its lines instead.")
    common = {key for key, _ in Counter(key for row in rows for key in row).most_common(_FIELDS)}
    frame = pd.DataFrame(rows)
    frame = frame[[key for key in frame if key in common]]
    has_days = bool((frame["time"].str.len() > len("12:00:00")).any())
    if has_days:
        frame["time"] = _times(frame["time"])
    for key in frame.columns.difference(["time", "message"]):
        # 250ms is a number, as long as the whole column has one unit.
        parts = frame[key].dropna().str.extract(r"^(-?(?:0|[1-9]\d*)(?:\.\d+)?)([a-zA-Z%]{0,2})$")
        if parts[0].notna().all() and parts[1].nunique() == 1:
            frame[key] = pd.to_numeric(parts[0])
    # A model asks for this column whether it is there or not.
    return frame if "date" in frame or not has_days else frame.assign(date=frame["time"].dt.normalize())


def _row(line: str) -> dict[str, str]:
    if access := _ACCESS.match(line):
        return {key: value for key, value in access.groupdict().items() if value not in (None, "-")}
    if not (stamped := _STAMPED.match(line)):
        return {}
    row, message = {"time": stamped["time"]}, (stamped["before"] or "") + stamped["message"]
    if level := _LEVEL.search(message[:60]):
        row["level"], message = level[1], message[: level.start()] + message[level.end() :]
    row["message"] = message.strip()
    for key, *spellings in _PAIR.findall(message):
        row.setdefault(key, "".join(spellings))
    for key, pattern in _FOUND.items():
        if (found := pattern.search(message)) and found[found.lastindex or 0] not in row.values():
            row.setdefault(key, found[found.lastindex or 0])
    return row


def _times(written: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    spaced = written.str.replace(r"(?<=/\d{4}):", " ", regex=True)
    # Syslog leaves the year out.
    dated = spaced.str.replace(r"^(?=[A-Z])", f"{date.today().year} ", regex=True)
    try:
        return pd.to_datetime(dated)
    except ValueError:
        return pd.to_datetime(dated, format="mixed", errors="coerce")
