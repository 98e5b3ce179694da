from functools import partial

import pytest

from tests.scripted import Body

MEDIAN = "def median(values):\n    return values[len(values) // 2]\n"
SORTED = MEDIAN.replace("values[", "sorted(values)[")
TEST = "from stats import median\n\n\ndef test():\n    assert median([9, 1, 5]) == 5\n"
COPY = f'{{"path": "stats.py", "function": "median", "mistake": "none"}}\n```python\n{MEDIAN}```'


@pytest.fixture
def guided(run):
    return partial(run, loop="guided")


def test_a_function_that_the_model_only_copies_is_written_again_unseen(guided, files, folder):
    files({"stats.py": MEDIAN, "test_stats.py": TEST})
    ran = guided("fix the bug", COPY, Body(SORTED), check="pytest -q")
    assert "len(values)" not in ran.told(1) and "assert median([9, 1, 5]) == 5" in ran.told(1)
    assert ran.result.evidence == "checked" and (folder / "stats.py").read_text() == SORTED


def test_tests_that_the_goal_says_fail_guide_the_fix_and_are_no_evidence(guided, files, folder):
    files({"stats.py": MEDIAN, "test_stats.py": TEST})
    ran = guided("the tests are failing, fix it", COPY.replace("// 2", "- 3"), COPY.replace(MEDIAN, SORTED))
    assert "assert 1 == 5" in ran.told(0) and (folder / "stats.py").read_text() == SORTED
    assert (ran.result.status, ran.result.evidence) == ("done", "none")


def test_tests_that_cannot_run_here_do_not_reject_the_fix(guided, files):
    files({"stats.py": MEDIAN, "test_stats.py": f"import not_installed\n{TEST}"})
    assert guided("the tests are failing, fix median", COPY.replace(MEDIAN, SORTED)).result.status == "done"


def test_a_whole_new_file_is_held_to_the_tasks_example_too(guided):
    goal = "Write double(n) in a new maths.py, so that double(4) gives 8"
    result = guided(goal, Body("def double(n):\n    return n * n"), without={"attempts"}).result
    assert result.status == "failed" and "gives 16" in result.answer


def test_a_number_is_set_as_it_was_written(guided, files, folder):
    files({"ci.yml": "python: 3.9\n"})
    guided("set python to 3.10 in ci.yml", '{"set": {"python": 3.10}}', effort="low")
    assert (folder / "ci.yml").read_text() == "python: 3.10\n"


def test_a_value_that_the_goal_does_not_give_is_not_made_up(guided, files):
    files({"app.ini": "password = hunter2\n"})
    result = guided(
        "Change the password in app.ini to the one I got", '{"set": {"password": "s3cret"}}', effort="low"
    ).result
    assert (result.status, result.changes) == ("failed", []) and "give the new value" in result.answer


@pytest.mark.parametrize(
    ("partly", "lesson"),
    [("a=1\nb=2\nc=3\nhost=db.example", "8443 was left out"), ("port=8443\nhost=db.example", "lost")],
)
def test_an_edit_that_leaves_something_out_loses_to_another_attempt(guided, files, folder, partly, lesson):
    files({".env": "a=1\nb=2\nc=3\n"})
    whole = "a=1\nb=2\nc=3\nhost=db.example\nport=8443"
    ran = guided("add host=db.example and port=8443 to .env", Body(partly), Body(whole), effort="low")
    assert lesson in ran.told(1) and (folder / ".env").read_text() == f"{whole}\n"


def test_a_value_that_each_file_has_once_is_changed_with_no_model(guided, files, folder):
    files({"a.html": "(c) 2023\n", "b/c.html": "<p>2023</p>\n", "history.txt": "2023\n"})
    result = guided("change the copyright year from 2023 to 2024 in all the html files").result
    assert [change.path for change in result.changes] == ["a.html", "b/c.html"]
    assert (folder / "b/c.html").read_text() == "<p>2024</p>\n"
