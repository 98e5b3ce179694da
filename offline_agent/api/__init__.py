"""The Python API. Whatever is public here is promised for ever, so it is little."""

from offline_agent.api.agent import Agent
from offline_agent.api.live import Approval, LiveRun, Question
from offline_agent.api.run import Event, Run

__all__ = ["Agent", "Approval", "Event", "LiveRun", "Question", "Run"]
