"""A command of the user's: a JSON Schema and something to call. It acts outside the sandbox, and is never undone."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from offline_agent.commands.base import Bench, Command, Observation
from offline_agent.commands.builtin import BUILT_IN
from offline_agent.commands.forms import Offer, grammar
from offline_agent.errors import UserError
from offline_agent.sandbox.output import BoundedOutput

# Takes the arguments, and the seconds that it may use.
Call = Callable[[dict[str, Any], float], Observation]

_NAME = re.compile(r"[\w.-]{1,128}")
_MAX_OUTPUT = 64_000
_HELP_CHARACTERS, _HINT_CHARACTERS = 160, 60
# Any other format, such as "path", is a remark and not a rule.
_FORMATS = {"date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
# The model writes the arguments one by one, so the grammar cannot hold a rule about several at once.
_ACROSS_ARGUMENTS = ("$ref", "allOf", "anyOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas")


class McpServer(BaseModel):
    """An `[mcp.NAME]` table of the config."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    command: str = Field(min_length=1)
    args: list[str] = []
    env: dict[str, str] = {}
    tools: list[str] | None = None  # None takes them all


class OwnCommand(Command):
    # The arguments are extras, not fields: they may be called "name", "json" or "from".
    model_config = ConfigDict(extra="allow")

    risky, replayed = True, False
    about: ClassVar[str]
    parameters: ClassVar[Mapping[str, Any]]
    call: ClassVar[Call]

    @classmethod
    def json_schema(cls) -> Mapping[str, Any]:
        return cls.parameters

    @classmethod
    def usage(cls) -> str:
        hints = [_hint(key, schema, cls.parameters) for key, schema in cls.parameters["properties"].items()]
        return f"{cls.name}({', '.join(hints)}): {_brief(cls.about, _HELP_CHARACTERS)}"

    @model_validator(mode="after")
    def _has_its_arguments(self) -> Self:
        given, known = set(self.model_extra or ()), self.parameters["properties"]
        if wrong := (given - set(known)) | (set(self.parameters.get("required", ())) - given):
            raise ValueError(f"{min(wrong)} is missing or unknown: {self.name} takes {', '.join(known) or 'nothing'}")
        return self

    def run(self, bench: Bench) -> Observation:
        seen = type(self).call(self.model_dump(), bench.timeout)
        output = BoundedOutput(_MAX_OUTPUT)
        output.add(seen.text.encode(errors="replace"))
        return Observation(seen.ok, output.text().rstrip())


def declare(name: str, about: str, schema: Mapping[str, Any], call: Call) -> type[OwnCommand]:
    """The ValueError says why the grammar cannot express it."""
    if not _NAME.fullmatch(name) or name in BUILT_IN:
        raise ValueError("its name is that of a built-in command, or is not made of letters, digits, _, - and .")
    schema = _self_contained(schema)
    if rule := next((keyword for keyword in _ACROSS_ARGUMENTS if keyword in schema), None):
        raise ValueError(f"its schema has {rule} across its arguments")
    properties: dict[str, Any] = {
        key: {} if value is True else value for key, value in (schema.get("properties") or {}).items()
    }
    if undeclared := set(schema.get("required", ())) - set(properties):
        raise ValueError(f"it requires {min(undeclared)}, which it does not describe")

    def with_arguments(arguments: Mapping[str, Any]) -> type[OwnCommand]:
        class Declared(OwnCommand):
            pass

        Declared.name, Declared.about, Declared.call = name, about, call
        Declared.parameters = _without_remarks({**schema, "properties": arguments})
        return Declared

    for key, value in properties.items():
        if fault := _grammar_fault(with_arguments({key: value})) if isinstance(value, dict) else "it has no schema":
            raise ValueError(f"the grammar cannot express its argument {key} ({fault})")
    return with_arguments(properties)


def timed_out(timeout: float) -> Observation:
    return Observation(False, f"It gave no answer in {timeout:g} s, and may still have its effect.")


def require_distinct(commands: list[type[OwnCommand]]) -> tuple[type[OwnCommand], ...]:
    names = [command.name for command in commands]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f"Two of your commands are called {twice}: rename one.")
    return tuple(commands)


def _self_contained(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Each argument gets a grammar of its own, so what one refers to in another must move to the definitions."""
    place, _, name = str(schema.get("$ref")).removeprefix("#/").partition("/")
    if name in schema.get(place, ()):  # the whole schema is one of its definitions
        schema = {key: value for key, value in schema.items() if key != "$ref"} | schema[place][name]
    if '"#/properties/' not in (text := json.dumps(schema)):
        return schema
    moved = json.loads(text.replace('"#/properties/', '"#/$defs/arguments/properties/'))
    return {**moved, "$defs": moved.get("$defs", {}) | {"arguments": {"properties": moved["properties"]}}}


def _grammar_fault(command: type[OwnCommand]) -> str:
    from llguidance import LLMatcher

    fault = LLMatcher.validate_grammar(grammar([Offer(command)]))
    return re.sub(r"^.*?(?:JSON schema|at \d+\(\d+\)): (?:failed to compile JSON schema: )?", "", fault.split("\n")[0])


def _without_remarks(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_remarks(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_remarks(value)
        for key, value in schema.items()
        if not (key == "format" and isinstance(value, str) and value not in _FORMATS)
        and key != "propertyNames"  # the grammar cannot hold it, and the command still checks it
    }


def _hint(key: str, schema: Mapping[str, Any], whole: Mapping[str, Any]) -> str:
    """An argument's name, with its choices or else its own description."""
    referred = whole.get("$defs", {}).get(str(schema.get("$ref")).removeprefix("#/$defs/"), {})
    choices = "|".join(json.dumps(choice, ensure_ascii=False) for choice in {**referred, **schema}.get("enum", ()))
    told = _brief(choices or str(schema.get("description", "")), _HINT_CHARACTERS)
    return key + "?" * (key not in whole.get("required", ())) + (f": {told}" if told else "")


def _brief(text: str, limit: int) -> str:
    line = " ".join(text.strip().partition("\n\n")[0].split())
    return (line if len(line) <= limit else line[:limit].rpartition(" ")[0] or line[:limit]).removesuffix(".")
