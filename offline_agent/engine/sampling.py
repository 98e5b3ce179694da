"""Picking one token among those that the grammar allows."""

import numpy as np
from numpy.typing import NDArray

_TOP_K = 40
_MIN_P = 0.05


def sample(logits: NDArray[np.float32], allowed: bytes, temperature: float, random: np.random.Generator) -> int:
    """`allowed` has a byte for each token, zero where the grammar forbids it."""
    scores = np.where(np.frombuffer(allowed, np.uint8, len(logits)), logits, -np.inf)
    if temperature <= 0:
        return int(scores.argmax())
    top = np.flatnonzero(scores >= scores.max() + temperature * np.log(_MIN_P))
    top = top[np.argsort(-scores[top], kind="stable")[:_TOP_K]]
    weights = np.exp((scores[top] - scores[top[0]]).astype(np.float64) / temperature)
    return int(random.choice(top, p=weights / weights.sum()))
