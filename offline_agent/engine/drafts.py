"""Guessing the next tokens from text that is already there, since rewrites and repairs mostly copy.

A wrong guess is not free. So the guesses of each reply are scored as it is written, whether or not they were sent, and
only as many are sent as promise more tokens for the time.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np

_MAX_MATCH = 48
_GAP = -1
# From this length of match on, the chance that the next token matches too, before the reply has shown otherwise.
_PRIORS = {1: 0.2, 2: 0.3, 3: 0.45, 5: 0.65, 8: 0.8, 16: 0.93}
_PRIOR_WEIGHT = 5
_LENGTHS = list(_PRIORS)
_WORTH_THE_RISK = 1.05
# With the token before them these fill a batch of a power of two, which the kernels like.
_DRAFTS = (1, 3, 7, 15)

# The time of a batch of so many tokens, in that of one.
Cost = Callable[[int], float]


class Drafter:
    def __init__(self, earlier: Sequence[Sequence[int]], cost: Cost) -> None:
        """`earlier` are replies that the prompt does not hold."""
        self._earlier = np.array([token for reply in earlier for token in (*reply, _GAP)], dtype=np.int64)
        self._cost = cost
        self._right = [chance * _PRIOR_WEIGHT for chance in _PRIORS.values()]
        self._tries = [float(_PRIOR_WEIGHT)] * len(_PRIORS)
        self._matched = 0
        self._following: list[int] = []

    def draft(self, tokens: Sequence[int], limit: int) -> list[int]:
        self._matched, self._following = _look_up(np.concatenate([self._earlier, tokens]), limit + 1)
        best, best_rate = 0, _WORTH_THE_RISK
        chance = expected = 1.0
        for length in range(1, min(limit, len(self._following)) + 1):
            bucket = _bucket(self._matched + length - 1)
            chance *= self._right[bucket] / self._tries[bucket]
            expected += chance
            rate = expected / self._cost(1 + length)
            if rate > best_rate and length in _DRAFTS:
                best, best_rate = length, rate
        return self._following[:best]

    def learn(self, taken: Sequence[int]) -> None:
        """Score the last guess against the tokens that came."""
        for offset, (guessed, token) in enumerate(zip(self._following, taken, strict=False)):
            bucket = _bucket(self._matched + offset)
            self._tries[bucket] += 1
            self._right[bucket] += guessed == token
        self._following = []


def _bucket(matched: int) -> int:
    return bisect_right(_LENGTHS, matched) - 1


def _look_up(text: np.ndarray, limit: int) -> tuple[int, list[int]]:
    """The length of the longest, latest match of the text's end, and what followed it."""
    ends = np.flatnonzero(text[:-1] == text[-1])
    if not ends.size:
        return 0, []
    matched = 1
    while matched < min(_MAX_MATCH, len(text)):
        longer = ends[(ends >= matched) & (text[ends - matched] == text[-1 - matched])]
        if not longer.size:
            break
        ends, matched = longer, matched + 1
    following: list[int] = text[ends[-1] + 1 :][:limit].tolist()
    return matched, following[: following.index(_GAP)] if _GAP in following else following
