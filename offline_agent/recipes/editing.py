"""Changing a recipe key by key, so that its comments and every other key stay, and finding all of its mistakes."""

import json
import re
import tomllib
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any, Literal

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from offline_agent.errors import UserError
from offline_agent.recipes.format import NAME, MistakeError
from offline_agent.recipes.loading import validated
from offline_agent.recipes.writing import readable

_STAND_IN = {"shell": "true"}


@dataclass(frozen=True)
class Edit:
    """`place` is the keys that lead to a value, as ("steps", "find", "python"). To rename, `value` is the new key."""

    do: Literal["set", "remove", "rename"]
    place: tuple[str, ...]
    value: Any = None


@dataclass(frozen=True)
class Mistake:
    place: tuple[str, ...]
    message: str


@dataclass(frozen=True)
class Draft:
    text: str
    table: dict[str, Any] | None  # None when the text is not TOML
    mistakes: list[Mistake]


def draft(text: str) -> Draft:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return Draft(text, None, [Mistake((), f"this is not valid TOML: {error}")])
    return Draft(text, table, list(dict.fromkeys(_mistakes(table))))


def edited(text: str, edits: Sequence[Edit]) -> str:
    for edit in edits:
        if not edit.place:
            raise UserError("An edit must name a key: reload the page.")
        try:
            text = _renamed(text, edit.place, str(edit.value)) if edit.do == "rename" else _changed(text, edit)
            tomllib.loads(text)
        except (TOMLKitError, ValueError, TypeError, LookupError) as error:
            raise UserError(f"{'.'.join(edit.place)} cannot be changed so ({error}): edit the TOML itself.") from error
    return text


def _changed(text: str, edit: Edit) -> str:
    document = table = tomlkit.parse(text)
    *parents, key = edit.place
    for depth, parent in enumerate(parents):
        if parent not in table:
            if edit.do == "remove":
                return text
            table[parent] = tomlkit.table(is_super_table=not depth)
        table = table[parent]
    if not isinstance(table, MutableMapping):
        raise TypeError("it is not in a table")
    if edit.do == "remove":
        table.pop(key, None)
    elif key not in table or table[key] != edit.value or isinstance(edit.value, bool | int | float):
        # A step or a parameter gets a [table] of its own; what is inside one stays on a line.
        inline = isinstance(edit.value, dict) and (len(parents) > 1 or isinstance(table, InlineTable))
        table[key] = _inline(edit.value) if inline else readable(edit.value)
    return _with_comments_in_place(text, tomlkit.dumps(document))


def _with_comments_in_place(old_text: str, new_text: str) -> str:
    """tomlkit takes a comment above a [table] for the end of the one before. It adds keys below it, and deletes it."""
    old, new = old_text.split("\n"), new_text.split("\n")
    start = len(list(takewhile(bool, map(eq, old, new))))
    kept = len(list(takewhile(bool, map(eq, old[start:][::-1], new[start:][::-1]))))
    removed, added, rest = old[start : len(old) - kept], new[start : len(new) - kept], new[len(new) - kept :]
    above = [*takewhile(_is_remark, (removed or new[:start])[::-1])][::-1]
    if (removed and added) or not "".join(above).strip() or not "".join(rest).startswith("["):
        return new_text
    moved = "\n".join([*new[: start - len(above) * bool(added)], *added, *above, *rest])
    with suppress(ValueError):  # those lines may have been the end of a script
        if tomllib.loads(moved) == tomllib.loads(new_text):
            return moved
    return new_text


def _is_remark(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


def _inline(value: Any) -> Any:
    if isinstance(value, list):
        return [_inline(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def _renamed(text: str, place: Sequence[str], new: str) -> str:
    """No TOML library renames a key where it stands. So each spelling of it is replaced if that moves a key."""
    group, old = place
    before = tomllib.loads(text)
    if not re.fullmatch(NAME, new):
        raise UserError(f"{new!r} cannot be the name: start with a letter, and use lower-case letters, digits and _.")
    if new in before[group] and new != old:
        raise UserError(f"The name {new} is taken: choose another.")
    for found in reversed(list(re.finditer(rf"(?<![\w-]){re.escape(old)}(?![\w-])", text))):
        tried = text[: found.start()] + new + text[found.end() :]
        if _keys_under(tried, group, new) > _keys_under(text, group, new):
            text = tried
    if group == "steps":
        for name, step in tomllib.loads(text)["steps"].items():
            if isinstance(step, dict) and old in (needs := step.get("needs", [])):
                text = _changed(text, Edit("set", ("steps", name, "needs"), [new if n == old else n for n in needs]))
    return text


def _keys_under(text: str, group: str, name: str) -> int:
    """A measure that grows with whatever lands under that name."""
    try:
        members = tomllib.loads(text).get(group, {})
    except ValueError:
        return -1
    return json.dumps(members[name], default=str).count('": ') + 1 if name in members else 0


def _mistakes(table: dict[str, Any]) -> Iterator[Mistake]:
    """The loader stops at its first. So it is shown each step alone, among stand-ins for the others."""
    steps = table.get("steps")
    if not isinstance(steps, dict) or not steps:
        yield from _first_mistake(table)
        return
    others = {name: _STAND_IN for name in steps if re.fullmatch(NAME, name)}
    parameters = table.get("parameters")
    declared = parameters if isinstance(parameters, dict) else {}
    named = {name: {"type": "string"} for name in declared if re.fullmatch(NAME, name)}
    found = _first_mistake(table | {"steps": {"any": _STAND_IN}})
    for name, step in steps.items():
        found += _first_mistake({"version": 1, "parameters": named, "steps": others | {name: step}})
    yield from found or _first_mistake(table)  # a cycle shows only in the whole


def _first_mistake(table: dict[str, Any]) -> list[Mistake]:
    try:
        validated(table)
    except MistakeError as mistake:
        return [Mistake(mistake.place, str(mistake))]
    return []
