"""Giving up threads while other programs use the processors.

llama.cpp's threads wait for each other a thousand times a token. So if one has to share its core, all of them crawl,
and fewer threads would be several times faster.
"""

import time
from dataclasses import dataclass

import psutil

from offline_agent.linux import hardware

_WINDOW = 0.5  # seconds


@dataclass(frozen=True)
class ClockReading:
    """Seconds: on the clock, of this process's threads, and of the processors that it may use."""

    clock: float
    own: float
    idle: float

    @classmethod
    def now(cls) -> "ClockReading":
        allowed = hardware.processors()
        times = [one for number, one in enumerate(psutil.cpu_times(percpu=True)) if not allowed or number in allowed]
        return cls(time.monotonic(), time.process_time(), sum(one.idle + getattr(one, "iowait", 0) for one in times))


def threads_after(before: ClockReading, after: ClockReading, threads: int, most: int) -> int:
    """As many as there were processors to be had."""
    had = (after.own - before.own + after.idle - before.idle) / (after.clock - before.clock)
    # Pushed aside, a thread still gets half of its core. So only a nearly whole one counts.
    return max(1, min(most, int(had + (0.4 if had < threads else 0.2))))


class Pace:
    def __init__(self, most: int) -> None:
        self._most = self._threads = most
        self.restart()

    def restart(self) -> None:
        """What went on since the last reply, such as our own sandbox's work, says nothing about now."""
        self._last = ClockReading.now()

    def threads(self) -> int:
        if time.monotonic() - self._last.clock >= _WINDOW:
            before, self._last = self._last, ClockReading.now()
            self._threads = threads_after(before, self._last, self._threads, self._most)
        return self._threads
