"""Nothing outlives a run, however it ends and whoever runs it."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from offline_agent.folders import bundled, models_dir
from offline_agent.sandbox import engine
from tests.sandbox.commands import alive, eventually, long_sleep, sees_processes

AGENT = """
import pathlib, signal, sys
from offline_agent.sandbox import SandboxSpec, open_sandbox
signal.signal(signal.SIGINT, signal.default_int_handler)
kind, workdir, line = sys.argv[1:]
with open_sandbox(SandboxSpec(kind, processes=32), pathlib.Path(workdir)) as sandbox:
    try:
        outcome = sandbox.run(["bash", "-c", line], timeout=200)
        print(outcome.limit, outcome.stdout, outcome.stderr)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
        input()
"""
STRANGER = 23456


def containers_of(kind, pid):
    if kind != "docker":
        return []
    with engine.connect() as api:
        return api.containers(all=True, filters={"label": f"{engine.OWNER_LABEL}={pid}"})


@contextlib.contextmanager
def busy_agent(kind, workdir, sleep):
    argv = [sys.executable, "-c", AGENT, kind, workdir, f"setsid {sleep} & wait"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as agent:
        try:
            assert eventually(lambda: alive(sleep))
            assert len(containers_of(kind, agent.pid)) == (kind == "docker")
            yield agent
        finally:
            agent.kill()


@sees_processes
def test_ctrl_c_ends_the_command_before_it_propagates(sandbox_kind, workdir):
    sleep = long_sleep()
    with busy_agent(sandbox_kind, workdir, sleep) as agent:
        agent.send_signal(signal.SIGINT)
        assert agent.stdout.readline() == "interrupted\n"
        assert not alive(sleep)
        agent.communicate("\n")
    assert agent.returncode == 0
    assert not containers_of(sandbox_kind, agent.pid)


@sees_processes
def test_kill_9_leaves_nothing_even_with_no_next_run(sandbox_kind, workdir):
    sleep = long_sleep()
    with busy_agent(sandbox_kind, workdir, sleep) as agent:
        agent.kill()
    assert eventually(lambda: not alive(sleep) and not containers_of(sandbox_kind, agent.pid))


def as_stranger(kind):
    """The start of a command line that runs as an account with no name and no home.

    Python and the tools may be under root's private home, so a mount namespace shows just those of it.
    """
    view = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", Path.home()]
    for folder in (sys.base_prefix, sys.prefix, models_dir(), bundled("sandbox").parent):
        if Path(folder).is_relative_to(Path.home()):
            view += ["--perms", "755", "--dir", Path(folder).parent, "--ro-bind", folder, folder]
    group = os.stat(engine.socket_path()).st_gid if kind == "docker" else STRANGER
    return [*view, "setpriv", f"--reuid={STRANGER}", f"--regid={STRANGER}", f"--groups={group}"]


@pytest.mark.skipif(os.geteuid() or not shutil.which("bwrap"), reason="needs root and bwrap to change user")
def test_it_works_for_a_user_who_is_not_root(sandbox_kind):
    line = (
        "id -u; python -c 'import pypdf' && echo made > made; "
        'python -c \'import subprocess; [subprocess.Popen(["sleep", "30"]) for _ in range(64)]\' && sleep 30'
    )
    with tempfile.TemporaryDirectory() as workdir:
        os.chown(workdir, STRANGER, STRANGER)
        argv = [*as_stranger(sandbox_kind), sys.executable, "-c", AGENT, sandbox_kind, workdir, line]
        environment = os.environ | {"OFFLINE_AGENT_MODELS": str(models_dir())}
        done = subprocess.run(argv, env=environment, capture_output=True, text=True)
        assert done.stdout.split()[:2] == ["processes", str(STRANGER)], done.stderr
        assert Path(workdir, "made").stat().st_uid == STRANGER
