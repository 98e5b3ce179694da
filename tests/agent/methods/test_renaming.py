import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_agent.agent.methods.renaming import rule_for


@pytest.mark.parametrize(
    ("shown", "others"),
    [
        ({"SCAN_a.pdf": "a.pdf", "b.txt": "b.txt"}, {"SCAN_c d.jpg": "c d.jpg", "my SCAN_.txt": "my SCAN_.txt"}),
        ({"ep1.mp4": "ep01.mp4", "ep10.mp4": "ep10.mp4"}, {"ep7.mp4": "ep07.mp4", "song.mp3": "song.mp3"}),
        (
            {"31-01-2024_a.pdf": "2024-01-31_a.pdf"},
            {"05-05-2023_b-c.pdf": "2023-05-05_b-c.pdf", "2022-01-02_d.pdf": "2022-01-02_d.pdf"},
        ),
        ({"My Big Cat.JPG": "my_big_cat.jpg", "a.txt": "a.txt"}, {"A B C D.Png": "a_b_c_d.png"}),
        ({"a.jpeg": "a.jpg", "b.png": "b.png"}, {"jpeg tips.JPEG": "jpeg tips.jpg", "c.notjpeg": "c.notjpeg"}),
        ({"a.pdf": "x_a.pdf", "b.txt": "b.txt"}, {"c.PDF": "x_c.PDF", "d.md": "d.md"}),
        (
            {f"bill {n}.pdf": f"x_bill {n}.pdf" for n in range(5)} | {"manual.pdf": "manual.pdf"},
            {"bill 9.pdf": "x_bill 9.pdf", "map.pdf": "map.pdf"},
        ),
        ({"a.md": "a_{old}.md"}, {"v1.2.md": "v1.2_{old}.md"}),
        ({"a (1).pdf": "a.pdf", "b.pdf": "b.pdf"}, {"c d (1).jpg": "c d.jpg"}),
    ],
)
def test_a_rule_carries_over_to_names_that_were_not_shown(shown, others):
    rule = rule_for(shown, {})
    assert {old: rule.new_name(old) for old in shown | others} == shown | others


def test_the_users_example_outweighs_the_models_slips():
    rule = rule_for({"p2.txt": "p2.txt", "p3.txt": "p003.txt"}, {"p1.txt": "p001.txt"})
    assert rule.new_name("p2.txt") == "p002.txt"


def test_names_with_nothing_in_common_give_no_rule():
    assert rule_for({"a.txt": "cat.txt", "b.txt": "dog.txt", "c.txt": "c.md"}, {}) is None


@given(*[st.text("aB1 0._-{\\", min_size=1, max_size=8)] * 2)
def test_a_rule_never_contradicts_its_one_example(old, new):
    rule = rule_for({old: new}, {})
    assert rule is None or rule.new_name(old) == new
