"""Short ways to run things in a sandbox, and to look for them from the host."""

import random
import sys
import time

import psutil
import pytest

sees_processes = pytest.mark.skipif(sys.platform != "linux", reason="containers run in a virtual machine")


def shell(sandbox, line, timeout=60, **options):
    return sandbox.run(["bash", "-c", line], timeout=timeout, **options)


def python(sandbox, code, timeout=60, **options):
    return sandbox.run(["python", "-c", code], timeout=timeout, **options)


def long_sleep():
    """A command line that no other process on the machine has."""
    return f"sleep 300.{random.SystemRandom().randrange(10**12)}"


def alive(line):
    return any(each.info["cmdline"] == line.split() for each in psutil.process_iter(["cmdline"]))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
