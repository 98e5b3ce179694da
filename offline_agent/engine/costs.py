"""What a batch of each size costs on this machine, as seen so far.

Sixteen tokens take as long as one on a GPU, six times as long on a recent CPU, and twelve times on an old one.
"""

from collections import defaultdict, deque
from statistics import median

_BULK = 17  # from this size on, only the time for each token is kept
_UNMEASURED = 0.6
_SMALL_BATCH_PENALTY = 1.2


class Costs:
    def __init__(self) -> None:
        self._seen: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=5))

    def record(self, tokens: int, seconds: float) -> None:
        self._seen[min(tokens, _BULK)].append(seconds / tokens)

    def __call__(self, tokens: int) -> float:
        """In the time of one token alone."""
        one, alike, bulk = self._seen[1], self._seen[tokens] if tokens < _BULK else (), self._seen[_BULK]
        if one and alike:
            return tokens * median(alike) / median(one)
        each = _SMALL_BATCH_PENALTY * median(bulk) / median(one) if one and bulk else _UNMEASURED
        return 1 + (tokens - 1) * min(1.0, each)
