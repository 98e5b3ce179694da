"""What worked for a task, and whether it can be used for another."""

import hashlib
import json
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from offline_agent.agent.paths import tokens
from offline_agent.agent.survey import Source
from offline_agent.memory import Entry
from offline_agent.runs.result import Record

_LITERAL = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?<![\w.])\d+(?:\.\d+)?""")
_FIELD = re.compile(r"^(?:- (.+?): |table (.+))", re.MULTILINE)
_CATEGORIES = re.compile(r"^- .+?: one of (.+)", re.MULTILINE)
_MOST_LABELS = 200


class DataShape(Record):
    paths: list[str]
    form: str


class Setting(Record):
    """All that a script's writer was told, other than the task and the data's values."""

    told: str = ""
    shapes: Sequence[DataShape] = ()
    labels: Sequence[str] = ()  # the categories in the data or, with no data, the patterns of the files' names
    scripted: bool = False
    reused: int = 0  # the entry that did the work, if one did

    @classmethod
    def of(cls, told: Sequence[object], sources: Sequence[Source], files: Sequence[str]) -> "Setting":
        shapes = [
            DataShape(paths=s.paths, form=_digest([s.loader, s.encoding, s.sheets, s.columns, _FIELD.findall(s.about)]))
            for s in sources
        ]
        listed = " ".join(line for source in sources for line in _CATEGORIES.findall(source.about))
        names = {re.sub(r"\d", "0", path) for path in files}
        labels = set(_LITERAL.findall(listed)) if sources else names
        digests = sorted(_digest(label)[:6] for label in labels)
        return cls(told=_digest(told), shapes=shapes, labels=digests[:_MOST_LABELS], scripted=True)


class Procedure(Record):
    version: Literal[1] = 1
    setting: Setting
    # Of a scripted task, one script for each attempt that agreed, the likeliest first. Otherwise the kept commands.
    commands: list[str]
    lesson: str = ""  # what a failed try ended with

    def summary(self) -> list[str]:
        return self.commands[:1] if self.setting.scripted else self.commands


@dataclass(frozen=True)
class Reuse:
    scripts: list[str]
    unsure: str = ""  # why they may not fit, and so can only confirm a new attempt


class UnfitError(Exception):
    """The message says why this experience is of no use for the task."""


def procedure_of(entry: Entry) -> Procedure | None:
    try:
        return Procedure.model_validate(json.loads(entry.detail)) if entry.kind == "experience" else None
    except (ValueError, ValidationError):
        return None


def reuse(old_task: str, old: Procedure, task: str, now: Setting) -> Reuse:
    """Only the same words will do, but for file names and values. "Without refunds" makes a like task another."""
    before = old.setting
    if not before.scripted:
        raise UnfitError("it was not done by a script")
    if before.told != now.told:
        raise UnfitError("the facts or instructions have changed")
    if [shape.form for shape in before.shapes] != [shape.form for shape in now.shapes]:
        raise UnfitError("the files have another shape")
    moved = _moved(old, now)
    old_words, words = _words(old_task), _words(task)
    if len(old_words) != len(words):
        raise UnfitError("it is another task")
    renamed = {*moved.items(), *((posixpath.basename(a), posixpath.basename(b)) for a, b in moved.items())}
    pairs = set(zip(old_words, words, strict=True))
    values = {was: word for was, word in pairs if was != word and (was, word) not in renamed}
    # The old value must have become one new value throughout, and be there in each script to be replaced.
    if any(values.get(was, word) != word for was, word in pairs) or not all(
        _is_value(was) and _replaced(script, {was: word}) != script
        for was, word in values.items()
        for script in old.commands
    ):
        raise UnfitError("it is another task")
    scripts = [_replaced(script, moved | values) for script in old.commands]
    if values:
        return Reuse(scripts, "a value in the task differs")
    return Reuse(scripts, "" if set(now.labels) <= set(before.labels) else "the data has new names or categories")


def _moved(old: Procedure, now: Setting) -> dict[str, str]:
    moved: dict[str, str] = {}
    for was, shape in zip(old.setting.shapes, now.shapes, strict=True):
        if len(was.paths) != len(shape.paths):
            raise UnfitError("there are more files, or fewer")
        moved |= {a: b for a, b in zip(was.paths, shape.paths, strict=True) if a != b}
    # A script that does not spell a path out would go on reading the old file. Nor can every name be put in one.
    for a, b in moved.items():
        if re.search(r"""["'\\{}\n]""", b) or any(_replaced(script, {a: b}) == script for script in old.commands):
            raise UnfitError("its script cannot be pointed at these files")
    return moved


def _words(task: str) -> list[str]:
    plain = task.strip()
    return tokens(plain[:1].lower() + plain[1:])


def _is_value(word: str) -> bool:
    """A plain word such as "total" is often in a script as a mere label."""
    return not (word.isalpha() and word.islower())


def _replaced(script: str, values: dict[str, str]) -> str:
    """In strings and numbers only, and all at once."""
    if not values:
        return script
    any_of = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    value = re.compile(rf"(?<![\w./])(?:{any_of})(?!\w|\.\w)")
    return _LITERAL.sub(lambda literal: value.sub(lambda old: values[old[0]], literal[0]), script)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
