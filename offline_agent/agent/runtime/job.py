"""What the user asks for, and how the agent reaches the user."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from offline_agent.commands import Command
from offline_agent.engine import EngineSettings
from offline_agent.errors import UserError
from offline_agent.review import Comparison
from offline_agent.runs.events import Event, Writing
from offline_agent.runs.result import Evidence, Result, Status
from offline_agent.sandbox import SandboxSpec
from offline_agent.workspace import Patch

MAX_GOALS = 5
# What an evaluation can switch off, to see what each is worth.
MECHANISMS = ("guide", "survey", "plan", "tables", "checks", "attempts")


@dataclass(frozen=True)
class Budget:
    steps: int | None = 30
    seconds: float = 900.0
    tokens: int = 20_000
    memory: int | None = None


@dataclass(frozen=True)
class Turn:
    """An earlier goal of a chat."""

    goal: str  # as it was understood
    answer: str
    run_id: str
    start: int  # the step that it started from
    before: str  # checkpoints
    after: str


@dataclass(frozen=True)
class Job:
    goals: tuple[str, ...]
    workspace: Path
    model: str | None = None  # with `engine`, what to load, now or to resume
    engine: EngineSettings = field(default_factory=EngineSettings)
    role: str | None = None
    instructions: str = ""  # standing ones, which every prompt holds
    background: str = ""  # what came before these goals, as a stored job of an older release tells it
    earlier: tuple[Turn, ...] = ()
    commands: tuple[type[Command], ...] = ()  # the user's own, beside the built-in ones
    memory: bool = False  # whether to recall and to store
    check: str | None = None
    exclude: tuple[str, ...] = ()
    effort: Literal["low", "normal", "high"] = "normal"
    loop: Literal["guided", "open"] | None = None  # None leaves it to the model's profile
    without: frozenset[str] = frozenset()
    seed: int = 0
    budget: Budget = field(default_factory=Budget)
    sandbox: SandboxSpec = field(default_factory=SandboxSpec)
    command_timeout: float = 60.0
    approve: Literal["each", "risky", "none"] = "risky"
    edit_plan: bool = False
    apply: Literal["ask", "yes", "no"] = "ask"
    require_evidence: bool = False
    allow_loss: tuple[str, ...] = ()  # what files may lose, such as "formulas", in a run that is done

    def __post_init__(self) -> None:
        if not all(goal.strip() for goal in self.goals):
            raise UserError('The goal is empty: say what to do, as in `offline-agent run "Count the PDF files"`.')
        if len(self.goals) > MAX_GOALS:
            raise UserError(f"That is {len(self.goals)} goals and the most is {MAX_GOALS}: put each goal in quotes.")
        if self.check is not None and not self.check.strip():
            raise UserError("--check is empty, so it would always pass: give a command, or leave the option out.")

    def uses(self, mechanism: str) -> bool:
        return mechanism not in self.without


@dataclass(frozen=True)
class Ending:
    status: Status
    answer: str
    evidence: Evidence = "none"


class StopRun(Exception):  # noqa: N818
    """The run cannot go on, wherever it is."""

    def __init__(self, status: Status, why: str) -> None:
        self.ending = Ending(status, why)


class Advice(Exception):  # noqa: N818
    """The user corrected the reading, or answered a command with words. The part is read again with them."""

    def __init__(self, text: str) -> None:
        self.text = text


class ResultTaken(Exception):  # noqa: N818
    """The user wants the result that was proposed, without waiting for an attempt to confirm it."""


@dataclass(frozen=True)
class Verdict:
    """A person's answer about a command."""

    run: Command | None  # the command itself, an edit of it, or None for a no
    advice: str = ""  # with a no: what to do instead


class Person:
    """Whoever watches the run. This one is nobody: it sees nothing, and agrees to nothing."""

    is_there = False  # whether it can answer questions

    def watches(self, budget_left: Callable[[], Budget]) -> None:
        pass

    def show(self, event: Event | Writing) -> None:
        pass

    def starts(self, step: int, command: Command) -> None:
        """The command is about to run."""

    def correction(self) -> str:
        """Words that put right how the goal was understood, given once. It is asked often, and must not wait."""
        return ""

    def takes_result(self) -> bool:
        """Whether the result last proposed will do. It is asked often, and must not wait."""
        return False

    def edits_plan(self, tasks: Sequence[str]) -> Sequence[str]:
        return tasks

    def approves(self, command: Command) -> Verdict | None:
        """None when nobody can be asked, which ends the run."""
        return None

    def answers(self, question: str) -> str:
        return ""

    def rewords(self, task: str, why_it_failed: str) -> str:
        """Other words to try the part with, or "" to let the run fail."""
        return ""

    def review(self, result: Result, changed: Comparison) -> None:
        pass

    def accepts(self, patches: Callable[[], Iterable[Patch]]) -> Sequence[str] | None:
        """What to apply: None for nothing, no paths for everything, or only some."""
        return None
