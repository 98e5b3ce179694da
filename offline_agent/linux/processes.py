"""Watching and ending a sandbox's processes. All but `pid_namespace` serve bubblewrap, and so only Linux."""

import contextlib
import os
import re
import subprocess

import psutil


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def count_threads(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.num_threads()
    return total


def memory_exceeds(processes: list[psutil.Process], cap: int) -> bool:
    """Whether together they hold more than `cap`, counting pages that they share once.

    Mapped files are left out, as the kernel can drop those. The exact figure walks every page table, so
    it is read only when the quick one, which counts shared pages in each process, is over.
    """
    quick = {each.pid: _sum_fields(each.pid, "status", "RssAnon|RssShmem|VmSwap") for each in processes}
    if sum(quick.values()) <= cap:
        return False
    exact = (_sum_fields(pid, "smaps_rollup", "Pss_Anon|Pss_Shmem|SwapPss") for pid in quick)
    return sum(size or estimate for size, estimate in zip(exact, quick.values(), strict=True)) > cap


def end_namespace(launcher: subprocess.Popen[bytes]) -> None:
    """Kills the launcher's child, which is process 1 of a namespace, and waits for all of it to be gone.

    Killing the launcher itself would return while they still run, and misses a child that is just starting.
    """
    while launcher.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(launcher.pid).children():
                child.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            launcher.wait(0.05)


def process_limit_is_per_namespace() -> bool:
    """Before Linux 5.14, RLIMIT_NPROC also counted the user's processes outside the sandbox."""
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14)


def pid_namespace() -> int:
    """The number of the namespace in which our process ids hold. 0 on other systems."""
    try:
        return os.stat("/proc/self/ns/pid").st_ino
    except OSError:
        return 0


def _sum_fields(pid: int, file: str, names: str) -> int:
    try:
        with open(f"/proc/{pid}/{file}", encoding="ascii", errors="replace") as lines:
            return 1024 * sum(map(int, re.findall(rf"(?m)^(?:{names}):\s+(\d+) kB", lines.read())))
    except OSError:
        return 0
