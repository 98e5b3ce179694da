import pytest

from offline_agent.engine.costs import Costs
from offline_agent.engine.drafts import Drafter

TEXT = list(range(100, 160))


def machine(bulk):
    """Where a token in a long batch takes this share of the time of one alone."""
    costs = Costs()
    costs.record(1, 1.0)
    costs.record(100, 100 * bulk)
    return costs


def test_a_long_match_gets_a_long_draft_and_a_short_one_none():
    assert Drafter([], machine(0.3)).draft([*TEXT, *TEXT[:30]], 15)[:3] == TEXT[30:33]
    assert Drafter([], machine(0.3)).draft([*TEXT, TEXT[5]], 15) == []


def test_a_draft_stays_within_one_earlier_reply():
    assert Drafter([TEXT[:33], [7, 8, 9]], machine(0.3)).draft(TEXT[:30], 15) == TEXT[30:33]


@pytest.mark.parametrize(("right", "length"), [(True, 15), (False, 0)])
def test_the_length_follows_how_guesses_have_fared(right, length):
    drafter, tokens = Drafter([], machine(0.3)), [*TEXT, *TEXT[:30]]
    for _ in range(20):
        guess = drafter.draft(tokens, 15)
        drafter.learn(TEXT[30:46] if right else [0])
    assert len(guess) == length


def test_no_draft_is_sent_where_batches_gain_nothing():
    assert Drafter([], machine(0.9)).draft([*TEXT, *TEXT[:30]], 15) == []


def test_a_size_that_proved_slow_is_given_up():
    costs, tokens = machine(0.3), [*TEXT, *TEXT[:30]]
    first = len(Drafter([], costs).draft(tokens, 15))
    costs.record(1 + first, 1 + first)
    assert 0 < len(Drafter([], costs).draft(tokens, 15)) != first
