"""Workbooks with formulas: saving them with their results, and working those results out again."""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

__all__ = ["calculated", "edit_part", "save_workbook"]

_REFERENCE = re.compile(r"(?:'?([\w ]+)'?!)?\$?([A-Z]{1,2})\$?(\d+)(?::\$?([A-Z]{1,2})\$?(\d+))?")


def _numbers(*values: Any) -> list[float]:
    flat = (cell for value in values for cell in (value if isinstance(value, list) else [value]))
    return [cell for cell in flat if isinstance(cell, int | float)]


def _rounded(value: float, places: int) -> float:
    """Spreadsheets round a half upwards, and Python to the even digit."""
    return round(value + 1e-9, places)


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "SUM": lambda *values: sum(_numbers(*values)),
    "AVERAGE": lambda *values: sum(_numbers(*values)) / len(_numbers(*values)),
    "ROUND": _rounded,
}


def save_workbook(book: Any, path: str) -> None:
    """Saves an openpyxl workbook with the result of each formula, as a spreadsheet program would."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    for number, sheet in enumerate(book, 1):

        def with_result(match: re.Match[str], sheet: Any = sheet) -> str:
            return f"{match[1]}<v>{_value(sheet[match[2]])}</v>"

        formula = r'(<c r="(\w+)"[^>]*><f>[^<]*</f>)<v\s*(?:/>|></v>)'
        edit_part(path, f"xl/worksheets/sheet{number}.xml", formula, with_result)


def edit_part(path: str, part: str, pattern: str, new: str | Callable[[re.Match[str]], str]) -> None:
    """`re.sub` on one XML part of a workbook or a Word file, for what the libraries cannot write."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = re.sub(pattern, new, parts[part].decode(), flags=re.DOTALL).encode()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def calculated(path: str | Path) -> dict[str, list[list[Any]]]:
    """The rows of each sheet, with formulas worked out afresh. A saved result that differs is a failure.

    It knows arithmetic, percentages, references to cells, SUM, AVERAGE and ROUND.
    """
    import openpyxl

    book, saved = openpyxl.load_workbook(path), openpyxl.load_workbook(path, data_only=True)

    def checked(cell: Any) -> Any:
        value, stored = _value(cell), saved[cell.parent.title][cell.coordinate].value
        stale = cell.data_type == "f" and isinstance(stored, int | float) and abs(stored - value) > 0.005
        assert not stale, f"{cell.parent.title}!{cell.coordinate} shows {stored}, but its formula gives {value}."
        return value

    rows = {sheet.title: [[checked(cell) for cell in row] for row in sheet.iter_rows()] for sheet in book}
    return {name: [row for row in found if any(cell is not None for cell in row)] for name, found in rows.items()}


def _value(cell: Any) -> Any:
    if cell.data_type != "f":
        return cell.value

    def looked_up(match: re.Match[str]) -> str:
        sheet = cell.parent.parent[match[1]] if match[1] else cell.parent
        if not match[4]:
            return f"({_value(sheet[match[2] + match[3]]) or 0!r})"
        cells = (one for row in sheet[f"{match[2]}{match[3]}:{match[4]}{match[5]}"] for one in row)
        return repr(_numbers(*map(_value, cells)))

    return eval(_REFERENCE.sub(looked_up, cell.value[1:].replace("%", "/100")), dict(_FUNCTIONS))
