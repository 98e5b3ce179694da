"""How far the plan has come. Each `Planned` event holds all of it, so that a run can go on from its log."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from offline_agent.agent.context import Subtask
from offline_agent.agent.contract import Part
from offline_agent.agent.runtime.job import Ending
from offline_agent.runs.events import Event, Planned


@dataclass
class Progress:
    tasks: list[Subtask]
    checked: int | None = None  # the task that was added to make the check pass
    answers: list[str] = field(default_factory=list)  # one for each task that is done
    agreed: bool = True  # whether each of those had attempts that agree
    revised: bool = False  # whether the user has had the plan for editing

    @classmethod
    def logged(cls, events: Sequence[Event]) -> "Progress | None":
        last = next((event for event in reversed(events) if isinstance(event, Planned)), None)
        if last is None:
            return None
        if last.parts:
            parts = [Part.model_validate(part) if part else None for part in last.parts]
            tasks = [Subtask(text, part, last.language) for text, part in zip(last.tasks, parts, strict=True)]
        else:  # a log from before contracts: what is left of its plan is read now
            backgrounds = last.backgrounds or [""] * len(last.tasks)
            tasks = [Subtask(f"{around} {text}".strip()) for text, around in zip(last.tasks, backgrounds, strict=True)]
        return cls(tasks, last.checked, list(last.answers), last.agreed, revised=True)

    def event(self, start: int, *, continued: bool) -> Planned:
        return Planned(
            tasks=[task.text for task in self.tasks],
            current=self.current,
            parts=[task.part.model_dump(exclude_defaults=True) if task.part else None for task in self.tasks],
            language=self.task.language,
            checked=self.checked,
            answers=list(self.answers),
            agreed=self.agreed,
            start=start,
            continued=continued,
        )

    @property
    def current(self) -> int:
        return len(self.answers)

    @property
    def task(self) -> Subtask:
        return self.tasks[self.current]

    @property
    def done(self) -> list[str]:
        return [task.part.task if task.part else task.text for task in self.tasks[: self.current]]

    @property
    def is_complete(self) -> bool:
        return self.current == len(self.tasks)

    @property
    def is_checked(self) -> bool:
        """Whether the check must pass after the task at hand. Of several, none can be held to it alone."""
        return len(self.tasks) == 1 or (self.checked is not None and self.current == len(self.tasks) - 1)

    def advance(self, ending: Ending) -> None:
        self.answers.append(ending.answer)
        self.agreed &= ending.evidence == "agreed"

    def replace(self, tasks: Sequence[Subtask]) -> None:
        """In place of the task at hand."""
        self.tasks[self.current : self.current + 1] = tasks

    def edit(self, texts: Sequence[str]) -> None:
        """A line that the user wrote has yet to be read."""
        known = {task.text: task for task in self.tasks}
        self.tasks, self.revised = [known.get(text, Subtask(text)) for text in texts], True

    def add_checked(self, task: Subtask) -> None:
        self.checked = len(self.tasks)
        self.tasks.append(task)
