"""The Contracts that the model may write: only this folder's files, and only the new names that the goal gives."""

from collections.abc import Mapping, Sequence
from posixpath import splitext
from typing import Any

from offline_agent.agent import paths
from offline_agent.agent.context import Context
from offline_agent.agent.contract import ENTRIES_IN_A_LIST, FILE_KEYS, Contract, Part
from offline_agent.agent.reading.ground import Ground
from offline_agent.agent.runtime.check import Check
from offline_agent.commands import Offer

_ENTRIES_IN_GRAMMAR = 400
_DEEDS = "impossible undo remembers follows calls edits renames moves copies deletes makes".split()  # noqa: SIM905


def offer(
    context: Context, ground: Ground, commands: Sequence[str], failing: Check | None, *, reads_scans: bool
) -> Offer[Contract]:
    """`commands` are the names of the user's own. With `reads_scans`, it is settled that the files are to be read."""
    files, named, unknown = ground.files, ground.named, ground.unknown
    shown = [path for path in files if any(line.startswith(path) for line in ground.lines)]
    groups = sorted(paths.entries_for(files), key=lambda entry: entry.count("/"))
    empty = [f"{name}/" for name in context.top_folders()]
    first = [
        *named,
        *unknown,
        *paths.namesakes(ground.goal, files),
        *ground.indexed,
        *shown,
        *groups[:_ENTRIES_IN_GRAMMAR],
        *empty,
    ]
    entries = [entry for entry in dict.fromkeys([*first, *files[:_ENTRIES_IN_GRAMMAR]]) if entry.isprintable()]
    keys = dict(Part.model_json_schema()["properties"])
    longest = max(1, len(files) + len(unknown) + len(ground.indexed) + len(empty))  # or it repeats one
    keys |= {key: _list_of({"$ref": "#/$defs/entry"}, longest) for key in FILE_KEYS}
    if failing:  # a test that fails is there to be passed
        keys["edits"] = _list_of({"enum": [entry for entry in entries if entry in named or not failing.owns(entry)]})
    keys["makes"] = _list_of({"type": "string", "pattern": _new_name(ground)})
    keys["task"] = {"type": "string", "minLength": 1, "maxLength": 200 + 2 * len(ground.goal)}
    keys["impossible"] = {"type": "string", "minLength": 1, "maxLength": 160}
    spoken = paths.words_of(ground.goal)
    kept = [entry for entry in entries if entry in named or paths.is_spoken_of(entry, spoken)]
    keys["keeps"] = _list_of({"enum": kept}, len(kept))
    keys["undo"] = {"const": True}
    keys["follows"] = {"enum": [path for path in named if paths.suffix(path) in (".txt", ".md")]}
    keys["calls"] = _list_of({"enum": list(commands)})
    possible = {"undo": context.job.earlier, "follows": keys["follows"]["enum"], "calls": commands, "keeps": kept}
    possible |= dict.fromkeys(("impossible", "edits"), not reads_scans)
    part = _part({key: schema for key, schema in keys.items() if possible.get(key, True)})
    most = {} if context.job.uses("plan") else {"maxItems": 1}
    return Offer(Contract, {"parts": {"items": part, "$defs": {"entry": {"enum": entries}}, **most}})


def keys_in_order(*, asks: bool) -> list[str]:
    """In an order, the deed comes first. Free to begin with what is read, the model never gets round to the deed."""
    keys = list(Part.model_fields)
    return keys if asks else sorted(keys, key=lambda key: key in ("reads", "lists", "keeps"))


def _part(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A part that wants no answer either says what it does to the files, or says nothing of them.

    Any deed may come first. In one fixed order, a model that began with `makes` could not go back to `moves`.
    """

    def form(answer: Mapping[str, Any], first: str = "", *, asks: bool) -> dict[str, Any]:
        order = dict.fromkeys(["task", "answer", first, *keys_in_order(asks=asks)])
        properties = {key: keys[key] for key in order if key in keys} | {"answer": answer}
        required = ["task", "answer", *[first] * bool(first)]
        if first == "makes" and not asks:  # what a new file is made from is easily left out, so it has to be said
            properties["reads"], required = {**keys["reads"], "minItems": 0}, [*required, "reads"]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    silent, asking = {"const": "none"}, {"enum": [one for one in keys["answer"]["enum"] if one != "none"]}
    questions = [form(asking, first, asks=True) for first in ("", "makes")]
    orders = [form(silent, deed, asks=False) for deed in _DEEDS if deed in keys]
    bare = {"type": "object", "properties": {"task": keys["task"], "answer": silent}, "required": ["task", "answer"]}
    return {"anyOf": [*questions, *orders, bare | {"additionalProperties": False}]}


def _list_of(item: Mapping[str, Any], longest: int = ENTRIES_IN_A_LIST) -> dict[str, Any]:
    return {"type": "array", "items": item, "minItems": 1, "maxItems": min(longest, ENTRIES_IN_A_LIST)}


def _new_name(ground: Ground) -> str:
    """Any folder, or several files by their ending.

    One file has a name that the goal gives, if it gives one: left free, the model invents another. That name may
    be of a missing source, so the ending is free. And a program that is to be "made to" do something is no new file.
    """
    piece, programs = r'[^/*"\\\x00-\x1f]{1,80}', [path for path in ground.named if path.endswith(".py")]
    given = [*paths.with_words_before(ground.goal, ground.unknown), *programs]
    names = [_escaped(name) for name in given if not {*name} & {*'"\\'}]
    names += [_escaped(splitext(name)[0]) + r"\.[a-z]{2,4}" for name in ground.unknown]
    name = "|".join(names) if ground.unknown else piece
    return f"^({piece}/){{0,4}}({piece}/|{name}|\\*\\.[a-z]{{2,4}})$"


def _escaped(name: str) -> str:
    return "".join(f"\\{mark}" if mark in ".+*?|()[]{}^$\\" else mark for mark in name)
