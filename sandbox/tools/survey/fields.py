"""One column, or one key of many records, in a few words."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from survey.relevance import Words

MOST_FIELDS, ROWS_READ = 24, 5000
_CATEGORIES, _EXAMPLES = 8, 2
_LONGEST_NAME = 200  # a column's name that is cut short cannot be used


@dataclass(frozen=True)
class Field:
    name: str
    kind: str  # text, datetime, empty, or the name of another Python type
    told: str  # what the model reads of its values
    repeats: bool = False  # whether a text is there twice
    has_blanks: bool = False  # of a column of texts


def fields(columns: Mapping[str, Sequence[Any]], words: Words, missing: str) -> list[Field]:
    """Of very many, those that match the goal best."""
    wanted = set(sorted(columns, key=lambda name: -words.hits(name))[:MOST_FIELDS])
    return [field_of(name, values, words, missing) for name, values in columns.items() if name in wanted]


def told(described: Iterable[Field]) -> str:
    return "\n".join(f"- {shown(field.name, _LONGEST_NAME)}: {field.told}" for field in described)


def field_of(name: str, values: Sequence[Any], words: Words, missing: str) -> Field:
    present = [value for value in values if value is not None]
    gaps = f", or {missing}" * bool(missing and len(present) < len(values))
    if not present:
        return Field(name, "empty", "empty")
    kind: Any = Counter(map(type, present)).most_common(1)[0][0]
    if issubclass(kind, str):
        repeats, has_blanks = len({*map(str, present)}) < len(present), len(present) < len(values)
        return Field(name, "text", _texts(present, words) + gaps, repeats, has_blanks)
    same = [value for value in present if type(value) is kind]
    if not hasattr(same[0], "year"):
        return Field(name, kind.__name__, f"{kind.__name__}, like {shown(same[0])}{gaps}")
    order = "" if same == sorted(same) else ", not sorted"
    return Field(name, "datetime", f"datetime, {shown(min(same))} to {shown(max(same))}{gaps}{order}")


def shown(value: Any, longest: int = 48) -> str:
    if isinstance(value, str):
        return json.dumps(value if len(value) <= longest else value[:longest] + "...", ensure_ascii=False)
    return str(round(value, 4) if isinstance(value, float) else value).removesuffix(" 00:00:00")[:48]


def _texts(present: Sequence[Any], words: Words) -> str:
    counts = Counter(present)
    if len(counts) <= _CATEGORIES and len(counts) < len(present):
        return f"one of {', '.join(map(shown, counts))}"
    score = {value: 9 * words.spells(str(value)) + words.hits(str(value)) for value in list(counts)[:ROWS_READ]}
    matching = sorted(score, key=lambda value: -score[value])
    count = max(_EXAMPLES, sum(score[value] > 1 for value in matching[:3]))
    return f"text like {', '.join(map(shown, matching[:count]))}"
