import json

import pytest

from tests.agent.actions.test_chore import tree
from tests.scripted import Body, accepts, read_as

DELETING = '{"wants": "delete"}'
FILES = {"in/My Tax 2021-03-04.TXT": "a", "in/b 2022-05-06.md": "same", "in/sub/copy of b.md": "same"}


def rules(*each):
    return json.dumps({"rules": each})


def rule(do, which="all", files=("in/",), **more):
    return {"do": do, "which": which, "files": files, **more}


@pytest.mark.parametrize(
    ("given", "after"),
    [
        (
            [rule("rename", how=[{"replace": [" ", "_"]}, {"case": "lower"}])],
            ["in/b_2022-05-06.md", "in/my_tax_2021-03-04.txt", "in/sub/copy_of_b.md"],
        ),
        (
            [rule("move", "not in subfolders", to="in/{year}/{month}")],
            ["in/2021/03/My Tax 2021-03-04.TXT", "in/2022/05/b 2022-05-06.md", "in/sub/copy of b.md"],
        ),
        (
            [rule("rename", "last: 2", how=[{"name": "{{it's}} {number:02}.txt"}])],
            ["in/b 2022-05-06.md", "in/sub/{it's} 02.txt", "in/{it's} 01.txt"],
        ),
        (
            [rule("move", "name has: TAX", to="."), rule("move", to=".")],
            ["My Tax 2021-03-04.TXT", "in/b 2022-05-06.md", "in/sub/copy of b.md"],
        ),
        (
            [rule("move", "name has: TAX", to="."), rule("move", to="rest")],
            ["My Tax 2021-03-04.TXT", "rest/b 2022-05-06.md", "rest/copy of b.md"],
        ),
        (
            [rule("move", "name has: TAX", to="."), rule("rename", how=[{"case": "upper"}])],
            ["My Tax 2021-03-04.TXT", "in/b 2022-05-06.md", "in/sub/copy of b.md"],
        ),
        (
            [rule("rename", how=[{"digits": 3}])],
            ["in/My Tax 2021-003-004.TXT", "in/b 2022-005-006.md", "in/sub/copy of b.md"],
        ),
    ],
)
def test_rules_move_and_rename_exactly(guided, files, folder, given, after):
    files(FILES)
    guided("Tidy in, it's time, the rest too", read_as(moves=["in/"]), rules(*given))
    assert tree(folder) == after


@pytest.mark.parametrize(
    ("which", "script", "evidence"),
    [
        ("duplicates", "delete('b/long.jpg')", "agreed"),
        ("duplicates", "delete('b/x.jpg')", "none"),
        ("all", "delete('b/long.jpg')", "none"),
    ],
)
def test_a_deletion_gets_a_second_opinion_and_the_one_that_loses_less_is_kept(
    guided, files, folder, which, script, evidence
):
    files({"a/x.jpg": "1", "b/x.jpg": "2", "b/long.jpg": "1"})
    ran = guided("One of each", read_as(deletes=["*.jpg"]), rules(rule("delete", which, ["*.jpg"])), Body(script))
    assert (tree(folder), ran.result.evidence) == (["a/x.jpg", "b/x.jpg"], evidence)


def test_rules_that_leave_one_sort_of_file_behind_lose_to_a_script_that_moves_it(guided, files, folder):
    files({"a.jpg": "1", "b.wav": "2"})
    half = rules(rule("move", "text has: wav", ["*.wav"], to="out"), rule("move", files=["*.jpg"], to="out"))
    guided("Both sorts to out", read_as(moves=["*.jpg", "*.wav"]), half, Body("for p in files:\n    move(p, 'out')"))
    assert tree(folder) == ["out/a.jpg", "out/b.wav"]


def test_a_folder_goes_after_its_files_have_left(guided, files, folder):
    files(FILES)
    reply = rules({"do": "remove folder", "folder": "in/"}, rule("move", to="out"))
    guided("All to out, then away with in", read_as(moves=["in/"], deletes=["in/"]), DELETING, reply, effort="low")
    assert len(tree(folder / "out")) == 3 and not (folder / "in").exists()


def test_only_the_deeds_of_the_contract_can_be_written(guided, files):
    files(FILES)
    grammar = guided("To out", read_as(moves=["in/"]), rules(rule("move", to="out"))).model.rulings[0].grammar
    assert not any(accepts(grammar, rules(one)) for one in (rule("delete"), rule("pack", to="out.zip")))


@pytest.mark.parametrize(
    "beyond",
    [
        rule("move", "the nicest", to="out"),
        rule("move", "last: 2021", to="out"),
        rule("move", to="{author}"),
        rule("move", to="author"),
        rule("move", to="{"),
    ],
)
def test_what_no_rule_can_do_goes_to_a_script(guided, files, folder, beyond):
    files(FILES)
    guided("To out", read_as(moves=["in/"]), rules(beyond), Body("move(files[0], 'out')"))
    assert len(tree(folder / "out")) == 1 and len(tree(folder / "in")) == 2


def test_a_count_is_told_from_the_changes(guided, files):
    files(FILES)
    reading = read_as(answer="number", moves=["in/"])
    assert "3 files" in guided("To out. How many?", reading, rules(rule("move", to="out"))).result.answer


def test_of_files_that_are_packed_and_then_deleted_only_the_packed_ones_go(guided, files, folder):
    files(FILES)
    reply = rules(rule("pack", "year: 2021", to="old.zip"), rule("delete"))
    guided("The oldest go into old.zip", read_as(makes=["old.zip"], deletes=["in/"]), reply, effort="low")
    assert tree(folder) == ["in/b 2022-05-06.md", "in/sub/copy of b.md", "old.zip"]


def test_copies_can_keep_their_folders(guided, files, folder):
    files(FILES)
    guided("Copy it to safe", read_as(copies=["in/"]), rules(rule("copy", to="safe/{path}")))
    assert tree(folder / "safe") == sorted(FILES)


def test_folders_that_a_move_has_emptied_can_go(guided, files, folder):
    files(FILES)
    reply = rules(rule("move", to="in"), {"do": "remove empty folders"})
    guided("All up into in", read_as(moves=["in/"], deletes=["in/sub/"]), DELETING, reply, effort="low")
    assert len(tree(folder)) == 3 and not (folder / "in/sub").exists()


def test_a_name_that_nobody_gave_is_left_to_a_script(guided, files, folder):
    files({"in/a.txt": "a"})
    made_up = rules(rule("rename", how=[{"name": "rename to {name}"}]))
    guided("Up one", read_as(moves=["in/"]), made_up, Body("move(files[0], '.')"))
    assert tree(folder) == ["a.txt"]


def test_a_chore_that_leaves_out_a_file_which_the_goal_gives_goes_on_to_a_script(guided, files, folder):
    files(FILES)
    script = Body("for p in files:\n    move(p, 'out')\nopen('out/list.csv', 'w').write('name\\nb\\n')")
    reading = read_as(moves=["in/"], makes=["out/"])
    guided("All to out, with out/list.csv", reading, rules(rule("move", to="out")), script)
    assert "out/list.csv" in tree(folder)
