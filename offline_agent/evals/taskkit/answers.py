"""Judging an answer in words: any usual way to write the right value, and no listing of everything."""

import re
from collections.abc import Sequence

SPARE_NUMBERS = 4
# From zero to twelve. French has no entry for one, because that word is also its article.
_NUMBER_WORDS = {
    "en": "zero one two three four five six seven eight nine ten eleven twelve",
    "de": "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "es": "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "fr": "zéro - deux trois quatre cinq six sept huit neuf dix onze douze",
}
# Words that set aside the value after them: "Lyon, not Porto".
_DISMISSALS = {
    "en": "from|not|than|instead of|previously|formerly",
    "de": "nicht|statt|anstatt|anstelle von|früher|zuvor",
    "es": "no|en vez de|en lugar de|más que|antes",
    "fr": "pas|non|au lieu de|plutôt que|plus que|auparavant",
}

Value = int | float | str | tuple[str, ...]


def readings(text: str) -> list[tuple[float, int]]:
    """Each value that a numeral can stand for, with its count of decimals: 1,234 is ambiguous."""
    text = re.sub("['\u202f\xa0]", "", text)
    found = []
    for group, point in (",.", ".,"):
        if match := re.fullmatch(rf"(-?(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+))(?:[{point}](\d+))?", text):
            found.append((float(f"{match[1].replace(group, '')}.{match[2] or 0}"), len(match[2] or "")))
    return found


def says(answer: str, goal: str, *wanted: Value, rivals: Sequence[Value] = (), language: str = "en") -> None:
    """The answer gives every wanted value. It may name one rival, such as the runner-up, after them.

    A tuple is one value with several names. The answer may be in English or in the goal's `language`.
    """
    places = []
    for value in wanted:
        found = _places(answer, value, language)
        assert found, f"The answer does not give {value!r}."
        places.append(found[0])
    words = "|".join(_DISMISSALS[code] for code in ("en", language) if code in _DISMISSALS)
    dismissed = re.compile(rf"\b(?:{words})\W*$", re.IGNORECASE)
    named = {
        rival: kept
        for rival in rivals
        if rival not in wanted
        and (kept := [at for at in _places(answer, rival, language) if not dismissed.search(answer[:at])])
    }
    assert len(named) <= 1 and all(at[0] > min(places) for at in named.values()), (
        f"The answer offers {', '.join(map(repr, named))} as well."
    )
    numerals = _numerals(language)
    known = set(numerals.findall(" ".join([goal, *(value for value in wanted if isinstance(value, str))])))
    undated = re.sub(r"\d{4}-\d\d(-\d\d)?", "", answer)
    offered = {numeral for numeral in numerals.findall(undated) if numeral not in known}
    assert len(offered) <= len(wanted) + SPARE_NUMBERS, f"The answer lists {len(offered)} numbers."


def _number_words(language: str) -> dict[str, int]:
    lists = (_NUMBER_WORDS.get(code, "").split() for code in ("en", language))
    return {word: number for words in lists for number, word in enumerate(words) if word != "-"}


def _numerals(language: str) -> re.Pattern[str]:
    # Outside English, thousands are often set apart by a plain space: 12 345,60.
    spaced = "" if language == "en" else r"\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|"
    words = "|".join(_number_words(language))
    return re.compile(rf"(?<![^\W_])(?:{spaced}\d+(?:[.,'\u202f\xa0]\d+)*|(?:{words})\b)", re.IGNORECASE)


def _places(answer: str, value: Value, language: str) -> list[int]:
    if isinstance(value, tuple):
        return sorted(at for name in value for at in _places(answer, name, language))
    if isinstance(value, str):
        words = r"\s+".join(map(re.escape, value.split()))
        return [match.start() for match in re.finditer(rf"(?<![^\W_]){words}(?![^\W_])", answer, re.IGNORECASE)]
    return [match.start() for match in _numerals(language).finditer(answer) if _stands_for(match[0], value, language)]


def _stands_for(numeral: str, value: float, language: str) -> bool:
    """The sign is left to the words around it ("spent 12.50"). A fraction may be rounded, but not away."""
    if numeral.isalpha():
        return _number_words(language).get(numeral.lower()) == value
    for number, decimals in readings(numeral.replace(" ", "")):
        slack = 0.5 * 10 ** -min(decimals, 2) if decimals and isinstance(value, float) else 0
        if abs(number - abs(value)) <= slack + 1e-6:
            return True
    return False
