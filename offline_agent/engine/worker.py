"""The thread that llama.cpp runs on, which leaves the main one free to hear Ctrl-C and to watch the clock."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
# Called often during a wait. It stops the work by raising.
Tick = Callable[[], None]

_TICK_SECONDS = 0.2


class Worker:
    def __init__(self) -> None:
        # Always the same thread, because each one that computes gets its own team of helpers from OpenMP.
        self._pool = ThreadPoolExecutor(1, "llama")
        self.stopping = False  # llama.cpp looks at this between operations

    def start(self, work: Callable[[], T]) -> Future[T]:
        return self._pool.submit(work)

    def run(self, work: Callable[[], T], tick: Tick) -> T:
        """If the wait is interrupted, the work has stopped by the time that this raises."""
        try:
            return self.result(self.start(work), tick)
        except BaseException:
            self.stopping = True
            self.start(self._go_on).result()
            raise

    def result(self, future: Future[T], tick: Tick) -> T:
        while not wait([future], _TICK_SECONDS).done:
            tick()
        return future.result()

    def close(self) -> None:
        self.stopping = True
        self._pool.shutdown()

    def _go_on(self) -> None:
        self.stopping = False
