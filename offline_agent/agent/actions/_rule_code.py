"""The Python for each piece of a rule about files."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

from offline_agent.agent import paths

# Each is Python about a file `p`, one of the `files` that the rule's `entries` stand for.
_CONDITIONS = {
    "all": "True",
    "duplicates": "p.is_duplicate",
    "empty": "p.is_empty",
    "not in subfolders": "any(p.parent == Path(entry.partition('*')[0]) for entry in entries)",
}
_WORD_CONDITIONS = {
    "name has": "{!r}.lower() in p.name.lower()",
    "name lacks": "{!r}.lower() not in p.name.lower()",
    "name starts": "p.name.lower().startswith({!r}.lower())",
    "text has": "{!r}.lower() in p.text.lower()",
}
_NUMBER_CONDITIONS = {
    "year": "p.date.year == {}",
    "days older than": "p.age_in_days > {}",
    "MB larger than": "p.size > {} * 1000**2",
    "first": "p in files[:{}]",
    "last": "p in files[-{}:]",
}
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_FIELDS = {
    "name": "stem",
    "ending": "p.suffix[1:].lower()",
    "folder": "p.parent.name",
    "path": "p.parent",
    "number": "number",
    "year": "p.date.year",
    "month": "p.month",
    "day": "p.date.strftime('%d')",
    "date": "p.date.date()",
}
_PRINTED_DATE = {"year": "%Y", "month": "%m", "day": "%d", "date": "%Y-%m-%d"}


class NoRuleError(Exception):
    """The model asked for something that only a script can do."""


def condition(which: str, count: int) -> str:
    """From the model's `all`, `name has: demo`, or `last: 2`, which it also spells `last two`."""
    key, _, value = which.rpartition(" ")
    number = int(value) if value.isdecimal() else _NUMBERS.get(value)
    if number and (key := key.removesuffix(":")) in _NUMBER_CONDITIONS:
        if key in ("first", "last") and number > count:
            raise NoRuleError  # the number means something else, such as a year
        return _NUMBER_CONDITIONS[key].format(number)
    key, _, value = which.partition(": ")
    return _known(_WORD_CONDITIONS, key).format(value) if value else _known(_CONDITIONS, key)


def change(key: str, value: Any, *, are_documents: bool) -> str:
    """A line that changes `stem` or `ending`."""
    if key == "replace" and value[0]:
        piece = "ending" if value[0].startswith(".") and value[0][1:].isalnum() else "stem"
        return f"{piece} = {piece}{'.lower()' * (piece == 'ending')}.replace({value[0]!r}, {value[1]!r})"
    if key == "case":
        both = {case: f"stem, ending = stem.{case}(), ending.{case}()" for case in ("lower", "upper")}
        return _known(both | {"title": "stem = stem.title()"}, value)
    if key == "digits":
        return f"stem = re.sub('[0-9]+', lambda number: number[0].zfill({value}), stem)"
    if key == "ending":
        return f"ending = {'.' + value.lstrip('.')!r}"
    if key == "name":
        name = value.removesuffix(".{ending}")
        code = filled(name, are_documents=are_documents)
        return f"stem, ending = os.path.splitext({code})" if paths.has_known_ending(name) else f"stem = {code}"
    raise NoRuleError


def filled(pattern: str, *, are_documents: bool) -> str:
    """Python for a text such as `photos/{year}`. A field such as `{sender}` is read in a document, and so its date."""
    try:
        names = dict.fromkeys(name for _, name, _, _ in Formatter().parse(pattern) if name is not None)
    except ValueError as error:
        raise NoRuleError from error
    fields = _FIELDS | {"month": "p.month[-2:]"} if "year" in names else _FIELDS
    if are_documents and (said := [name for name in names if name not in fields and name.isidentifier()]):
        dates = {name: f"p.says('date').strftime({form!r})" for name, form in _PRINTED_DATE.items()}
        dates["month"] = dates["month"] if "year" in names else "p.says('date').strftime('%Y-%m')"
        fields = fields | dates | {name: f"p.says({name.replace('_', ' ')!r})" for name in said}
    values = ", ".join(f"{name}={_known(fields, name)}" for name in names)
    return f"{pattern!r}.format({values})" if names else repr(pattern)


def words_outside_fields(pattern: str) -> list[str]:
    """`take` for `take{number}`."""
    plain = " ".join(piece.rpartition("}")[2] for piece in pattern.split("{"))
    return "".join(one if one.isalpha() else " " for one in plain).split()


def _known(table: Mapping[str, str], key: str) -> str:
    if key not in table:
        raise NoRuleError
    return table[key]
