"""Numbers as people write them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_CURRENCY = (
    r"(?:US|[ACR]|CA|AU|NZ|HK)?\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
    r"|kr\.?|zł|Kč|Rs\.?"
)
# Other letters right after a number make it a name, as in 14B or 1990s.
_MEASURE = (
    r"[kmµμn]?g|[kcmµμn]?m[²³]?|[mµμ]?[lL]|[mµμn]s|°[CF]?|[kMG]?Hz|k?Wh?|[KMGT]i?B|lbs?|oz|ft"
    r"|(?<=\s)(?:[a-zµμ]{1,9}\.?|[mµμn]?[MVA]|[KNJ]|[kM]?Pa|[a-zµμ]{1,4}/[A-Za-zµμ]{1,3}[²³]?)"
)
FOOTNOTE = re.compile(r"(?:\s?(?:[*†‡]|\[\w[\w ]{0,19}\]|\([A-Za-z]\)))+$")
_GAPS = " \xa0\u202f\u2009'\u2019"
_MINUS = "-\u2212\u2013"
_NUMERAL = re.compile(
    rf"(?P<before>[{_MINUS}+(]?\s*(?:(?P<lead>{_CURRENCY})\s*[{_MINUS}(]?)?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{_GAPS}]*[0-9])?\.?)(?P<exponent>[eE][-+][0-9]{{1,3}}|e[0-9]{{1,2}})?"
    rf"(?P<after>(?:\s*(?P<unit>{_CURRENCY}|%|{_MEASURE}))?[-)]?)"
)
_SYNONYMS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_PLAIN = re.compile(r"(-?(?:0|[1-9][0-9]{0,17}))(?:([.,])([0-9]+))?")
_ORDINAL = re.compile(r"([1-9][0-9]{0,3})(?:st|nd|rd|th)")


def _grammar(point: str, other: str) -> re.Pattern[str]:
    # Groups of two are the Indian 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}{_GAPS}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(rf"(0|[1-9]\d{{0,17}}|{grouped}|)(?:[{point}](\d*))?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


class Numeral(NamedTuple):
    point: int | float | None
    """Its value if the decimal mark is a point; None if it cannot be."""
    comma: int | float | None
    unit: str = ""

    def value(self, decimal: str) -> int | float | None:
        return self.point if decimal == "." else self.comma


def parse(text: str) -> Numeral | None:
    """None for anything else, including the ids and phone numbers that a number would spoil."""
    if plain := _PLAIN.fullmatch(text):
        whole, mark, fraction = plain.groups()
        if not mark:
            return Numeral(number := int(whole), number)
        groups = len(fraction) == 3 and len(digits := whole.lstrip("-")) <= 3 and digits != "0"
        as_decimal, as_thousands = float(f"{whole}.{fraction}"), int(whole + fraction) if groups else None
        return Numeral(as_decimal, as_thousands) if mark == "." else Numeral(as_thousands, as_decimal)
    text = FOOTNOTE.sub("", text) if text[-1:] in "*†‡])" else text
    if ordinal := _ORDINAL.fullmatch(text):
        return Numeral(int(ordinal[1]), int(ordinal[1]), "places")
    if re.fullmatch(r"[-+]?(inf|Inf|Infinity)", text):
        return Numeral(float(text), float(text))
    if re.search("[\uff10-\uff19]", text):  # Full-width digits.
        text = unicodedata.normalize("NFKC", text)
    match = _NUMERAL.fullmatch(text)
    if not match or ("(" in text) != (")" in text) or re.fullmatch(r"\+[\d ]{8,}", text):
        return None
    if "(" in text and match["unit"] and match["unit"].islower():  # (3 rows) is a remark, and not minus three.
        return None
    sign = -1 if any(mark in match["before"] + match["after"][-1:] for mark in _MINUS + "(") else 1
    point, comma = (_read(match, mark, sign) for mark in ".,")
    unit = match["lead"] or match["unit"] or ""
    return None if point is None and comma is None else Numeral(point, comma, _SYNONYMS.get(unit, unit))


def _read(match: re.Match[str], decimal: str, sign: int) -> int | float | None:
    if not (parts := _GRAMMARS[decimal].fullmatch(match["digits"])):
        return None
    whole = re.sub(r"\D", "", parts[1])
    if not parts[2] and not match["exponent"]:
        return sign * int(whole) if 0 < len(whole) <= 18 else None
    return sign * float(f"{whole or 0}.{parts[2] or 0}{match['exponent'] or ''}")


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


@dataclass(frozen=True)
class Manner:
    """How numbers are spelled."""

    decimal: str = "."
    places: int = 0
    gap: str = ""
    before: str = ""
    after: str = ""
    brackets: bool = False

    @classmethod
    def of(cls, examples: Sequence[str], decimal: str) -> "Manner":
        """The currency or unit, the grouping and the fixed decimals that the examples share."""
        matches = [match for example in examples if (match := _NUMERAL.fullmatch(example))]
        if not matches:
            return cls(decimal)
        wholes, _, fractions = zip(*(match["digits"].partition(decimal) for match in matches), strict=True)
        gap = re.search(r"\D", "".join(wholes))
        before, after = (re.sub(f"[{_MINUS}+()]", "", matches[0][side]) for side in ("before", "after"))
        brackets = any("(" in match["before"] for match in matches)
        return cls(decimal, min(map(len, fractions)), gap[0] if gap else "", before, after, brackets)

    def spell(self, value: int | float) -> str:
        """It is never rounded."""
        text = str(abs(value)) if isinstance(value, int) else repr(abs(value)).removesuffix(".0")
        sign = "-" if value < 0 else ""
        whole, _, fraction = text.partition(".")
        if not (whole + fraction).isdigit():
            return sign + text.replace(".", self.decimal)
        fraction = fraction.ljust(self.places, "0")
        whole = f"{int(whole):,}".replace(",", self.gap) if self.gap else whole
        text = self.before + whole + (self.decimal + fraction if fraction else "") + self.after
        return f"({text})" if sign and self.brackets else sign + text

    @property
    def number_format(self) -> str:
        """The same for a spreadsheet, which chooses the marks by its user's language."""
        before, after = (f'"{side}"' if side else "" for side in (self.before, self.after))
        form = before + ("#,##0" if self.gap else "0") + ("." + "0" * self.places if self.places else "") + after
        return f"{form};({form})" if self.brackets else "General" if form == "0" else form
