"""One run on disk: its event log, a JSON object a line, beside its checkpoints."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from offline_agent.errors import NewerReleaseError, UserError
from offline_agent.locks import locked
from offline_agent.runs.events import BY_USER, LOG_VERSION, Decided, Ended, Event, Moved, Resumed, Started, Stepped
from offline_agent.runs.result import Result, Usage
from offline_agent.workspace import Workspace

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class BusyError(UserError):
    """Another process holds the run."""


@dataclass(frozen=True)
class History:
    events: list[Event]
    started: Started

    @property
    def result(self) -> Result | None:
        """None for a run that is still going, or was killed."""
        last = next((event for event in reversed(self.events) if isinstance(event, Ended | Resumed)), None)
        return last.result if isinstance(last, Ended) else None

    @property
    def goals(self) -> list[str]:
        """With those that a chat added."""
        return [goal for event in self.events if isinstance(event, Started | Resumed) for goal in event.goals]

    @property
    def steps(self) -> dict[int, Stepped]:
        return {event.step: event for event in self.events if isinstance(event, Stepped)}

    @property
    def head(self) -> int:
        """The step that the files stand at."""
        head = 0
        for event in self.events:
            if isinstance(event, Stepped) and event.ok:
                head = event.step
            elif isinstance(event, Moved):
                head = event.to_step
        return head

    @property
    def kept(self) -> list[Stepped]:
        """The steps that lead to the files as they are now: none that failed or was rolled back."""
        head, steps, path = self.head, self.steps, []
        while head:
            path.append(steps[head])
            head = steps[head].parent
        return path[::-1]

    @property
    def turn(self) -> list[Event]:
        """The events of the latest goal, without those that the user has rolled back."""
        opening = max(i for i, event in enumerate(self.events) if not i or (isinstance(event, Resumed) and event.goals))
        return _standing(self.events[opening:])

    @property
    def origin(self) -> int:
        """The step that the latest goal started from."""
        return first.start if isinstance(first := self.turn[0], Resumed) else 0

    @property
    def spent(self) -> Usage:
        """Also by a sitting that was killed."""
        replies = [event for event in self.events if isinstance(event, Decided)]
        return Usage(
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            cached_tokens=sum(reply.cached_tokens for reply in replies),
            generated_tokens=sum(reply.generated_tokens for reply in replies),
            seconds=max(event.elapsed or 0.0 for event in self.events),
        )

    @property
    def checkpoint(self) -> str | None:
        """Where the kept steps lead. None when there are none."""
        return kept[-1].checkpoint if (kept := self.kept) else None


def _standing(events: list[Event]) -> list[Event]:
    for at, event in reversed(list(enumerate(events))):
        if isinstance(event, Moved) and event.reason == BY_USER:
            step = next((i for i, e in enumerate(events) if isinstance(e, Stepped) and e.step == event.to_step), 0)
            return _standing(events[: step + 1]) + events[at + 1 :]
    return events


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def checkpoints(self) -> Path:
        return self.path / "workspace"

    @property
    def log(self) -> Path:
        return self.path / "events.jsonl"

    @property
    def order(self) -> Path:
        return self.path / "order.json"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other processes from changing or deleting the run. The system lets go if we are killed."""
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self.path, wait=False, create=False))
            except BlockingIOError:
                raise BusyError(f"Run {self.id} is in use by another process: wait for that to end.") from None
            yield

    def is_held(self) -> bool:
        try:
            with self.held():
                return False
        except BusyError:
            return True

    def append(self, event: Event) -> None:
        # The standard encoder, because it can write a file name that is not UTF-8.
        line = json.dumps(event.model_dump(), default=str).encode() + b"\n"
        with self.log.open("a+b") as log:
            if log.tell() and os.pread(log.fileno(), 1, log.tell() - 1) != b"\n":
                log.seek(0)
                log.truncate(log.read().rfind(b"\n") + 1)
            log.write(line)

    def started(self) -> Started:
        return self._started(next(self._events(), None))

    def started_at(self) -> datetime:
        """Of a damaged run, as nearly as the times of its files tell."""
        try:
            return self.started().at
        except UserError:
            made = (path for path in (self.path, self.order, self.checkpoints / "workspace") if path.exists())
            return datetime.fromtimestamp(min((path.stat().st_mtime for path in made), default=0), UTC)

    def source(self) -> str | None:
        """The folder that the run worked on. None if too much is damaged to tell."""
        with suppress(UserError):
            return self.started().workspace
        with suppress(UserError):
            return str(Workspace.open(self.checkpoints).source)
        return None

    def history(self) -> History:
        events = list(self._events())
        seen = {0}
        for event in events:
            if isinstance(event, Stepped | Moved):
                if (event.parent if isinstance(event, Stepped) else event.to_step) not in seen:
                    raise self._damaged("a step is missing from its log")
                seen.add(event.step if isinstance(event, Stepped) else 0)
        return History(events, self._started(events[0] if events else None))

    def _started(self, first: Event | None) -> Started:
        if not isinstance(first, Started):
            raise self._damaged("its log is missing or has no start")
        return first

    def _damaged(self, how: str) -> UserError:
        return UserError(
            f"Run {self.id} is damaged ({how}): bring {self.log} back from a backup, "
            f"or remove the run with `offline-agent delete {self.id}`."
        )

    def _events(self) -> Iterator[Event]:
        if not self.log.exists():
            return
        with self.log.open("rb") as log:
            for number, line in enumerate(log, 1):
                if not line.endswith(b"\n"):
                    return  # cut off by a kill or a full disk
                try:
                    record = json.loads(line)
                    if record.get("version", LOG_VERSION) > LOG_VERSION:
                        raise NewerReleaseError(f"Run {self.id} was made by a newer offline-agent: upgrade to open it.")
                    yield _EVENT.validate_python(record)
                except (ValueError, AttributeError, TypeError) as error:
                    raise self._damaged(f"line {number} of its log cannot be read") from error
