"""Which of the user's own commands bear on a task. By words: it costs nothing, and the user can tell why."""

import re
from collections.abc import Sequence

from offline_agent.agent.wording import file_names
from offline_agent.commands import Command
from offline_agent.commands.own import OwnCommand
from offline_agent.memory.words import stems

# Words that say nothing about what a command is for.
_GENERAL = stems(
    "add call change check count create current data delete fetch file find folder get give given list look lookup make"
    " many much name new now number one out read remove return run save set show text tool total up update use value"
    " write"
)
ENOUGH = 2  # one word of the name, or two of the description
_NAMED = 100
_MOST, _FEW = 4, 2


def relevant(commands: Sequence[type[Command]], task: str, least: int = ENOUGH) -> list[type[Command]]:
    """Best first."""
    for name in file_names(task):
        task = task.replace(name, " ")
    scored = [(_score(command, task), command) for command in commands if issubclass(command, OwnCommand)]
    ranked = sorted(scored, key=lambda pair: -pair[0])
    return [command for score, command in ranked[:_MOST] if score >= least]


def for_prompt(commands: Sequence[type[Command]], task: str) -> list[type[Command]]:
    """For the open loop, where the need may show only later. A few cost too little to leave out."""
    return list(commands) if len(commands) <= _FEW else relevant(commands, task)


def is_named(command: type[Command], task: str) -> bool:
    """Whether the task has its very name. A name that is a plain word counts only as in "the weather command"."""
    name = str(command.name).rpartition(".")[2]
    marked = "" if re.search(r"[_-]|[a-z][A-Z]", name) else r"\W{1,2}(?:command|tool)"
    return bool(re.search(rf"\b(?:{re.escape(name)}{marked}|(?=\S*\.){re.escape(str(command.name))})\b", task))


def _score(command: type[OwnCommand], task: str) -> int:
    name = stems(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(command.name)))
    words = stems(task)
    shared = words & stems(command.usage()) | words & name
    telling = shared - _GENERAL
    score = len(telling) + len(telling & name)
    # General words only tell get_ticket from create_ticket.
    return _NAMED * is_named(command, task) + (score + len(shared & name & _GENERAL) if score >= ENOUGH else score)
