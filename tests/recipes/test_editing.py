import tomllib
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_agent.errors import UserError
from offline_agent.recipes.editing import Edit, draft, edited
from offline_agent.recipes.loading import SHIPPED

TEXT = """\
# Kept by the accounts team.
version = 1

[steps.find]  # first
python = "print('find')"  # steps.find is its result
max_steps_typo = 3

# The question is about find.
[steps.judge]
needs = ["find"]
ask = "Is it?"
input = "x"

[steps.judge.schema]
type = "object"
properties.find = { type = "boolean" }
"""
SHIPPED_TEXTS = [path.read_text() for path in sorted(SHIPPED.glob("*.toml"))]
VALUES = st.text("a\n'\"\\#é\t") | st.lists(st.just("a")) | st.fixed_dictionaries({"files": st.just("*")})


def comments(text):
    return [line for line in text.split("\n") if line.startswith("# ")]


def test_an_edit_changes_its_own_line_and_no_other():
    assert edited(TEXT, [Edit("set", ("steps", "find", "python"), "pass")]) == TEXT.replace("print('find')", "pass")


def test_a_renamed_step_keeps_its_place_its_tables_and_its_wires():
    text = edited(TEXT, [Edit("rename", ("steps", "find"), "look"), Edit("rename", ("steps", "judge"), "rate")])
    assert text == TEXT.replace("[steps.find]", "[steps.look]").replace('["find"]', '["look"]').replace("judge", "rate")
    for name, why in [("judge", "taken"), ("Two words", "lower-case")]:
        with pytest.raises(UserError, match=why):
            edited(TEXT, [Edit("rename", ("steps", "find"), name)])


def test_removing_a_step_keeps_the_comment_above_the_next():
    assert comments(edited(TEXT, [Edit("remove", ("steps", "find"))])) == comments(TEXT)


def test_a_key_that_is_added_stays_above_the_next_steps_comment():
    assert 'when = "true"\n\n# The question' in edited(TEXT, [Edit("set", ("steps", "find", "when"), "true")])


def test_each_step_gets_its_own_mistake_and_a_cycle_is_found_too():
    text = edited(TEXT, [Edit("set", ("steps", "judge", "input"), "{{ params.absent }}")])
    assert [mistake.place for mistake in draft(text).mistakes] == [
        ("steps", "find", "max_steps_typo"),
        ("steps", "judge", "input"),
    ]
    circular = [Edit("remove", ("steps", "find", "max_steps_typo")), Edit("set", ("steps", "find", "needs"), ["judge"])]
    assert ["cycle" in mistake.message for mistake in draft(edited(TEXT, circular)).mistakes] == [True]
    assert draft("[").table is None and all(draft(text).mistakes == [] for text in SHIPPED_TEXTS)


@settings(max_examples=60)
@given(st.sampled_from([TEXT, "version = 1\n", *SHIPPED_TEXTS]), st.data())
def test_any_edits_give_the_table_that_they_ask_for_and_keep_the_comments(text, data):
    table, original = tomllib.loads(text), text
    for _ in range(3):
        step = data.draw(st.sampled_from([*table.get("steps", ()), "fresh"]))
        keys = [("description",), ("for_each",), ("schema", "properties", "topic"), ("schema", "type")]
        places = [("check",), ("parameters", "fresh", "default"), *(("steps", step, *key) for key in keys)]
        place, value = data.draw(st.sampled_from(places)), data.draw(VALUES)
        text = edited(text, [Edit("set", place, value)])
        reduce(lambda inner, key: inner.setdefault(key, {}), place[:-1], table)[place[-1]] = value
        assert tomllib.loads(text) == table
    assert set(comments(original)) <= set(comments(text))
