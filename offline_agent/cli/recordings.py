"""Reading the commands of a replay, from a file or from an earlier run."""

import json
from collections.abc import Sequence
from pathlib import Path

from offline_agent.cli.terminal import say
from offline_agent.commands import Command, from_record, is_replayed
from offline_agent.commands.text import RefusedError, TextFile
from offline_agent.errors import UserError
from offline_agent.runs.store import RunStore

_EXAMPLE = '{"command": "shell", "args": {"line": "ls"}}'


def read_recording(source: str, store: RunStore, own: Sequence[type[Command]] = ()) -> list[Command]:
    """Every line is checked before any is run."""
    path = Path(source)
    if path.exists() and not path.is_dir():
        commands = _read_file(path, own)
    else:
        try:
            run = store.find(source)
        except UserError as error:
            raise UserError(f"{source} is neither a file nor one run: `offline-agent runs` lists the runs.") from error
        records = [step.command for step in run.history().kept]
        commands = [from_record(record) for record in records if is_replayed(record)]
        if left_out := sorted({record["command"] for record in records if not is_replayed(record)}):
            say(f"Not run again: {', '.join(left_out)}. The other steps go by what was said then.", "yellow")
    if not commands:
        raise UserError(f"{source} holds no commands: a replay file has one a line, like {_EXAMPLE}.")
    return commands


def _read_file(path: Path, own: Sequence[type[Command]]) -> list[Command]:
    try:
        text = TextFile.decode(path.read_bytes()).text
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check its permissions.") from error
    except RefusedError as error:
        raise UserError(f"{path} is not text: a replay file has one command a line, like {_EXAMPLE}.") from error
    commands = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                commands.append(from_record(json.loads(line), own))
        except (ValueError, RecursionError) as error:
            problem = f"bad JSON at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            raise UserError(
                f"Line {number} of {path} is not a command ({problem}): write it like {_EXAMPLE}."
            ) from error
    return commands
