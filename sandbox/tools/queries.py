"""A model's query, with its tables, columns and values spelled as the data spells them."""

import re
import sqlite3
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from dialects import in_sqlite

_STRING = r"'(?:[^']|'')*'"
_COMPARISON = re.compile(
    rf"""(?P<column>"[^"]+"|`[^`]+`|\w+)\s*(?:(?P<sign>==?|!=|<>)\s*(?P<one>{_STRING})(?!\s*\|\|)"""
    rf"""|(?P<not>\bNOT\s+)?\bIN\s*\((?P<several>\s*{_STRING}(?:\s*,\s*{_STRING})*)\s*\))|{_STRING}""",
    re.IGNORECASE,
)
# SQLite's strftime gives a text, and no text equals a number.
_DATE_AS_NUMBER = re.compile(r"(?i)\bstrftime\('%[YmdH]',[^()']*\)(?=\s*(?:[<>=!]+|BETWEEN|IN\s*\()\s*\d)")
_RESERVED = {"add", "check", "default", "group", "index", "order", "primary", "set", "to", "transaction", "update"}
_MOST_VALUES = 20_000


def fitted(query: str, connection: sqlite3.Connection, files: Mapping[str, Sequence[str]]) -> str:
    """`files` has, for each table that was loaded from files, their paths."""
    columns = columns_of(connection)
    query = _with_the_only_table(query, files)
    pieces = re.split(f"({_STRING})", _DATE_AS_NUMBER.sub(r"CAST(\g<0> AS INTEGER)", query))
    for at, code in list(enumerate(pieces))[::2]:
        pieces[at] = _with_columns(in_sqlite(_with_tables(code, files)), [name for _, name in columns])
    for at, text in list(enumerate(pieces))[1::2]:
        if not any(map(str.isdigit, text)):  # `First + ' ' + Last` is 0 in SQLite
            pieces[at - 1] = re.sub(r"\+(\s*)$", r"||\1", pieces[at - 1])
            pieces[at + 1] = re.sub(r"^(\s*)\+", r"\1||", pieces[at + 1])
    return _COMPARISON.sub(lambda found: _with_values(found, connection, columns), "".join(pieces))


def columns_of(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    """Each as its table and its name."""
    return connection.execute("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c").fetchall()


def _with_the_only_table(query: str, files: Mapping[str, Sequence[str]]) -> str:
    """A plain query on one table means that one, whatever it calls it."""
    named = list(re.finditer(r"(?i)\b(?:FROM|JOIN)\b", query))
    if [*map(len, files.values())] != [1] or len(named) != 1 or query.count("'", 0, named[0].start()) % 2:
        return query
    return re.sub(r"(?i)\bFROM\s+\w+(?=\s*(?:$|;|(?:WHERE|GROUP|ORDER|LIMIT)\b))", f"FROM {next(iter(files))}", query)


def _with_tables(code: str, files: Mapping[str, Sequence[str]]) -> str:
    """`FROM data/q1 sales.csv` means the table that this file became. One file of several does not mean them all."""
    for name, paths in files.items():
        if len(paths) == 1 and sum(paths[0] in other for other in files.values()) == 1:
            path = PurePosixPath(paths[0])
            spellings = "|".join(map(re.escape, [str(path), path.name, *[path.stem] * (path.stem not in files)]))
            named = rf'\b(FROM|JOIN)\s+(["`]?)(?:{spellings})\2(?![\w.])'
            code = re.sub(named, rf"\1 {name}", code, flags=re.IGNORECASE)
    return code


def _with_columns(code: str, columns: Sequence[str]) -> str:
    """`unit_price` and a bare `Unit Price` both mean the column "Unit Price"."""
    odd = [name for name in set(columns) if not name.isidentifier() and re.search(r"[^\W\d]|#", name)]
    odd += [name for name in set(columns) if name.lower() in _RESERVED]
    for name in sorted(odd, key=len, reverse=True):
        words = re.findall(r"[^\W_]+", name)
        spellings = "|".join([re.escape(name), *["[ _]?".join(words)] * (len(words) > 1)])
        quoted = _quoted(name)
        code = re.sub(
            rf'("[^"]*"|`[^`]*`|\[[^\]]*\])|(?<!\w)(?:{spellings})(?!\w|\s+BY\b)',
            lambda found, quoted=quoted: found[1] or quoted,  # type: ignore[misc]
            code,
            flags=re.IGNORECASE,
        )
    for name in odd:  # without its unit, as in `AVG(Mass)` for "Mass (g)"
        bare = re.sub(r"\s*[(\[].*", "", name)
        if bare and sum(bare.casefold() == re.sub(r"\s*[(\[].*", "", one).casefold() for one in {*columns}) == 1:
            code = re.sub(rf"(?i)(?<=\w\(){re.escape(bare)}(?=\))", lambda _, name=name: _quoted(name), code)  # type: ignore[misc]
    # SQLite takes an unknown name in double quotes for a string, and sums it to 0. In backticks it is an error.
    code = re.sub(r'"([^"`]+)"', lambda found: _as_a_name(found[1], odd) or found[0], code)
    return re.sub(r'(?i)\b(sum|avg|min|max|count|total)\(\s*"([^"`]+)"', r"\1(`\2`", code)


def _as_a_name(text: str, columns: Sequence[str]) -> str:
    """`"Cost $"` is the column "Cost ($)". `"Cost ($) - 1"` is meant as no text either."""
    alike = [name for name in columns if re.findall(r"\w+", name) == re.findall(r"\w+", text)]
    if text in columns:
        return ""
    if len(alike) == 1 and text == text.strip():
        return _quoted(alike[0])
    return _quoted(text) * any(name in text for name in columns if not name.isidentifier())


def _with_values(found: re.Match[str], connection: sqlite3.Connection, columns: Sequence[tuple[str, str]]) -> str:
    """A text that no cell of its column has stands for the cells that differ only in case, accents or marks."""
    if not found["column"]:
        return found[0]
    wanted = found["column"].strip('"`').casefold()
    cells = {
        cell
        for table, name in columns
        if name.casefold() == wanted
        for (cell,) in connection.execute(f"SELECT DISTINCT {_quoted(name)} FROM {_quoted(table)} LIMIT {_MOST_VALUES}")
        if isinstance(cell, str)
    }
    given = [text[1:-1].replace("''", "'") for text in re.findall(_STRING, found["one"] or found["several"])]
    meant = [cell for text in given for cell in _meant(text, cells)]
    if meant == given or len(cells) >= _MOST_VALUES:
        return found[0]
    negated = " NOT" * bool(found["not"] or found["sign"] in ("!=", "<>"))
    listed = ", ".join("'" + cell.replace("'", "''") + "'" for cell in meant)
    return f"{found['column']}{negated} IN ({listed})"


def _meant(text: str, cells: set[str]) -> list[str]:
    """Failing a whole cell, a piece between commas or brackets: `Germany` for `Munich, Germany`."""
    if text in cells or not any(map(str.isalpha, text)):
        return [text]
    whole = [cell for cell in cells if _bare(cell) == _bare(text)]
    near = whole or [cell for cell in cells if _bare(text) in map(_bare, re.split(r"[,;()\[\]\n]", cell))]
    return sorted(near) or [text]


def _bare(text: str) -> str:
    letters = (one for one in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(one))
    return " ".join("".join(letters).replace("_", " ").split()).strip("\"'“”*† ")


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
