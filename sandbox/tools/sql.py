"""Answering a SQL query from a SQLite file, or from tables in any other kind of file."""

import re
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from dialects import add_functions
from queries import columns_of, fitted
from survey.folder import connect, kind_of

# A table's files and its sheet in them. Then perhaps the name of a further column that tells each row's file ("" for
# none), and after that the fields of the files' preambles that become columns ("*" for all).
Sheet = tuple[Sequence[str], str | None, *tuple[str, ...]]
# SQLite tells a result column's declared type only if the query takes the column as it is. Those go back to the
# kinds of value that the reader gave, and so get their spelling back. What a function made of them does not.
_DECLARED = {"O": "AS_READ TEXT", "M": "MOMENT TEXT", "b": "TRUTH INTEGER"}
_FIGURE = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
_MOST_COLLATED = 20_000  # rows. Each comparison is a call of Python.


def show(query: str, database: str = "", /, **sheets: Sheet) -> None:
    """Print the rows. Each keyword is a table."""
    for row in _run(query, connect(database) if database else _loaded(sheets), sheets)[1]:
        print(", ".join(str(round(value, 6) if isinstance(value, float) else value) for value in row))


def save(path: str, columns: Sequence[str], query: str, database: str = "", /, **sheets: Sheet) -> None:
    """Write the rows as a table, with these columns if there are any. A text file gets them bare.

    So does a document, unless they have several columns.
    """
    from tables import with_columns, write_table
    from tables.creating import Copy
    from tables.reader import tables_read

    frame = _result(query, database, sheets)
    frame = with_columns(frame, columns) if columns else frame
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if not path.lower().endswith((".txt", ".docx", ".pdf")):
        write_table(frame, path)
        return
    cells = (speller.cells() for speller in Copy.of(frame, list(tables_read.values())).spellers())
    texts = [[cell.text for cell in row] for row in zip(*cells, strict=True)]
    if path.lower().endswith(".txt"):
        Path(path).write_text("".join(", ".join(row) + "\n" for row in texts), errors="surrogateescape")
    else:
        from conversion.pairs import save_rows_as_document

        save_rows_as_document(Path(path), list(frame), texts)


def save_as_sheet(path: str, name: str, query: str, /, **sheets: Sheet) -> None:
    """Add the rows to a workbook, as a new sheet."""
    import workbooks

    workbooks.add_sheet(path, name, _result(query, "", sheets))


def _result(query: str, database: str, sheets: dict[str, Sheet]) -> Any:
    import pandas as pd
    from tables.texts import AsRead

    sqlite3.register_converter("AS_READ", lambda data: AsRead(data.decode()))
    sqlite3.register_converter("MOMENT", _moment)
    sqlite3.register_converter("TRUTH", lambda data: {b"0": False, b"1": True}.get(data, data.decode()))
    connection = connect(database) if database else _loaded(sheets, sqlite3.PARSE_DECLTYPES)
    names, rows = _run(query, connection, sheets)
    result: dict[str, pd.Series] = {}
    for at, name in enumerate(names):
        values = _series([row[at] for row in rows])
        # `SELECT *` of a join has the key twice. Two columns that differ are both kept.
        while name in result and not result[name].equals(values):
            name += "_2"
        result[name] = values
    del rows
    return pd.DataFrame(result, copy=False)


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


def _run(query: str, connection: sqlite3.Connection, sheets: dict[str, Sheet]) -> tuple[list[str], list[Any]]:
    """The result's names and rows."""
    with closing(connection):
        add_functions(connection)
        try:
            cursor = connection.execute(fitted(query, connection, {name: sheet[0] for name, sheet in sheets.items()}))
            return [column[0] for column in cursor.description or ()], cursor.fetchall()
        except sqlite3.Error as error:
            known = dict.fromkeys(pair["no such column" in str(error)] for pair in columns_of(connection))
            there = f"\nThere are: {', '.join([*known][:20])}" * bool(re.match("no such (column|table)", str(error)))
            numbers = "\nA statistic needs a column of numbers." * ("user-defined aggregate" in str(error))
            sys.exit(f"SQL Error: {error}{there}{numbers}")


def _begin_with_figures(texts: Any) -> bool:
    return bool(texts.dropna().str.match(r"[$€£]?\d").mean() > 1 / 2)


def _by_figures(first: str, second: str) -> int:
    """`95 m` comes before `1,200 m`, and `9:58` before `10:03`."""
    ours, theirs = ((_figures(text), text) for text in (first, second))
    return (ours > theirs) - (ours < theirs)


def _figures(text: str) -> list[float]:
    return [float(figure.replace(",", "")) for figure in _FIGURE.findall(text)]


def _loaded(sheets: dict[str, Sheet], detect_types: int = 0) -> sqlite3.Connection:
    import pandas as pd
    from tables import read_log, read_tables

    connection = sqlite3.connect(":memory:", detect_types=detect_types)
    connection.create_collation("figures", _by_figures)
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
            elif values.dtype == "str" and len(values) <= _MOST_COLLATED and _begin_with_figures(values):
                types[column] += " COLLATE figures"
        frame.to_sql(name, connection, index=False, dtype=types, chunksize=10_000)
    return connection
