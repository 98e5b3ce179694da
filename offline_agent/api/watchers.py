"""The caller's code in the place of a person."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Literal

from offline_agent.agent import Person, Verdict
from offline_agent.api.run import Event
from offline_agent.commands import Command
from offline_agent.runs.events import Ended, Writing
from offline_agent.runs.result import Result

Approver = Callable[[str, dict[str, Any]], bool]
Approving = Approver | Literal["ask"] | None


class Caller(Person):
    def __init__(self, approve: Approving) -> None:
        self._approve = approve

    def approves(self, command: Command) -> Verdict | None:
        if not callable(self._approve):
            return None
        return Verdict(command if self._approve(str(command.name), command.model_dump()) else None)


class Relay(Caller):
    """Makes an iterator of a run. The run has a thread of its own, but waits while the caller has an event."""

    def __init__(self, approve: Approving, work: Callable[[Person], Result]) -> None:
        super().__init__(approve)
        self._events: SimpleQueue[Event | None] = SimpleQueue()
        self._turn = threading.Semaphore(0)
        self._stopped = False
        self._outcome: Future[Result] = Future()
        self._thread = threading.Thread(target=self._work, args=(work,), daemon=True)

    def events(self) -> Iterator[Event]:
        self._thread.start()
        try:
            while (event := self._events.get()) is not None:
                yield event
                self._turn.release()
        finally:
            self.stop()
        # Only now is the run let go of, so the caller can apply it on seeing this.
        result = self._outcome.result()
        yield Ended(result=result, elapsed=result.usage.seconds)

    def stop(self) -> None:
        self._stopped = True
        self._turn.release()
        if self._thread.is_alive():
            self._thread.join()

    def show(self, event: object) -> None:
        if isinstance(event, Writing):
            self._go_on()
        elif isinstance(event, Event) and not isinstance(event, Ended) and not self._stopped:
            self._events.put(event)
            self._turn.acquire()

    def approves(self, command: Command) -> Verdict | None:
        self._go_on()
        return super().approves(command)

    def starts(self, step: int, command: Command) -> None:
        self._go_on()

    def _go_on(self) -> None:
        if self._stopped:
            raise KeyboardInterrupt  # the run ends as on Ctrl-C, and keeps its work

    def _work(self, work: Callable[[Person], Result]) -> None:
        try:
            self._outcome.set_result(work(self))
        except BaseException as error:
            self._outcome.set_exception(error)
        self._events.put(None)
