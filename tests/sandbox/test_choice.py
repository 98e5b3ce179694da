"""Choosing and setting up a sandbox, and what is said when none works."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from offline_agent.errors import UserError
from offline_agent.sandbox import SandboxSpec, bubblewrap, bwrap_program, choice, install, open_sandbox
from offline_agent.sandbox.toolbox import toolbox_dir
from tests.sandboxes import require

linux = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")


@pytest.fixture
def no_tools(monkeypatch, tmp_path):
    monkeypatch.setenv("OFFLINE_AGENT_MODELS", str(tmp_path / "models"))


def program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_importing_the_package_does_not_import_docker():
    code = "import sys, offline_agent.sandbox; print({'docker', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_auto_prefers_docker(workdir):
    require("docker")
    with open_sandbox(SandboxSpec(), workdir) as sandbox:
        assert sandbox.name == "docker"


@linux
def test_auto_takes_bubblewrap_with_no_engine_unless_an_image_is_named(no_engine, workdir):
    require("bubblewrap")
    assert open_sandbox(SandboxSpec(), workdir).name == "bubblewrap"
    with pytest.raises(UserError, match=r"^No Docker engine answers"):
        open_sandbox(SandboxSpec(image="theirs"), workdir)
    with pytest.raises(UserError, match="cannot run an image"):
        open_sandbox(SandboxSpec("bubblewrap", image="theirs"), workdir)


@linux
def test_with_neither_both_fixes_are_given(no_engine, no_tools, workdir):
    with pytest.raises(UserError, match=r"No sandbox works.*offline-agent setup.*DOCKER_HOST"):
        open_sandbox(SandboxSpec(), workdir)


@pytest.mark.parametrize("scheme", ["tcp", "ssh"])
def test_a_remote_engine_is_refused_without_a_connection(monkeypatch, workdir, scheme):
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("DOCKER_HOST", f"{scheme}://127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(UserError, match="not local"):
            open_sandbox(SandboxSpec("docker"), workdir)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_docker_context_is_followed(monkeypatch, tmp_path, workdir):
    from docker.context import ContextAPI

    (tmp_path / "config.json").write_text("{}")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    ContextAPI.create_context("theirs", host=f"unix://{tmp_path}/theirs.sock")
    monkeypatch.setenv("DOCKER_CONTEXT", "theirs")
    monkeypatch.delenv("DOCKER_HOST", raising=False)
    with pytest.raises(UserError, match=r"theirs\.sock"):
        open_sandbox(SandboxSpec("docker"), workdir)


def test_a_socket_without_permission_names_the_group(monkeypatch):
    from offline_agent.sandbox import engine

    user = os.geteuid()
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/sock")
        Path(folder, "sock").chmod(0)
        monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/sock")
        os.seteuid(user or 23456)
        try:
            with pytest.raises(UserError, match="usermod -aG docker"):
                engine.connect()
        finally:
            os.seteuid(user)


@linux
@pytest.mark.parametrize(
    ("said", "apparmor", "fix"),
    [
        ("setting up uid map: Permission denied", "1", "apparmor_parser"),
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", "1", "apparmor_parser"),
        ("setting up uid map: Permission denied", "0", "user namespaces"),
        ("Unknown option --disable-userns", "0", "0.8 or newer"),
    ],
)
def test_a_bubblewrap_that_cannot_start_is_explained(no_tools, monkeypatch, tmp_path, said, apparmor, fix):
    toolbox_dir().mkdir(parents=True)
    refusing = program(tmp_path / "bwrap", f"echo 'bwrap: {said}' >&2; exit 1")
    (tmp_path / "sysctl").write_text(apparmor + "\n")
    monkeypatch.setattr(bubblewrap, "find_bwrap", lambda: refusing)
    monkeypatch.setattr(bwrap_program, "_APPARMOR", tmp_path / "sysctl")
    with pytest.raises(UserError, match=fix):
        open_sandbox(SandboxSpec("bubblewrap"), tmp_path)


@linux
def test_tools_of_an_older_version_are_called_out_of_date(no_tools, monkeypatch, tmp_path):
    monkeypatch.setattr(bubblewrap, "find_bwrap", lambda: "bwrap")
    with pytest.raises(UserError, match="not installed: run `offline-agent setup`"):
        open_sandbox(SandboxSpec("bubblewrap"), tmp_path)
    older = toolbox_dir().with_name("cpython-311-0123456789ab")
    older.mkdir(parents=True)
    (older / "pyvenv.cfg").touch()
    with pytest.raises(UserError, match="out of date: run `offline-agent setup`"):
        open_sandbox(SandboxSpec("bubblewrap"), tmp_path)


def test_too_little_memory_is_refused(workdir):
    with pytest.raises(UserError, match="at least 32 MiB"):
        open_sandbox(SandboxSpec(memory=1024), workdir)


def test_a_second_install_has_nothing_to_ask_or_do(sandbox_kind):
    assert install(sandbox_kind, confirm=pytest.fail, say=pytest.fail) == sandbox_kind


@linux
def test_after_an_install_the_sandbox_need_not_compile_our_tools(workdir):
    install(require("bubblewrap"), confirm=pytest.fail, say=pytest.fail)
    with open_sandbox(SandboxSpec("bubblewrap"), workdir) as sandbox:
        script = "import sys; sys.path[0] = '/opt/agent'; import text_lines"
        loaded = sandbox.run(["python", "-v", "-c", script], timeout=30, max_output=1 << 20).stderr
    assert "code object from '/opt/agent/__pycache__/text_lines." in loaded


@linux
@pytest.mark.parametrize("agreed", [True, False])
def test_the_package_manager_runs_only_after_a_yes(monkeypatch, tmp_path, agreed):
    program(tmp_path / "sudo", 'exec "$@"')
    program(tmp_path / "apt-get", f'echo "$@" >> {tmp_path}/calls; echo "E: no mirror"; exit 100')
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(choice, "find_bwrap", lambda: None)
    with pytest.raises(UserError, match="no mirror" if agreed else "apt-get install -y bubblewrap"):
        install("bubblewrap", confirm=lambda question: agreed, say=print)
    calls = [path.read_text() for path in tmp_path.glob("calls")]
    assert calls == (["update\ninstall -y bubblewrap\n"] if agreed else [])


@linux
def test_a_failed_fetch_leaves_no_half_installed_tools(no_tools, monkeypatch, tmp_path):
    monkeypatch.setattr(choice, "find_bwrap", lambda: "bwrap")
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": str(tmp_path)}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    with pytest.raises(UserError, match="Could not fetch the Python tools"):
        install("bubblewrap", confirm=pytest.fail, say=print)
    assert not toolbox_dir().exists()
