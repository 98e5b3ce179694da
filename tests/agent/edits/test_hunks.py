import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_agent.agent.edits.hunks import in_other_functions, unspoken, without


def test_lines_that_only_move_or_lie_in_a_named_block_are_not_suspect():
    old = "jobs:\n  size: 2\nb\na\nport: 80\n"
    assert unspoken(old, "a\nb\nport: 81\n", "Use port 81, and drop the jobs") == []


def test_a_comma_that_comes_or_goes_with_the_next_item_is_not_suspect():
    one, two = '{\n  "test": "jest"\n}', '{\n  "test": "jest",\n  "lint": "eslint"\n}'
    assert unspoken(one, two, "Add lint") == unspoken(two, one, "Drop lint") == []


def test_nothing_is_suspect_where_no_change_has_a_word_of_the_task():
    assert unspoken("teh cat\nok\nteh dog", "the cat\nok\nthe dog", "Fix the typos") == []


@settings(derandomize=True, max_examples=200)
@given(*[st.lists(st.sampled_from(letters), max_size=6) for letters in ("abc", "def", "ghi", "jkl")])
def test_taking_back_all_suspect_changes_leaves_the_one_that_was_asked(top, bottom, new_top, new_bottom):
    old = "\n".join([*top, "--", "port: 80", "==", *bottom])
    new = "\n".join([*new_top, "--", "port: 81", "==", *new_bottom])
    assert without(new, unspoken(old, new, "port 81")) == old.replace("80", "81")


@pytest.mark.parametrize(
    "layout",
    ["[web]\nport = {}\n\n[database]\n; main\nport = {}\n", "web:\n  port: {}\ndatabase:\n  on: 1\n  port: {}\n"],
)
def test_a_setting_is_suspect_in_a_section_that_the_task_does_not_name(layout):
    old, new = layout.format(80, 5432), layout.format(99, 99)
    assert without(new, unspoken(old, new, "The database's port is 99")) == layout.format(80, 99)
    assert unspoken(old, new, "Every port is 99") == []


def test_a_setting_that_a_new_one_has_displaced_is_suspect():
    old, new = "HOST=a\nMAIL_USER=shop\n", "HOST=a\nMAIL_PORT=587\n"
    assert without(new, unspoken(old, new, "Add MAIL_PORT=587")) == old + "MAIL_PORT=587\n"
    assert unspoken(old, new, "Swap MAIL_USER for MAIL_PORT") == []


def test_a_changed_function_is_suspect_unless_it_is_near_one_that_the_task_names():
    layout = (
        "def mean(v):\n    return size(v){0}\n\n\ndef size(v):\n    return 1{0}\n\n\ndef top(v):\n    return 2{1}\n"
    )
    old, new = layout.format("", ""), layout.format(" + 1", " + 1")
    assert without(new, in_other_functions(old, new, "Fix mean")) == layout.format(" + 1", "")
    assert in_other_functions(old, new, "Add one to all results") == []
