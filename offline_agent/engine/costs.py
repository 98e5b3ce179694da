"""What a batch of each size costs on this machine, as seen so far.

Sixteen tokens take as long as one on a GPU, five times as long on a recent CPU, and twelve times on an old one.
"""

from collections import defaultdict, deque
from statistics import median

import numpy as np

_FULL = 16  # above this size, only the time for each token is kept
# Until they have been seen, in the time of a token in a long batch.
_ONE_ALONE, _ONE_IN_A_FULL_BATCH = 4, 1.2


class Costs:
    def __init__(self) -> None:
        self._seen: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=5))
        self._in_bulk, self._small = 1.0, [0.0]
        self._estimate()

    def record(self, tokens: int, seconds: float) -> None:
        self._seen[min(tokens, _FULL + 1)].append(seconds / tokens)
        self._estimate()

    def __call__(self, tokens: int) -> float:
        return self._small[min(tokens, _FULL)] + max(0, tokens - _FULL) * self._in_bulk

    def _estimate(self) -> None:
        each = {size: median(times) for size, times in self._seen.items()}
        self._in_bulk = each.pop(_FULL + 1, 0.0) or min(each.values(), default=1.0)
        known = {1: _ONE_ALONE * self._in_bulk, _FULL: _ONE_IN_A_FULL_BATCH * self._in_bulk} | each
        sizes = sorted(known)
        self._small = np.interp(range(_FULL + 1), sizes, [size * known[size] for size in sizes]).tolist()
