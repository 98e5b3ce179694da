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
_ENOUGH = 2  # one word of the name, or two of the description
_NAMED = 100
_MOST, _FEW = 4, 2


def relevant(commands: Sequence[type[Command]], task: str, at_hand: str = "") -> list[type[Command]]:
    """Best first. A word of the task that is also in the text `at_hand` is taken to be about that."""
    for name in file_names(task):
        task = task.replace(name, " ")
    telling = stems(task) - _GENERAL - stems(at_hand)
    scored = [(_score(command, task, telling), command) for command in commands if issubclass(command, OwnCommand)]
    ranked = sorted(scored, key=lambda pair: -pair[0])
    return [command for score, command in ranked[:_MOST] if score >= _ENOUGH]


def for_prompt(commands: Sequence[type[Command]], task: str) -> list[type[Command]]:
    """For the open loop, where the need may show only later. A few cost too little to leave out."""
    return list(commands) if len(commands) <= _FEW else relevant(commands, task)


def is_named(command: type[Command], task: str) -> bool:
    """Whether the task has its very name. A name that is a plain word counts only as in "the weather command"."""
    name = str(command.name).rpartition(".")[2]
    marked = "" if re.search(r"[_-]|[a-z][A-Z]", name) else r"\W{1,2}(?:command|tool)"
    return bool(re.search(rf"\b(?:{re.escape(name)}{marked}|(?=\S*\.){re.escape(str(command.name))})\b", task))


def _score(command: type[OwnCommand], task: str, telling: set[str]) -> int:
    if is_named(command, task):
        return _NAMED
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(command.name))
    name, own_name, words = stems(spaced), stems(spaced.rpartition(".")[2]), stems(task)
    score = len(telling & (name | stems(command.usage()))) + len(telling & name)
    # General words count only as a part of the whole name: "create a ticket" tells create_ticket from get_ticket.
    return score + _ENOUGH * (len(own_name) > 1 and own_name <= words and not own_name <= _GENERAL)
