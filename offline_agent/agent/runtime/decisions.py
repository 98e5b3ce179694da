"""Asking the model for one decision."""

import json
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from offline_agent.agent import prompts
from offline_agent.agent.runtime.job import Advice, Job, Person, ResultTaken
from offline_agent.agent.runtime.meter import Meter
from offline_agent.commands import Form, Offer, grammar, parse, plain_json
from offline_agent.engine import Completion, Message, Model, Request
from offline_agent.runs.events import Decided, Event, Writing

F = TypeVar("F", bound=Form)
_LEAST_CHARACTERS = 100


@dataclass(frozen=True)
class Reply(Generic[F]):
    text: str
    decision: F | None  # None when a token limit cut the reply off

    @property
    def whole_lines(self) -> str:
        """Those of a body that was cut off, without the ones that it repeats. Another reply would be as long."""
        lines = self.text.split("\n")[2:-1]
        return "\n".join(line for at, line in enumerate(lines) if not line or line not in lines[:at]).strip()


class Decider:
    def __init__(self, job: Job, model: Model, meter: Meter, person: Person, emit: Callable[[Event], None]) -> None:
        self.model = model
        self._meter, self._person, self._emit = meter, person, emit
        self._seed = job.seed
        self.takes_corrections = False  # true while the loop is there to catch one
        self.offers_a_result = False  # true while further attempts only seek to confirm one
        self._last_prompt = ""

    def room(self, messages: Sequence[Message]) -> int:
        """The tokens that the context has left for a reply."""
        self.model.wait(self._watch)
        return self.model.context - self.model.count_tokens(messages)

    def fitted(self, build: Callable[[int], tuple[Message, ...]], reply: int) -> tuple[Message, ...]:
        """The messages that `build` makes from the most characters of survey that leave room for the reply."""
        characters = self.model.profile.survey_characters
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
    ) -> Reply[F]:
        """`sample` 0 is the model's likeliest reply; each other number is a fresh draw."""
        self._meter.require_step()
        self._meter.require_tokens()
        if self.room(messages) <= 0:
            return Reply("", None)
        temperature, most = self.model.profile.temperature if sample else 0.0, min(max_tokens, self._meter.tokens_left)
        request = Request(tuple(messages), grammar(offers), most, temperature, self._seed * 1000 + sample)
        completion = (self._as_json if self.model.takes_schema else self._as_written)(request, offers)
        self._meter.add(completion)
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

    def _as_written(self, request: Request, _offers: Sequence[Offer[F]]) -> Completion:
        return self.model.complete(request, self._watch)

    def _as_json(self, request: Request, offers: Sequence[Offer[F]]) -> Completion:
        """A server's reply counts only if the grammar would have allowed it. A script may have comments."""
        from offline_agent.engine.referee import Referee  # a recipe without a model starts faster without it

        *earlier, last = (replace(one, examples=plain_json.examples(one.examples, offers)) for one in request.messages)
        told = prompts.render("as_json", text=last.text, lead=offers[0].lead if len(offers) == 1 else "")
        asked = replace(
            request, messages=(*earlier, Message("user", told)), schema=json.dumps(plain_json.schema(offers))
        )
        completion = self.model.complete(asked, self._watch)
        for offer, text in plain_json.respellings(completion.text, offers):
            referee = Referee(grammar([replace(offer, script=False)]))
            if referee.allows(text):
                referee.take(text)
                return replace(completion, text=text, finished=referee.is_complete)
        return replace(completion, finished=False)

    def _watch(self, text: str) -> None:
        self._meter.require_time()
        self._person.show(Writing(text=text))
        if self.offers_a_result and self._person.takes_result():
            raise ResultTaken
        if self.takes_corrections:
            started, words = time.monotonic(), self._person.correction()
            self._meter.forgive(time.monotonic() - started)
            if words:
                raise Advice(words)
