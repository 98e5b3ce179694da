"""Picking one token among those that the grammar allows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_TOP_K = 40
_MIN_P = 0.05
_HOTTEST = 3.0


@dataclass(frozen=True)
class Choices:
    """The only tokens that a sample could take here, best first. Small enough to keep for the next attempt."""

    tokens: NDArray[np.intp]
    scores: NDArray[np.float32]

    @classmethod
    def of(cls, logits: NDArray[np.float32], allowed: bytes) -> "Choices":
        """`allowed` has a byte for each token, zero where the grammar forbids it."""
        scores = np.where(np.frombuffer(allowed, np.uint8, len(logits)), logits, -np.inf)
        top = np.flatnonzero(scores >= scores.max() + _HOTTEST * np.log(_MIN_P))
        if len(top) > _TOP_K:
            top = np.sort(top[np.argpartition(-scores[top], _TOP_K)[:_TOP_K]])
        top = top[np.argsort(-scores[top], kind="stable")]
        return cls(top, scores[top])

    def sample(self, temperature: float, random: np.random.Generator) -> int:
        if temperature <= 0:
            return int(self.tokens[0])
        weights = np.exp((self.scores - self.scores[0]).astype(np.float64) / temperature)
        weights = weights[weights >= _MIN_P]
        return int(random.choice(self.tokens[: len(weights)], p=weights / weights.sum()))
