"""What a recipe's TOML file may hold."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from offline_agent.engine import is_server
from offline_agent.errors import UserError
from offline_agent.units import parse_duration

VERSION = 1
NAME = r"[a-z][a-z0-9_]*"  # so that it can be part of a shell variable's
Text = Annotated[str, StringConstraints(pattern=r"\S")]
Scalar = bool | int | float | datetime.date | str
Kind = Literal["python", "shell", "command", "goal", "ask"]

_KINDS: tuple[Kind, ...] = ("python", "shell", "command", "goal", "ask")
_ONLY_FOR = {
    "args": ("command",),
    "check": ("goal",),
    "schema": ("ask",),
    "input": ("ask",),
    **dict.fromkeys(("model", "max_steps", "max_time", "max_tokens"), ("goal", "ask")),
}


class MistakeError(ValueError):
    """Something wrong in a recipe, and the keys that lead to it."""

    def __init__(self, message: str, *place: str) -> None:
        super().__init__(message)
        self.place = place


def _duration(text: str) -> str:
    try:
        parse_duration(text)
    except UserError as error:
        raise ValueError(str(error).rstrip(".")) from None
    return text


def _on_this_machine(model: str) -> str:
    # A recipe may come from anyone, and must not decide where the user's files are sent.
    if is_server(model):
        raise ValueError("a recipe cannot name a server: give its address with --model")
    return model


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)


class Parameter(_Table):
    type: Literal["string", "integer", "number", "boolean", "date", "path", "files"] = "string"
    default: Any = None
    choices: list[Any] = []
    description: str = ""


class ForEach(_Table):
    files: Text | None = None
    rows: Text | None = None
    of: Text | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("give one of files, rows and of")
        return self


class Step(_Table):
    description: str = ""
    needs: list[str] = []
    when: Text | None = None
    for_each: ForEach | None = None
    python: Text | None = None
    shell: Text | None = None
    command: Text | None = None
    args: dict[str, Any] = {}
    goal: Text | None = None
    check: Text | None = None
    ask: Text | None = None
    answer_schema: dict[str, Any] | None = Field(default=None, alias="schema")
    input: Text | None = None
    model: Annotated[Text, AfterValidator(_on_this_machine)] | None = None
    max_steps: int | None = Field(default=None, ge=1)
    max_time: Annotated[str, AfterValidator(_duration)] | None = None
    max_tokens: int | None = Field(default=None, ge=1)

    @property
    def kind(self) -> Kind:
        return next(kind for kind in _KINDS if getattr(self, kind))

    @property
    def text(self) -> str:
        """Its script, command, goal or question."""
        return str(getattr(self, self.kind))

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = self.model_dump(by_alias=True, exclude_unset=True)
        if sum(kind in given for kind in _KINDS) != 1:
            raise ValueError("give it exactly one of python, shell, command, goal and ask")
        for key, kinds in _ONLY_FOR.items():
            if key in given and self.kind not in kinds:
                raise MistakeError(f"only a step with {' or '.join(kinds)} takes this: remove it", key)
        if self.ask and not self.answer_schema:
            raise ValueError("a question needs the JSON schema of its answer: add schema")
        if self.ask and not (self.input or self.for_each):
            raise ValueError("a question needs a text to be about: add input or for_each")
        if self.command in ("python", "shell", "script", "finish", "give_up"):
            raise MistakeError("this command cannot be a step: write a script under python or shell", "command")
        return self


class Recipe(_Table):
    version: Literal[1]
    description: str = ""
    check: Text | None = None
    exclude: list[Text] = []
    parameters: dict[str, Parameter] = {}
    steps: dict[str, Step] = Field(min_length=1)

    def leaves_out(self, also: tuple[str, ...]) -> tuple[str, ...]:
        return (*self.exclude, *also)

    @property
    def needs_model(self) -> bool:
        return any(step.kind in ("goal", "ask") for step in self.steps.values())
