"""A run while it goes on: where its events go, and what it has spent."""

from dataclasses import dataclass, field

from offline_agent.agent.runtime.job import Budget, Job, Person
from offline_agent.agent.runtime.meter import Meter
from offline_agent.engine import Model
from offline_agent.runs.events import Event
from offline_agent.runs.log import RunFolder
from offline_agent.runs.result import Usage
from offline_agent.units import MIB


@dataclass(frozen=True)
class Sitting:
    """One sitting of a run. There is another for each `resume`, and for each follow-up in a chat."""

    job: Job
    folder: RunFolder
    meter: Meter
    person: Person
    model: Model | None = None
    spent: Usage = field(default_factory=Usage)  # by earlier sittings
    events: list[Event] = field(default_factory=list)  # of the goal at hand

    def emit(self, event: Event) -> None:
        event = event.model_copy(update={"elapsed": self.usage().seconds})
        self.folder.append(event)
        self.events.append(event)
        self.person.show(event)

    def usage(self) -> Usage:
        return self.spent + self.meter.usage()

    def budget_left(self) -> Budget:
        budget, meter = self.job.budget, self.meter
        memory = budget.memory and budget.memory - meter.usage().peak_rss_mb * MIB
        return Budget(budget.steps and budget.steps - meter.steps, meter.seconds_left, meter.tokens_left, memory)
