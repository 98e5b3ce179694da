"""How far the plan has come. Each `Planned` event holds all of it, so that a run can go on from its log."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from offline_agent.agent import prompts
from offline_agent.agent.plan import Task
from offline_agent.agent.runtime.job import Ending
from offline_agent.runs.events import Event, Planned


@dataclass
class Progress:
    tasks: list[Task]
    checked: int | None  # the part that must make the check pass
    answers: list[str] = field(default_factory=list)  # one for each part that is done
    agreed: bool = True  # whether each of those had attempts that agree
    revised: bool = False

    @classmethod
    def logged(cls, events: Sequence[Event]) -> "Progress | None":
        last = next((event for event in reversed(events) if isinstance(event, Planned)), None)
        if last is None:
            return None
        tasks = list(map(Task, last.tasks, last.backgrounds))
        return cls(tasks, last.checked, list(last.answers), last.agreed, last.revised)

    def event(self, start: int, *, continued: bool) -> Planned:
        return Planned(
            tasks=[task.text for task in self.tasks],
            current=self.current,
            backgrounds=[task.background for task in self.tasks],
            checked=self.checked,
            answers=list(self.answers),
            agreed=self.agreed,
            revised=self.revised,
            start=start,
            continued=continued,
        )

    @property
    def current(self) -> int:
        return len(self.answers)

    @property
    def is_complete(self) -> bool:
        return self.current == len(self.tasks)

    @property
    def text(self) -> str:
        return self.tasks[self.current].text

    def advance(self, ending: Ending) -> None:
        self.answers.append(ending.answer)
        self.agreed &= ending.evidence == "agreed"

    def reword(self, text: str) -> None:
        self.tasks[self.current] = replace(self.tasks[self.current], text=text)

    def advise(self, advice: str) -> None:
        """As words of the task, advice also steers the choice of method and what a step may change."""
        self.reword(prompts.render("advised", task=self.text, advice=advice))

    def join_next(self) -> bool:
        """Once in a run, make one part of this and the next: the split may have cut one piece of work in two."""
        at = self.current
        if self.revised or at + 1 == len(self.tasks):
            return False
        self.tasks[at : at + 2] = [self.tasks[at].joined(self.tasks[at + 1])]
        self.revised = True
        return True

    def add_checked(self, task: Task) -> None:
        self.checked = len(self.tasks)
        self.tasks.append(task)
