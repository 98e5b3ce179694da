"""The numbers and names in a text, for comparing two answers and for tracing one to what was seen."""

import re

_NUMBER = re.compile(r"(?<![\w.])-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?![\d,])|(?<![\w.])-?\d+(?:\.\d+)*|\d+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")


def numbers(text: str) -> set[str]:
    """Rounded to two places, so that 1,234.50 and 1234.5000001 are one number."""
    plain = (number.replace(",", "") for number in _NUMBER.findall(_with_digits(text)))
    return {f"{float(number):.2f}" if number.count(".") < 2 and len(number) < 25 else number for number in plain}


def facts(text: str, besides: str) -> frozenset[str]:
    """What the text says that was not given to it: `besides` holds the question and the script's own labels."""
    words = set(_words(text)) - set(_words(besides))
    return frozenset(words | numbers(text))


def unsupported(answer: str, seen: str) -> str | None:
    """A number or a name in the answer that is nowhere in what the model was shown."""
    names = (name for name in _NAME.findall(answer) if name.lower() not in seen.lower())
    return unsupported_number(answer, seen) or next(names, None)


def unsupported_number(answer: str, seen: str) -> str | None:
    """Those that number the lines of a list do not count."""
    figures = _with_digits(seen)
    spellings = figures, " ".join(re.findall(r"\d+", figures)), re.sub(r"(?<=\d),(?=\d)", ".", figures)
    known, unnumbered = numbers(" ".join(spellings)), re.sub(r"(?m)^\d{1,2}[.)] ", "", answer)
    return next((match[0] for match in _NUMBER.finditer(unnumbered) if not numbers(match[0]) <= known), None)


def _with_digits(text: str) -> str:
    """Only these of its words go to a pattern, since the text may be a goal."""
    return " ".join(word for word in text.split() if any(map(str.isdigit, word)))


def _words(text: str) -> list[str]:
    letters = "".join(character if character.isalpha() else " " for character in text.lower())
    return [word for word in letters.split() if len(word) > 1]
