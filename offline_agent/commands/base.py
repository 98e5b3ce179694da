"""What every command has in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from offline_agent.commands.forms import Form
from offline_agent.sandbox import Outcome, Sandbox
from offline_agent.workspace import Workspace


class Recollection(Protocol):
    """The memory, as commands use it. Each method returns what the model is told."""

    def remember(self, text: str) -> str: ...

    def recall(self, query: str) -> str: ...

    def search(self, query: str) -> str: ...


@dataclass(frozen=True)
class Bench:
    """Where commands act."""

    workspace: Workspace
    sandbox: Sandbox
    timeout: float
    ask: Callable[[str], str] | None = None  # puts a question to the user; None with nobody there
    memory: Recollection | None = None
    encoding: str | None = None  # of the files that are not in Unicode, if the user gave it


@dataclass(frozen=True)
class Observation:
    ok: bool
    text: str

    @classmethod
    def of(cls, outcome: Outcome) -> "Observation":
        ok = outcome.exit_code == 0 and outcome.limit is None
        parts = [outcome.stdout, outcome.stderr]
        if outcome.limit:
            parts.append(f"Stopped at the {outcome.limit} limit.")
        elif not ok:
            parts.append(f"Exit code {outcome.exit_code}.")
        return cls(ok, "\n".join(part.rstrip() for part in parts if part.strip()))


class Command(Form):
    # Whether it acts outside the sandbox, or cannot be rolled back.
    risky: ClassVar[bool] = False
    ends: ClassVar[bool] = False
    # Whether a replay of its run repeats it. One that only fetches words is left out: the later steps hold them.
    replayed: ClassVar[bool] = True

    @classmethod
    def makes_sense(cls, bench: Bench) -> bool:
        """Whether it is worth its line in the prompt."""
        return True

    def run(self, bench: Bench) -> Observation:
        raise NotImplementedError

    def record(self) -> dict[str, Any]:
        """The command as a line of a replay file holds it."""
        return {"command": self.name, "args": self.model_dump(exclude_defaults=True)}
