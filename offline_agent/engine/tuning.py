"""Whether to repack the weights, and how many threads to use: measured once for each machine and model, and kept.

Repacking takes seconds at each start, and makes small batches faster on most processors. So it can pay for a model
that stays loaded, and not for a single task.
"""

import hashlib
import json
import platform
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from offline_agent.catalog import ModelFile
from offline_agent.folders import home_dir, models_dir

_VERSION = 1
# The median task of the built-in suite: tokens read, batches of four tokens, and tokens written one at a time.
_READ, _SMALL_BATCHES, _SINGLE = 500, 25, 70


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    repack: bool
    threads: int
    loading: float
    read_token: float
    small_batch: float
    single_token: float

    def task(self, *, with_loading: bool) -> float:
        work = _READ * self.read_token + _SMALL_BATCHES * self.small_batch + _SINGLE * self.single_token
        return work + self.loading * with_loading


def best(file: ModelFile, *, one_task: bool) -> Timing | None:
    """None if this model has not been measured on this machine."""
    for path in _paths(file):
        with suppress(OSError, ValueError, TypeError):
            timings = [Timing(**one) for one in json.loads(path.read_bytes())]
            return min(timings, key=lambda timing: timing.task(with_loading=one_task))
    return None


def keep(file: ModelFile, timings: Sequence[Timing]) -> None:
    for path in _paths(file):
        with suppress(OSError):  # the models folder may be read-only
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps([asdict(timing) for timing in timings], indent=1))
            return


def _paths(file: ModelFile) -> list[Path]:
    """The version is in the name, so another release's record is never read. Machines may share a models folder."""
    machine = [platform.node(), platform.machine(), psutil.cpu_count(), file.fingerprint]
    name = f"{_VERSION}-{hashlib.sha256(json.dumps(machine).encode()).hexdigest()[:24]}.json"
    return [models_dir() / "timings" / name, home_dir() / "timings" / name]
