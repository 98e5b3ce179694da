import json

import pytest

from tests.scripted import CUT_OFF, Body, accepts, read_as

INI = "; ports\r\n[web]\r\nport = 80\r\ntimeout = 30\r\n\r\n[db]\r\nport = 80\r\n"
CALC = "def add(a, b):\n    return a + b\n"
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
FIX = '{"path": "calc.py", "function": "add", "mistake": "sign"}\n```python\ndef add(a, b):\n    return a %s b\n```'


def lines(path, *edits):
    return json.dumps({"command": "edit_lines", "path": path, "edits": edits})


def functions(path, code):
    return f'{{"command": "write_functions", "path": "{path}"}}\n```python\n{code}\n```'


def replace(old, new):
    return json.dumps({"command": "replace_everywhere", "old": old, "new": new})


def asserts(*each):
    return json.dumps({"asserts": each})


def test_one_line_changes_and_every_other_byte_stays(typed, files, folder):
    files({"app.ini": INI})
    ran = typed("db on 81", read_as(edits=["app.ini"]), lines("app.ini", {"line": "(7) port = 80", "new": "port = 81"}))
    assert (folder / "app.ini").read_bytes().decode() == INI.removesuffix("80\r\n") + "81\r\n"
    assert not accepts(ran.model.requests[1].grammar, lines("app.ini", {"line": "port = 80", "new": ""}))


def test_a_setting_that_has_its_value_is_already_so(guided, files):
    files({"app.ini": INI})
    same = lines("app.ini", {"line": "timeout = 30", "new": "timeout = 30"})
    result = guided("timeout 30", read_as(edits=["app.ini"]), *[Body(INI.replace("\r", "")), same] * 2).result
    assert (result.status, result.changes) == ("done", []) and "already" in result.answer


def test_a_replacement_lists_its_matches_and_the_model_narrows_them(typed, files, folder):
    files({"a.md": "# A draft\nThe draft is late.\n"})
    verdicts = '{"lines": {"1. # A draft": "change", "2. The draft is late.": "keep"}}'
    typed("The title is final", read_as(edits=["a.md"]), replace("draft", "final"), verdicts)
    assert (folder / "a.md").read_text() == "# A final\nThe draft is late.\n"


def test_a_function_is_renamed_but_not_its_namesake_in_a_library(guided, files, folder):
    files({"a.py": "import os\ndef get():\n    return os.environ.get('X')\nget()\n", "b.py": "get = 1\n"})
    verdicts = '{"lines": {"1. def get():": "change", "2. get()": "change"}}'
    guided("get is fetch in a.py", read_as(edits=["a.py"]), replace("get", "fetch"), verdicts)
    assert (folder / "b.py").read_text() == "get = 1\n"
    assert (folder / "a.py").read_text() == "import os\ndef fetch():\n    return os.environ.get('X')\nfetch()\n"


def test_a_module_that_imports_a_renamed_class_follows(guided, files, folder):
    files({"a.py": "class Usr:\n    pass\n", "b.py": "from a import Usr\n"})
    verdicts = '{"lines": {"1. class Usr:": "change", "2. from a import Usr": "change"}}'
    guided("Usr is User", read_as(edits=["a.py"]), replace("Usr", "User"), verdicts)
    assert (folder / "b.py").read_text() == "from a import User\n"


def test_a_function_that_the_task_names_is_written_whole(guided, files):
    files({"calc.py": CALC})
    whole = functions("calc.py", "def add(a, b):\n    return b + a")
    ran = guided("Swap the terms in add", read_as(edits=["calc.py"]), whole, asserts("add(1, 2) == 3"))
    assert ran.result.status == "done"
    assert not accepts(ran.model.requests[0].grammar, lines("calc.py", {"line": "return a + b", "new": "pass"}))


def test_a_tag_keeps_the_brackets_that_the_model_drops(typed, files, folder):
    files({"a.html": "<p>old</p>\n"})
    typed("new", read_as(edits=["a.html"]), lines("a.html", {"line": "<p>old</p>", "new": "p>new</p"}))
    assert (folder / "a.html").read_text() == "<p>new</p>\n"


def test_a_file_that_the_contract_keeps_is_not_replaced_in(typed, files, folder):
    files({"a.ini": "host = old\n", "b.ini": "host = old\n"})
    typed("new host, hands off b.ini", read_as(edits=["*.ini"], keeps=["b.ini"]), replace("old", "new"))
    assert [(folder / name).read_text() for name in ("a.ini", "b.ini")] == ["host = new\n", "host = old\n"]


