"""The commands that run code or end a task, and the list of all commands. Docstrings are the model's help."""

from pydantic import Field, ValidationError

from offline_agent.commands.base import Bench, Command, Observation
from offline_agent.commands.files import EditFile, ListFiles, ReadFile, WriteFile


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


COMMANDS: tuple[type[Command], ...] = (
    Python,
    Shell,
    ReadFile,
    WriteFile,
    EditFile,
    ListFiles,
    Finish,
    GiveUp,
)


def from_record(record: object) -> Command:
    """The command in a line of a replay file. The ValueError says what is wrong with it."""
    if not isinstance(record, dict) or "command" not in record:
        raise ValueError('it is not an object with a "command"')
    if unknown := record.keys() - {"command", "args", "thought"}:
        raise ValueError(f'"{min(unknown)}" belongs in "args" or nowhere')
    command = next((command for command in COMMANDS if command.name == record["command"]), None)
    if command is None:
        raise ValueError(f"{record['command']!r} is not one of {', '.join(str(known.name) for known in COMMANDS)}")
    try:
        return command.model_validate(record.get("args", {}))
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, ['args', *problem['loc']]))}: {problem['msg'].lower()}") from error
