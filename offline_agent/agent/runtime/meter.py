"""What a run has spent, against its budget."""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import psutil

from offline_agent.agent.runtime.job import Budget, Job, StopRun
from offline_agent.engine import Completion
from offline_agent.errors import UserError
from offline_agent.linux import hardware
from offline_agent.runs.result import Usage
from offline_agent.sandbox import SandboxSpec
from offline_agent.units import KIB, MIB, format_size

_WEIGH_EVERY = 0.5  # seconds; finding the child processes takes a few milliseconds
_WITHOUT_MODEL = 100 * MIB
_LEAST_FOR_A_COMMAND = 32 * MIB


def sandbox_within(job: Job, agent_memory: int = 0) -> SandboxSpec:
    """The job's sandbox, with no more memory than the budget and any cgroup leave beside the agent."""
    caps = [cap for cap in (job.budget.memory, hardware.memory_limit()) if cap is not None]
    if not caps:
        return job.sandbox
    agent_memory = agent_memory or _WITHOUT_MODEL
    left = min(caps) - agent_memory
    if left < _LEAST_FOR_A_COMMAND:
        least = format_size(agent_memory + _LEAST_FOR_A_COMMAND)
        raise UserError(f"The agent and its sandbox need at least {least} of memory: raise --max-memory.")
    return replace(job.sandbox, memory=min(job.sandbox.memory, left))


class Meter:
    def __init__(self, budget: Budget, started: float) -> None:
        self._budget = budget
        self._started = started
        self._waited = 0.0
        self._weighed_at = -_WEIGH_EVERY
        self.steps = 0
        self._prompt = self._cached = self._generated = 0

    @property
    def seconds_left(self) -> float:
        return self._budget.seconds + self._waited - (time.monotonic() - self._started)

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
        if completion.reused:  # or a cached run would get further within its time than a real one
            self._waited -= completion.seconds

    def forgive(self, seconds: float) -> None:
        """Time spent waiting for the user is not the agent's."""
        self._waited += seconds

    @contextmanager
    def within(self, steps: int | None, seconds: float | None, tokens: int | None) -> Iterator[None]:
        """A smaller budget for a piece of the run. It never raises the run's own."""
        whole = part = self._budget
        if steps is not None and (whole.steps is None or self.steps + steps < whole.steps):
            part = replace(part, steps=self.steps + steps)
        if seconds is not None and seconds < self.seconds_left:
            part = replace(part, seconds=whole.seconds - self.seconds_left + seconds)
        if tokens is not None and tokens < self.tokens_left:
            part = replace(part, tokens=self._generated + tokens)
        self._budget = part
        try:
            yield
        finally:
            self._budget = whole

    def require_time(self) -> None:
        if self.seconds_left <= 0:
            raise StopRun("budget", f"The time budget of {self._budget.seconds:g} s ran out: raise --max-time.")
        if self._budget.memory and time.monotonic() - self._weighed_at >= _WEIGH_EVERY:
            self._weighed_at = time.monotonic()
            if _memory_with_children() > self._budget.memory:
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
            peak_rss_mb=peak_memory() // MIB,
        )


def _memory_with_children() -> int:
    """An embedder or a server of commands may run beside us."""
    ours = psutil.Process()
    total: int = ours.memory_info().rss
    for child in ours.children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_info().rss
    return total


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else KIB)