def test_the_check_chooses_among_fixes(guided, files, folder):
    files({"calc.py": "def add(a, b):\r\n    return a - b\r\n\r\n\r\nX = 1\r\n", "test_calc.py": TEST})
    reading = read_as(edits=["calc.py"])
    assert guided("red again", reading, FIX % "*", FIX % "+", check="pytest -q").result.evidence == "checked"
    assert (folder / "calc.py").read_bytes() == b"def add(a, b):\r\n    return a + b\r\n\r\n\r\nX = 1\r\n"


@pytest.mark.parametrize("is_afresh", [False, True])
def test_a_fix_does_not_copy_a_long_docstring_and_the_file_keeps_it(guided, files, folder, is_afresh):
    story = "Adds two numbers, as one does at school.\r\n\r\n    Either of them may be negative.\r\n    "
    code = f"def add(a, b):\r\n    '''{story}'''\r\n    return a %s b\r\n"
    files({"calc.py": code % "-", "test_calc.py": TEST})
    short = FIX.replace("):\n", '):\n    """..."""\n')
    replies = [short % "-", Body("    return a + b")] if is_afresh else [short % "+"]
    ran = guided("red again", read_as(edits=["calc.py"]), *replies, check="pytest -q")
    assert (folder / "calc.py").read_bytes().decode() == code % "+"
    assert not accepts(ran.model.requests[0].grammar, FIX % "+")


def test_a_function_that_the_model_only_copies_is_written_again_unseen(guided, files):
    files({"calc.py": CALC.replace("+", "-"), "test_calc.py": TEST})
    ran = guided("fix it", read_as(edits=["calc.py"]), FIX % "-", Body(CALC))
    assert "a - b" not in ran.told(1) and "add(2, 3) == 5" in ran.told(1)
    assert (ran.result.status, ran.result.evidence) == ("done", "none"), (
        "the folder's own tests guide, and prove nothing"
    )


@pytest.mark.parametrize(("test", "status"), [("test_sub", "done"), ("test_add", "failed")])
def test_a_feature_comes_with_its_test_and_the_old_assertions_stay(guided, files, folder, test, status):
    files({"calc.py": CALC, "test_calc.py": TEST})
    feature = functions("calc.py", "def sub(a, b):\n    return a - b")
    its_test = functions("test_calc.py", f"def {test}():\n    assert sub(3, 2) == 1")
    reading = read_as(edits=["calc.py", "test_calc.py"])
    ran = guided("add sub to calc.py", reading, feature, its_test, check="pytest -q", without={"attempts"})
    assert ran.result.status == status and "add(2, 3) == 5" in (folder / "test_calc.py").read_text()
    assert ("from calc import add, sub" in (folder / "test_calc.py").read_text()) == (status == "done")


def test_code_moves_as_it_stands_and_its_imports_follow(guided, files, folder):
    files(
        {"calc.py": f"{CALC}\n\ndef twice(a):\n    return add(a, a)\n", "main.py": "from calc import add\nadd(1, 2)\n"}
    )
    move = '{"command": "move_code", "names": ["add"], "to": "basics.py"}'
    guided("add belongs in basics.py", read_as(edits=["calc.py"], makes=["basics.py"]), move)
    assert (folder / "basics.py").read_text() == CALC and "from basics import add" in (folder / "main.py").read_text()


def test_a_new_script_that_crashes_is_not_handed_over(guided, folder):
    ran = guided("I need hi.py", read_as(makes=["hi.py"]), Body("print('a' + 1)"), Body("print('a')"))
    assert "TypeError" in ran.told(1) and (folder / "hi.py").read_text() == "print('a')\n"


def test_an_edit_that_writes_over_another_function_gives_way_to_one_that_keeps_it(guided, files, folder):
    files({"calc.py": CALC})
    over = lines("calc.py", {"line": "def add(a, b):", "new": "def plus(a, b):"})
    only_new = Body("def plus(a, b):\n    return add(a, b)\n")
    guided("I need plus", read_as(edits=["calc.py"]), over, only_new, asserts("plus(1, 2) == 3"))
    assert (folder / "calc.py").read_text().startswith(CALC) and "def plus" in (folder / "calc.py").read_text()


