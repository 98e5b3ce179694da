import json
import re
from pathlib import Path

import pytest

from offline_agent.errors import UserError
from offline_agent.evals import load_suite, sample, select
from offline_agent.evals.stage import open_stage
from offline_agent.sandbox import SandboxSpec
from tests.evals.solvers import ending
from tests.evals.test_built_in_suite import DEV, faults

TASK = 'version = 1\ngoal = "go"\nanswer_has = [1]\n'


def test_a_file_is_one_task_and_a_task_s_own_toml_files_are_not_tasks(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "pyproject.toml").write_text("[project]")
    (tmp_path / "mine.toml").write_text(TASK + 'folder = "project"')
    assert [(task.id, task.folder) for task in load_suite(str(tmp_path))] == [("mine", tmp_path / "project")]


def test_editing_a_task_s_folder_makes_it_another_task(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "mine.toml").write_text(TASK + 'folder = "data"')
    [task] = load_suite(str(tmp_path))
    prints = set()
    for text in "ab":
        (tmp_path / "data" / "file").write_text(text)
        prints.add(task.fingerprint())
    assert len(prints) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("goal = ", "UTF-8 TOML"),
        ('goal = "go"', "version = 1"),
        ("version = 2", "newer"),
        ('version = 1\ngoal = "go"', "needs one of"),
        (TASK + "anser_has = [2]", "anser_has"),
        (TASK + 'judge = "assert ("', "judge: line 1"),
        (TASK + 'folder = "absent"', "not a folder"),
        (TASK + 'files."../out" = ""', "not a path inside"),
        (TASK + "task = 3", r"\[\[task\]\]"),
        (TASK + "[[task]]\n[[task]]", "give each its own"),
    ],
)
def test_a_faulty_task_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_suite(str(tmp_path))


def test_a_missing_or_empty_suite_is_refused(tmp_path):
    with pytest.raises(UserError, match="dev, held-out, all or a path"):
        load_suite(str(tmp_path / "absent"))
    with pytest.raises(UserError, match="holds no tasks"):
        load_suite(str(tmp_path))


def test_tasks_are_chosen_by_id_or_kind():
    chosen = select(DEV, ["low-stock, jpeg-*", "notes"])
    assert {task.id for task in chosen} == {
        "low-stock",
        "jpeg-to-jpg",
        "storage-unit-code",
        "who-books-venue",
    }
    with pytest.raises(UserError, match="No task matches 'nope'"):
        select(DEV, ["notes,nope"])


def test_a_sample_covers_the_kinds_and_grows_without_dropping_tasks():
    small, large = ({task.id for task in sample(DEV, count)} for count in (10, 20))
    assert (len(small), len(large)) == (10, 20)
    assert small < large
    assert large == {task.id for task in sample(DEV[::-1], 20)}
    assert {task.kind for task in sample(DEV, len(DEV) // 3)} == {task.kind for task in DEV}


def test_the_examples_in_the_manual_are_sound_tasks(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text()
    for number, text in enumerate(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)):
        (tmp_path / f"{number}.toml").write_text(text)
    for task in load_suite(str(tmp_path)):
        assert not list(faults(task, tmp_path / task.id))


def challenge(folder, **ground):
    for name, text in {"artifacts_in/in.csv": "in", "artifacts_out/a.txt": "Alpha\nBeta"}.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    ground = {"eval": {"type": "file"}, "files": [".txt"], "should_contain": ["Alpha\nBeta"], **ground}
    (folder / "data.json").write_text(json.dumps({"name": "Greek", "task": "Write", "ground": ground}))


def test_an_agbenchmark_challenge_hides_its_reference_and_passes_with_it(tmp_path):
    challenge(tmp_path / "suite" / "deep" / "Greek")
    [task] = load_suite(str(tmp_path / "suite"))
    assert not list(faults(task, tmp_path))
    assert [path.name for path in (tmp_path / "idle").iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("ground", "text", "passed"),
    [
        ({}, "> Alpha\r\nBeta!", True),
        ({}, "alpha\nbeta", False),
        ({"case_sensitive": False}, "alpha\nbeta", True),
        ({"should_contain": ["Alpha", "Beta"]}, "Alpha", False),
        ({"should_not_contain": ["Gamma"]}, "Alpha\nBeta\nGamma", False),
        ({"files": ["other.txt"]}, "Alpha\nBeta", False),
    ],
)
def test_agbenchmark_s_ground_rules_are_followed(tmp_path, ground, text, passed):
    challenge(tmp_path / "Greek", **ground)
    with open_stage(load_suite(str(tmp_path / "Greek"))[0], SandboxSpec()) as stage:
        stage.hand_out(tmp_path / "work")
        (tmp_path / "work" / "any.txt").write_bytes(text.encode())
        assert stage.judge(tmp_path / "work", ending()).passed == passed


def test_a_challenge_that_a_model_has_to_judge_is_refused(tmp_path):
    challenge(tmp_path, eval={"type": "llm"})
    with pytest.raises(UserError, match="not judged by the text of a file"):
        load_suite(str(tmp_path))
