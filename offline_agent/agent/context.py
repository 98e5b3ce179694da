"""What the loop and the actions work with: the run's parts, a task of the plan, and what is known about it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from offline_agent.agent import paths, prompts
from offline_agent.agent.contract import Part
from offline_agent.agent.remembering.recall import RunMemory
from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.decisions import Decider
from offline_agent.agent.runtime.job import Job
from offline_agent.agent.runtime.meter import Meter
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.catalog import Profile
from offline_agent.commands.files import read_text
from offline_agent.commands.text import RefusedError
from offline_agent.engine import Message
from offline_agent.memory import Hit, Kind
from offline_agent.runs.events import Event
from offline_agent.workspace import OutsideWorkspace

if TYPE_CHECKING:
    from offline_agent.agent.survey import Survey

Messages = tuple[Message, ...]
_CONTEXT_FOR_EXAMPLES = 3000


@dataclass(frozen=True)
class Subtask:
    """One line of the plan."""

    text: str  # the user's words, or the model's for one part of several
    part: Part | None = None  # None until the model has read it
    language: str = "English"
    is_sure: bool = False  # the user has said which of two readings is meant

    def corrected(self, words: str, *, sure: bool = False) -> "Subtask":
        """It has to be read again."""
        return Subtask(prompts.render("corrected", task=self.text, words=words), is_sure=sure)


@dataclass(frozen=True)
class Brief:
    """A task that has been read, and what is known about it."""

    task: Subtask
    part: Part
    survey: "Survey"
    background: str = ""  # what came before it, and what the user's own commands gave
    recalled: str = ""  # what the memory has that bears on it
    hits: Sequence[Hit] = ()  # the same, as entries
    check: Check | None = None  # given only to a part that must make it pass
    failure: str = ""  # what that check, or else the folder's own tests, print now if they fail
    tests: Check | None = None  # the folder's own, which guide a change to code and are no evidence

    @property
    def is_restated(self) -> bool:
        """Whether the model's words for the task add something to the user's."""
        return paths.identifiers(self.part.task) != paths.identifiers(self.task.text)


@dataclass(frozen=True)
class Context:
    job: Job
    steps: Stepper
    decider: Decider
    check: Check | None
    meter: Meter
    emit: Callable[[Event], None]
    remarks: list[str] = field(default_factory=list)  # on the attempt in hand. The user sees them with its result
    _recalled: dict[str, list[Hit]] = field(default_factory=dict)

    @property
    def profile(self) -> Profile:
        return self.decider.model.profile

    @property
    def roams(self) -> bool:
        """Whether the model picks each command itself, in place of the typed actions."""
        return (self.job.loop or self.profile.loop) == "open" or not self.job.uses("guide")

    @property
    def memory(self) -> RunMemory | None:
        memory = self.steps.bench.memory
        return memory if isinstance(memory, RunMemory) and memory.on else None

    def recall(self, query: str, kinds: Sequence[Kind]) -> list[Hit]:
        if self.memory and query not in self._recalled:
            self._recalled[query] = self.memory.bearing_on(query, kinds, self.profile.recall_tokens)
        return self._recalled.get(query, [])

    def files(self) -> list[str]:
        return [path for path in self.steps.workspace.files() if not path.startswith(".git/")]

    def top_folders(self) -> list[str]:
        with os.scandir(self.steps.workspace.root) as entries:
            return sorted(one.name for one in entries if one.is_dir(follow_symlinks=False) and one.name != ".git")

    def text_of(self, path: str) -> str | None:
        try:
            return read_text(self.steps.workspace.resolve(path), self.job.sandbox.encoding).text
        except (OSError, RefusedError, OutsideWorkspace):
            return None

    def opening(self, name: str, reply: int, /, **values: Any) -> Messages:
        """A system message that is the same in every run, then the request, cut to leave room for `reply` tokens.

        Both templates go by `name`, unless `system` among the values names another.
        """

        def fitted(*, examples: bool) -> Messages:
            fixed = prompts.system(values.get("system", name), examples=examples)

            def build(room: int) -> Messages:
                return fixed, Message("user", prompts.render(name, job=self.job, room=room, **values))

            return self.decider.fitted(build, reply)

        messages = fitted(examples=self.profile.examples and self.decider.model.context >= _CONTEXT_FOR_EXAMPLES)
        # A long goal cannot be cut, so the examples make way for it.
        return fitted(examples=False) if messages[0].examples and self.decider.room(messages) < reply // 2 else messages