def test_an_edit_that_gives_a_json_key_twice_is_thrown_away(typed, files, folder):
    files({"a.json": '{\n  "version": 1\n}\n'})
    twice, once = (lines("a.json", {"line": '"version": 1', how: '"version": 2'}) for how in ("after", "new"))
    ran = typed("Version 2", read_as(edits=["a.json"]), twice, once)
    assert "2 times" in ran.model.requests[2].messages[-1].text
    assert (folder / "a.json").read_text() == '{\n  "version": 2\n}\n'


def test_a_stray_space_before_a_new_line_is_no_indentation(guided, files, folder):
    files({"a.py": "x = 1\n"})
    guided("x is 2", read_as(edits=["a.py"]), lines("a.py", {"line": "x = 1", "new": " x = 2"}))
    assert (folder / "a.py").read_text() == "x = 2\n"


def test_edits_end_where_the_model_begins_to_copy_the_file(typed, files, folder):
    files({"a.ini": "a = 1\nb = 2\nc = 3\n"})
    edits = {"line": "a = 1", "new": "a = 9"}, {"line": "b = 2", "after": "c = 3"}, {"line": "c = 3", "new": ""}
    typed("a is 9", read_as(edits=["a.ini"], deletes=["a.ini"]), lines("a.ini", *edits))
    assert (folder / "a.ini").read_text() == "a = 9\nb = 2\nc = 3\n"


def test_all_lines_are_sorted_exactly_in_the_files_own_encoding(typed, files, folder):
    files({"words.txt": "pear\r\nÄpfel und Birnen für später\r\n\r\nKiwi\r\npear\r\n".encode("utf-16")})
    edit = {"command": "all_lines", "path": "words.txt", "steps": ["drop empty", "drop with: FÜR", "drop duplicates"]}
    typed("Tidy it", read_as(edits=["words.txt"]), json.dumps(edit, ensure_ascii=False))
    assert (folder / "words.txt").read_bytes() == "pear\r\nKiwi\r\n".encode("utf-16")


def test_an_edit_of_a_line_that_the_task_is_not_about_gets_another_attempt(guided, files, folder):
    page, task = "Oak Studio\nFounded in {}\nCopyright {}\n", "Move the copyright from 2023 to 2024"
    files({"a.txt": page.format(2023, 2023)})
    right = lines("a.txt", {"line": "Copyright 2023", "new": "Copyright 2024"})
    guided(task, read_as(task=task, edits=["a.txt"]), Body(page.format(2024, 2023)), right, CUT_OFF, right)
    assert (folder / "a.txt").read_text() == page.format(2023, 2024)


@pytest.mark.parametrize(("asked", "more"), [("false", ""), ("true", "port: 1\n")])
def test_a_change_with_no_word_of_the_task_stays_only_if_the_model_owns_it(guided, files, folder, asked, more):
    files({"a.yml": "image: db:14\nsize: 2\n"})
    whole, verdict = Body("image: db:16\nport: 1\nsize: 2"), f'{{"asked": {asked}}}'
    ran = guided("db to 16", read_as(edits=["a.yml"]), whole, verdict, effort="low")
    assert "Added: port: 1" in ran.told(1) and "db:16" not in ran.told(1)
    assert (folder / "a.yml").read_text() == f"image: db:16\n{more}size: 2\n"


@pytest.mark.parametrize("is_first", [True, False])
def test_of_two_edits_the_one_that_does_all_and_no_more_is_kept(guided, files, folder, is_first):
    files({"a.ini": "x = 1\ny = 1\nz = 1\n"})
    both = {"line": "x = 1", "new": "x = 5"}, {"line": "y = 1", "new": "y = 6"}
    whole = Body("x = 5\ny = 6\nz = 1" if is_first else "x = 5\ny = 1\nz = 1")
    one_more = [{"line": "z = 1", "new": "z = 6"}] * is_first
    guided("x 5, y 6", read_as(edits=["a.ini"]), whole, lines("a.ini", *both, *one_more))
    assert (folder / "a.ini").read_text() == "x = 5\ny = 6\nz = 1\n"


def test_yaml_that_no_longer_parses_is_thrown_away(guided, files, folder):
    files({"a.yml": "size: !Ref one\n"})
    ran = guided("two", read_as(edits=["a.yml"]), Body("size: [two"), Body("size: !Ref two"), effort="low")
    assert "a.yml is not valid" in ran.told(1) and (folder / "a.yml").read_text() == "size: !Ref two\n"


