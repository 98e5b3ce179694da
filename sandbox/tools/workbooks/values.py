"""From what a person or a script gives to what a cell holds, and back."""

import math
import re
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from openpyxl.utils.datetime import from_excel, to_excel
from tables import dates, numerals
from tables.source import clean

from .book import Book
from .package import WorkbookError
from .sheet import Cell, Fault, Value

_MOMENTS = (date, time, timedelta)
_FIRST_YEAR = 1904  # Not every workbook can count days before it.
_EXACT_DIGITS = 15


def shown(book: Book, cell: Cell | None) -> Any:
    """The cell's value, as a date or time if that is how it is formatted."""
    if cell and kind(cell.value) == "number" and book.styles.is_date(cell.style):
        with suppress(OverflowError, ValueError):
            return from_excel(cell.value, book.epoch)
    return cell.value if cell else None


def kind(value: Any) -> str | None:
    if clean(value) is None or isinstance(value, Fault):
        return None
    if isinstance(value, _MOMENTS):
        return "date"
    return "truth" if isinstance(value, bool) else "number" if isinstance(value, int | float) else "text"


def usual_kind(values: list[Any]) -> str | None:
    return next((found for found, _ in Counter(filter(None, map(kind, values))).most_common(1)), None)


def plain(value: Any) -> Any:
    """A value of numpy or pandas as one of Python's own, with None for every kind of blank."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time())
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.time())
    if getattr(value, "ndim", None) == 0:
        return plain(value.item())
    if isinstance(value, float | Decimal):
        return None if math.isnan(value) else str(value) if math.isinf(value) else float(value)
    if isinstance(value, int):
        return value if abs(value) < 10**_EXACT_DIGITS else str(value)
    return value if isinstance(value, (str, *_MOMENTS)) else str(value)


def typed(value: Any, wanted: str | None, code: str = "General") -> Any:
    """`value` as the kind that its column holds, if it spells one. `code` is the column's number format."""
    value = plain(value)
    if code == "@" and kind(value) == "number":
        return str(value)
    if not isinstance(value, str) or code == "@" or wanted == "text":
        return value
    text = value.strip()
    if wanted == "truth" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if wanted == "date" and re.fullmatch(r"([01]?\d|2[0-3])(:[0-5]\d){1,2}", text):
        return time(*map(int, text.split(":")))  # type: ignore[arg-type]
    if (wanted == "date" or (wanted is None and re.match(r"\d{4}-\d\d-\d\d", text))) and (stamp := dates.parse(text)):
        return plain(_day(text, stamp, code))
    if wanted == "number" and re.fullmatch(r"0\d+", text) and re.fullmatch("00+", code):
        return int(text)
    if (wanted == "number" or re.fullmatch(r"-?[\d.]+", text)) and (numeral := numerals.parse(text)):
        amount = numeral.comma if numeral.point is None else numeral.point
        if amount is not None and len(re.sub(r"\D", "", text)) <= _EXACT_DIGITS:
            return float(f"{amount / 100:.15g}") if numeral.unit == "%" and "%" in code else amount
    return value if text else None


def _day(text: str, stamp: dates.Stamp, code: str) -> datetime | None:
    if stamp.day_first and stamp.month_first and stamp.day_first != stamp.month_first:
        # The built-in date format is shown in the order of the reader's country, so it tells nothing.
        order = None if code.startswith(("mm-dd-yy", "m/d/yy h")) else re.match(r"(?i)(?:\[.*?\])*([dm])", code)
        if not order and stamp.mark != ".":
            example = stamp.day_first.date().isoformat()
            raise WorkbookError(f"{text} could have the day or the month first: write it like {example}.")
        return stamp.month_first if order and order[1] in "mM" and stamp.mark != "." else stamp.day_first
    return stamp.day_first or stamp.month_first


def comparable(values: list[Any]) -> list[Any]:
    """A column's values, with numbers and dates that were typed as text read as what they spell."""
    texts = {value: clean(value) for value in values if kind(value) == "text"}
    amounts = {value: numerals.parse(text) for value, text in texts.items()}
    readings: list[dict[Any, Any]] = [{v: n.value(mark) for v, n in amounts.items() if n} for mark in ".,"]
    if not any(amounts.values()):
        stamps = {value: stamp for value, text in texts.items() if (stamp := dates.parse(text))}
        readings = [
            {v: plain(s.day_first) for v, s in stamps.items()},
            {v: plain(s.month_first) for v, s in stamps.items()},
        ]
        if all(None not in found.values() for found in readings) and readings[0] != readings[1]:
            doubtful = next(value for value in stamps if readings[0][value] != readings[1][value])
            _day(doubtful, stamps[doubtful], "General")
    best = min(readings, key=lambda found: sum(value is None for value in found.values()))
    if 2 * len(best) < len(texts) and usual_kind(values) == "text":
        best = {}  # A few names that look like numbers, among other names.
    return [clean(value) if best.get(value) is None else best[value] for value in values]


def stored(book: Book, value: Any) -> Value:
    value = plain(value)
    if isinstance(value, datetime) and value.year < _FIRST_YEAR:
        return str(dates.spell(value))
    return float(to_excel(value, book.epoch)) if isinstance(value, _MOMENTS) else value if value != "" else None


def same(old: Value, new: Value) -> bool:
    if kind(old) == kind(new) == "number":
        return math.isclose(float(old or 0), float(new or 0), rel_tol=1e-14)
    return (kind(old), old or None) == (kind(new), new or None)


def refuse_if_fixed(book: Book, cell: Cell) -> None:
    sheet, place = cell.sheet, (cell.row, cell.column)
    if sheet.protected and book.styles.is_locked(cell.style):
        raise WorkbookError(f"{cell} is locked: unprotect the sheet first.")
    for area, what in sheet.blocks():
        if area.holds(*place) and (what != "merged cells" or place != (area.top, area.left)):
            raise WorkbookError(f"{cell} is part of the {what} {area}, and cannot be set by itself.")


def write(book: Book, cell: Cell, value: Any) -> bool:
    """Make the cell a constant. Returns whether that changed it."""
    value, styles = plain(value), book.styles
    if cell.formula is None and same(cell.value, stored(book, value)):
        return False
    refuse_if_fixed(book, cell)
    cell.put(stored(book, value))
    if kind(value) == "date" and kind(cell.value) == "number" and not styles.is_date(cell.style):
        cell.style = styles.with_code(cell.style, _date_code(value))
    elif kind(value) == "number" and styles.is_date(cell.style):
        cell.style = styles.with_code(cell.style, "General")
    return True


def _date_code(value: Any) -> str:
    if isinstance(value, datetime):
        return "yyyy-mm-dd" if value.time() == time() else "yyyy-mm-dd hh:mm:ss"
    return "h:mm:ss" if isinstance(value, time) else "[h]:mm:ss"


def spelled(value: Any) -> str:
    """For messages, and for comparing as text."""
    if isinstance(value, datetime):
        return str(dates.spell(value))
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
