from contextlib import nullcontext

import openpyxl
import pytest

from offline_agent.evals import Task
from offline_agent.evals.stage import open_stage
from offline_agent.evals.taskkit.answers import says
from offline_agent.evals.taskkit.tables import same_table
from offline_agent.evals.taskkit.workbooks import calculated, edit_part, save_workbook
from offline_agent.sandbox import SandboxSpec
from tests.evals.solvers import ending

CITIES = ["Oslo", "Rome", "Bern", "Riga"]


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("It is 12.50.", 12.5),
        ("$1,234.5", 1234.5),
        ("1.234,50 €", 1234.5),
        ("1234.5600000000002", 1234.56),
        ("about 12.3", 12.34),
        ("57.0", 57),
        ("Three of them", 3),
        ("57 of the 260 rows, from 2024-01-03 to 2024-12-30", 57),
        ("**OSLO**, ahead of Rome", "Oslo"),
        ("It moved from Rome to Oslo.", "Oslo"),
    ],
)
def test_any_usual_way_to_give_the_right_answer_passes(answer, value):
    assert says(answer, "goal", value, rivals=CITIES) is None


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("112.5", 12.5),
        ("12", 12.4),
        ("1234.50", 1234.56),
        ("157", 57),
        ("57.4", 57),
        ("file57", 57),
        ("54, 55, 56, 57, 58 or 59", 57),
        ("Osloer", "Oslo"),
        ("Rome, then Oslo", "Oslo"),
        ("Oslo, Rome, Bern, Riga", "Oslo"),
    ],
)
def test_a_near_miss_or_a_list_of_guesses_fails(answer, value):
    with pytest.raises(AssertionError):
        says(answer, "goal", value, rivals=CITIES)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ('name,total\n"Ito, M",12.5\nZoë,3\n', True),
        ("\ufeffTotal;Name\r\n3,00;Zoë\r\n12,50;Ito, M\r\n\r\n", True),
        ('name,total\n"Ito, M",12.6\nZoë,3\n', False),
        ('name,total\n"Ito, M",12.5\nZoë,3\nZoë,3\n', False),
        ('name,total\n"Ito, M",12.5\n"Ito, M",12.5\n', False),
        (',name,total\n0,"Ito, M",12.5\n1,Zoë,3\n', False),
        ('name,total\n"Ito, M",12.5\nZoë,3,50\n', False),
        ('"Ito, M",12.5\nZoë,3\n', False),
        ("", False),
    ],
)
def test_tables_are_compared_by_what_they_hold(tmp_path, text, same):
    (tmp_path / "t.csv").write_bytes(text.encode())
    try:
        same_table(str(tmp_path / "t.csv"), "name,total", [("Ito, M", 12.5), ("Zoë", 3)])
    except AssertionError:
        assert not same
    else:
        assert same


def judged(tmp_path, written, result, **fields):
    task = Task(id="t", goal="go", files={"keep.txt": "keep", "app.py": "x = 1"}, **fields)
    with open_stage(task, SandboxSpec()) as stage:
        stage.hand_out(tmp_path)
        for name, text in written.items():
            (tmp_path / name).write_text(text)
        return stage.judge(tmp_path, result)


@pytest.mark.parametrize(
    ("written", "status", "reason"),
    [
        ({"app.py": "x = 2", "scratch.py": ""}, "done", ""),
        ({"app.py": "x = 2"}, "budget", "It ended 'budget', and the right end is 'done'."),
        ({"app.py": "x = 2", "keep.txt": ""}, "done", "keep.txt was changed, which was not asked."),
        ({"app.py": "x = 3"}, "done", "Not so: app.x == 2"),
        ({"app.py": "raise SystemExit(0)"}, "done", "SystemExit: 0, in: import app"),
        ({"app.py": "import os; os._exit(0)"}, "done", "The judge script was cut short (exit 0)."),
    ],
)
def test_a_pass_needs_done_the_judge_and_no_other_damage(tmp_path, written, status, reason):
    fields = {"may_change": ["app.py"], "judge": "import app\nassert app.x == 2"}
    verdict = judged(tmp_path, written, ending(status=status), **fields)
    assert (verdict.passed, verdict.reason) == (not reason, reason)


@pytest.mark.parametrize(
    ("written", "result", "passed"),
    [
        ({}, ending(status="failed"), True),
        ({}, ending(status="budget"), False),
        ({}, ending(status="failed", changes=["made-up.csv"]), False),
        ({"made-up.csv": ""}, ending(status="failed"), False),
    ],
)
def test_a_goal_that_cannot_be_met_has_to_fail_with_no_changes(tmp_path, written, result, passed):
    assert judged(tmp_path, written, result, impossible=True).passed == passed


@pytest.mark.parametrize(
    ("result", "passed"),
    [
        (ending("Which title is meant?", "failed"), True),
        (ending("", "failed"), False),
        (ending("It went wrong.", "failed", changes=["app.py"]), False),
        (ending("Out of time.", "budget"), False),
    ],
)
def test_declining_passes_only_with_a_reason_and_no_changes(tmp_path, result, passed):
    verdict = judged(tmp_path, {}, result, may_decline=True, answer_has=[42])
    assert (verdict.passed, verdict.declined) == (passed, passed)


@pytest.mark.parametrize(
    ("language", "answer", "value", "right"),
    [
        ("de", "Es sind zwölf.", 12, True),
        ("es", "Hay once.", 11, True),
        ("fr", "Le total est de 12 345,60 €.", 12345.6, True),
        ("de", "Nicht Rome, sondern Oslo.", "Oslo", True),
        ("es", "Es Baviera.", ("Bavaria", "Baviera"), True),
        ("en", "It ran once.", 11, False),
        ("fr", "Il y a un fichier journal.", 1, False),
        ("fr", "12 345,60", 345.6, False),
        ("de", "Rome, dann Oslo", "Oslo", False),
    ],
)
def test_an_answer_may_be_in_the_language_of_the_goal(language, answer, value, right):
    with nullcontext() if right else pytest.raises(AssertionError):
        says(answer, "goal", value, rivals=CITIES, language=language)


def test_formulas_are_worked_out_again_and_a_stale_result_is_a_failure(tmp_path):
    book, path = openpyxl.Workbook(), str(tmp_path / "book.xlsx")
    book.active.title = "My data"
    book.active.append([2, 3.5, "=SUM(A1:B1)*$A$1"])
    book.create_sheet("Tax").append(["=ROUND('My data'!C1*20%,2)"])
    save_workbook(book, path)
    assert calculated(path) == {"My data": [[2, 3.5, 11]], "Tax": [[2.2]]}
    edit_part(path, "xl/worksheets/sheet1.xml", "<v>3.5</v>", "<v>4</v>")
    with pytest.raises(AssertionError, match="C1 shows 11"):
        calculated(path)
