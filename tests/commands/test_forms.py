import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_agent.commands import (
    COMMANDS,
    EditFile,
    Form,
    Offer,
    Python,
    ReadFile,
    WriteFile,
    grammar,
    parse,
    spell,
)
from offline_agent.commands.forms import fence_for
from tests.scripted import accepts, matcher_for

OFFERS = [Offer(command) for command in COMMANDS]
printable = st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('\t\n"\\`😀'), max_size=60)


@given(old=printable.filter(bool), new=printable)
def test_short_arguments_round_trip_exactly(old, new):
    command = EditFile(path="a b/ü.txt", old=old, new=new)
    assert accepts(grammar(OFFERS), spell(command))
    assert parse(spell(command), OFFERS) == command


@given(st.lists(printable | st.sampled_from(["```", "````", "``", "```python", ""]), max_size=6))
def test_a_body_round_trips_exactly_even_with_fences_inside(lines):
    command = WriteFile(path="a.md", content="".join(f"{line}\n" for line in lines))
    offers = [Offer(WriteFile, fence=fence_for(command.content))]
    assert accepts(grammar(offers), spell(command))
    assert parse(spell(command), offers) == command


@given(st.integers(0, 10_000))
def test_whatever_the_grammar_allows_parses_and_validates(seed):
    choices = random.Random(seed)
    matcher, reply = matcher_for(grammar(OFFERS)), bytearray()
    while not matcher.is_accepting():
        allowed = [byte for byte, bias in enumerate(matcher.compute_logit_bias()[:256]) if bias]
        closing = [byte for byte in allowed if byte in b'"`}\n']
        reply.append(choices.choice(closing if closing and choices.random() < 0.7 else allowed))
        assert matcher.consume_token(reply[-1])
    assert type(parse(reply.decode(), OFFERS)) in COMMANDS


def test_blanks_cannot_go_on_for_ever():
    assert not accepts(grammar(OFFERS), '{"command":   "list_files"}')
    assert not accepts(grammar(OFFERS), '{"command": "list_files"}' + "\n" * 9)


def test_a_form_with_no_arguments_and_one_with_a_huge_limit_do_not_break_the_others():
    class Wait(Form):
        name = "wait"

    offers = [Offer(Wait), Offer(ReadFile, {"path": {"maxLength": 1_000_000}}), Offer(Python)]
    assert all(accepts(grammar(offers), spell(form)) for form in (Wait(), ReadFile(path="a"), Python(code="x\n")))


@pytest.mark.parametrize(
    ("code", "allowed"), [("x = 1\ny = 2\n", True), ("y = 2\n", False), ("x = 1\n  # why\n", False)]
)
def test_a_script_starts_with_its_lead_and_has_no_comments(code, allowed):
    assert accepts(grammar([Offer(Python, lead="x = 1\n", script=True)]), spell(Python(code=code))) is allowed
