import pytest

from offline_agent.agent.methods.moves import moved
from tests.scripted import Body

MEDIAN = "def median(values):\n    return values[len(values) // 2]\n"
SORTED = MEDIAN.replace("values[", "sorted(values)[")
TEST = "from stats import median\n\n\ndef test():\n    assert median([9, 1, 5]) == 5\n"
COPY = f'{{"path": "stats.py", "function": "median", "mistake": "none"}}\n```python\n{MEDIAN}```'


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
    result = guided("the tests are failing, fix median", COPY.replace(MEDIAN, SORTED)).result
    assert result.status == "done"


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


def test_a_rewrite_that_breaks_a_file_is_rolled_back(guided, files, folder):
    files({"app.toml": "# web\nport = 80\n"})
    ran = guided("add a host to app.toml", Body("port = 80\nhost = = 1"), Body("port = 80\nhost = 1"), effort="low")
    assert "not valid" in ran.told(1) and (folder / "app.toml").read_text() == "# web\nport = 80\nhost = 1\n"


def test_a_name_is_replaced_in_every_file_with_no_model(guided, files, folder):
    files({"a.py": "def tax(): ...\nsyntax = tax\n", "pkg/b.py": "from a import tax\r\n"})
    assert guided("Rename the function tax to levy everywhere").result.usage.generated_tokens == 0
    assert (folder / "a.py").read_text() == "def levy(): ...\nsyntax = levy\n"
    assert (folder / "pkg/b.py").read_bytes() == b"from a import levy\r\n"


def test_one_setting_changes_and_keeps_its_spelling(guided, files, folder):
    text = "[web]\r\ndebug = Yes ; loud\r\n\r\n[db]\r\ndebug = Yes\r\n"
    files({"app.ini": text})
    guided("turn web debug off in app.ini", '{"set": {"web.debug": "false"}}', effort="low")
    assert (folder / "app.ini").read_bytes().decode() == text.replace("Yes ;", "No ;")


def test_an_example_in_the_task_rejects_a_function_that_fails_it(guided, files, folder):
    files({"words.py": "def other():\n    pass\n"})
    wrong, right = (Body(f"def shout(text):\n    return {body}") for body in ("text", "text.upper()"))
    ran = guided('Add shout(text) to words.py, so "a" gives "A"', wrong, right)
    assert "should give" in ran.told(1) and "upper" in (folder / "words.py").read_text()


def test_once_the_new_module_is_written_the_harness_finishes_the_move(guided, files, folder):
    helper = "def tax(x):\n    return x\n"
    files(
        {
            "a.py": f"{helper}\n\ndef gross(x):\n    return tax(x)\n",
            "b.py": "from a import gross, tax\n\nprint(tax(1))\n",
        }
    )
    guided("Put the tax function in a new rates.py and import it in a.py and b.py", Body(helper))
    assert (folder / "a.py").read_text() == "from rates import tax\n\n\ndef gross(x):\n    return tax(x)\n"
    assert (folder / "b.py").read_text() == "from a import gross\nfrom rates import tax\n\nprint(tax(1))\n"


def test_a_setting_that_the_goal_says_nothing_of_loses_to_another_attempt(guided, files, folder):
    files({"app.ini": "[web]\nport = 80\n"})
    forced, added = '{"set": {"web.port": "512"}}', Body("[web]\nport = 80\ncache = 512")
    result = guided("Set the cache to 512 in app.ini", forced, added, forced, added).result
    assert result.status == "done" and (folder / "app.ini").read_text() == "[web]\nport = 80\ncache = 512\n"


def test_a_function_moves_with_what_it_needs_and_no_model(guided, files, folder):
    valid = "def is_valid(text):\n    return re.match(SHAPE, text)\n"
    users = f"import re\n\nSHAPE = 'a'\n\n\n{valid}\n\ndef main():\n    return is_valid('a')\n"
    files({"users.py": users, "checks.py": "def main(): ...\n", "form.py": "from users import is_valid, main\n"})
    guided("Move is_valid out of users.py into checks.py and update whoever imports it")
    assert (folder / "checks.py").read_text() == f"import re\n\n\ndef main(): ...\n\n\nSHAPE = 'a'\n\n\n{valid}"
    assert (folder / "users.py").read_text() == (
        "from checks import SHAPE, is_valid\n\n\ndef main():\n    return is_valid('a')\n"
    )
    assert (folder / "form.py").read_text() == "from users import main\nfrom checks import is_valid\n"


@pytest.mark.parametrize(
    "texts",
    [
        {"a.py": "def f_x(): return 1\n", "b.py": "def f_x(): return 2\n"},
        {"a.py": "def f_x(): return other()\ndef other(): ...\n"},
        {"a.py": "def f_x(): ...\n", "home.py": "import a\n"},
    ],
)
def test_copies_that_differ_and_modules_that_would_import_each_other_are_left_to_the_model(texts):
    assert moved(texts, {"f_x"}, "home.py") == {}


def test_a_new_script_that_crashes_is_not_handed_over(guided, files, folder):
    files({"sample.txt": "one two\n"})
    script = "import sys\nprint(%s(open(sys.argv[1]).read().split()))\n"
    ran = guided("Write a script wc.py that counts the words in a file", Body(script % "sum"), Body(script % "len"))
    assert "crashes: TypeError" in ran.told(1) and (folder / "wc.py").read_text() == script % "len"


def test_a_fix_that_changes_nothing_in_what_the_script_prints_loses(guided, files, folder):
    files({"total.py": "print(sum([1, 2][1:]))\n"})
    ran = guided("When I run total.py the sum is too low", Body("print(sum([2]))"), Body("print(sum([1, 2]))"))
    assert "still prints the same" in ran.told(1) and (folder / "total.py").read_text() == "print(sum([1, 2]))\n"


def test_a_test_gets_the_import_that_the_model_forgot(guided, files, folder):
    files({"stats.py": f"{SORTED}\n\ndef top(values):\n    return max(values)\n", "test_stats.py": TEST})
    guided("Add a test for top to test_stats.py", Body("def test_top():\n    assert top([1, 2]) == 2"))
    assert (folder / "test_stats.py").read_text().startswith("from stats import median, top\n")


def test_a_host_that_has_moved_changes_in_each_file_but_the_one_to_leave(guided, files, folder):
    files({f"{name}.yaml": "url: a.old.org/x\nping: a.old.org\n" for name in ("dev", "beta", "live")})
    guided("The API moved from a.old.org to a.new.org. Update the configs, but leave dev as it is.")
    assert [(folder / f"{name}.yaml").read_text().count("new") for name in ("dev", "beta", "live")] == [0, 2, 2]
