"""Answering a SQL query from a SQLite file, or from tables in any other kind of file."""

import re
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from dialects import add_functions, in_sqlite
from survey.folder import connect, kind_of

# A table's files and its sheet in them. Then perhaps the name of a further column that tells each row's file ("" for
# none), and after that the fields of the files' preambles that become columns ("*" for all).
Sheet = tuple[Sequence[str], str | None, *tuple[str, ...]]
# SQLite tells a result column's declared type only if the query takes the column as it is. Those go back to the
# kinds of value that the reader gave, and so get their spelling back. What a function made of them does not.
_DECLARED = {"O": "AS_READ TEXT", "M": "MOMENT TEXT", "b": "TRUTH INTEGER"}


def show(query: str, database: str = "", /, **sheets: Sheet) -> None:
    """Print the rows. Each keyword is a table."""
    for row in _run(query, connect(database) if database else _loaded(sheets))[1]:
        print(", ".join(str(round(value, 6) if isinstance(value, float) else value) for value in row))


def save(path: str, columns: Sequence[str], query: str, database: str = "", /, **sheets: Sheet) -> None:
    """Write the rows as a table, with these columns if there are any. A text file gets them bare."""
    import pandas as pd
    from tables import with_columns, write_table
    from tables.creating import Copy
    from tables.reader import tables_read
    from tables.texts import AsRead

    sqlite3.register_converter("AS_READ", lambda data: AsRead(data.decode()))
    sqlite3.register_converter("MOMENT", _moment)
    sqlite3.register_converter("TRUTH", lambda data: {b"0": False, b"1": True}.get(data, data.decode()))
    names, rows = _run(query, connect(database) if database else _loaded(sheets, sqlite3.PARSE_DECLTYPES))
    result: dict[str, pd.Series] = {}
    for at, name in enumerate(names):
        values = _series([row[at] for row in rows])
        # `SELECT *` of a join has the key twice. Two columns that differ are both kept.
        while name in result and not result[name].equals(values):
            name += "_2"
        result[name] = values
    del rows
    frame = pd.DataFrame(result, copy=False)
    if path.endswith(".txt"):
        cells = (speller.cells() for speller in Copy.of(frame, list(tables_read.values())).spellers())
        lines = (", ".join(cell.text for cell in row) + "\n" for row in zip(*cells, strict=True))
        Path(path).write_text("".join(lines), errors="surrogateescape")
    else:
        write_table(with_columns(frame, columns) if columns else frame, path)


def _moment(data: bytes) -> datetime | str:
    try:
        return datetime.fromisoformat(data.decode())
    except ValueError:  # A UNION has put something else under the dates.
        return data.decode()


def _series(values: list[Any]) -> Any:
    import pandas as pd

    kinds = set(map(type, values)) - {type(None)}
    typed = {int: "Int64", float: float, bool: "boolean", datetime: None}
    return pd.Series(values, dtype=typed.get(kinds.pop(), object) if len(kinds) == 1 else object)


def _run(query: str, connection: sqlite3.Connection) -> tuple[list[str], list[Any]]:
    """The result's names and rows."""
    with closing(connection):
        add_functions(connection)
        columns = connection.execute("SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c").fetchall()
        try:
            cursor = connection.execute(_mended(query, [name for (name,) in columns]))
            return [column[0] for column in cursor.description or ()], cursor.fetchall()
        except sqlite3.Error as error:
            there = f"\nThere are: {', '.join(name for (name,) in columns[:20])}" * ("no such column" in str(error))
            numbers = "\nA statistic needs a column of numbers." * ("user-defined aggregate" in str(error))
            sys.exit(f"SQL Error: {error}{there}{numbers}")


def _mended(query: str, columns: list[str]) -> str:
    """In SQLite's dialect, and with the columns spelled as they are. Strings are left as written."""
    pieces = re.split(r"('(?:[^']|'')*')", query)
    for i, code in list(enumerate(pieces))[::2]:
        code = in_sqlite(code)
        for name in sorted(set(columns), key=len, reverse=True):
            if len(words := re.findall(r"[^\W_]+", name)) > 1 and not name.isidentifier():
                spellings = rf'(?<![\w"`\[]){"[ _]?".join(words)}(?![\w"`\]])'
                code = re.sub(spellings, "`" + name.replace("\\", r"\\") + "`", code, flags=re.IGNORECASE)
        # SQLite takes an unknown name in double quotes for a string, and sums it to 0. In backticks it is an error.
        pieces[i] = re.sub(r'(?i)\b(sum|avg|min|max|count|total)\(\s*"([^"`]+)"', r"\1(`\2`", code)
    return "".join(pieces)


def _loaded(sheets: dict[str, Sheet], detect_types: int = 0) -> sqlite3.Connection:
    import pandas as pd
    from tables import read_log, read_tables

    connection = sqlite3.connect(":memory:", detect_types=detect_types)
    for name, (paths, sheet, *added) in sheets.items():
        label, *fields = added or [""]
        if not label and kind_of(paths[0]) == "log":
            frame = pd.concat(map(read_log, paths), ignore_index=True)
        else:
            frame = read_tables(paths, sheet, label=label, fields=fields == ["*"] or fields)
        types = {column: _DECLARED[dtype.kind] for column, dtype in frame.dtypes.items() if dtype.kind in _DECLARED}
        for column, values in frame.items():
            if values.dtype.kind == "M":
                # As text, "2024-03-31 00:00:00" would sort after "2024-03-31", and fall out of a BETWEEN.
                frame[column] = values.astype("str").str.replace(r" 00:00:00(\.0+)?$", "", regex=True)
            elif values.dtype == object:  # Lists, in JSON.
                frame[column] = values.map(lambda value: str(value) if isinstance(value, list) else value)
                del types[column]
        frame.to_sql(name, connection, index=False, dtype=types, chunksize=10_000)
    return connection
