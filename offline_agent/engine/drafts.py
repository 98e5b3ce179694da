"""Guessing the next tokens from text that is already there, since replies mostly copy the request or follow an example.

Each place in that text votes for its own token, the louder the more its last tokens resemble those of the reply. The
votes give a guess its chance. A wrong guess is not free, so only as many are sent as promise to save time.
"""

from collections.abc import Callable, Sequence

import numpy as np
from llguidance import LLMatcher
from numpy.typing import NDArray

# These were fitted to the replies of SmolLM3-3B on dev tasks. A vote grows as e to the power of them.
_MATCH, _NO_EXAMPLE, _NOTHING_KNOWN = 4.0, 1.0, 6.3
_AFTER_A_MATCH, _AFTER_A_MISS = 0.41, 0.6  # the share of its likeness that a place keeps
_LOOKED_BACK, _TRIES, _LEAST_CHANCE = 24, 3, 0.05
# Of what a batch costs. A token that is not guessed now might have been guessed in the next batch.
_WORTH = 0.9

# The time of a batch of so many tokens.
Cost = Callable[[int], float]


class Drafter:
    def __init__(self, fixed: int, earlier: Sequence[int], cost: Cost) -> None:
        """The first `fixed` tokens of a prompt are its examples. `earlier` are of replies that it does not hold."""
        self._fixed, self._earlier, self._cost = fixed, earlier, cost

    def draft(self, tokens: Sequence[int], matcher: LLMatcher, waiting: int, limit: int) -> list[int]:
        """What may follow `tokens`, of which the last `waiting` are to be evaluated in any case."""
        votes = _Votes(np.array([*tokens[: self._fixed], *self._earlier, *tokens[self._fixed :]]), self._fixed)
        guess: list[int] = []
        best, best_gain, saved = 0, 0.0, 0.0
        for stretch, chance in _stretches(votes, matcher, limit):
            guess += stretch
            saved += chance * _WORTH * self._cost(len(stretch))
            if (gain := saved - self._cost(waiting + len(guess)) + self._cost(waiting)) > best_gain:
                best, best_gain = len(guess), gain
        return guess[:best]


class _Votes:
    def __init__(self, text: NDArray[np.int64], examples: int) -> None:
        self._text, self._head_starts = text, _NO_EXAMPLE * (np.arange(len(text)) >= examples)
        # Likeness outlasts a changed token. A run is the tokens that match with no break.
        self._likeness, self._run = np.zeros(len(text)), np.zeros(len(text))
        for token in text[-_LOOKED_BACK:]:
            self.follow(token)

    def follow(self, token: int) -> None:
        matches, before = self._text[:-1] == token, self._likeness[:-1]
        self._likeness[1:] = np.where(matches, _AFTER_A_MATCH * before + _MATCH, _AFTER_A_MISS * before)
        self._run[1:] = (self._run[:-1] + 1) * matches

    def winner(self, matcher: LLMatcher) -> tuple[int, float]:
        """With its chance, which is 0 if the grammar allows none of the likeliest."""
        votes = (1 + self._run) * np.exp(self._likeness + self._head_starts)
        for _ in range(_TRIES):
            token = int(self._text[votes.argmax()])
            its_own = self._text == token
            if matcher.validate_tokens([token]):
                return token, votes[its_own].sum() / (votes.sum() + np.exp(_NOTHING_KNOWN))
            votes[its_own] = 0
        return 0, 0.0


def _stretches(votes: _Votes, matcher: LLMatcher, limit: int) -> list[tuple[list[int], float]]:
    """Each is a guess and what the grammar then forces, with the chance that all is right so far."""
    found = []
    length, chance = 0, 1.0
    while length < limit:
        token, own_chance = votes.winner(matcher)
        if (chance := chance * own_chance) < _LEAST_CHANCE:
            break
        matcher.consume_token(token)
        stretch = [token, *matcher.compute_ff_tokens()]
        matcher.consume_tokens(stretch[1:])
        length += len(stretch)
        if length > limit or matcher.is_accepting() or matcher.is_stopped():
            break
        found.append((stretch, chance))
        for token in stretch:
            votes.follow(token)
    matcher.rollback(length)
    return found