def test_a_function_that_misses_the_users_example_is_mended(guided, files, folder):
    files({"calc.py": CALC})
    wrong, right = (functions("calc.py", f"def twice(a):\n    return a {sign} 2") for sign in "+*")
    ran = guided("Add twice: 5 gives 10", read_as(edits=["calc.py"]), wrong, asserts("twice(5) == 10"), right)
    assert "a + 2" not in ran.told(1) and "twice(5) gives 7, and must give 10" in ran.told(2)
    assert "a * 2" in (folder / "calc.py").read_text() and ran.result.evidence == "none"


def test_an_example_that_the_model_made_up_only_raises_a_doubt(guided, files, folder):
    files({"calc.py": CALC})
    code = "def twice(a):\n    return a * 2"
    replies = functions("calc.py", code), asserts("twice(5) == 11", "twice(open('x')) == 1"), Body(code)
    ran = guided("Add twice", read_as(edits=["calc.py"]), *replies)
    assert (folder / "calc.py").read_text() == f"{CALC}\n\n{code}\n"
    assert any("should probably give 11" in getattr(event, "text", "") for event in ran.history.events)


def test_an_edited_line_brings_the_import_that_it_needs(guided, files, folder):
    files({"a.py": "print(1)\n"})
    guided("Log it", read_as(edits=["a.py"]), lines("a.py", {"line": "print(1)", "new": "logging.info(1)"}))
    assert (folder / "a.py").read_text() == "import logging\n\n\nlogging.info(1)\n"


@pytest.mark.parametrize(
    ("call", "made"),
    [
        ({"do": "join", "blank_line_between": True}, "two\nTODO b\n\nTODO c\nTodorov\n"),
        ({"do": "collect_lines", "containing": "TODO"}, "TODO b\nTODO c\n"),
    ],
)
def test_texts_are_joined_and_searched_by_the_harness(guided, files, folder, call, made):
    files({"in/2.md": "two\nTODO b", "in/10.md": "TODO c\nTodorov\n"})
    guided("Into all.txt", read_as(makes=["all.txt"], reads=["in/"]), json.dumps({"steps": [call]}))
    assert (folder / "all.txt").read_text() == made


@pytest.mark.parametrize(
    ("what", "found"),
    [
        ("email addresses", ["b.c+d@shop.example", "o'neil@a.example"]),
        ("web addresses", ["https://a.example/x_(y)", "https://b.example/?q=1", "www.c.example"]),
        ("IP addresses", ["10.0.0.7"]),
    ],
)
def test_addresses_are_taken_out_of_a_text_without_what_surrounds_them(guided, files, folder, what, found):
    mails = "Ask 'o'neil@a.example', or <b.c+d@shop.example>. Again: o'neil@a.example."
    links = "See [x](https://b.example/?q=1), www.c.example. Or (https://a.example/x_(y))!"
    files({"a.txt": f"{mails}\n{links}\nOn 10.0.0.7. Not 1.2.3.4.5\n"})
    call = {"do": "extract_all", "what": what, "each_once": True, "sort": True}
    guided("Into all.txt", read_as(makes=["all.txt"], reads=["a.txt"]), json.dumps({"steps": [call]}))
    assert (folder / "all.txt").read_text().split() == found


@pytest.mark.parametrize(("about", "port"), [("mail", 1), ("all", 9)])
def test_a_setting_changes_in_another_section_only_if_the_model_says_so(guided, files, folder, about, port):
    layout = "[web]\nport = {}\n[mail]\nport = {}\n"
    files({"a.ini": layout.format(1, 2)})
    replies = read_as(edits=["a.ini"]), Body(layout.format(9, 9)), f'{{"about": "{about}"}}'
    guided("Port 9 for mail", *replies, effort="low")
    assert (folder / "a.ini").read_text() == layout.format(port, 9)


def test_a_script_leaves_a_json_files_layout_as_it_was(guided, files, folder):
    def saved(last):
        users = [{"name": "Zoë", "on": n < last} for n in range(9)]
        return (json.dumps(users, indent="\t", ensure_ascii=False) + "\n").replace("\n", "\r\n").encode()

    files({"users.json": saved(9)})
    script = Body("data[8]['on'] = False\njson.dump(data, open('users.json', 'w'))")
    guided("Last one off", read_as(edits=["users.json"]), script)
    assert (folder / "users.json").read_bytes() == saved(8)
