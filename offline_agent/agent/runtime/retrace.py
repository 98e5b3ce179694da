"""Taking up a part again without doing its work twice.

The part is run from its start, but the replies and steps in the log are handed back in place of new ones. So an action
arrives where it stood, and knows nothing of having been stopped.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any, TypeVar

from offline_agent.agent.runtime.decisions import Decider, Reply
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import Form, Offer, parse
from offline_agent.engine import Message
from offline_agent.runs.events import Decided, Event, Planned, Resumed, Stepped

F = TypeVar("F", bound=Form)
_READING = "reading"


class Retracer(Decider):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._replies: deque[Decided] = deque()

    def retrace(self, steps: Stepper, events: Sequence[Event], reason: str, *, premise_changed: bool) -> bool:
        """Go back to the start of the part that is under way. Returns whether it has work, all of which still stands.

        Attempts that were made at another task, or on other files, do not. Steps that build on each other do.
        """
        start, work = _part_so_far(events)
        standing = list(takewhile(_is_no_attempt, work)) if premise_changed else work
        self._replies = deque(event for event in standing if isinstance(event, Decided))
        again = [event for event in standing if isinstance(event, Stepped) and (self._replies or not premise_changed)]
        steps.forget(again)
        steps.move(start, reason)
        return 0 < len(self._replies) + len(again) == len(work)

    def end_part(self) -> None:
        self._replies.clear()

    def ask(self, purpose: str, messages: Sequence[Message], offers: Sequence[Offer[F]], **options: Any) -> Reply[F]:
        if purpose == _READING:  # its outcome is in the plan, so it is asked only when it is wanted anew
            return super().ask(purpose, messages, offers, **options)
        if self._replies and (logged := self._replies.popleft()).purpose == purpose:
            with suppress(ValueError, StopIteration):  # it is not among what is offered now
                return Reply(logged.reply, parse(logged.reply, offers) if logged.finished else None)
        self._replies.clear()
        return super().ask(purpose, messages, offers, **options)


def _part_so_far(events: Sequence[Event]) -> tuple[int, list[Decided | Stepped]]:
    start = 0
    work: list[Decided | Stepped] = []
    for event in events:
        match event:
            case Planned(continued=False):
                start, work = event.start, []
            case Decided() | Stepped() if getattr(event, "purpose", "") != _READING:
                work.append(event)
            case Resumed() if work and isinstance(work[-1], Decided) and not work[-1].finished:
                work.pop()  # the budget cut it off
    return start, work


def _is_no_attempt(event: Decided | Stepped) -> bool:
    return isinstance(event, Stepped) or event.purpose == "step"
