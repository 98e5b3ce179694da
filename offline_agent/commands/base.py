"""What every command has in common."""

from dataclasses import dataclass
from typing import Any, ClassVar

from offline_agent.commands.forms import Form
from offline_agent.sandbox import Outcome, Sandbox
from offline_agent.workspace import Workspace


@dataclass(frozen=True)
class Bench:
    """Where commands act."""

    workspace: Workspace
    sandbox: Sandbox
    timeout: float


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

    def run(self, bench: Bench) -> Observation:
        raise NotImplementedError

    def record(self) -> dict[str, Any]:
        """The command as a line of a replay file holds it."""
        return {"command": self.name, "args": self.model_dump(exclude_defaults=True)}
