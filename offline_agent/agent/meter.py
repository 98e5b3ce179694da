"""What a run has spent, against its budget."""

import resource
import sys
import time

from offline_agent.agent.job import Budget, StopRun
from offline_agent.engine import Completion
from offline_agent.runs.result import Usage
from offline_agent.units import KIB, MIB, format_size


class Meter:
    def __init__(self, budget: Budget, started: float) -> None:
        self._budget = budget
        self._started = started
        self.steps = 0
        self._prompt = self._cached = self._generated = 0

    @property
    def seconds_left(self) -> float:
        return self._budget.seconds - (time.monotonic() - self._started)

    @property
    def tokens_left(self) -> int:
        return self._budget.tokens - self._generated

    @property
    def share_left(self) -> float:
        """Of the budget that is nearest its end, with a step put by for `finish`."""
        steps = 1 - (self.steps + 1) / self._budget.steps if self._budget.steps else 1.0
        return min(steps, self.seconds_left / self._budget.seconds, self.tokens_left / self._budget.tokens)

    def add(self, completion: Completion) -> None:
        self._prompt += completion.prompt_tokens
        self._cached += completion.cached_tokens
        self._generated += completion.generated_tokens

    def require_time(self) -> None:
        if self.seconds_left <= 0:
            raise StopRun("budget", f"The time budget of {self._budget.seconds:g} s ran out: raise --max-time.")
        if self._budget.memory and _peak_memory() > self._budget.memory:
            cap = format_size(self._budget.memory)
            raise StopRun("budget", f"The agent passed its memory budget of {cap}: raise --max-memory.")

    def require_step(self) -> None:
        self.require_time()
        if self._budget.steps is not None and self.steps >= self._budget.steps:
            raise StopRun("budget", f"The budget of {self._budget.steps} steps ran out: raise --max-steps.")

    def require_tokens(self) -> None:
        if self.tokens_left <= 0:
            raise StopRun("budget", f"The budget of {self._budget.tokens} tokens ran out: raise --max-tokens.")

    def usage(self) -> Usage:
        return Usage(
            prompt_tokens=self._prompt,
            cached_tokens=self._cached,
            generated_tokens=self._generated,
            seconds=round(time.monotonic() - self._started, 2),
            peak_rss_mb=_peak_memory() // MIB,
        )


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else KIB)
