"""The share of the machine that this process may use. Other systems have no such limits, so: None."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_PROCESSORS = Path("/sys/devices/system/cpu")
_INTEL_FAST = Path("/sys/devices/cpu_core/cpus")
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


def fast_cores() -> int | None:
    """The physical cores that are not efficiency cores. None where all are alike."""
    if sys.platform == "darwin":
        query = ["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"]
        return int(subprocess.run(query, capture_output=True, text=True, check=False).stdout or 0) or None
    ranges = (part.split("-") for part in _read(_INTEL_FAST).strip().split(",") if part)
    fast = [_PROCESSORS / f"cpu{n}" for ends in ranges for n in range(int(ends[0]), int(ends[-1]) + 1)]
    if not fast:  # ARM rates each core
        rated = {cpu: rates[0] for cpu in _PROCESSORS.glob("cpu[0-9]*") if (rates := _numbers(cpu, "cpu_capacity"))}
        fast = [cpu for cpu, rate in rated.items() if rate > min(rated.values()) * 1.25]
    return len({_read(cpu / "topology" / "thread_siblings_list") for cpu in fast}) or None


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
