from hypothesis import given, settings
from hypothesis import strategies as st

from offline_agent.agent.edits.hunks import unspoken, without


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
