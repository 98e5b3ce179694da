"""offline-agent. The command line, its JSON and the names here are the public interface; the modules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from offline_agent.api import Agent, Approval, Event, LiveRun, Question, Run
    from offline_agent.commands.functions import command
    from offline_agent.errors import UserError
    from offline_agent.runs.events import Checked, Ended, Noted, Planned, Started, Stepped, Understood
    from offline_agent.runs.result import Result

__version__ = "0.1.0"
__all__ = [
    "Agent",
    "Approval",
    "Checked",
    "Ended",
    "Event",
    "LiveRun",
    "Noted",
    "Planned",
    "Question",
    "Result",
    "Run",
    "Started",
    "Stepped",
    "Understood",
    "UserError",
    "command",
]
_MODULES = {
    **dict.fromkeys(["Agent", "Approval", "Event", "LiveRun", "Question", "Run"], "api"),
    **dict.fromkeys(["Checked", "Ended", "Noted", "Planned", "Started", "Stepped", "Understood"], "runs.events"),
    "Result": "runs.result",
    "UserError": "errors",
    "command": "commands.functions",
}

if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of ours

    def __getattr__(name: str) -> object:
        """On first use, because every command of the program imports this module."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
