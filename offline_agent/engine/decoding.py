"""Decoding replies under their grammars, one or several at a time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from llguidance import LLMatcher

from offline_agent.engine.cache import Ask, Cache, common
from offline_agent.engine.drafts import Drafter
from offline_agent.engine.model import Request
from offline_agent.engine.native import MAX_ROWS, Logits
from offline_agent.engine.sampling import Choices
from offline_agent.engine.worker import Tick

# A reply has run away when its last tokens are one short stretch over and over, and the prompt has no such run.
_LOOP_TOKENS, _LOOP_ROUNDS, _LONGEST_ROUND = 48, 4, 40


@dataclass(eq=False)
class Fork:
    """A point in the replies to one prompt under one grammar. A later reply needs the model only where it is new."""

    choices: Choices | None = None
    after: dict[int, "Fork"] = field(default_factory=dict)


class Decoding:
    def __init__(self, request: Request, prompt: list[int], matcher: LLMatcher, fork: Fork, context: int) -> None:
        self.request, self.prompt, self.matcher, self.fork = request, prompt, matcher, fork
        self.tokens: list[int] = []
        self.generated = 0  # those that the model chose
        self.first_choice_at: float | None = None
        self._context, self._has_run_away = context, False
        self._random = np.random.default_rng(request.seed)

    @property
    def room(self) -> int:
        if self.matcher.is_accepting() or self.matcher.is_stopped() or self._has_run_away:
            return 0
        return min(self.request.max_tokens - self.generated, self._context - len(self.prompt) - len(self.tokens))

    def needs_model(self) -> bool:
        """Go as far as the grammar and earlier replies allow. Forced tokens ride along in the next batch."""
        while not (self.matcher.is_accepting() or self.matcher.is_stopped()):
            self._add_forced()
            if self.room <= 0:
                break
            if self.fork.choices is None:
                return True
            self._choose(self.fork.choices)
        return False

    def take(self, rows: Sequence[Logits], guess: list[int]) -> int:
        """How much of the guess was right. It only saves time: each token is still sampled."""
        start, right = len(self.tokens), 0
        while True:
            self.fork.choices = Choices.of(rows[right], self.matcher.compute_logit_bias())
            self._choose(self.fork.choices)
            self._add_forced()
            right = common(self.tokens[start:], guess)
            if start + right < len(self.tokens) or self.room <= 0:
                return right

    def _add_forced(self) -> None:
        if not (self.matcher.is_accepting() or self.matcher.is_stopped()):
            for token in self.matcher.compute_ff_tokens():
                self._add(token)

    def _choose(self, choices: Choices) -> None:
        token = choices.sample(self.request.temperature, self._random)
        self._add(token)
        self.generated += 1
        self._has_run_away = runs_away(self.tokens, self.prompt)
        self.first_choice_at = self.first_choice_at or time.monotonic()

    def _add(self, token: int) -> None:
        self.matcher.consume_token(token)
        self.tokens.append(token)
        self.fork = self.fork.after.setdefault(token, Fork())


def runs_away(tokens: list[int], prompt: list[int]) -> bool:
    for period in range(1, min(_LONGEST_ROUND, len(tokens) // _LOOP_ROUNDS) + 1):
        length = max(_LOOP_TOKENS, _LOOP_ROUNDS * period)
        if len(tokens) >= length and (tail := tokens[-length:])[period:] == tail[:-period]:
            twice = tail[-max(2 * period, _LOOP_ROUNDS) :]
            return not any(prompt[at : at + len(twice)] == twice for at, one in enumerate(prompt) if one == twice[0])
    return False


def decode(
    replies: Sequence[Decoding], cache: Cache, drafter: Drafter | None, width: int, context: int, tick: Tick
) -> None:
    """At most `width` replies share a batch."""
    while waiting := [reply for reply in replies if reply.needs_model()]:
        # Of replies that are the same so far, one asks, and the others then find its choices at their fork.
        distinct = list({reply.fork: reply for reply in reversed(waiting)}.values())[::-1]
        batch = _fitting(distinct[:width], context)
        if len(batch) == 1 and drafter:
            _step_with_draft(batch[0], cache, drafter, tick)
        else:
            rows = cache.logits([Ask(reply.prompt + reply.tokens) for reply in batch], tick)
            for reply, own in zip(batch, rows, strict=True):
                reply.take(own, [])
        tick()


def _step_with_draft(reply: Decoding, cache: Cache, drafter: Drafter, tick: Tick) -> None:
    tokens = reply.prompt + reply.tokens
    waiting = max(1, len(tokens) - cache.known(tokens))
    guess = drafter.draft(tokens, reply.matcher, waiting, min(reply.room, MAX_ROWS) - 1)
    (rows,) = cache.logits([Ask(tokens + guess, 1 + len(guess))], tick)
    cache.withdraw(len(guess) - reply.take(rows, guess))


def _fitting(replies: Sequence[Decoding], context: int) -> Sequence[Decoding]:
    """As many as the context holds at once, each sharing the start of its prompt with the first."""
    first = replies[0]
    size = len(first.prompt) + len(first.tokens)
    for count, reply in enumerate(replies[1:], 1):
        size += len(reply.prompt) + len(reply.tokens) - common(first.prompt, reply.prompt) + MAX_ROWS
        if size > context:
            return replies[:count]
    return replies
