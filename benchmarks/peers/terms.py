"""What every peer is held to."""

from dataclasses import dataclass

from offline_agent.sandbox import SandboxSpec

COMMAND_SECONDS = 60


@dataclass(frozen=True)
class Terms:
    seconds: float
    steps: int
    sandbox: SandboxSpec
