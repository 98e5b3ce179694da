"""The SQL of other databases, in SQLite. A model mixes dialects, and told so, it only tries another."""

import re
import sqlite3
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from aggregates import add_statistics

_PARTS = ("year", "month", "day", "hour", "minute")
_FORMATS = {"YYYY": "%Y", "Month": "%B", "MM": "%m", "DD": "%d", "HH24": "%H", "MI": "%M", "%i": "%M"}
_REWRITES = {
    r"\bEXTRACT\(\s*(YEAR|QUARTER|MONTH|DAY|HOUR|MINUTE) FROM ": r"\1(",
    r"\b((?:FROM|JOIN)\s+\w+)\.(?:csv|xlsx|tsv)\b": r"\1",
    r"\bILIKE\b": "LIKE",
    r"([\w.]+)::date\b": r"date(\1)",
    r"\bCAST\(([\w.]+) AS DATE\)": r"date(\1)",  # SQLite would keep only the year
    r"\bDATEDIFF\(\s*day\s*,([^,()]+),([^,()]+)\)": r"DATEDIFF(\2,\1)",
    r"\b(PERCENTILE_(?:CONT|DISC))\s*\(([^()]+)\)\s*WITHIN\s+GROUP\s*\(\s*ORDER\s+BY\s+((?:[^()]|\([^()]*\))+?)"
    r"(?:\s+ASC)?\s*\)": r"\1(\3, \2)",
    r"\b(LEFT|RIGHT)\(": r"\1_PART(",
}


def in_sqlite(code: str) -> str:
    """A piece of a query that holds no strings."""
    for pattern, replacement in _REWRITES.items():
        code = re.sub(pattern, replacement, code, flags=re.IGNORECASE)
    return code


def add_functions(connection: sqlite3.Connection) -> None:
    when = datetime.fromisoformat
    functions: dict[str, Callable[..., Any]] = {
        **{part: lambda time, part=part: getattr(when(time), part) for part in _PARTS},
        "quarter": lambda time: (when(time).month + 2) // 3,
        "monthname": lambda time: f"{when(time):%B}",
        "dayname": lambda time: f"{when(time):%A}",
        "date_part": lambda part, time: getattr(when(time), part.lower()),
        "date_trunc": lambda part, time: _truncated(part.lower(), when(time)),
        "date_format": _formatted,
        "to_char": _formatted,
        "datediff": lambda last, first: (when(last).date() - when(first).date()).days,
        "concat": lambda *pieces: "".join(map(str, pieces)),
        "left_part": lambda text, count: str(text)[:count],
        "right_part": lambda text, count: str(text)[-count:],
        "split_part": lambda text, mark, place: [*text.split(mark), *[""] * place][place - 1],
    }
    for name, function in functions.items():
        connection.create_function(name, -1, lambda *given, f=function: None if None in given else f(*given))
    add_statistics(connection)


def _truncated(part: str, time: datetime) -> str:
    if part == "week":
        return f"{time - timedelta(time.weekday()):%Y-%m-%d}"
    return time.strftime({"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d", "hour": "%Y-%m-%d %H:00"}[part])


def _formatted(time: str, form: str) -> str:
    return datetime.fromisoformat(time).strftime(re.sub("|".join(_FORMATS), lambda found: _FORMATS[found[0]], form))
