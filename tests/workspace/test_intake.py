import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from offline_agent.errors import UserError
from offline_agent.workspace import Workspace, intake
from tests.workspace.trees import paths, snapshot, step, write


def test_bad_folders_are_refused_and_nothing_is_left(tmp_path, monkeypatch, home):
    write(tmp_path, {"file": "x", "users/me/x": "x"})
    (tmp_path / "shortcut").symlink_to("users/me")
    monkeypatch.setenv("HOME", str(tmp_path / "users/me"))
    reasons = {
        tmp_path / "missing": "does not exist",
        tmp_path / "file": "not a folder",
        Path("/"): "whole disk",
        Path("~"): "home folder",
        tmp_path / "shortcut": "home folder",
        tmp_path / "users": "home folder",
        home: "keeps its runs",
    }
    for source, reason in reasons.items():
        with pytest.raises(UserError, match=reason):
            Workspace.create(source, tmp_path / "state")
        assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(("limit", "value"), [("MAX_PATHS", 3), ("MAX_BYTES", 3)])
def test_past_a_limit_the_folder_is_refused_until_parts_are_excluded(start, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(intake, limit, value)
    files = {"a": "1", "many/b": "2", "many/c": "3", "many/d": "4"}
    with pytest.raises(UserError, match=r"more than 3.*--exclude"):
        start(files)
    assert not (tmp_path / "state0").exists()
    assert start(files, exclude=["many"]).files() == ["a"]


def test_too_little_disk_is_refused_and_the_runs_other_files_stay(tmp_path, monkeypatch):
    write(tmp_path, {"source/a": "x", "state/log": "x"})
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(UserError, match="1000 bytes is free"):
        Workspace.create(tmp_path / "source", tmp_path / "state")
    assert set(snapshot(tmp_path / "state")) == {"log"}


def test_a_used_state_folder_is_not_overwritten(start):
    run = start({"a": "x"})
    with pytest.raises(UserError, match="already holds a run"):
        Workspace.create(run.source, run.state)
    assert run.checkpoint() == run.base


def test_our_home_inside_the_folder_is_neither_copied_nor_written(tmp_path, monkeypatch):
    write(tmp_path, {"source/a": "x", "source/.home/config.toml": "mine"})
    monkeypatch.setenv("OFFLINE_AGENT_HOME", str(tmp_path / "source/.home"))
    run = Workspace.create(tmp_path / "source", tmp_path / "source/.home/runs/1")
    assert (run.files(), paths(run.skipped)) == (["a"], [".home"])
    report = run.apply(step(run, "mkdir .home; echo x > .home/config.toml; echo x > .home/new"))
    assert (report.written, len(report.withheld)) == ([], 3)


def test_a_run_only_reads_the_folder_until_it_is_applied(start):
    run = start({"a": "x", "lib/.git/HEAD": "x"}, "chmod 666 a; ln -s a link")
    before = {path: path.lstat().st_ctime_ns for path in (run.source, *run.source.rglob("*"))}
    assert snapshot(run.root, times=True) == snapshot(run.source, times=True)
    step(run, "echo y > a; rm -r lib")
    run.restore(run.base)
    run.close()
    assert {path: path.lstat().st_ctime_ns for path in before} == before
    assert run.state.stat().st_mode & 0o777 == 0o700
