"""A cell's value as a spreadsheet shows it under its number format, with English month names and separators."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|AM/PM|E[+-]0+|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def displayed(value: object, number_format: str = "General") -> str:
    """A format that is not understood, such as a fraction or one with conditions, gives the plain value."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        sections.append([]) if token == ";" else sections[-1].append(token)
    if isinstance(value, date | time | timedelta):
        return _moment(value, sections[0])
    if not isinstance(value, int | float) or value - value != 0:
        return str(value)
    if number_format in ("General", "@") or re.search(r"\[[<>=]|\?/", number_format):
        return _general(value)
    chosen = 1 if value < 0 and sections[1:] else 2 if value == 0 and sections[2:] else 0
    text = _number(abs(value), sections[chosen])
    return ("-" * (value < 0 and not chosen and any(digit in text for digit in "123456789")) + text).strip()


def _general(value: float) -> str:
    """A spreadsheet keeps 15 digits, which hides the error in 0.1 + 0.2."""
    return (
        str(value)
        if isinstance(value, int)
        else format(Decimal(f"{value:.15g}"), "f" if 1e-9 < abs(value) < 1e20 else "G")
    )


def _literal(token: str) -> str:
    if token.startswith("["):  # A currency, as in [$€-407], or else a colour or a language
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _number(value: float, tokens: list[str]) -> str:
    slots = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not slots:
        return "".join(_general(value) if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = [at for at in slots if at < point], [at for at in slots if at > point]
    thousands = len(re.match(",*", "".join(tokens[slots[-1] + 1 :]))[0])  # type: ignore[index]
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%") - 3 * thousands)
    shown = [_literal(token) * (token != "," or at < slots[0]) for at, token in enumerate(tokens)]
    for at, token in enumerate(tokens):
        if token[:2].upper() in ("E+", "E-"):
            power = Context(prec=len(decimals) + 1, rounding=ROUND_HALF_UP).plus(number).adjusted() if number else 0
            number, shown[at] = number.scaleb(-power), f"E{power:+0{len(token) - 1}}"
    digits, _, fraction = f"{number.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING):f}".partition(".")
    digits = digits.lstrip("0").zfill(sum(tokens[at] == "0" for at in whole))
    if "," in tokens[slots[0] : min(point, slots[-1])]:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    for at in reversed(whole):  # The first takes all that are left, and text may stand between them: 000-0000.
        shown[at], digits = (digits, "") if at == whole[0] else (digits[-1:], digits[:-1])
    needed = max(len(fraction.rstrip("0")), sum(tokens[at] == "0" for at in decimals))
    for place, at in enumerate(decimals):
        shown[at] = fraction[place] if place < needed else ""
    if point < len(tokens):
        shown[point] = digits + "." * (needed > 0 or point > slots[-1] + 1)
    return "".join(shown)


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    elapsed = value if isinstance(value, timedelta) else timedelta()
    if isinstance(value, timedelta):
        moment = datetime(2000, 1, 1) + value
    elif isinstance(value, time):
        moment = datetime.combine(date(2000, 1, 1), value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    parts = [at for at, code in enumerate(codes) if re.fullmatch(r"\[?(y+|m+|d+|h+|s+)\]?", code)]
    if not parts or "general" in codes:
        return str(value).removesuffix(" 00:00:00")
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes else moment.hour
    numbers = {"y": moment.year % 100, "m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    names = {"yyyy": "%Y", "yyy": "%Y", "mmmm": "%B", "mmm": "%b", "dddd": "%A", "ddd": "%a", "am/pm": "%p"}
    shown = [
        f"{moment:{names[code]}}" if code in names else _literal(token)
        for code, token in zip(codes, tokens, strict=True)
    ]
    units = ["", *(codes[at].strip("[]")[0] for at in parts), ""]
    for place, at in enumerate(parts, 1):
        code, unit = codes[at].strip("[]"), units[place]
        # "mm" is the month, unless it follows hours or comes before seconds.
        number = (
            moment.minute if unit == "m" and (units[place - 1] == "h" or units[place + 1] == "s") else numbers[unit]
        )
        if codes[at].startswith("[") and unit in "hms":
            number = int(elapsed.total_seconds()) // {"h": 3600, "m": 60, "s": 1}[unit]
        if code not in names:
            shown[at] = f"{number:0{min(len(code), 2)}}"
    return "".join(shown).removesuffix("@").strip()
