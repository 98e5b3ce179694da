"""One thing that can be done to a document."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from offline_agent.agent import paths
from offline_agent.agent.actions._base import Action, Attempt
from offline_agent.agent.context import Brief, Context

_STEM = 5
Schema = Mapping[str, Any]
TEXT: Schema = {"type": "string", "maxLength": 1200}
NAME: Schema = {"type": "string", "minLength": 1, "maxLength": 200}


@dataclass(frozen=True)
class Tool:
    name: str
    arguments: Mapping[str, Schema]  # a name that ends in "?" may be left out
    # From the arguments and the attempt's number: lines that call the sandbox's modules, or an attempt of its own.
    script: Callable[[dict[str, Any], int], str | Attempt]
    is_whole: bool = True  # it does all of the job, and so is never one step of several

    @property
    def schema(self) -> Schema:
        named = {"do": {"const": self.name}} | {key.rstrip("?"): one for key, one in self.arguments.items()}
        required = ["do", *(key for key in self.arguments if not key.endswith("?"))]
        return {"type": "object", "properties": named, "required": required, "additionalProperties": False}


def call(function: str, /, *given: object, **named: object) -> str:
    return f"{function}({', '.join([*map(repr, given), *(f'{key}={value!r}' for key, value in named.items())])})"


def on_each(name: str, function: str, files: Sequence[str], arguments: Mapping[str, Schema]) -> Tool:
    """A function that takes a file, then the model's arguments by name."""
    return Tool(name, arguments, lambda given, _: "\n".join(call(function, f, **given) for f in files), is_whole=False)


def handing_over(name: str, kind: type[Action], context: Context, brief: Brief) -> Tool:
    """The model's way to say that another action suits the task better."""
    return Tool(name, {}, lambda _, variant: kind(context, brief).stand_in(variant))


def exception(columns: Sequence[str]) -> Schema:
    """A column, and words that mark the rows which are to be left out."""
    return {
        "type": "array",
        "prefixItems": [{"enum": list(dict.fromkeys(columns))}, NAME],
        "minItems": 2,
        "maxItems": 2,
    }


def is_asked_for(brief: Brief, spared: Sequence[str], where: Sequence[object]) -> bool:
    """The model fills any optional key that is left: with a value from the table, or with its condition again."""
    own, given = ({word[:_STEM] for word in paths.identifiers(text)} for text in (spared[1], brief.task.text))
    return bool(own & given) and spared != where[::2]


def files_of(context: Context, brief: Brief, entries: Sequence[str], endings: Sequence[str]) -> list[str]:
    """In the order of the entries, without those that must be kept or are yet to be made."""
    files, part = sorted(context.files(), key=paths.as_people_count), brief.part
    found = dict.fromkeys(path for entry in entries for path in paths.matching([entry], files))
    left_out = [*part.keeps * (entries is part.edits), *filter(paths.is_one_file, part.makes)]
    unreadable = {path for source in brief.survey.sources if source.problem for path in source.paths}
    return [p for p in found if paths.suffix(p) in endings and not paths.covers(left_out, p) and p not in unreadable]


def target_of(brief: Brief, endings: Sequence[str]) -> str:
    """The one new file, if it has such an ending."""
    made = [entry for entry in brief.part.makes if paths.is_one_file(entry)]
    return made[0] if len(made) == 1 and paths.suffix(made[0]) in endings else ""


def folder_of(brief: Brief) -> str:
    """Where several new files go."""
    return posixpath.dirname(brief.part.makes[0]) or "." if brief.part.makes else "."
