"""The person at the terminal."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self, TypeVar

from offline_agent.agent import Budget, Person, Verdict
from offline_agent.cli import questions
from offline_agent.cli.status import Status
from offline_agent.cli.terminal import err, interactive, out, plain, read_line, say, waiting_line
from offline_agent.cli.view import show_changes, show_command, show_event, show_proposal, show_verdict
from offline_agent.commands import Command
from offline_agent.commands.ask import AskUser
from offline_agent.review import Comparison, headline
from offline_agent.runs.events import Event, Planned, Proposed, Resumed, Started, Understood, Writing
from offline_agent.runs.result import Result
from offline_agent.workspace import Patch

T = TypeVar("T")


class Viewer(Person):
    def __init__(self, as_json: bool) -> None:
        self.is_there = interactive()
        self._as_json = as_json
        self._status = Status()
        self._has_model = self._has_begun = False
        self._in_view: Command | None = None  # just shown for approval
        self._yeses = 0  # given ahead
        self._yeses_cover_risky = False
        self._typed: str | None = None  # read, and not yet acted on
        self._takes_corrections = False  # from when there is a reading to correct

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._status.hide()

    def waiting(self, activity: str) -> None:
        self._status.show(activity)

    def watches(self, budget_left: Callable[[], Budget]) -> None:
        self._status.budget_left = budget_left

    def show(self, event: Event | Writing) -> None:
        match event:
            case Writing():
                self._status.show("Writing" if event.text else "Reading", event.text)
                return
            case Started() | Resumed():
                self._has_model, self._has_begun = event.model is not None, True
            case _ if not self._has_begun:
                return  # the files are being put in place
            case Planned():
                self._status.plan = (event.tasks, event.current)
        # What comes after the end, such as a note on the memory, must not bring the status back.
        if isinstance(event, Started | Resumed) or self._status.activity:
            self._status.show("Looking at the files" if isinstance(event, Planned) else "Working")
        show_event(event)
        if isinstance(event, Proposed) and self.is_there:
            show_proposal(event)
        if isinstance(event, Understood) and self.is_there and not self._takes_corrections:
            self._takes_corrections = True
            say("Press Enter to correct that.", "dim")

    def starts(self, step: int, command: Command) -> None:
        self._status.show(f"Running step {step}")
        if command == self._in_view:
            say(f"Step {step}: {command.name}", "bold")
        elif not command.ends and not (self.is_there and isinstance(command, AskUser)):
            show_command(f"Step {step}:", command.record())
        self._in_view = None

    def correction(self) -> str:
        """Enter by itself opens a question. Words that are typed first are the correction."""
        typed, self._typed = self._typed, None
        if not self._takes_corrections or (typed := typed or waiting_line()) is None:
            return ""
        return typed or self._asking(questions.about_reading)

    def takes_result(self) -> bool:
        """Enter by itself takes it. Words are still a correction."""
        self._typed = waiting_line() if self.is_there else None
        return self._typed == ""

    def edits_plan(self, tasks: Sequence[str]) -> Sequence[str]:
        return self._asking(lambda: questions.about_plan(tasks)) if self.is_there else tasks

    def approves(self, command: Command) -> Verdict | None:
        if self._yeses and (self._yeses_cover_risky or not command.risky):
            self._yeses -= 1
            return Verdict(command)
        if not self.is_there:
            show_command("Next:", command.record())
            return None
        verdict, count = self._asking(lambda: questions.about_command(command, takes_advice=self._has_model))
        self._in_view, self._yeses, self._yeses_cover_risky = verdict.run, count - 1, command.risky
        return verdict

    def answers(self, question: str) -> str:
        def ask() -> str:
            say(f"The agent asks: {question}", "bold")
            return read_line("Your answer: ") or ""

        return self._asking(ask)

    def rewords(self, task: str, why_it_failed: str) -> str:
        return self._asking(lambda: questions.about_failure(task, why_it_failed))

    def review(self, result: Result, changed: Comparison) -> None:
        self._status.hide()
        self._status = Status()
        err.print()
        if changed.files:
            show_changes(changed, rest=f"offline-agent diff {result.run_id}")
            err.print()
            if (sentences := headline(changed)) not in result.answer:
                say(sentences)
        (err if self._as_json else out).print(plain(result.answer, "bold"))
        show_verdict(result)

    def accepts(self, patches: Callable[[], Iterable[Patch]]) -> Sequence[str] | None:
        return questions.about_changes(patches) if self.is_there else None

    def _asking(self, ask: Callable[[], T]) -> T:
        self._status.hide()
        answer = ask()
        self._status.show("Working")
        return answer
