import errno
import os
import shutil

import pytest

from offline_agent.runs.log import RunFolder
from offline_agent.workspace import Workspace
from tests.workspace.test_crashes import killed

DAMAGE = {
    "empty log": lambda run: run.log.write_text(""),
    "no log": lambda run: run.log.unlink(),
    "noise": lambda run: run.log.write_bytes(b"\xff\0{\n"),
    "no record": lambda run: (run.checkpoints / "workspace").unlink(),
}


@pytest.fixture
def made(replay, home):
    return lambda *lines, **options: RunFolder(home / "runs" / replay(*lines, **options).json["run_id"])


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_run_is_listed_never_passed_over_and_can_be_deleted(made, program, folder, damage):
    made("touch first")
    damage(run := made("touch second"))
    os.utime(run.path, (run.path.stat().st_mtime + 3600,) * 2)
    newest, older = program("runs", "--json").json
    assert (newest["run_id"], newest["status"], older["status"]) == (run.id, "damaged", "done")
    assert newest.keys() >= {"changes", "applied", "started", "goals", "workspace"}
    assert "damaged" in program("runs").out and run.id in program("gc").err
    for refused in (program("undo", "last"), program("undo", "-w", folder)):
        assert refused.code == 2 and "damaged" in refused.err and run.id in refused.err
    assert sorted(os.listdir(folder)) == ["first", "second"]
    assert program("delete", "last", "--yes").code == 0 and not run.path.exists()


def test_undo_steps_back_through_a_folders_runs(made, program, folder, tmp_path, monkeypatch):
    first, _, _ = made("echo 1 > a"), made("echo 2 > a"), made("touch never", options=[])
    assert program("undo", "-w", tmp_path).code == 2
    monkeypatch.chdir(folder)
    assert program("undo").code == 0 and (folder / "a").read_text() == "1\n"
    assert f"offline-agent undo {first.id}" in program("undo", "last").err and (folder / "a").exists()
    assert program("undo").code == 0 and not os.listdir(folder)
    assert "No run is applied" in program("undo").err
    assert [run["undone"] for run in program("runs", "--json").json] == [False, True, True]


def test_the_list_has_the_folder_and_the_time_and_counts_a_move_once(made, program, folder, tmp_path):
    (folder / "a").write_text("x")
    run = made("mv a b")
    assert f"{run.started().at.astimezone():%Y-%m-%d %H:%M}  done    1 applied  {folder}" in program("runs").out
    program("undo", "last")
    assert "1 undone" in program("runs", "-w", folder).out and program("runs", "-w", tmp_path, "--json").json == []


@pytest.mark.parametrize("mishap", ["folder gone", "journal damaged"])
def test_a_run_whose_apply_cannot_be_recovered_can_be_deleted(made, program, folder, mishap):
    run = made("touch a b", options=[])
    workspace = Workspace.open(run.checkpoints)
    assert killed(lambda: workspace.apply(workspace.head), lambda *_: (folder / "a").exists())
    shutil.rmtree(folder) if mishap == "folder gone" else (run.checkpoints / "journal.moving").write_text("?")
    refused = program("delete", run.id)
    assert refused.code == 2 and "half done" in refused.err and "--yes" in refused.err
    assert program("delete", run.id, "--yes").code == 0 and not run.path.exists()


def test_gc_tells_what_applied_runs_hold_and_frees_it_when_asked(made, program, folder):
    old, new = made("head -c 3000000 /dev/urandom > big"), made("touch small")
    os.utime(old.log, (0, 0))
    assert f"{old.id}     2.9 MiB  {folder}" in program("gc").err
    assert program("gc", "--applied").code == 2 and old.path.exists()
    assert program("gc", "--applied", "--older-than", "30d", "--yes").code == 0
    assert (old.path.exists(), new.path.exists(), sorted(os.listdir(folder))) == (False, True, ["big", "small"])


def test_a_full_disk_is_one_json_object(replay, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(RunFolder, "append", full)
    called = replay("touch a")
    assert (called.code, called.json["status"]) == (2, "failed") and "No space left" in called.json["error"]


@pytest.mark.parametrize(("arguments", "said"), [(["show", "none"], "no run"), (["runs", "--wrong"], "--wrong")])
def test_wrong_usage_is_one_json_object(program, arguments, said):
    called = program(*arguments, "--json")
    assert called.code == 2 and said in called.json["error"]


def test_what_will_run_by_itself_is_flagged_before_it_is_applied(replay, program):
    called = replay("touch .envrc plain")
    assert [flag["path"] for flag in called.json["flagged"]] == [".envrc"]
    assert called.err.index("Will run by itself") < called.err.index("Applied.")
    program("undo", "last")
    assert "Will run by itself" in program("apply", "last").err


def test_a_name_cannot_forge_a_line(replay, program, folder):
    replay("mkdir 'x\nforged'; touch 'x\nforged/.envrc' 'y\nforged'", options=[])
    (folder / "y\nforged").write_text("mine")
    for called in (program("apply", "last"), program("undo", "last"), program("undo", "last", "z\nforged")):
        assert "\\nforged" in called.out + called.err and "\nforged" not in called.out + called.err
