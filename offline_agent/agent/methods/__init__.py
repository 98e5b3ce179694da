"""The ways to go at a task. Each asks the model one small thing, under a grammar that allows nothing else."""

from offline_agent.agent.methods.base import Method, Trial
from offline_agent.agent.methods.choose import choose

__all__ = ["Method", "Trial", "choose"]
