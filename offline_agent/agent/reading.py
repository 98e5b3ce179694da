"""The text of a file in the private copy."""

from offline_agent.agent.state import Agent
from offline_agent.commands.files import read_text
from offline_agent.commands.text import RefusedError
from offline_agent.workspace import OutsideWorkspace


def text_of(agent: Agent, path: str) -> str | None:
    try:
        return read_text(agent.steps.workspace.resolve(path)).text
    except (OSError, RefusedError, OutsideWorkspace):
        return None
