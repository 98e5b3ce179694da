"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import dask
import psutil
import pytest

from offline_agent.cluster import Cluster
from offline_agent.errors import UserError

SLOW = 'version = 1\n[steps.a]\nshell = "sleep 0.31; cat in.txt >> out.txt"\n'
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and the workers, which share no home with the tests."""
    root = tmp_path_factory.mktemp("cluster")
    environment = os.environ | {"OFFLINE_AGENT_HOME": str(root / "home"), "TMPDIR": str(root)}
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", root / "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--memory-limit", "0") for _ in range(2)]
        while not (root / "scheduler.json").exists() or not (root / "scheduler.json").read_text().endswith("}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads((root / "scheduler.json").read_text())["address"]
        with closing(Cluster(address)) as connected:
            connected._client.wait_for_workers(2, timeout=120)
        yield address, workers, scheduler


def test_an_evaluation_runs_on_the_workers_with_their_model(cluster, program, tmp_path, any_sandbox, monkeypatch):
    monkeypatch.setattr("offline_agent.engine.slot.load_model", None)  # there is none in this process
    (tmp_path / "six.toml").write_text('version = 1\ngoal = "What is 6 times 7?"\nanswer_has = [42]')
    options = ["--model", "smollm2-135m", "--threads", "1", "--max-tokens", "1", "--sandbox", any_sandbox, "--json"]
    [contender] = program("eval", tmp_path, "--cluster", cluster[0], *options).json["contenders"]
    assert [(task["task"], task["status"]) for task in contender["tasks"]] == [("six", "budget")]


def test_with_a_worker_killed_part_way_no_job_is_lost_or_applied_twice(cluster, batch, folders, program, home):
    address, (victim, _), _ = cluster
    paths, finished = folders(6), threading.Event()

    def kill_inside_a_job():
        while not finished.wait(0.05):
            is_under_way = any((path / "out.txt").exists() for path in paths)
            if is_under_way and psutil.Process(victim.pid).children():
                return victim.kill()
        return None

    (killer := threading.Thread(target=kill_inside_a_job)).start()
    try:
        called = batch(*paths, "-y", "--json", "--cluster", address, recipe=SLOW)
    finally:
        finished.set()
        killer.join()
    assert victim.poll() == -9 and called.code == 0
    assert [(path / "out.txt").read_text() for path in paths] == [f"{number}\n" for number in range(6)]
    assert len(list(home.glob("runs/*-*"))) == 6
    run = called.json["jobs"][0]["result"]["run_id"]
    assert run in program("show", run).out
    assert program("undo", run).code == 0 and not (paths[0] / "out.txt").exists()


def test_a_job_that_raises_is_an_outcome_and_a_lost_scheduler_is_named(cluster):
    address, _, scheduler = cluster
    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}), closing(Cluster(address)) as connected:
        outcomes = dict(connected.spread(int, ["1", "one"]))
        assert outcomes["1"] == 1 and isinstance(outcomes["one"], ValueError)
        threading.Timer(0.5, scheduler.kill).start()
        with pytest.raises(UserError, match="The scheduler has gone"):
            list(connected.spread(time.sleep, [60]))
