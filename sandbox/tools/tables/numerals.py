"""Numbers as people write them."""

import re
import unicodedata
from dataclasses import dataclass

_CURRENCY = (
    r"(?:US|[ACR]|CA|AU|NZ|HK)?\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
    r"|kr\.?|zł|Kč|Rs\.?"
)
_GAPS = " \xa0\u202f\u2009'\u2019"
_MINUS = "-\u2212\u2013"
_NUMERAL = re.compile(
    rf"(?P<before>[{_MINUS}+(]?\s*(?:(?P<lead>{_CURRENCY})\s*[{_MINUS}(]?)?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{_GAPS}]*[0-9])?\.?)(?P<exponent>[eE][-+][0-9]{{1,3}}|e[0-9]{{1,2}})?"
    rf"(?P<after>(?:\s*(?P<unit>{_CURRENCY}|%))?[-)]?)"
)
_SYNONYMS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.(?:[0-9]{1,2}|[0-9]{4,}))?")


def _grammar(point: str, other: str) -> re.Pattern[str]:
    # Groups of two are the Indian 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}{_GAPS}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return re.compile(rf"(0|[1-9]\d{{0,17}}|{grouped}|)(?:[{point}](\d*))?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


@dataclass(frozen=True, slots=True)
class Numeral:
    point: int | float | None
    """Its value if the decimal mark is a point; None if it cannot be."""
    comma: int | float | None
    unit: str = ""

    def value(self, decimal: str) -> int | float | None:
        return self.point if decimal == "." else self.comma


def parse(text: str) -> Numeral | None:
    """None for anything else, including the ids and phone numbers that a number would spoil."""
    if plain := _PLAIN.fullmatch(text):
        return Numeral(float(text), None) if plain[1] else Numeral(int(text), int(text))
    if re.fullmatch(r"[-+]?(inf|Inf|Infinity)", text):
        return Numeral(float(text), float(text))
    if re.search("[\uff10-\uff19]", text):  # Full-width digits.
        text = unicodedata.normalize("NFKC", text)
    match = _NUMERAL.fullmatch(text)
    if not match or ("(" in text) != (")" in text) or re.fullmatch(r"\+[\d ]{8,}", text):
        return None
    sign = -1 if any(mark in match["before"] + match["after"] for mark in _MINUS + "(") else 1
    point, comma = (_read(match, mark, sign) for mark in ".,")
    unit = match["lead"] or match["unit"] or ""
    return None if point is None and comma is None else Numeral(point, comma, _SYNONYMS.get(unit, unit))


def _read(match: re.Match[str], decimal: str, sign: int) -> int | float | None:
    if not (parts := _GRAMMARS[decimal].fullmatch(match["digits"])):
        return None
    whole = re.sub(r"\D", "", parts[1])
    if parts[2] is None and not match["exponent"]:
        return sign * int(whole) if len(whole) <= 18 else None
    return sign * float(f"{whole or 0}.{parts[2] or 0}{match['exponent'] or ''}")


def spell(value: int | float, decimal: str = ".", examples: tuple[str, ...] = ()) -> str:
    """`value` with the currency, grouping and fixed decimals that the examples share. It is never rounded."""
    text = str(abs(value)) if isinstance(value, int) else f"{abs(value):.15g}"
    sign = "-" if value < 0 else ""
    matches = [match for example in examples if (match := _NUMERAL.fullmatch(example))]
    if not matches or not text.replace(".", "").isdigit():
        return sign + text.replace(".", decimal)
    whole, _, fraction = text.partition(".")
    fraction = fraction.ljust(min(len(match["digits"].partition(decimal)[2]) for match in matches), "0")
    if gap := re.search(r"\D", "".join(match["digits"].partition(decimal)[0] for match in matches)):
        whole = f"{int(whole):,}".replace(",", gap[0])
    before, after = (re.sub(f"[{_MINUS}+()]", "", matches[0][side]) for side in ("before", "after"))
    text = before + whole + (decimal + fraction if fraction else "") + after
    return f"({text})" if sign and any("(" in example for example in examples) else sign + text
