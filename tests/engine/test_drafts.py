import pytest
from hypothesis import given
from hypothesis import strategies as st
from llguidance import LLMatcher, LLTokenizer

from offline_agent.engine.costs import Costs
from offline_agent.engine.drafts import Drafter

BYTES = LLTokenizer("byte")
TEXT = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def machine(bulk=0.3):
    """Where a token in a long batch takes this share of the time of one alone."""
    costs = Costs()
    costs.record(1, 1.0)
    costs.record(100, 100 * bulk)
    return costs


def draft(text, costs=None, *, earlier=b"", waiting=1, grammar='start: /[^;]*/ ";"'):
    matcher = LLMatcher(BYTES, grammar, log_level=0)
    return bytes(Drafter(0, list(earlier), costs or machine()).draft(list(text), matcher, waiting, 15))


def test_a_long_match_gets_a_long_draft_and_a_short_one_none():
    assert draft(TEXT + TEXT[:30]) == TEXT[30:45]
    assert draft(TEXT + TEXT[5:6]) == b""


def test_an_earlier_reply_is_copied_too():
    assert draft(TEXT[:30], earlier=TEXT) == TEXT[30:45]


def test_of_two_places_the_one_that_was_followed_until_a_changed_token_wins():
    assert draft(b"0123xy+++ abcdxy--- 012!xy", machine(0.05)).startswith(b"+++")
    assert draft(b"0123xy+++ abcdxy--- abc!xy", machine(0.05)).startswith(b"---")


def test_a_guess_that_the_grammar_forbids_gives_way_to_the_next():
    assert draft(b"name: 12, name: ab, name: ", machine(0.05), grammar="start: /[a-z]{9}/")[:2] == b"ab"


def test_a_batch_that_is_full_enough_anyway_takes_a_weaker_guess():
    costs = machine()
    costs.record(2, 2.0)
    costs.record(8, 5.5)
    assert draft(TEXT + b"a", costs) == b"" != draft(TEXT + b"a", costs, waiting=8)


def test_no_draft_is_sent_where_batches_gain_nothing():
    assert draft(TEXT + TEXT[:30], machine(0.9)) == b""


def test_a_size_that_proved_slow_is_given_up():
    costs = machine()
    costs.record(16, 16)
    assert draft(TEXT + TEXT[:30], costs) == b""


def test_sizes_not_yet_seen_lie_between_those_that_were():
    costs = machine(0.25)
    costs.record(4, 3.0)
    costs.record(16, 5.0)
    assert [costs(size) for size in (1, 4, 10, 16, 20)] == pytest.approx([1, 3, 4, 5, 6])


@given(st.text("ab,.", min_size=1, max_size=40), st.integers(0, 9))
def test_a_draft_is_allowed_by_the_grammar_and_leaves_it_where_it_was(text, written):
    matcher = LLMatcher(BYTES, 'start: /([ab]{1,2},){3}/ "."', log_level=0)
    matcher.consume_tokens(list(b"ab,ba,aa,"[:written]))
    before = matcher.compute_logit_bias()
    guess = Drafter(0, [], lambda _: 1.0).draft(list(text.encode()), matcher, 1, 15)
    assert matcher.validate_tokens(guess) == len(guess)
    assert matcher.compute_logit_bias() == before and not matcher.is_error()
