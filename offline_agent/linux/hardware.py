"""The share of the machine that this process may use. Other systems have no such limits, so: None."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def processors() -> set[int] | None:
    """The numbers of those in the affinity mask."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None


def cpu_limit() -> int | None:
    """Processors allowed by the affinity mask and by every cgroup above us."""
    limits = [len(allowed)] if (allowed := processors()) else []
    for group in _groups("cpu"):
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits, default=None)


def memory_limit() -> int | None:
    """The tightest cgroup cap on memory, in bytes."""
    caps = [cap for group in _groups("memory") for cap in _numbers(group, "memory.max", "memory.limit_in_bytes")]
    return min(caps, default=None)


def _groups(controller: str) -> Iterator[Path]:
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (_CGROUPS / controllers / group for group in (own, *own.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    """The limits in these files. No limit is spelled `max` or -1, and is left out."""
    return [int(word) for name in names for word in _read(group / name).split() if word.isdigit()]


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
