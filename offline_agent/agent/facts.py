"""The numbers and names in a text, for comparing two answers and for tracing one to what was seen."""

import calendar
import re

_NUMBER = re.compile(r"(?<![\w.])-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?![\d,])|(?<![\w.])-?\d+(?:\.\d+)*|\d+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_CALENDAR = {*calendar.month_name, *calendar.month_abbr, *calendar.day_name}


def numbers(text: str) -> set[str]:
    """Rounded to two places, so that 1,234.50 and 1234.5000001 are one number."""
    plain = (number.replace(",", "") for number in _NUMBER.findall(text))
    return {f"{float(number):.2f}" if number.count(".") < 2 and len(number) < 25 else number for number in plain}


def facts(text: str, besides: str) -> frozenset[str]:
    """What the text says that was not given to it: `besides` holds the question and the script's own labels."""
    words = set(_WORD.findall(text.lower())) - set(_WORD.findall(besides.lower()))
    return frozenset(words | numbers(text))


def unsupported(answer: str, seen: str) -> str | None:
    """A number or a name in the answer that is nowhere in what the model was shown."""
    known = numbers(seen) | numbers(" ".join(re.findall(r"\d+", seen))) | numbers(re.sub(r"(?<=\d),(?=\d)", ".", seen))
    for match in _NUMBER.finditer(answer):
        if not numbers(match[0]) <= known:
            return match[0]
    return next((name for name in _NAME.findall(answer) if name.lower() not in seen.lower()), None)


def stranger(question: str, seen: str) -> str | None:
    """A name in the question that is nowhere in what was seen. A date may be spelled in other ways."""
    names = [name for name in _NAME.findall(question) if name not in _CALENDAR]
    return next((name for name in names if name[:5].lower() not in seen.lower()), None)
