import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from offline_agent.agent import Budget, Job
from offline_agent.agent.runtime import meter
from offline_agent.agent.runtime.job import StopRun
from offline_agent.agent.runtime.meter import Meter, sandbox_within
from offline_agent.commands import Shell
from offline_agent.engine import Completion
from offline_agent.errors import UserError
from offline_agent.units import GIB, MIB


def test_the_sandbox_gets_what_the_memory_budget_leaves(folder):
    job = Job(("x",), folder, budget=Budget(memory=3 * GIB))
    assert [sandbox_within(job, model).memory for model in (GIB, 2560 * MIB)] == [GIB, 512 * MIB]
    with pytest.raises(UserError, match="--max-memory"):
        sandbox_within(job, 3 * GIB)


def test_a_reused_completion_costs_the_time_that_it_first_took():
    spent, completion = Meter(Budget(seconds=60), time.monotonic()), Completion("", True, "", 1, 0, 1, 61.0)
    spent.add(completion)
    spent.require_time()
    spent.add(replace(completion, reused=True))
    with pytest.raises(StopRun, match="time budget"):
        spent.require_time()


def test_a_child_process_counts_against_the_memory_budget():
    ours = psutil.Process()
    budget = Budget(memory=sum(one.memory_info().rss for one in (ours, *ours.children(recursive=True))) + 50 * MIB)
    Meter(budget, time.monotonic()).require_time()
    hog = [sys.executable, "-c", "data = b'x' * (100 << 20); print(flush=True); open(0).read()"]
    with subprocess.Popen(hog, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        with pytest.raises(StopRun, match="memory budget"):
            Meter(budget, time.monotonic()).require_time()


def test_a_run_that_passes_its_memory_budget_ends_cleanly_and_keeps_its_steps(run, monkeypatch):
    monkeypatch.setattr(meter, "_WEIGH_EVERY", 0)
    ours, ballast = psutil.Process(), []
    used = sum(one.memory_info().rss for one in (ours, *ours.children(recursive=True)))

    def swell(request):
        ballast.append(b"x" * (200 * MIB))
        return Shell(line="touch b")

    result = run("work", Shell(line="touch a"), swell, budget=Budget(memory=used + 150 * MIB)).result
    assert (result.status, [change.path for change in result.changes]) == ("budget", ["a"])
    assert "--max-memory" in result.answer
