"""The user's own settings: the environment over `config.toml` in the home folder. Nothing in a workspace is read."""

import difflib
import os
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from offline_agent.decoding import NotTextError, decode
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.units import parse_duration, parse_size

VERSION = 1
_PREFIX = "OFFLINE_AGENT_"
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Config:
    path: Path
    options: Mapping[str, object] = field(default_factory=dict)  # by parameter name, as in max_steps
    commands: list[str] = field(default_factory=list)
    mcp: dict[str, dict[str, Any]] = field(default_factory=dict)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise UserError("write it in quotes.")
    return value


def _texts(value: object) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise UserError('write a list, like ["a", "b"].')
    return items


def _switch(value: object) -> bool:
    if (word := str(value).strip().lower()) not in _SWITCHES:
        raise UserError("write true or false.")
    return _SWITCHES[word]


def _number(least: int, most: int = 10**9) -> Callable[[object], int]:
    def read(value: object) -> int:
        digits = str(value).strip()
        if not (digits.isdecimal() and len(digits) < 12 and least <= int(digits) <= most):
            raise UserError(f"write a whole number from {least} to {most:,}.")
        return int(digits)

    return read


def _choice(*words: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (word := str(value).strip().lower()) not in words:
            raise UserError(f"write one of {', '.join(map(repr, words))}.")
        return word

    return read


def _measure(parse: Callable[[str], float]) -> Callable[[object], str]:
    def read(value: object) -> str:
        parse(str(value))
        return str(value)

    return read


# Each is the name of a flag. What belongs to one task, such as the folder or the check, is not here.
OPTIONS: dict[str, Callable[[object], object]] = {
    "model": _text,
    "role": _text,
    "effort": _choice("low", "normal", "high"),
    "loop": _choice("guided", "open"),
    "threads": _number(1, 512),
    "gpu_layers": _number(0),
    "context": _number(1),
    "seed": _number(0),
    "exclude": _texts,
    "encoding": _text,
    "sandbox": _choice("auto", "docker", "bubblewrap"),
    "image": _text,
    "mount": _texts,
    "approve": _choice("each", "risky", "none"),
    "apply": _choice("ask", "yes", "no"),
    "require_evidence": _switch,
    "max_steps": _number(1),
    "max_time": _measure(parse_duration),
    "max_tokens": _number(1),
    "max_memory": _measure(parse_size),
    "command_timeout": _measure(parse_duration),
    "sandbox_memory": _measure(parse_size),
    "no_memory": _switch,
}


def load() -> Config:
    path = home_dir() / "config.toml"
    table = _parse(path)
    if _read(_number(1), table.get("version", VERSION), f"version in {path}") > VERSION:
        raise UserError(f"{path} is for a newer offline-agent: upgrade to use it.")
    table = _keyed(table, [*OPTIONS, "version", "commands", "mcp"], path)
    options = {key: _read(OPTIONS[key], table[key], f"{key} in {path}") for key in table.keys() & OPTIONS.keys()}
    for key, reader in OPTIONS.items():
        if value := os.environ.get(variable := _PREFIX + key.upper()):
            options[key] = _read(reader, value.split(",") if reader is _texts else value, variable)
    commands = _read(_texts, table.get("commands", []), f"commands in {path}")
    servers = _read(_table, table.get("mcp", {}), f"mcp in {path}")
    mcp = {name: _read(_table, server, f"mcp.{name} in {path}") for name, server in servers.items()}
    return Config(path, options, commands, mcp)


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


def _keyed(table: dict[str, Any], known: Collection[str], where: object) -> dict[str, Any]:
    """The table with its keys as we spell them: max-steps, Max_Steps and max_steps are one key."""
    keyed = {}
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


def _read(reader: Callable[[object], Any], value: object, where: str) -> Any:
    try:
        return reader(value)
    except UserError as error:
        raise UserError(f"Bad value for {where}: {error}") from error


def _table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UserError("write it as a table, with its name in [brackets] above its keys.")
    return value
