"""Reading a column as numbers."""

import re
from typing import Any

import numpy as np
import pandas as pd

from . import numerals
from .misfits import ColumnReading, Distinct, Hints, Sifted, blank_for, shown, sift, sole
from .numerals import Numeral

_NOT_AMOUNTS = {"phone", "telephone", "tel", "telefon", "fax", "mobile", "version", "ip"}
_CODES = {"account", "acct", "konto", "code", "id", "ref", "section", "clause", "sku", "zip", "postcode"}
_NUMBERS = {"no", "nr", "num", "number"}
_AMOUNTS = {"amount", "price", "cost", "total", "value", "balance", "sum", "betrag", "preis"}
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_ADDRESS = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}")
_POINT_CURRENCIES = ("$", "£", "¥", "₹")


def read_amounts(column: Distinct, hints: Hints) -> ColumnReading:
    sifted = sift(column, _numeral)
    if not sifted or not (sifted.may_be("numbers", hints) or sifted.filled_cells > sifted.stray_cells):
        return ColumnReading()
    written = [n for cell, n in zip(column.cells, sifted.parsed, strict=True) if n and isinstance(cell, str)]
    marks = {"." if n.comma is None else "," for n in written if n.point is None or n.comma is None}
    units = sorted({numeral.unit for numeral in written} - {""})
    if _holds_codes(column, sifted):
        return ColumnReading()
    if len(units) > 1:
        return ColumnReading(notes=[f"is left as text: it mixes {' and '.join(units)}"] * (len(units) < 4))
    if sifted.strays and not (sifted.may_be("numbers", hints) or _few_strays(column, sifted)):
        mostly = sifted.filled_cells >= 3 * sifted.stray_cells and not str(sifted.strays[0]).isdecimal()
        return ColumnReading(notes=[f"is left as text: it holds numbers, but also {shown(sifted.strays[0])}"] * mostly)
    reading = ColumnReading(decimals=marks, decimal=sole(marks))
    if _settle_decimal(column, sifted, hints, reading):
        _read(column, sifted, reading)
    if reading.values is not None and units and not numerals.is_currency(units[0]):
        example = next(at for at, numeral in enumerate(sifted.parsed) if numeral and numeral.unit)
        unit = "percent" if units == ["%"] else units[0]
        reading.notes.append(f"is in {unit}: {column.cells[example][:40]} reads as {reading.values[example]:g}")
    return reading


def _numeral(cell: Any) -> Numeral | None:
    if isinstance(cell, str):
        return numerals.parse(cell)
    return Numeral(cell, cell) if isinstance(cell, float) or (type(cell) is int and abs(cell) < 10**18) else None


def _is_named_as_code(column: Distinct) -> bool:
    """`account` and `Account no` are, `account balance` is not."""
    return bool(_CODES.intersection([word for word in column.words if word not in _NUMBERS][-1:]))


def _holds_codes(column: Distinct, sifted: Sifted[Numeral]) -> bool:
    """Digits that name a thing: as numbers, 4000.10 would be 4000.1, and 192.168.100.101 some billions."""
    texts = [cell for cell, n in zip(column.cells, sifted.parsed, strict=True) if n and isinstance(cell, str)]
    if _NOT_AMOUNTS.intersection(column.words) and not all(re.fullmatch(r"\d{1,5}", text) for text in texts):
        return True
    if _is_named_as_code(column) and not all(text.isdecimal() for text in texts):
        return True
    return bool(texts) and all(map(_ADDRESS.fullmatch, texts))


def _few_strays(column: Distinct, sifted: Sifted[Numeral]) -> bool:
    """Whole numbers are often labels, such as sizes or floors, and among those a word is one more label."""
    numbers = [numeral for numeral in sifted.parsed if numeral]
    if _is_named_as_code(column) or any(abs(n.point or n.comma or 0) > 2**53 for n in numbers):
        return False
    share = sifted.stray_cells / sifted.filled_cells
    if any(n.unit or type(n.point) is not int or n.comma is None for n in numbers):
        return share <= 0.5 if sifted.strays_are_remarks else sifted.strays_are_slips
    return sifted.strays_are_remarks and share <= (1 / 3 if sifted.stray_cells <= 2 else 0.1)


