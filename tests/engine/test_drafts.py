import pytest

from offline_agent.engine.drafts import Drafter, cpu_cost

TEXT = list(range(100, 160))


def test_a_long_match_gets_a_long_draft_and_a_short_one_none():
    assert Drafter([], cpu_cost).draft([*TEXT, *TEXT[:30]], 1, 15)[:3] == TEXT[30:33]
    assert Drafter([], cpu_cost).draft([*TEXT, TEXT[5]], 1, 15) == []


def test_a_draft_stays_within_one_earlier_reply():
    assert Drafter([TEXT[:33], [7, 8, 9]], cpu_cost).draft(TEXT[:30], 1, 15) == TEXT[30:33]


@pytest.mark.parametrize(("right", "length"), [(True, 15), (False, 0)])
def test_the_length_follows_how_guesses_have_fared(right, length):
    drafter, tokens = Drafter([], cpu_cost), [*TEXT, *TEXT[:30]]
    for _ in range(20):
        guess = drafter.draft(tokens, 1, 15)
        drafter.learn(TEXT[30:46] if right else [0])
    assert len(guess) == length
