"""A home that release 0f4c9b4 wrote still opens, applies, undoes and runs.

home_0f4c9b4.json holds its files as that release left them, by path, and the three folders that it worked on. The same
two steps were replayed in each: one run was applied, one was not, and one was killed in the middle of its apply.
"""

import hashlib
import json
from pathlib import Path

import pytest

from tests.workspace.trees import shell, snapshot, write

RUNS = {"applied": "142c91", "pending": "9ebe73", "killed": "2206a7"}
BEFORE = {"orders.csv": b"item,qty\npen,3\nink,1\n", "inbox/scan 2024-03-05.txt": b"scan\n", "old.bak": b"old\n"}
SORTED = b"item,qty\nink,1\npen,3\n"
AFTER = {"orders.csv": SORTED, "2024/scan 2024-03-05.txt": b"scan\n"}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for path, text in json.loads(Path(__file__).with_name("home_0f4c9b4.json").read_text()).items():
        if text is None:
            (tmp_path / path).mkdir(parents=True)
        else:
            write(tmp_path, {path: moved_to(tmp_path, text)})
    # The killed apply had given orders.csv a second name, which JSON cannot hold.
    shell(tmp_path, "chmod -R u=rwX,go=rX folders; cd folders/killed; ln -f orders.csv .offline-agent-*-4.old")
    monkeypatch.setenv("OFFLINE_AGENT_HOME", str(tmp_path / "home"))
    return tmp_path / "folders"


def moved_to(top, text):
    """A record starts with the checksum of the rest, which changes with the path in it."""
    header, _, body = text.replace("@TOP@", str(top)).partition("\n")
    if header.startswith('{"version": 1, "sha256"'):
        return json.dumps({"version": 1, "sha256": hashlib.sha256(body.encode()).hexdigest()}) + "\n" + body
    return text.replace("@TOP@", str(top))


def files_in(folder):
    return {path: data for path, (_, data, _) in snapshot(folder).items() if data is not None}


def test_its_runs_open_and_its_half_done_apply_is_reverted(program, folders, tmp_path):
    listed = program("runs", "--json")
    assert [(run["status"], run["applied"]) for run in listed.json] == [("done", False)] * 2 + [("done", True)]
    assert "reverted" in listed.err and files_in(folders / "killed") == BEFORE
    assert listed.json[0]["changes"][0]["moved_from"] == "inbox/scan 2024-03-05.txt"
    for run in RUNS.values():
        assert program("show", run, "--json").json["steps"] == 2 and "old.bak" in program("diff", run).out
    assert program("report", RUNS["applied"], "-o", tmp_path / "report.html").code == 0
    assert "Removed 0" in program("gc").err


@pytest.mark.parametrize("name", RUNS)
def test_its_runs_are_undone_applied_and_rolled_back(program, folders, name):
    for command, expected in [("undo", BEFORE), ("apply", AFTER)] * 2:
        assert program(command, RUNS[name]).code == 0 and files_in(folders / name) == expected
    assert program("rollback", RUNS[name], "--to", 1).code == 0
    assert files_in(folders / name) == BEFORE | {"orders.csv": SORTED}


def test_a_moved_file_that_it_kept_a_copy_of_comes_back_though_the_user_removed_it(program, folders):
    (folders / "applied/2024/scan 2024-03-05.txt").unlink()
    assert program("undo", RUNS["applied"]).code == 0 and files_in(folders / "applied") == BEFORE


@pytest.mark.parametrize("command", [("recipe", "run", "tidy"), ("replay", RUNS["applied"])])
def test_its_recipe_and_its_steps_run_with_tables_and_chores(program, folders, any_sandbox, command):
    assert program(*command, "-w", folders / "pending", "--sandbox", any_sandbox, "-y").code == 0
    assert files_in(folders / "pending") == AFTER
