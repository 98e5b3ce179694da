import pytest

from offline_agent.runs.result import changed_paths
from tests.workspace.trees import step

FILES = {"1": "one", "2": "two", "stubs/a": "", "stubs/b": ""}
SAME_TIME = "touch -t 200102030405 stubs/*"


def moves(changes):
    return {change.moved_from: change.path for change in changes if change.moved_from}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["mv 1 x", "mkdir y; mv x y/z"], {"1": "y/z"}),
        (["cp 1 x; rm 1"], {"1": "x"}),
        (["mv 2 3; mv 1 2"], {"1": "2", "2": "3"}),
        (["mv 1 t; mv 2 1; mv t 2"], {"1": "2", "2": "1"}),
        (["mv stubs/a z; mv stubs/b y"], {"stubs/a": "z", "stubs/b": "y"}),
        (["mv stubs new"], {"stubs/a": "new/a", "stubs/b": "new/b"}),
        (["cp -p 1 1.bak; echo new > 1"], {}),
        (["sed -i.bak s/one/new/ 1"], {}),
        (["mv 1 2"], {"1": "2"}),
        (["cat 1 > 2; rm 1"], {}),
        (["rm stubs/a; touch other"], {}),
        (["mv 1 x", "echo more >> x"], {}),
    ],
)
def test_a_move_names_where_it_came_from(start, steps, expected):
    run = start(FILES, SAME_TIME)
    for line in steps:
        result = step(run, line)
    assert moves(run.changes(result)) == expected
    assert moves(run.changes(run.base, result)) == {new: old for old, new in expected.items()}


def test_json_has_moved_from_only_for_a_move(start):
    run = start(FILES)
    assert [change.model_dump() for change in changed_paths(run.changes(step(run, "mv 1 x")))] == [
        {"path": "1", "change": "deleted"},
        {"path": "x", "change": "added", "moved_from": "1"},
    ]
