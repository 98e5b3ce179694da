"""The fields that stand above or below a table, such as an instrument's date and operator."""

import re
from collections.abc import Iterable, Iterator

from .misfits import as_text
from .source import Row, clean

# A key has no digit before its colon, so that 12:30 is no field. Nor is http://...
_FIELD = re.compile(r"([^\W\d][^:=]{0,39}?)\s*(?::(?=\s|$)|(?<!\d):(?![/\\])|=)\s*(.*)", re.DOTALL)


def fields_in(rows: Iterable[Row], separator: str | None) -> dict[str, str]:
    """`Key: value`, `Key=value` or a key in one cell and its value in the next, each as it is written."""
    fields: dict[str, str] = {}
    for row in rows:
        for key, value in _pairs(row, separator or " "):
            if value:
                fields.setdefault(" ".join(key.split()), value)
    return fields


def _pairs(row: Row, separator: str) -> Iterator[tuple[str, str]]:
    cells = [as_text(cell) for cell in row if clean(cell) is not None]
    if not cells:
        return
    key = ""
    pieces: list[str] = []
    for at, cell in enumerate(cells):
        text = clean(cell.lstrip("#; ")) or ""
        field = _FIELD.fullmatch(text)
        if field and (pieces or not key):
            yield key, separator.join(pieces).strip()
            key, pieces = field[1], [field[2]] if field[2] else []
        elif at == 0 and 1 < len(cells) < 4 and not cells[1].startswith(" ") and text[:1].isalpha():
            key = text  # `Report, March` has a space after its comma, as a sentence does.
        elif key:
            pieces.append(cell)
    yield key, separator.join(pieces).strip()
