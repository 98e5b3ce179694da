"""Where commands run: Docker or bubblewrap, behind one contract."""

from offline_agent.sandbox.choice import install, open_sandbox, prove
from offline_agent.sandbox.contract import Kind, Limit, Mount, Outcome, Sandbox, SandboxSpec
from offline_agent.sandbox.mounts import parse_mount

__all__ = [
    "Kind",
    "Limit",
    "Mount",
    "Outcome",
    "Sandbox",
    "SandboxSpec",
    "install",
    "open_sandbox",
    "parse_mount",
    "prove",
]
