"""The user's own settings: the environment over `config.toml` in the home folder. Nothing in a workspace is read."""

import difflib
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from offline_agent.decoding import NotTextError, decode
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.units import parse_duration, parse_size

VERSION = 1
_PREFIX = "OFFLINE_AGENT_"


def _measured_by(parse: Callable[[str], float]) -> BeforeValidator:
    def checked(value: object) -> str:
        try:
            parse(str(value))
        except UserError as error:
            raise ValueError(str(error)) from error
        return str(value)

    return BeforeValidator(checked)


_AS_WORD = BeforeValidator(lambda value: str(value).strip().lower())
_Whole = Annotated[int, _AS_WORD, Field(ge=0, le=10**9)]
_Positive = Annotated[_Whole, Field(ge=1)]
_Switch = Annotated[bool, _AS_WORD]
_Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
_Duration = Annotated[str, _measured_by(parse_duration)]
_Size = Annotated[str, _measured_by(parse_size)]


class _Options(BaseModel):
    """Each is the name of a flag. What belongs to one task, such as the folder or the check, is not here."""

    model: str | None = None
    role: str | None = None
    effort: Annotated[Literal["low", "normal", "high"], _AS_WORD] | None = None
    loop: Annotated[Literal["guided", "open"], _AS_WORD] | None = None
    threads: Annotated[_Positive, Field(le=512)] | None = None
    gpu_layers: _Whole | None = None
    context: _Positive | None = None
    seed: _Whole | None = None
    exclude: _Texts | None = None
    encoding: str | None = None
    sandbox: Annotated[Literal["auto", "docker", "bubblewrap"], _AS_WORD] | None = None
    image: str | None = None
    mount: _Texts | None = None
    approve: Annotated[Literal["each", "risky", "none"], _AS_WORD] | None = None
    apply: Annotated[Literal["ask", "yes", "no"], _AS_WORD] | None = None
    require_evidence: _Switch | None = None
    max_steps: _Positive | None = None
    max_time: _Duration | None = None
    max_tokens: _Positive | None = None
    max_memory: _Size | None = None
    command_timeout: _Duration | None = None
    sandbox_memory: _Size | None = None
    no_memory: _Switch | None = None


class _ConfigFile(_Options):
    version: _Positive = VERSION
    commands: _Texts = Field(default_factory=list)
    mcp: dict[str, dict[str, Any]] = Field(default_factory=dict)


OPTIONS = tuple(_Options.model_fields)
_LISTS = ("exclude", "mount")


@dataclass(frozen=True)
class Config:
    path: Path
    options: Mapping[str, object] = field(default_factory=dict)  # by parameter name, as in max_steps
    commands: list[str] = field(default_factory=list)
    mcp: dict[str, dict[str, Any]] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)  # of each key that is set: its variable, or the file


def load() -> Config:
    path = home_dir() / "config.toml"
    table = _parse(path)
    if _validated({"version": table.get("version", VERSION)}, {"version": str(path)}).version > VERSION:
        raise UserError(f"{path} is for a newer offline-agent: upgrade to use it.")
    table = _keyed(table, path)
    sources = dict.fromkeys(table, str(path))
    for key in OPTIONS:
        if value := os.environ.get(variable := _PREFIX + key.upper()):
            table[key], sources[key] = value.split(",") if key in _LISTS else value, variable
    read = _validated(table, sources)
    return Config(path, read.model_dump(include=set(OPTIONS), exclude_unset=True), read.commands, read.mcp, sources)


def _validated(table: Mapping[str, Any], sources: Mapping[str, str]) -> _ConfigFile:
    try:
        return _ConfigFile.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0])
        why = (
            fault["msg"]
            .removeprefix("Value error, ")
            .replace("Input should", "it should")
            .replace("dictionary", "table")
        )
        raise UserError(f"Bad value for {key} in {sources[key]}: {why.rstrip('.')}.") from error


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes()).text.replace("\r\n", "\n").replace("\r", "\n"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check its permissions.") from error
    except NotTextError as error:
        raise UserError(f"{path} is not text: save it in UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}. Mend that line.") from error


def _keyed(table: dict[str, Any], where: Path) -> dict[str, Any]:
    """The table with its keys as we spell them: max-steps, Max_Steps and max_steps are one key."""
    keyed, known = {}, list(_ConfigFile.model_fields)
    for given, value in table.items():
        key = given.lower().replace("-", "_")
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1)
            fix = f"did you mean {near[0]!r}?" if near else f"the keys are {', '.join(known)}."
            raise UserError(f"Unknown key {given!r} in {where}: {fix}")
        if key in keyed:
            raise UserError(f"{key} is set twice in {where}: keep one.")
        keyed[key] = value
    return keyed
