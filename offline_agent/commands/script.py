"""A recipe's script, with the values that it is given. The model is never offered this command."""

import json
from typing import Literal

from offline_agent.commands.base import Bench, Command, Observation
from offline_agent.units import MIB, format_size

_MAX_OUTPUT = 8 * MIB
_STDERR = "\n[stderr]\n"


class Script(Command):
    """run a script on values"""

    name, body = "script", "code"
    language: Literal["python", "bash"]
    code: str
    values: str = "{}"  # JSON, because a command must be hashable

    def run(self, bench: Bench) -> Observation:
        order = json.dumps(self.model_dump()).encode()
        argv = ["python", "/opt/agent/recipe.py"]
        outcome = bench.sandbox.run(argv, stdin=order, timeout=bench.timeout, max_output=_MAX_OUTPUT)
        if not (seen := Observation.of(outcome)).ok:
            return seen
        # Later steps compute with what is printed, so a part of it must not pass for the whole.
        if len(outcome.stdout.encode()) > _MAX_OUTPUT:
            return Observation(False, f"It printed more than {format_size(_MAX_OUTPUT)}: write that to a file instead.")
        warnings = outcome.stderr.rstrip()
        return Observation(True, outcome.stdout.rstrip() + (_STDERR + warnings if warnings else ""))


def printed(output: str) -> str:
    """What a script that succeeded wrote to stdout."""
    return output.partition(_STDERR)[0]
