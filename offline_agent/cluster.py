"""Jobs on the workers of a Dask cluster that the user runs. Dask schedules them, and repeats a lost worker's."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from offline_agent import __version__
from offline_agent.errors import UserError

Order = TypeVar("Order")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 30
# Enough to keep every worker busy, and few enough that memory does not grow with the batch.
_QUEUED_PER_WORKER = 4
_one_job_at_a_time = threading.Lock()


class Cluster:
    def __init__(self, address: str) -> None:
        # Given no address, Dask would start a cluster of its own.
        if not address.strip():
            raise UserError("--cluster is empty: give the scheduler's address, such as tcp://head:8786.")
        try:
            import distributed
        except ImportError:
            raise UserError('--cluster needs Dask: install offline-agent with its extra, ".[cluster]".') from None
        try:
            self._client: Any = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UserError(
                f"No Dask scheduler answers at {address} ({error}): start one with `dask scheduler`, and give the "
                "address that it prints."
            ) from error
        try:
            self._check_workers(address)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._client.close()

    def spread(
        self, job: Callable[[Order], Outcome], orders: Iterable[Order]
    ) -> Iterator[tuple[Order, Outcome | Exception]]:
        """Each order's outcome, once, as they end. A job may run twice, so it must change nothing outside itself."""
        from distributed import as_completed

        waiting = iter(orders)
        running: dict[Any, Order] = {}
        ending = as_completed(loop=self._client.loop)
        while True:
            with self._while_connected():
                room = _QUEUED_PER_WORKER * max(1, len(self._client.nthreads())) - len(running)
                for order in islice(waiting, max(0, room)):
                    future = self._client.submit(_alone, job, order, pure=False)
                    running[future] = order
                    ending.add(future)
                if not running:
                    return
                future = next(ending)
                outcome = future.exception() or future.result()
            future.release()
            yield running.pop(future), outcome

    @contextmanager
    def _while_connected(self) -> Iterator[None]:
        try:
            yield
        except (OSError, CancelledError) as error:
            raise UserError("The scheduler has gone: start it again, and repeat this command to resume.") from error

    def _check_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise UserError(
                f"The cluster has no worker: start one with `dask worker {address} --nthreads 1`."
            ) from None

        # A local function travels as code, so it also reaches a worker that lacks this package.
        def version() -> str:
            return str(__import__("offline_agent").__version__)

        for worker, found in self._client.run(version, on_error="return").items():
            if found != __version__:
                raise UserError(f"The worker {worker} does not have offline-agent {__version__}: install it there.")


def _alone(job: Callable[[Order], Outcome], order: Order) -> Outcome:
    """A worker has one model, however many threads it was started with."""
    with _one_job_at_a_time:
        return job(order)
