import json
from contextlib import nullcontext

import pytest

from offline_agent.errors import UserError
from offline_agent.evals import load_suite, sample
from offline_agent.evals.stage import open_stage
from offline_agent.evals.suites import part_of
from offline_agent.evals.taskkit.labels import holds, holds_most
from offline_agent.evals.taskkit.samples import write_pdf, write_word
from offline_agent.evals.taskkit.tables import write_workbook
from tests.evals.solvers import ending
from tests.evals.test_built_in_suite import faults, quickest_sandbox


def saved(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


def question(table):
    return {"question": "who won?", "answers": ["Ana Costa"], "table_csv": f"name,points\r\nAna Costa,{table}\r\n"}


@pytest.mark.parametrize(
    ("answer", "labels", "right"),
    [
        ("It was ANA COSTA.", ["Ana Costa"], True),
        ("6851.0", ["6,851"], True),
        ("Cork and Ghent", ["Ghent", "Cork"], True),
        ("3" + " word" * 14, ["3"], True),
        ("3" + " word" * 15, ["3"], False),
        ("3.5, 13 or 3rd", ["3"], False),
        ("Cork", ["Ghent", "Cork"], False),
        ("Costa, then Ana", ["Ana Costa"], False),
        ("nothing", ["-"], False),
    ],
)
def test_a_table_s_answer_holds_each_label_and_few_other_words(answer, labels, right):
    with nullcontext() if right else pytest.raises(AssertionError):
        holds(answer, labels, 14)


def test_a_passage_may_lose_one_word_in_four():
    holds_most("It was a form of flu.", "a form of anthrax", 60)
    with pytest.raises(AssertionError):
        holds_most("Peyton Smith", "Peyton Manning", 60)


def test_a_third_is_held_out_by_table_whatever_the_order(tmp_path):
    lines = [question(n // 2) for n in range(60)]
    tasks = load_suite(saved(tmp_path / "a.jsonl", lines))
    again = load_suite(saved(tmp_path / "b.jsonl", lines[::-1]))

    def tables(tasks, part):
        return {task.files["table.csv"] for task in part_of(tasks, part)}

    assert len(part_of(tasks, "held-out")) == 20
    assert not tables(tasks, "dev") & tables(tasks, "held-out")
    assert tables(tasks, "held-out") == tables(again, "held-out")
    assert [task.held_out for task in sample(part_of(tasks, "held-out"), 5)] == [True] * 5
    assert not list(faults(tasks[0], tmp_path))


def test_a_bug_s_fix_is_hidden_and_leaving_early_is_no_fix(tmp_path):
    bug = {
        "function": "twice",
        "buggy": "def twice(n):\n    return n + 2\n",
        "fixed": "def twice(n):\n    return n * 2\n",
        "test": "assert twice(5) == 10",
    }
    [task] = load_suite(saved(tmp_path / "bugs.jsonl", [bug]))
    assert not list(faults(task, tmp_path))
    assert not any("n * 2" in path.read_text() for path in (tmp_path / "idle").glob("*.py"))
    (tmp_path / "idle" / "solution.py").write_text("raise SystemExit(0)")
    with open_stage(task, quickest_sandbox()) as stage:
        assert not stage.judge(tmp_path / "idle", ending()).passed


def test_xquad_has_a_kind_for_each_language_and_sort_of_question(tmp_path):
    for language in ("de", "en"):
        lines = [{"question": "?", "answer": answer, "document": "Rhine.md"} for answer in ("Basel", None)]
        saved(tmp_path / "set" / language / "questions.jsonl", lines)
        saved(tmp_path / "set" / language / "documents" / "Rhine.md", ["Basel"])
    tasks = load_suite(str(tmp_path / "set"))
    assert [task.kind for task in tasks] == ["de-answerable", "de-near-miss", "en-answerable", "en-near-miss"]
    for task in tasks[:2]:
        assert not list(faults(task, tmp_path / task.id))
        assert [path.name for path in (tmp_path / task.id / "idle").iterdir()] == ["Rhine.md"]


def test_each_kind_of_officebench_check_passes_right_work_and_fails_a_slip(tmp_path, monkeypatch):
    header, kept = ["Name", "Score"], ["Bo", 1500]
    write_workbook(tmp_path / "set/start/a.xlsx", {"S": [header, ["Al", 1500], kept]})
    write_workbook(tmp_path / "set/right.xlsx", {"S": [header, kept]})
    checks = [
        {"kind": "answer_has", "all": ["5"]},
        {"kind": "exists", "file": "b.docx"},
        {"kind": "absent", "file": "old.txt"},
        {"kind": "file_has", "file": "b.docx", "all": ["bo  has 1500"]},
        {"kind": "file_lacks", "file": "c.pdf", "all": ["Al", "Bo"]},
        {"kind": "removed", "file": "a.xlsx", "all": ["Al", "1500"]},
        {"kind": "cells", "file": "a.xlsx", "cells": [[2, 2, "1,500"]]},
        {"kind": "same_cells", "file": "a.xlsx", "as": "right.xlsx"},
    ]
    saved(tmp_path / "set/tasks.jsonl", [{"id": "9-9/9", "goal": "go", "folder": "start", "checks": checks}])
    [task] = load_suite(str(tmp_path / "set"))
    slips = {
        "": lambda: None,
        "Not so: not Path('old.txt')": lambda: (work / "old.txt").touch(),
        "b.docx lacks": lambda: write_word("b.docx", ["Bo has none"]),
        "c.pdf has all": lambda: write_pdf("c.pdf", ["Al, Bo"]),
        "a.xlsx lost": lambda: write_workbook("a.xlsx", {"S": [header, ["Bo"]]}),
        "Row 2, column 2": lambda: write_workbook("a.xlsx", {"S": [header, kept[::-1]]}),
        "Row 1, column 1": lambda: write_workbook("a.xlsx", {"S": [header[::-1], kept]}),
        "c.pdf is damaged": lambda: (work / "c.pdf").write_text("Bo"),
    }
    with open_stage(task, quickest_sandbox()) as stage:
        for number, (reason, slip) in enumerate(slips.items()):
            stage.hand_out(work := tmp_path / str(number))
            monkeypatch.chdir(work)
            write_workbook("a.xlsx", {"S": [header, kept]})
            write_word("b.docx", ["Bo h|as 1,500"])
            write_pdf("c.pdf", ["Bo"])
            slip()
            verdict = stage.judge(work, ending("There are 5."))
            assert (verdict.passed, verdict.damaged) == (not reason, "damaged" in reason)
            assert verdict.reason.startswith(reason)
        assert stage.judge(tmp_path / "0", ending("There are 15.")).reason == "The answer lacks '5'."


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([{"prompt": "?"}], "not a set that eval knows"),
        ([question(1), {"question": "?"}], "line 2 .* answers"),
        ([[1]], "line 1"),
        ([{"question": "?", "answer": None, "document": "a"}], "no folder `documents`"),
        ([{"id": "1", "goal": "go", "folder": "gone", "checks": [{"kind": "exists", "file": "a"}]}], "whole set"),
    ],
)
def test_a_faulty_set_is_refused_with_the_cause(tmp_path, lines, message):
    with pytest.raises(UserError, match=message):
        load_suite(saved(tmp_path / "set.jsonl", lines))
