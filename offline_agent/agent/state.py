"""The parts of a run that the loop works with."""

from collections.abc import Callable
from dataclasses import dataclass

from offline_agent.agent import prompts
from offline_agent.agent.plan import Task
from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.decisions import Decider
from offline_agent.agent.runtime.job import Job
from offline_agent.agent.runtime.meter import Meter
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.agent.survey import Survey
from offline_agent.agent.wording import Wording
from offline_agent.engine import Message
from offline_agent.runs.events import Event


@dataclass(frozen=True)
class Agent:
    job: Job
    steps: Stepper
    decider: Decider
    check: Check | None
    meter: Meter
    emit: Callable[[Event], None]

    def system(self, template: str, **values: object) -> Message:
        return Message("system", prompts.render(template, role=self.job.role, standing=self.job.instructions, **values))


@dataclass(frozen=True)
class Brief:
    """One part of the plan, and what is known about it."""

    task: Task
    wording: Wording
    survey: Survey
    check: Check | None  # given only to a part that must make it pass
    failure: str = ""  # what that check prints now, if it fails
    recalled: str = ""  # what the memory has that bears on it
