"""Guessing the next tokens from text that is already there, since rewrites and repairs mostly copy."""

from collections.abc import Sequence

import numpy as np

# A wrong guess is not free on a CPU, so it takes this long a match to make one.
_MIN_MATCH = 5
_MAX_MATCH = 24
_GAP = -1


def draft(tokens: Sequence[int], earlier: Sequence[Sequence[int]], limit: int) -> list[int]:
    """What followed the longest, latest match of the end of `tokens`, in them or in `earlier` replies."""
    text = np.concatenate([*(np.array([*reply, _GAP]) for reply in earlier), tokens])
    ends = np.flatnonzero(text[:-1] == text[-1])
    matched = 1
    while matched < min(_MAX_MATCH, len(text)):
        longer = ends[(ends >= matched) & (text[ends - matched] == text[-1 - matched])]
        if not longer.size:
            break
        ends, matched = longer, matched + 1
    if not ends.size or matched < _MIN_MATCH:
        return []
    # The CPU kernels take 4 or 16 rows at a time, so with the token before them 3 and 15 are the cheap lengths.
    length = 3 if matched < _MAX_MATCH else 15
    guess: list[int] = text[ends[-1] + 1 :][: min(length, limit)].tolist()
    return guess[: guess.index(_GAP)] if _GAP in guess else guess
