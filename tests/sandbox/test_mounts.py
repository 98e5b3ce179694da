import subprocess
import sys
from pathlib import Path, PurePosixPath

import pytest

from offline_agent.errors import UserError
from offline_agent.sandbox import Mount, parse_mount
from offline_agent.sandbox.mounts import resolve_mounts
from tests.sandbox.commands import shell


def test_a_mount_can_be_read_and_run_but_not_changed(opened, tmp_path):
    tools = tmp_path / "my tools"
    tools.mkdir()
    (tools / "hello").write_text("#!/bin/sh\necho hello\n")
    (tools / "hello").chmod(0o755)
    sandbox = opened(mounts=(parse_mount(f"{tools}:/mnt/tools"), parse_mount(f"{tools}/hello:/mnt/one")))
    outcome = shell(sandbox, "/mnt/tools/hello; /mnt/one; touch /mnt/tools/new")
    assert outcome.stdout == "hello\nhello\n"
    assert "Read-only" in outcome.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the host's Python does not run in a Linux sandbox")
def test_a_users_virtual_environment_works_at_its_own_path(opened, tmp_path):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "theirs.py").write_text("print('theirs')\n")
    outcome = opened(mounts=(parse_mount(str(venv)),)).run([f"{venv}/bin/python", "-m", "theirs"], timeout=60)
    assert (outcome.stdout, outcome.stderr, outcome.exit_code) == ("theirs\n", "", 0)
    assert (venv / "pyvenv.cfg").exists()


def test_a_relative_path_with_a_colon_keeps_its_place(tmp_path, monkeypatch):
    (tmp_path / "a:b").mkdir()
    monkeypatch.chdir(tmp_path)
    assert parse_mount("a:b") == Mount(tmp_path / "a:b", PurePosixPath(tmp_path / "a:b"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "name a file or folder"),
        ("{}/missing", "that exists"),
        ("{}:rw", "always read-only"),
        ("{}:/", "for itself"),
        ("{}:/opt", "for itself"),
        ("{}:/tmp", "for itself"),
        ("{}://mnt/../workspace/x", "for itself"),
    ],
)
def test_a_mount_that_cannot_work_is_refused(tmp_path, text, said):
    with pytest.raises(UserError, match=said):
        parse_mount(text.format(tmp_path))


def test_a_folder_that_holds_services_is_refused(tmp_path, monkeypatch):
    (tmp_path / "run").mkdir()
    monkeypatch.setattr("offline_agent.sandbox.mounts._SERVICES", (str(tmp_path / "run"),))
    for folder in (tmp_path, tmp_path / "run"):
        with pytest.raises(UserError, match="services"):
            parse_mount(f"{folder}:/mnt/x")


def test_two_mounts_cannot_share_a_place(tmp_path, home):
    with pytest.raises(UserError, match="Two mounts"):
        resolve_mounts([Mount(Path(host), PurePosixPath("/mnt/x")) for host in (tmp_path, home)])
