"""Answering a SQL query from a SQLite file, or from tables in any other kind of file."""

import re
import sqlite3
from collections.abc import Sequence

from survey.folder import connect


def show(query: str, database: str = "", **sheets: tuple[Sequence[str], str | None]) -> None:
    """Print the rows. Each further argument is a table: its files, and their sheet."""
    connection = connect(database) if database else _loaded(sheets)
    # SQLite takes an unknown name in double quotes for a string, and sums it to 0. In backticks it is an error.
    strict = re.sub(r'(?<=[(,])\s*"([^"`]+)"(?=\s*[)*])', r"`\1`", query) if " IN " not in query.upper() else query
    for row in connection.execute(strict):
        print(", ".join(str(round(value, 6) if isinstance(value, float) else value) for value in row))


def _loaded(sheets: dict[str, tuple[Sequence[str], str | None]]) -> sqlite3.Connection:
    import pandas as pd
    from tables import read_table

    connection = sqlite3.connect(":memory:")
    for name, (paths, sheet) in sheets.items():
        frame = pd.concat([read_table(path, sheet) for path in paths], ignore_index=True)
        for column in frame.select_dtypes("datetime"):
            # As text, "2024-03-31 00:00:00" would sort after "2024-03-31", and fall out of a BETWEEN.
            frame[column] = frame[column].dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
        frame.to_sql(name, connection, index=False)
    for part, where in {"YEAR": slice(4), "MONTH": slice(5, 7), "DAY": slice(8, 10)}.items():
        connection.create_function(part, 1, lambda date, where=where: date and int(date[where]))
    return connection
