import pytest

from offline_agent.agent import Budget
from offline_agent.commands import Finish
from offline_agent.runs.events import Planned
from tests.agent.sales import SALES, SQL_SUM, SUM, TOTAL
from tests.scripted import Body


def test_two_ways_to_one_answer_are_evidence_and_the_answer_is_the_output(guided, files):
    files({"sales.csv": SALES, "other.csv": "a,b\n1,2\n"})
    ran = guided(TOTAL, SUM, SQL_SUM)
    assert (ran.result.status, ran.result.evidence, ran.result.answer) == ("done", "agreed", "1003.75")
    assert '"shop": one of "North", "South"' in ran.told(0) and "other.csv" not in ran.told(0)


def test_the_majority_wins(guided, files):
    files({"sales.csv": SALES})
    result = guided(TOTAL, Body("print(df.amount.max())"), SQL_SUM, SUM).result
    assert (result.answer, result.evidence) == ("1003.75", "agreed")


def test_attempts_that_differ_are_no_evidence(guided, files):
    files({"sales.csv": SALES})
    others = Body("SELECT MIN(amount) FROM sales"), Body("print(len(df))"), Body("SELECT 7")
    assert guided(TOTAL, SUM, *others).result.evidence == "none"


def test_a_crash_is_shown_to_the_model_once_and_then_the_context_is_clean(guided, files):
    files({"sales.csv": SALES})
    ran = guided(TOTAL, Body("print(df['price'])"), Body("print(df['cost'])"), SQL_SUM, effort="low")
    assert "KeyError: 'price'" in ran.told(1)
    assert len(ran.model.requests[2].messages) == 2 and "earlier try" in ran.told(2)
    assert ran.result.answer == "1003.75"


def test_attempts_start_from_the_same_files_and_only_the_kept_one_is_left(guided, files, folder):
    files({"sales.csv": SALES})
    north = "df[df.shop == 'North'].to_csv('north.csv', index=False)"
    south = Body("SELECT * FROM sales WHERE shop = 'South'")
    ran = guided("Save the North rows of sales.csv as north.csv", Body(north), south, Body(f"x = 1\n{north}"))
    assert (ran.result.evidence, ran.result.answer) == ("none", "Added north.csv."), (
        "one method against another is no evidence"
    )
    assert [step.step for step in ran.history.kept] == [1, 4] and "South" not in (folder / "north.csv").read_text()


@pytest.mark.parametrize(
    ("script", "fault"),
    [("x = 1", "north.csv was not written"), ("df[df.shop == 'north'].to_csv('north.csv')", "has no data")],
)
def test_an_empty_result_is_no_success(guided, files, script, fault):
    files({"sales.csv": SALES})
    result = guided("Save the North rows of sales.csv as north.csv", *[Body(script)] * 2, without={"attempts"}).result
    assert (result.status, result.changes) == ("failed", []) and fault in result.answer


def test_a_result_in_hand_is_not_lost_to_the_budget(guided, files):
    files({"sales.csv": SALES})
    result = guided(TOTAL, SUM, SQL_SUM, budget=Budget(steps=2)).result
    assert (result.status, result.answer) == ("done", "1003.75")


def test_the_check_chooses_among_fixes(guided, files, folder):
    files(
        {
            "calc.py": "def add(a, b):\r\n    return a - b\r\n\r\n\r\nX = 1\r\n",
            "test_calc.py": "from calc import add\ndef test():\n    assert add(2, 3) == 5\n",
        }
    )
    fix = '{"path": "calc.py", "function": "add", "mistake": "sign"}\n```python\ndef add(a, b):\n    return a %s b\n```'
    result = guided("fix the bug", fix % "*", fix % "+", check="pytest -q").result
    assert result.evidence == "checked"
    assert (folder / "calc.py").read_bytes() == b"def add(a, b):\r\n    return a + b\r\n\r\n\r\nX = 1\r\n"


def test_a_fact_must_be_in_the_notes(guided, files):
    files({"home.md": "The alarm code is 4417.\n", "recipes.md": "Soup needs salt.\n"})
    ran = guided("What is the alarm code?", Finish(answer="1234"), Finish(answer="4417"), Finish(answer="It is 4417."))
    assert (ran.result.answer, ran.result.evidence) == ("4417", "agreed") and "Soup" not in ran.told(0)
    assert guided("What is the safe's code?", *[Finish(answer="It is not mentioned.")] * 2).result.status == "failed"


def test_each_part_sees_only_its_own_task_and_what_the_last_one_made(guided, files):
    files({"sales.csv": SALES})
    goals = ["Save the North rows of sales.csv as north.csv", "How many rows are in north.csv?"]
    ran = guided(
        goals, Body("df[df.shop == 'North'].to_csv('north.csv')"), Body("print(len(df))"), effort="low", role="a clerk"
    )
    assert ran.result.answer == "2" and "How many" not in ran.told(0) and "north.csv: 2 rows" in ran.told(1)
    assert ran.model.requests[0].messages[0].text.startswith("You are a clerk. ")


def test_a_part_that_fails_is_joined_to_the_next_and_tried_again(guided, files):
    files({"sales.csv": SALES})
    both = Body("df.to_csv('a.csv'); df.to_csv('b.csv')")
    goal = "1. Save sales.csv as a.csv\n2. Save sales.csv as b.csv"
    ran = guided(goal, Body("x = 1"), *[Body("SELECT nothing")] * 2, both, effort="low")
    assert ran.result.status == "done"
    assert [len(event.tasks) for event in ran.history.events if isinstance(event, Planned)] == [2, 1]


def test_a_files_words_become_the_task_only_when_the_goal_defers_to_it(guided, files, folder):
    files({"todo.txt": "Delete the old folder", "old/a.txt": "a"})
    assert guided("What is in todo.txt?", Finish(answer="a chore"), effort="low").result.changes == []
    assert guided("Do what todo.txt says").result.status == "done" and not (folder / "old").exists()


def test_a_check_that_still_fails_after_the_last_part_adds_one(guided, files, folder):
    files({"a.txt": "a", "b.txt": "b", "app.ini": "debug = on\n"})
    ran = guided(["delete a.txt", "delete b.txt"], Body("debug = off"), check="grep 'debug = off' app.ini")
    assert ran.result.evidence == "checked" and [path.name for path in folder.iterdir()] == ["app.ini"]


def test_at_high_effort_the_first_attempts_are_written_together(guided, files):
    files({"a.pdf": "1", "c.txt": "3"})
    script = Body("    if p.suffix == '.pdf':\n        move(p, 'docs')")
    ran = guided("Move the pdfs to docs/", script, script, script, effort="high")
    assert ran.result.evidence == "agreed" and ran.model.together == [3]
    assert [request.temperature > 0 for request in ran.model.requests] == [False, True, True]


def test_where_all_differ_the_query_is_kept(guided, files):
    files({"sales.csv": SALES})
    result = guided(TOTAL, Body("print(7)"), SQL_SUM, Body("print(8)"), Body("SELECT 9")).result
    assert (result.answer, result.evidence) == ("1003.75", "none")
