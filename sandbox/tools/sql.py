"""Answering a SQL query from a SQLite file, or from tables in any other kind of file."""

import re
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from dialects import add_functions, in_sqlite
from survey.folder import connect, kind_of

# A table's files, its sheet in them, and perhaps the name of a further column that tells each row's file.
Sheet = tuple[Sequence[str], str | None, *tuple[str, ...]]


def show(query: str, database: str = "", /, **sheets: Sheet) -> None:
    """Print the rows. Each keyword is a table."""
    for row in _run(query, database, sheets):
        print(", ".join(str(round(value, 6) if isinstance(value, float) else value) for value in row))


def save(path: str, columns: Sequence[str], query: str, database: str = "", /, **sheets: Sheet) -> None:
    """Write the rows as a table, with these columns if there are any. A text file gets them bare."""
    if path.endswith(".txt"):
        with open(path, "w") as file, redirect_stdout(file):
            show(query, database, **sheets)
        return
    import pandas as pd
    from tables import with_columns, write_table

    cursor = _run(query, database, sheets)
    names = [column[0] for column in cursor.description]
    frame = pd.DataFrame(cursor.fetchall(), columns=names, dtype=object)
    frame = frame.loc[:, ~frame.columns.duplicated()].convert_dtypes()
    write_table(with_columns(frame, columns) if columns else frame, path)


def _run(query: str, database: str, sheets: dict[str, Sheet]) -> sqlite3.Cursor:
    connection = connect(database) if database else _loaded(sheets)
    add_functions(connection)
    columns = connection.execute("SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c").fetchall()
    try:
        return connection.execute(_mended(query, [name for (name,) in columns]))
    except sqlite3.Error as error:
        there = f"\nThere are: {', '.join(name for (name,) in columns[:20])}" * ("no such column" in str(error))
        sys.exit(f"SQL Error: {error}{there}")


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


def _loaded(sheets: dict[str, Sheet]) -> sqlite3.Connection:
    import pandas as pd
    from tables import read_log, read_table, read_tables

    connection = sqlite3.connect(":memory:")
    for name, (paths, sheet, *label) in sheets.items():
        frames = (read_log(path) if kind_of(path) == "log" else read_table(path, sheet) for path in paths)
        frame = read_tables(paths, sheet, label=label[0]) if label else pd.concat(frames, ignore_index=True)
        for column in frame.select_dtypes("datetime"):
            # As text, "2024-03-31 00:00:00" would sort after "2024-03-31", and fall out of a BETWEEN.
            frame[column] = frame[column].dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
        frame.to_sql(name, connection, index=False)
    return connection
