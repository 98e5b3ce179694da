from contextlib import nullcontext

import pytest

from offline_agent.batches import Batch, Work
from offline_agent.commands import Finish, WriteFile
from tests.scripted import ScriptedModel


def outputs(paths):
    return [(path / "out.txt").read_text() if (path / "out.txt").exists() else None for path in paths]


def test_one_failure_does_not_stop_the_rest_and_only_it_is_tried_again(batch, folders, tmp_path):
    paths = folders(3)
    (paths[1] / "in.txt").unlink()
    called = batch(*paths, tmp_path / "absent", "-y")
    assert called.code == 1 and outputs(paths) == ["0\n", None, "2\n"]
    assert [line.split()[1] for line in called.out.splitlines()] == ["Status", "done", "failed", "done", "error"]
    (paths[1] / "in.txt").write_text("1\n")
    assert batch(*paths, "-y").code == 0 and outputs(paths) == ["0\n", "1\n", "2\n"]


def test_a_folder_is_done_again_when_it_changes_or_is_undone_or_with_fresh(batch, folders, program):
    paths = folders(3)
    jobs = batch(*paths, "-y", "--json").json["jobs"]
    (paths[0] / "in.txt").write_text("new\n")
    program("undo", jobs[1]["result"]["run_id"])
    assert "1 of 3 folders are done" in batch(*paths, "-y").err and outputs(paths) == ["0\nnew\n", "1\n", "2\n"]
    assert batch(paths[2], "-y", "--fresh").code == 0 and outputs(paths)[2] == "2\n2\n"


def test_changes_that_were_looked_over_are_applied_without_another_run(batch, folders, program, home):
    paths = folders(2)
    jobs = batch(*paths, "--json").json["jobs"]
    assert outputs(paths) == [None, None]
    program("apply", jobs[0]["result"]["run_id"])
    assert batch(*paths, "-y").code == 0 and outputs(paths) == ["0\n", "1\n"] and len(list(home.glob("runs/*-*"))) == 2


@pytest.mark.parametrize(("where", "method"), [(Work, "do"), (Batch, "apply"), (Batch, "_record")])
def test_stopped_at_any_stage_it_resumes_and_applies_nothing_twice(batch, folders, monkeypatch, where, method):
    paths, real, calls = folders(2), getattr(where, method), []

    def stopping(*arguments, **more):
        calls.append(method)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments, **more)

    monkeypatch.setattr(where, method, stopping)
    called = batch(*paths, "-y", "--json")
    assert called.code == 130 and called.json["interrupted"]
    assert batch(*paths, "-y").code == 0 and outputs(paths) == ["0\n", "1\n"]


def test_a_goal_loads_the_model_once(program, folders, monkeypatch, any_sandbox, tmp_path):
    paths, loads = folders(2), []
    model = ScriptedModel(*[WriteFile(path="out.txt", content="hi\n"), Finish(answer="Made.")] * 2)
    monkeypatch.setattr("offline_agent.engine.slot.load_model", lambda *how: loads.append(how) or nullcontext(model))
    (tmp_path / "list.txt").write_text("".join(f"{path}\r\n" for path in [*paths, paths[0]]), encoding="utf-16")
    options = ["--sandbox", any_sandbox, "-y", "--no-memory"]
    assert program("batch", "--from", tmp_path / "list.txt", "--goal", "Create out.txt", *options).code == 0
    assert outputs(paths) == ["hi\n", "hi\n"] and len(loads) == 1


def test_a_folder_inside_another_is_refused(batch, folders):
    [path] = folders(1)
    called = batch(path, path.parent)
    assert called.code == 2 and "worked on twice" in called.err
