"""Asking the model for one decision."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from offline_agent.agent.runtime.job import Job, Person
from offline_agent.agent.runtime.meter import Meter
from offline_agent.commands import Form, Offer, grammar, parse
from offline_agent.engine import Completion, Message, Model, Request
from offline_agent.runs.events import Decided, Event, Writing

F = TypeVar("F", bound=Form)
_SURVEY_CHARACTERS, _LEAST_CHARACTERS = 3200, 100


@dataclass(frozen=True)
class Reply(Generic[F]):
    text: str
    decision: F | None  # None when a token limit cut the reply off


class Decider:
    def __init__(self, job: Job, model: Model, meter: Meter, person: Person, emit: Callable[[Event], None]) -> None:
        self.model = model
        self._meter, self._person, self._emit = meter, person, emit
        self._seed = job.seed
        self._last_prompt = ""
        self._ahead: dict[Request, Completion] = {}

    def room(self, messages: Sequence[Message]) -> int:
        """The tokens that the context has left for a reply."""
        self.model.wait(self._watch)
        return self.model.context - self.model.count_tokens(messages)

    def fitted(self, build: Callable[[int], tuple[Message, ...]], reply: int) -> tuple[Message, ...]:
        """The messages that `build` makes from the most characters of survey that leave room for the reply."""
        characters = _SURVEY_CHARACTERS
        while self.room(messages := build(characters)) < reply and characters > _LEAST_CHARACTERS:
            characters //= 2
        return messages

    def ask(
        self,
        purpose: str,
        messages: Sequence[Message],
        offers: Sequence[Offer[F]],
        *,
        max_tokens: int,
        sample: int = 0,
        together: int = 1,
    ) -> Reply[F]:
        """`sample` 0 is the model's likeliest reply; each other number is a fresh draw.

        `together` samples, from this one on, are written at the same time, for a caller that will ask for them all.
        """
        self._meter.require_step()
        self._meter.require_tokens()
        if self.room(messages) <= 0:
            return Reply("", None)
        completion = self._complete(Request(tuple(messages), grammar(offers), max_tokens), sample, together)
        kept = len(os.path.commonprefix([self._last_prompt, completion.prompt]))  # noqa: RUF071 (text, not paths)
        self._last_prompt = completion.prompt
        self._emit(
            Decided(
                purpose=purpose,
                prompt_kept=kept,
                prompt_added=completion.prompt[kept:],
                reply=completion.text,
                finished=completion.finished,
                prompt_tokens=completion.prompt_tokens,
                cached_tokens=completion.cached_tokens,
                generated_tokens=completion.generated_tokens,
                seconds=completion.seconds,
                reading_seconds=completion.reading_seconds,
            )
        )
        if not completion.finished:
            self._meter.require_tokens()
            return Reply(completion.text, None)
        return Reply(completion.text, parse(completion.text, offers))

    def _complete(self, request: Request, sample: int, together: int) -> Completion:
        def drawn(number: int) -> Request:
            temperature = self.model.profile.temperature if number else 0.0
            return replace(request, temperature=temperature, seed=self._seed * 1000 + number)

        if drawn(sample) not in self._ahead:
            left = self._meter.tokens_left
            wanted = [
                drawn(sample + later) for later in range(together if together * request.max_tokens <= left else 1)
            ]
            limited = [replace(one, max_tokens=min(one.max_tokens, left)) for one in wanted]
            self._ahead = dict(zip(wanted, self.model.complete_together(limited, self._watch), strict=True))
            for completion in self._ahead.values():
                self._meter.add(completion)
        return self._ahead.pop(drawn(sample))

    def _watch(self, text: str) -> None:
        self._meter.require_time()
        self._person.show(Writing(text=text))
