"""Judging an answer in words: any usual way to write the right value, and no listing of everything."""

import re
from collections.abc import Sequence

SPARE_NUMBERS = 4
_WORDS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)
_NUMBER = re.compile(rf"(?<![^\W_])(?:\d+(?:[.,'\u202f\xa0]\d+)*|(?:{'|'.join(_WORDS)})\b)", re.IGNORECASE)
_DISMISSED = re.compile(r"\b(?:from|not|than|instead of|previously|formerly)\W*$", re.IGNORECASE)

Value = int | float | str


def readings(text: str) -> list[tuple[float, int]]:
    """Each value that a numeral can stand for, with its count of decimals: 1,234 is ambiguous."""
    text = re.sub("['\u202f\xa0]", "", text)
    found = []
    for group, point in (",.", ".,"):
        if match := re.fullmatch(rf"(-?(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+))(?:[{point}](\d+))?", text):
            found.append((float(f"{match[1].replace(group, '')}.{match[2] or 0}"), len(match[2] or "")))
    return found


def says(answer: str, goal: str, *wanted: Value, rivals: Sequence[Value] = ()) -> None:
    """The answer gives every wanted value. It may name one rival, such as the runner-up, after them."""
    places = []
    for value in wanted:
        found = _places(answer, value)
        assert found, f"The answer does not give {value!r}."
        places.append(found[0])
    named = {
        rival: kept
        for rival in rivals
        if rival not in wanted and (kept := [at for at in _places(answer, rival) if not _DISMISSED.search(answer[:at])])
    }
    assert len(named) <= 1 and all(at[0] > min(places) for at in named.values()), (
        f"The answer offers {', '.join(map(repr, named))} as well."
    )
    known = set(_NUMBER.findall(" ".join([goal, *(value for value in wanted if isinstance(value, str))])))
    undated = re.sub(r"\d{4}-\d\d(-\d\d)?", "", answer)
    offered = {numeral for numeral in _NUMBER.findall(undated) if numeral not in known}
    assert len(offered) <= len(wanted) + SPARE_NUMBERS, f"The answer lists {len(offered)} numbers."


def _places(answer: str, value: Value) -> list[int]:
    if isinstance(value, str):
        words = r"\s+".join(map(re.escape, value.split()))
        return [match.start() for match in re.finditer(rf"(?<![^\W_]){words}(?![^\W_])", answer, re.IGNORECASE)]
    return [match.start() for match in _NUMBER.finditer(answer) if _stands_for(match[0], value)]


def _stands_for(numeral: str, value: float) -> bool:
    """The sign is left to the words around it ("spent 12.50"). A fraction may be rounded, but not away."""
    if numeral.lower() in _WORDS:
        return _WORDS.index(numeral.lower()) == value
    for number, decimals in readings(numeral):
        slack = 0.5 * 10 ** -min(decimals, 2) if decimals and isinstance(value, float) else 0
        if abs(number - abs(value)) <= slack + 1e-6:
            return True
    return False
