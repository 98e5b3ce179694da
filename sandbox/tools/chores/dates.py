"""The date in a file's name. Most numbers in names are no dates: counters, sizes, order numbers."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from .names import folded

# English, German, French, Spanish, Italian, Dutch and Portuguese.
_MONTH_NAMES = (
    "jan january januar janvier enero gennaio januari janeiro",
    "feb february februar février fevrier febrero febbraio februari fevereiro",
    "mar march märz maerz mars marzo maart março",
    "apr april avril abril aprile",
    "may mai mayo maggio mei maio",
    "jun june juni juin junio giugno junho",
    "jul july juli juillet julio luglio julho",
    "aug august août aout agosto augustus",
    "sep sept september septembre septiembre settembre setembro",
    "oct okt october oktober octobre octubre ottobre outubro",
    "nov november novembre noviembre novembro",
    "dec dez december dezember décembre decembre diciembre dicembre dezembro",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR, _GAP = r"(?P<year>(?:19|20)\d\d)", r"(?:[-_., ]|, | de |\. )"
_WORD = rf"(?<![^\W\d_])(?P<month>{'|'.join(_MONTHS)})(?![^\W\d_])"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_DAY_AND_MONTH = rf"(?P<day>\d\d?)(?P<gap>[-_. ])(?P<month>\d\d?)(?P=gap){_YEAR}"
_WITH_GAPS = (
    rf"{_YEAR}[-_. 年](?P<month>\d\d?)[-_. 月](?P<day>\d\d?)",
    _DAY_AND_MONTH,
    rf"{_DAY}{_GAP}?{_WORD}{_GAP}?{_YEAR}",
    rf"{_WORD}{_GAP}?{_DAY}{_GAP}{_YEAR}",
    rf"{_YEAR}{_GAP}?{_WORD}{_GAP}?{_DAY}",
)
# These could be any number, so one that lies in the future is taken for none.
_LESS_SURE = (
    rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)(?:[0-2]\d[0-5]\d(?:[0-5]\d(?:\d{{3}})?)?)?",
    rf"(?P<day>[0-3]\d)(?P<month>[01]\d){_YEAR}",
    r"(?<![v.:])(?P<day>[0-3]\d)(?P<gap>\.)(?P<month>0[1-9]|1[0-2])\.(?P<year>\d\d)(?!\.\d)",
    rf"{_WORD}{_GAP}?{_YEAR}",
    rf"{_YEAR}{_GAP}?{_WORD}",
    rf"{_YEAR}[-_. 年]?(?P<month>0[1-9]|1[0-2])",
    rf"(?P<month>0[1-9]|1[0-2])[-_. ]{_YEAR}",
    _YEAR,
)
_SIZE = r"\d{3,}\s?[x×]\s?\d{3,}|\d+(?:px?|k|dpi|hz|[kmg]b)(?![a-z])"  # noqa: RUF001
_SERIAL = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![a-z])(?=[a-f]*\d+[a-f]+\d)[\da-f]{8,}"
_COUNTED = "img|dsc[a-z]?|mg|mvi|vid|dji|gopr|pict?|image|scan|no|nr|id"
_COUNTER = rf"(?:(?<![a-z])(?:{_COUNTED})[-_. ]?|#)\d{{1,6}}(?![-_. ]?\d)"


@dataclass(frozen=True)
class Dated:
    when: datetime
    has_month: bool = True
    doubt: str = ""


def date_in(name: str, orders: Callable[[], set[str]] = set) -> Dated | None:
    """The fullest date that exists. The `orders` of the names beside it may settle whether 03-04-2024 is in April."""
    text = folded(name)
    for pattern in _WITH_GAPS:
        for found in re.finditer(rf"(?<!\d){pattern}(?!\d)", text):
            if dated := _read(found, orders):
                return dated
    # The year of a 31 February is not to be believed either.
    for pattern in (_SERIAL, *_WITH_GAPS, _SIZE, _COUNTER):
        text = re.sub(rf"(?<!\d)(?:{pattern})(?!\d)", "~", text)
    for pattern in _LESS_SURE:
        for found in re.finditer(rf"(?<!\d){pattern}(?!\d)", text):
            if (dated := _read(found, orders)) and dated.when.year <= datetime.now().year + 1:
                return dated
    return None


def _read(found: re.Match[str], orders: Callable[[], set[str]]) -> Dated | None:
    parts, doubt = found.groupdict(), ""
    year, day = int(parts["year"]), int(parts.get("day", 1))
    if year < 100:
        year += 2000
        doubt = f"{found[0]} is read as a date in {year}"
    month = _MONTHS.get(parts.get("month", "")) or int(parts.get("month", 1))
    if "day" in parts and found.start("day") < found.start("month") and parts["month"].isdigit():
        month_first = month > 12
        if day <= 12 and month <= 12 and day != month:
            month_first = orders() == {"month"}
            if len(orders()) != 1 and parts.get("gap") != ".":  # those who write dots put the day first
                doubt = f"{found[0]} is read with the day first"
        day, month = (month, day) if month_first else (day, month)
    with suppress(ValueError):
        return Dated(datetime(year, month, day), "month" in parts, doubt)
    return None


def orders_in(names: Iterable[str]) -> set[str]:
    """What comes first in those of these names that can be read only one way."""
    dates = re.finditer(rf"(?<!\d){_DAY_AND_MONTH}(?!\d)", "/".join(names))
    over = {(int(date["day"]) > 12, int(date["month"]) > 12) for date in dates}
    return {"day" if first else "month" for first, second in over if first != second}
