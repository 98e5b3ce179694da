import json

from hypothesis import given
from hypothesis import strategies as st

from offline_agent.agent.edits.lines import View


def view(text, path="a.txt", matches=(), room=2400):
    return View.of(path, text, matches, room)


@given(st.lists(st.text("ab ", max_size=3), min_size=1, max_size=12), st.data())
def test_an_edit_changes_the_line_that_it_names_and_no_other(lines, data):
    shown = view("\n".join([*lines, "a"]))
    label, at = data.draw(st.sampled_from(sorted(shown.labels.items())))
    after = shown.edited([(label, "new", "X")]).split("\n")
    assert after[at].strip() == "X" and after[:at] + after[at + 1 :] == shown.lines[:at] + shown.lines[at + 1 :]


def test_of_a_long_file_only_the_lines_in_question_are_shown():
    text = "".join(f"[part{n}]\nport = {n}\nname = x\n\n" for n in range(100))
    shown = view(text, matches=[228]).text()
    assert "[part57]\nport = 57" in shown and len(shown) < 150 and shown.startswith("...")


def test_added_lines_take_the_indentation_and_in_json_the_commas_follow():
    shown = view('{\n  "a": {\n    "b": 1\n  },\n  "c": 2\n}\n', "x.json")
    text = shown.edited([('"b": 1', "after", '"d": 3'), ('"c": 2', "new", "")])
    assert json.loads(text) == {"a": {"b": 1, "d": 3}} and '\n    "d": 3\n' in text


def test_a_clause_after_another_goes_after_its_body():
    shown = View.of("a.py", "def f(n):\n    if n:\n        a()\n\n        b()\n    c()\n", [], 999)
    text = shown.edited([("if n:", "after", "else:\n    d()\n")])
    assert text == "def f(n):\n    if n:\n        a()\n\n        b()\n    else:\n        d()\n    c()\n"
