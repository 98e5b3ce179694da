"""Tables in CSV and xlsx files, compared by what they hold rather than by how it is written."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .answers import readings
from .files import read, write

__all__ = ["read_table", "same_rows", "same_table", "write_table", "write_workbook"]

Rows = Sequence[Sequence[Any]]


def write_table(
    path: str, header: str, rows: Rows, sep: str = ",", decimal: str = ".", title: str = "", **saving: str
) -> None:
    """`header` has commas between its names. Floats get two decimals. `saving` is passed on to `write`."""
    text = io.StringIO()
    text.write(title)
    cells = [[f"{c:.2f}".replace(".", decimal) if isinstance(c, float) else c for c in row] for row in rows]
    csv.writer(text, delimiter=sep, lineterminator="\n").writerows([header.split(","), *cells])
    write(path, text.getvalue(), **saving)


def write_workbook(path: str, sheets: Mapping[str, Rows]) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    book.save(path)


def read_table(path: str | Path, skip: int = 0, sheet: str | None = None) -> list[dict[str, Any]]:
    """Rows by column name, after `skip` lines of title."""
    header, *rows = _grid(path, skip, sheet) or [[]]
    return [dict(zip(header, row, strict=False)) for row in rows]


def same_table(
    path: str, header: str, rows: Rows, ordered: bool = False, others: bool = False, sheet: str | None = None
) -> None:
    """The file has these columns, in any order, and these rows. `others` allows further columns."""
    found, *body = _grid(path, 0, sheet) or [[]]
    names, wanted = [_name(name) for name in found], [_name(name) for name in header.split(",")]
    fits = set(wanted) <= set(names) and (others or len(names) == len(wanted))
    assert fits, f"{path} has the columns {found}, not {header}."
    assert not any(any(row[len(names) :]) for row in body), f"{path} has a row longer than its header."
    padded = [[*row, *[""] * len(names)] for row in body]
    same_rows([[row[names.index(name)] for name in wanted] for row in padded], rows, ordered, path)


def same_rows(found: Rows, wanted: Rows, ordered: bool = False, name: str = "The result") -> None:
    assert len(found) == len(wanted), f"{name} has {len(found)} rows, not {len(wanted)}."
    left = list(found)
    for row in wanted:
        candidates = left[:1] if ordered else left
        at = next((n for n, got in enumerate(candidates) if _same_row(got, row)), None)
        assert at is not None, f"{name} has {left[0]} in place of {row}." if ordered else f"{name} lacks {row}."
        del left[at]


def _grid(path: str | Path, skip: int, sheet: str | None) -> list[list[Any]]:
    rows: list[list[Any]]
    if str(path).endswith(".xlsx"):
        import openpyxl

        assert Path(path).is_file(), f"There is no file {path}."
        book = openpyxl.load_workbook(path, data_only=True)
        cells = (book[sheet] if sheet else book.worksheets[0]).iter_rows(min_row=skip + 1, values_only=True)
        rows = [["" if cell is None else cell for cell in row] for row in cells]
    else:
        text = read(path).split("\n", skip)[-1]
        separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator))
    return [row for row in rows if any(cell != "" for cell in row)]


def _name(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


def _same_row(found: Sequence[Any], wanted: Sequence[Any]) -> bool:
    return len(found) == len(wanted) and all(map(_same_cell, found, wanted))


def _same_cell(found: object, wanted: object) -> bool:
    text = str(found).strip()
    if isinstance(wanted, int | float):
        return any(abs(number - wanted) < 0.0051 for number, _ in readings(text))
    return text.removesuffix(" 00:00:00") == str(wanted)
