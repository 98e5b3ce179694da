"""Dates as people write them.

General parsers take almost anything for a date and pick an order unasked; this one returns both readings.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from .numerals import FOOTNOTE

UTC = timezone(timedelta(0))  # datetime.UTC needs Python 3.11.
_YEARS_AHEAD = 10  # How far ahead a year of two digits may lie. A later one is of the last century.
_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTHS = {
    name[:length]: number
    for language in _MONTH_NAMES
    for number, name in enumerate(language.split(), 1)
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? | at |:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
_DAY, _NAME, _YEAR = (
    r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    r"(?P<month>[^\W\d]{3,10})\.?",
    r"(?P<year>\d{4}|\d\d)",
)
_PATTERNS = [
    re.compile(_WEEKDAY + date + _TIME)
    for date in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        # With dots and a short year, only the padded form: 1.2.10 is a version.
        rf"(?!\d\.\d\d?\.\d\d$|\d\d\.\d\.\d\d$)(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?P=mark) ?{_YEAR}",
        rf"{_DAY}(?:[-/ ]|\. ?| de | of )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
        rf"{_NAME}[- ]{_DAY}(?:[- ]|, ?){_YEAR}",
        r"(?P<year>\d{4})[年-] ?(?P<month>\d\d?|[a-z]{3})[月-] ?(?P<day>\d\d?)日?",
    )
]
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?")
_DATE_FORMATS = (
    "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%y",
    "%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y",
    "%Y%m%d",
)  # fmt: skip
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", "T%H:%M:%SZ", " %I:%M %p", " %I:%M:%S %p")
_CODES = {"Y": "yyyy", "y": "yy", "m": "mm", "d": "dd", "b": "mmm", "B": "mmmm"}
_CODES |= {"H": "hh", "I": "h", "M": "mm", "S": "ss", "p": "AM/PM"}


class Stamp(NamedTuple):
    day_first: datetime | None
    month_first: datetime | None
    mark: str = ""
    """What parts the day from the month, in a spelling where they could be taken for each other."""
    short_year: bool = False
    """The year has two digits."""


def parse(text: str) -> Stamp | None:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return Stamp(moment := datetime.fromisoformat(text), moment)
    text = " ".join(FOOTNOTE.sub("", text[:80]).lower().split())
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _PATTERNS)), None)
    if not match:
        return None
    parts = match.groupdict()
    short = len(parts["year"]) == 2
    if "a" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        stamp = Stamp(_build(match, second, first), _build(match, first, second), parts["mark"], short)
    else:
        month = int(parts["month"]) if parts["month"].isdecimal() else _MONTHS.get(parts["month"], 0)
        named = _build(match, month, int(parts["day"]))
        stamp = Stamp(named, named, "", short)
    return stamp if stamp.day_first or stamp.month_first else None


def parse_number(text: str) -> Stamp | None:
    """20240131, or a spreadsheet's count of days. Only the rest of its column can show that this is a date."""
    if re.fullmatch(r"(19|20)\d{6}", text):
        return parse(f"{text[:4]}-{text[4:6]}-{text[6:]}")
    if re.fullmatch(r"[2-5]\d{4}([.,]\d+)?", text):
        moment = datetime(1899, 12, 30) + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        return Stamp(moment, moment)
    return None


def _build(match: re.Match[str], month: int, day: int) -> datetime | None:
    year, hour = int(match["year"]), int(match["hour"] or 0)
    if len(match["year"]) == 2:
        year += 2000 if 2000 + year <= datetime.now().year + _YEARS_AHEAD else 1900
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p")
    micro = int((match["fraction"] or "").ljust(6, "0")[:6])
    try:
        clock = (hour, int(match["minute"] or 0), int(match["second"] or 0), micro)
        return datetime(year, month, day, *clock, tzinfo=_zone(match["zone"]))
    except ValueError:
        return None


def _zone(text: str | None) -> timezone | None:
    if not text or text.isalpha():
        return UTC if text else None
    offset = timedelta(hours=int(text[1:3]), minutes=int(text[3:].lstrip(":") or 0))
    return timezone(-offset if text[0] == "-" else offset)


def find_format(examples: list[tuple[str, datetime]]) -> str | None:
    """The strftime format that spells the most examples as they are, apart from leading zeros."""

    def unpadded(text: str) -> str:
        return re.sub(r"\b0", "", text)

    scores = {
        date + time: sum(unpadded(value.strftime(date + time)) == unpadded(text) for text, value in examples)
        for date in _DATE_FORMATS
        for time in _TIME_FORMATS
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def spell(value: datetime, form: str | None = None) -> str:
    """In `form`, unless that would lose part of the value."""
    if form and datetime.strptime(value.strftime(form), form) == value.replace(tzinfo=None):
        return value.strftime(form)
    whole_day = value.tzinfo is None and value.time() == datetime.min.time()
    return value.date().isoformat() if whole_day else value.isoformat(" ")


def number_format(form: str | None) -> str:
    """A strftime format as a spreadsheet writes it."""
    return re.sub("%(.)|[TZ]", lambda code: _CODES[code[1]] if code[1] else f'"{code[0]}"', form or "%Y-%m-%d")
