"""Each cap holds, is reported by name, and leaves a sandbox that still works."""

import tracemalloc

import pytest

from offline_agent.units import MIB
from tests.sandbox.commands import alive, long_sleep, python, sees_processes, shell


def assert_capped(sandbox, outcome, limit):
    assert outcome.limit == limit, outcome
    assert outcome.exit_code != 0
    after = shell(sandbox, "echo fine")
    assert (after.stdout, after.limit) == ("fine\n", None)


def started_in_background(sleep):
    """A line that prints `running` only once the child, in a session of its own, has become the sleep."""
    return f"setsid {sleep} & until grep -qx sleep /proc/$!/comm; do :; done; echo running"


@sees_processes
def test_a_timeout_kills_the_command_and_its_children(sandbox):
    sleep = long_sleep()
    outcome = shell(sandbox, f"trap '' TERM; {started_in_background(sleep)}; wait", timeout=2)
    assert outcome.stdout == "running\n"
    assert not alive(sleep)
    assert_capped(sandbox, outcome, "time")


def test_nothing_is_written_after_a_timeout(sandbox, workspace):
    outcome = shell(sandbox, "(while :; do echo >> log; done) & wait", timeout=1)
    size = (workspace / "log").stat().st_size
    assert_capped(sandbox, outcome, "time")
    assert (workspace / "log").stat().st_size == size > 0


def test_a_timeout_holds_with_stdin_unread_and_the_streams_closed(sandbox):
    outcome = shell(sandbox, "exec >&- 2>&-; sleep 300", stdin=b"x" * 20 * MIB, timeout=0.5)
    assert_capped(sandbox, outcome, "time")


@sees_processes
def test_a_background_job_neither_delays_nor_outlives_its_command(sandbox):
    sleep = long_sleep()
    outcome = shell(sandbox, started_in_background(sleep))
    assert (outcome.stdout, outcome.exit_code, outcome.limit) == ("running\n", 0, None)
    assert not alive(sleep)


def test_200_megabytes_of_output_leave_head_tail_and_size(sandbox):
    tracemalloc.start()
    try:
        outcome = shell(sandbox, "echo first; head -c 200M /dev/zero; echo last", max_output=100)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert outcome.stdout.replace("\0", "") == "first\n\n[... 200 MiB left out ...]\nlast\n"
    assert (outcome.exit_code, outcome.limit) == (0, None)
    assert peak < 4 * MIB


def test_endless_output_is_ended(sandbox):
    outcome = shell(sandbox, "yes >&2", max_output=1000)
    assert len(outcome.stderr) < 1100
    assert_capped(sandbox, outcome, "output")


@pytest.mark.parametrize("copies", [1, 4])
def test_the_memory_cap_is_on_all_processes_together(opened, copies):
    sandbox = opened(memory=128 * MIB)
    hog = f"python -c 'import time; held = b\"x\" * {240 * MIB // copies}; time.sleep(3)' &"
    assert_capped(sandbox, shell(sandbox, f"{hog * copies} wait"), "memory")


def test_memory_that_is_shared_or_untouched_is_not_held_against_a_command(opened):
    code = f"""
import mmap, os, time
reserved, held = mmap.mmap(-1, {1024 * MIB}), b"x" * {60 * MIB}
os.fork(); os.fork()
time.sleep(0.5)
"""
    outcome = python(opened(memory=128 * MIB), code)
    assert (outcome.exit_code, outcome.limit) == (0, None)


def test_a_command_that_waits_at_the_process_cap_is_ended(opened):
    sandbox = opened(processes=32)
    assert_capped(sandbox, shell(sandbox, "for i in {1..64}; do sleep 30 & done; wait", timeout=10), "processes")


def test_tmp_is_of_limited_size(opened):
    assert "No space left" in shell(opened(memory=128 * MIB), "head -c 100M /dev/zero > /tmp/big").stderr


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.Popen(['sleep', '30'])",
        "threading.Thread(target=time.sleep, args=[30], daemon=True).start()",
    ],
    ids=["processes", "threads"],
)
def test_the_process_cap_holds(opened, start):
    sandbox = opened(processes=32)
    outcome = python(sandbox, f"import subprocess, threading, time\nfor _ in range(64): {start}\ntime.sleep(30)")
    assert_capped(sandbox, outcome, "processes")


@pytest.mark.parametrize(
    "line",
    [
        "head -c 64M /dev/zero > big",
        'python -c \'open("big", "wb").write(bytes(2**26))\'',
        "truncate -s 1T big",
    ],
    ids=["shell", "python", "sparse"],
)
def test_no_file_grows_past_the_disk_cap(opened, workdir, line):
    sandbox = opened(disk=8 * MIB)
    assert_capped(sandbox, shell(sandbox, line), "disk")
    assert (workdir / "big").stat().st_size <= 8 * MIB


def test_many_small_files_count_towards_the_disk_cap(opened, workdir):
    sandbox = opened(disk=8 * MIB)
    outcome = shell(sandbox, "mkdir d; for i in {1..200}; do head -c 1M /dev/zero > d/$i; sleep 0.02; done")
    assert_capped(sandbox, outcome, "disk")
    assert len(list(workdir.glob("d/*"))) < 200


def test_the_disk_cap_counts_neither_what_was_there_nor_what_was_removed(opened, workdir):
    (workdir / "old").write_bytes(bytes(16 * MIB))
    outcome = shell(opened(disk=8 * MIB), "for i in 1 2 3; do head -c 6M old > new; sleep 0.1; rm new; done")
    assert (outcome.exit_code, outcome.limit) == (0, None)
