"""The commands that run code or end a task, and the list of all commands. Docstrings are the model's help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field, ValidationError

from offline_agent.commands.ask import AskUser
from offline_agent.commands.base import Bench, Command, Observation
from offline_agent.commands.files import EditFile, ListFiles, ReadFile, WriteFile
from offline_agent.commands.memory import Recall, Remember, Search
from offline_agent.commands.script import Script


class Python(Command):
    """run a script"""

    name, body = "python", "code"
    code: str

    def run(self, bench: Bench) -> Observation:
        script = self.code.encode(errors="replace")
        return Observation.of(
            bench.sandbox.run(["python", "/opt/agent/script.py"], stdin=script, timeout=bench.timeout)
        )


class Shell(Command):
    """run bash"""

    name, body = "shell", "line"
    line: str

    def run(self, bench: Bench) -> Observation:
        # Through stdin, because an argument is limited in length and cannot hold every byte.
        argv = ["bash", "-c", 'eval "$(cat)"']
        return Observation.of(bench.sandbox.run(argv, stdin=self.line.encode(errors="replace"), timeout=bench.timeout))


class Finish(Command):
    """the goal is met"""

    name, ends = "finish", True
    answer: str

    def run(self, bench: Bench) -> Observation:
        return Observation(True, "")


class GiveUp(Command):
    """it cannot be met"""

    name, ends = "give_up", True
    reason: str = Field(min_length=1)

    def run(self, bench: Bench) -> Observation:
        return Observation(True, "")


# What the model may be offered.
COMMANDS: tuple[type[Command], ...] = (
    Python,
    Shell,
    ReadFile,
    WriteFile,
    EditFile,
    ListFiles,
    Search,
    Recall,
    Remember,
    AskUser,
    Finish,
    GiveUp,
)
_ALL: tuple[type[Command], ...] = (*COMMANDS, Script)
BUILT_IN = {str(command.name): command for command in _ALL}
_LANGUAGES = {"python": "python", "shell": "bash"}
_VALUES_SHOWN = 200


@dataclass(frozen=True)
class Outline:
    """A recorded command as a person reads it."""

    name: str
    arguments: str
    body: str
    language: str


def outline(record: Mapping[str, Any]) -> Outline:
    """Needs only the record, so it serves for a user's own command that is no longer there."""
    name, values = record["command"], dict(record.get("args", {}))
    known = BUILT_IN.get(name)
    body = values.pop(known.body, "") if known and known.body else ""
    language = values.pop("language", "text") if known is Script else _LANGUAGES.get(name, "text")
    arguments = " ".join(f"{key}={value!r}" for key, value in values.items())
    if known is Script and len(arguments) > _VALUES_SHOWN:
        arguments = arguments[:_VALUES_SHOWN] + "…"
    return Outline(name, arguments, body, language)


def is_replayed(record: Mapping[str, Any]) -> bool:
    """A user's own command is not: it never touches the private copy, and what it did outside is done."""
    return record["command"] in BUILT_IN and BUILT_IN[record["command"]].replayed


def from_record(record: object, own: Sequence[type[Command]] = ()) -> Command:
    """The command in a line of a replay file. The ValueError says what is wrong with it."""
    if not isinstance(record, dict) or "command" not in record:
        raise ValueError('it is not an object with a "command"')
    if unknown := record.keys() - {"command", "args", "thought"}:
        raise ValueError(f'"{min(unknown)}" belongs in "args" or nowhere')
    known = (*BUILT_IN.values(), *own)
    command = next((command for command in known if command.name == record["command"]), None)
    if command is None:
        raise ValueError(f"{record['command']!r} is not one of {', '.join(str(other.name) for other in known)}")
    try:
        return command.model_validate(record.get("args", {}))
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, ['args', *problem['loc']]))}: {problem['msg'].lower()}") from error
