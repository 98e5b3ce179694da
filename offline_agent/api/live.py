"""A run that works in the background, and the handle by which another thread follows and steers it."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from offline_agent.agent import Person, Verdict
from offline_agent.api.run import Event, Run
from offline_agent.api.watchers import Approving, Caller
from offline_agent.commands import Command
from offline_agent.errors import UserError
from offline_agent.runs.events import Ended, Planned, Proposed, Started, Writing
from offline_agent.runs.result import Result


@dataclass(frozen=True)
class Approval:
    """A command waits for a yes. A `risky` one acts outside the sandbox."""

    id: int
    command: dict[str, Any]
    risky: bool


@dataclass(frozen=True)
class Question:
    """The run waits for something that only the user knows."""

    id: int
    text: str


class LiveRun:
    """Made by `Agent.start`, `follow_up` and `resume`. Every member may be used from any thread."""

    def __init__(self, work: Callable[[Person], Result], approve: Approving, run_id: str | None = None) -> None:
        self.run_id = run_id
        self.state: Literal["queued", "running", "ended"] = "queued"
        self.pending: Approval | Question | None = None
        self.writing = ""
        self.correction = ""
        self.proposal: Proposed | None = None
        self.cancelled = False
        self._taken: Proposed | None = None
        self.error: BaseException | None = None
        self._work, self._approve = work, approve
        self._changed = threading.Condition()
        self._events: list[Event | Approval | Question] = []
        self._reply: tuple[bool, str] | None = None

    def events(self, after: int = 0, *, wait: bool = True) -> Iterator[tuple[int, Event | Approval | Question]]:
        """Each event with its number, from 1. The run never waits for a reader, and there may be many."""
        number = max(after, 0)
        while True:
            with self._changed:
                while wait and len(self._events) <= number and self.state != "ended":
                    self._changed.wait()
                if len(self._events) <= number:
                    return
            number += 1
            yield number, self._events[number - 1]

    def wait(self, timeout: float | None = None) -> Run:
        """The run, once it has ended. Raises what kept it from starting, or TimeoutError."""
        with self._changed:
            if not self._changed.wait_for(lambda: self.state == "ended", timeout):
                raise TimeoutError("The run has not ended yet.")
        if self.error:
            raise self.error
        assert self.run_id
        return Run(self.run_id)

    def cancel(self) -> None:
        """Stop before the next token or command. The work so far is kept, and can be resumed."""
        with self._changed:
            self.cancelled = self.state != "ended" or self.cancelled
            if self.state == "queued":
                self._end(UserError("This goal was cancelled before it started: start it again."))
            self._changed.notify_all()

    def correct(self, words: str) -> None:
        """Put right how the goal was understood. The words stay in `correction` until the run has taken them."""
        with self._changed:
            if self.state == "ended":
                raise UserError("The run has ended: give those words as a follow-up.")
            self.correction = f"{self.correction}\n{words}".strip()

    def take(self) -> None:
        """Settle for the `proposal`, and wait for no attempt to confirm it."""
        if not self.proposal:
            raise UserError("No result is proposed at the moment: wait for the run to end.")
        self._taken = self.proposal

    def approve(self, id: int) -> None:
        self._settle(id, Approval, True, "")

    def refuse(self, id: int, advice: str = "") -> None:
        """With `advice`, the model is told what to do instead."""
        self._settle(id, Approval, False, advice.strip())

    def answer(self, id: int, text: str) -> None:
        self._settle(id, Question, True, text)

    def _settle(self, id: int, kind: type[Approval | Question], yes: bool, text: str) -> None:
        with self._changed:
            if not isinstance(self.pending, kind) or self.pending.id != id:
                raise UserError(f"No {kind.__name__.lower()} {id} is waiting: it may have been answered already.")
            self.pending, self._reply = None, (yes, text)
            self._changed.notify_all()

    def _carry_out(self) -> None:
        with self._changed:
            if self.state != "queued":
                return
            self.state = "running"
        try:
            result = self._work(_Attendant(self))
        except KeyboardInterrupt:
            self._end(UserError("This goal was cancelled before its work began: start it again."))
        except BaseException as error:
            self._end(error)
        else:
            # Only now is the run let go of, so a reader can apply it on seeing this.
            with self._changed:
                self.run_id = result.run_id
                self._add(Ended(result=result, elapsed=result.usage.seconds))
                self._end(None)

    def _end(self, error: BaseException | None) -> None:
        with self._changed:
            self.state, self.writing, self.error = "ended", "", error
            self.pending = self.proposal = None
            self._changed.notify_all()

    def _add(self, event: Event | Approval | Question) -> None:
        with self._changed:
            self._events.append(event)
            self._changed.notify_all()

    def _ask(self, request: Callable[[int], Approval | Question]) -> tuple[bool, str]:
        with self._changed:
            self._go_on()
            self.pending, self._reply = request(len(self._events) + 1), None
            self._add(self.pending)
            while self._reply is None:
                self._changed.wait()
                self._go_on()
            return self._reply

    def _go_on(self) -> None:
        if self.cancelled:
            self.pending = None
            raise KeyboardInterrupt  # the run ends as on Ctrl-C, and keeps its work


class _Attendant(Caller):
    """The run's side of the handle."""

    def __init__(self, live: LiveRun) -> None:
        super().__init__(live._approve)
        self.is_there = live._approve == "ask"
        self._live = live

    def show(self, event: object) -> None:
        if isinstance(event, Writing):
            self._live._go_on()
        self._live.writing = event.text if isinstance(event, Writing) else ""
        if isinstance(event, Proposed | Planned):
            self._live.proposal = event if isinstance(event, Proposed) else None
        if isinstance(event, Started):
            self._live.run_id = event.run_id
        if isinstance(event, Event) and not isinstance(event, Ended):
            self._live._add(event)

    def starts(self, step: int, command: Command) -> None:
        self._live._go_on()

    def takes_result(self) -> bool:
        return self._live._taken is not None and self._live._taken is self._live.proposal

    def correction(self) -> str:
        with self._live._changed:
            words, self._live.correction = self._live.correction, ""
        return words

    def approves(self, command: Command) -> Verdict | None:
        self._live._go_on()
        if not self.is_there:
            return super().approves(command)
        yes, advice = self._live._ask(lambda id: Approval(id, command.record(), command.risky))
        return Verdict(command if yes else None, advice)

    def answers(self, question: str) -> str:
        return self._live._ask(lambda id: Question(id, question))[1] if self.is_there else ""


class RunQueue:
    """Carries out live runs one at a time, in the order of their coming, on a thread that ends when none is left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs: list[LiveRun] = []
        self._thread: threading.Thread | None = None

    def add(self, live: LiveRun) -> LiveRun:
        with self._lock:
            self._runs.append(live)
            if len(self._runs) == 1:
                self._thread = threading.Thread(target=self._drain, daemon=True)
                self._thread.start()
        return live

    def close(self) -> None:
        """Cancel them all, and wait for the one at work."""
        with self._lock:
            for live in reversed(self._runs):
                live.cancel()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()

    def _drain(self) -> None:
        while True:
            self._runs[0]._carry_out()
            with self._lock:
                del self._runs[0]
                if not self._runs:
                    return