def _settle_decimal(column: Distinct, sifted: Sifted[Numeral], hints: Hints, reading: ColumnReading) -> bool:
    """Whether the decimal mark is known, or is not needed."""
    pairs = zip(column.cells, sifted.parsed, strict=True)
    doubts = ((cell, n) for cell, n in pairs if n and None not in (n.point, n.comma) and n.point != n.comma)
    cell, doubt = next(doubts, ("", None))
    if not doubt or reading.decimal:
        return True
    money = numerals.is_currency(doubt.unit)
    if not reading.decimals:
        reading.wants_hints = True
        # Whoever separates with commas has the point for a decimal mark.
        reading.decimal = hints.decimal or ("." if hints.separator == "," else None)
    if money and not reading.decimals and not reading.decimal:
        leads = doubt.unit in _POINT_CURRENCIES or not cell.lstrip("-(")[0].isdecimal()
        reading.decimal = "." if leads and (hints.separator != ";" or doubt.unit in _POINT_CURRENCIES) else ","
    if not reading.decimal:
        reading.notes.append(f"is left as text: {shown(cell)} could be {doubt.point} or {doubt.comma}")
        return False
    value = doubt.value(reading.decimal)
    if hints.separator != "," or reading.decimal != "." or (money and isinstance(value, float)):
        reading.notes.append(f"could be read two ways: {shown(cell)} reads as {value}")
    return True


def _read(column: Distinct, sifted: Sifted[Numeral], reading: ColumnReading) -> None:
    decimal = reading.decimal or "."
    values = [n and (n.point if n.comma is None or (decimal == "." and n.point) else n.comma) for n in sifted.parsed]
    whole = all(type(value) is int for value in values if value is not None)
    if twins := () if whole else _twins(column.cells, values):
        if _numbers_things(column):
            reading.notes.append(f"is left as text: {shown(twins[0])} and {shown(twins[1])} would be one number")
            return
        reading.notes.append(f"has {shown(twins[0])} and {shown(twins[1])}, which read as one number")
    marked = (cell for cell, n in zip(column.cells, sifted.parsed, strict=True) if n and isinstance(cell, str))
    if footnoted := next((cell for cell in marked if cell[-1] in "*†‡])" and numerals.FOOTNOTE.search(cell)), None):
        reading.notes.append(f"is read without its footnote marks, as in {shown(footnoted)}")
    if whole and not sifted.strays:
        reading.values = pd.Series(values, dtype="Int64" if None in values else "int64")
    else:
        pairs = zip(column.cells, values, strict=True)
        floats = (blank_for(str(cell or "")) if value is None else value for cell, value in pairs)
        reading.values = pd.Series(np.fromiter(floats, np.float64, len(values)))


def _twins(cells: list[Any], values: list[Any]) -> tuple[str, ...]:
    """Two cells like 4000.1 and 4000.10."""
    padded = {
        cell.rstrip("0"): cell
        for cell, value in zip(cells, values, strict=True)
        if isinstance(cell, str) and isinstance(value, float) and cell[-1] == "0" and not value.is_integer()
    }
    return next(((cell, padded[cell]) for cell in cells if cell in padded), ())


def _numbers_things(column: Distinct) -> bool:
    """Accounts all have as many digits before the point, and 1.10 comes right after 1.9 among sections."""
    texts = [cell for cell in column.cells if cell is not None]
    if _AMOUNTS.intersection(column.words) or not all(re.fullmatch(r"\d+(\.\d+)?", str(text)) for text in texts):
        return False
    widths = {len(str(text).partition(".")[0]) for text in texts}
    counted = any(str(text).endswith(".10") and f"{text[:-2]}9" == texts[at] for at, text in enumerate(texts[1:]))
    return counted or bool(_NUMBERS.intersection(column.words)) or (len(widths) == 1 and min(widths) >= 3)
