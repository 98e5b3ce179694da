"""Taking up a part again without doing its work twice.

The part is run from its start, but the replies and steps in the log are handed back in place of new ones. So a method,
or the open loop, arrives where it stood, and knows nothing of having been stopped.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

from offline_agent.agent.decisions import Decider, Reply
from offline_agent.agent.steps import Stepper
from offline_agent.commands import Form, Offer, parse
from offline_agent.engine import Message
from offline_agent.runs.events import Decided, Event, Planned, Resumed, Stepped

F = TypeVar("F", bound=Form)
_OPEN_LOOP = "step"


class Retracer(Decider):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._replies: deque[Decided] = deque()

    def retrace(self, steps: Stepper, events: Sequence[Event], reason: str, *, premise_changed: bool) -> bool:
        """Go back to the start of the part that is under way. Returns whether any of its work still stands.

        Attempts that were made at another task, or on other files, do not. The open loop's steps build on each other.
        """
        start, replies, taken = _part_so_far(events)
        if premise_changed and not (replies and replies[0].purpose == _OPEN_LOOP):
            replies, taken = [], []
        self._replies = deque(replies)
        steps.go_back(start, reason, taken)
        return bool(replies or taken)

    def end_part(self) -> None:
        self._replies.clear()

    def ask(self, purpose: str, messages: Sequence[Message], offers: Sequence[Offer[F]], **options: Any) -> Reply[F]:
        if self._replies and (logged := self._replies.popleft()).purpose == purpose:
            with suppress(ValueError, StopIteration):  # it is not among what is offered now
                return Reply(logged.reply, parse(logged.reply, offers) if logged.finished else None)
        self._replies.clear()
        return super().ask(purpose, messages, offers, **options)


def _part_so_far(events: Sequence[Event]) -> tuple[int, list[Decided], list[Stepped]]:
    start = 0
    replies: list[Decided] = []
    taken: list[Stepped] = []
    for event in events:
        match event:
            case Planned(continued=False):
                start, replies, taken = event.start, [], []
            case Decided():
                replies.append(event)
            case Stepped():
                taken.append(event)
            case Resumed() if replies and not replies[-1].finished:
                replies.pop()  # the budget cut it off
    return start, replies, taken
