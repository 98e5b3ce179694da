import pytest

from offline_agent.errors import UserError
from offline_agent.units import MIB
from offline_agent.workspace import Workspace
from tests.workspace.trees import listed, paths, shell, snapshot, step

FILES = {"a.txt": "a", "b.txt": "b", "old/c.txt": "c", "big": b"x" * (MIB + 1), "bigger": b"y" * (MIB + 2)}
WORK = "echo 1 >> a.txt; rm -r old; mkdir new; echo n > new/n; mv big new/; touch bigger; ln -s a.txt link"


def reopened(run, *checkpoints):
    again = Workspace.reopen(run.state, checkpoints)
    again.restore(checkpoints[-1])
    return again


@pytest.mark.parametrize("ending", ["closed", "killed", "applied"])
def test_a_reopened_run_has_its_files_and_every_checkpoint_again(start, ending):
    run = start(FILES)
    first, done = snapshot(run.root), step(run, WORK)
    after = snapshot(run.root)
    if ending == "applied":
        run.apply(done)
    if ending == "killed":
        shell(run.root, "echo half > b.txt")
    else:
        run.close()
    again = reopened(run, done)
    assert snapshot(again.root) == after and again.checkpoint() == done and not again.changed_meanwhile
    later = step(again, "echo 2 >> b.txt")
    again.restore(again.base)
    assert snapshot(again.root) == first
    again.close()
    assert not again.apply(later).conflicts and (run.source / "b.txt").read_text() == "b2\n"
    assert not again.undo().conflicts and snapshot(run.source) == first


def test_what_the_user_changed_elsewhere_is_taken_as_it_is_now(start):
    run = start(FILES)
    done = step(run, "echo 1 >> a.txt")
    run.close()
    shell(run.source, "echo mine > b.txt; echo d > d.txt; rm -r old")
    again = reopened(run, done)
    assert again.changed_meanwhile and again.files() == ["a.txt", "b.txt", "big", "bigger", "d.txt"]
    later = step(again, "echo more >> b.txt")
    assert listed(again.changes(later)) == {"a.txt": "modified", "b.txt": "modified"}
    assert paths(again.apply(later).conflicts) == [] and (run.source / "b.txt").read_text() == "mine\nmore\n"
    again.undo()
    assert (run.source / "b.txt").read_text() == "mine\n" and not reopened(again, later).changed_meanwhile


@pytest.mark.parametrize(
    ("work", "mine", "named"),
    [
        ("echo 1 >> a.txt", "echo mine > a.txt", "a.txt"),
        ("echo 1 > n.txt", "echo mine > n.txt", "n.txt"),
        ("rm -r old", "echo mine > old/mine.txt", "old/mine.txt"),
        ("echo 1 > old/n.txt", "rm -r old; mkdir other; ln -s other old", "old"),
        ("cp -a old ref; echo 1 > old/n.txt; touch -r ref old; rm -r ref", "rm -r old; ln -s . old", "old"),
    ],
)
def test_a_clash_is_named_and_both_sides_are_kept(start, work, mine, named):
    run = start(FILES)
    done = step(run, work)
    diff = run.diff(done)
    shell(run.source, mine)
    before = snapshot(run.source)
    with pytest.raises(UserError, match=f"^{named} has changed"):
        Workspace.reopen(run.state, [done])
    assert snapshot(run.source) == before and Workspace.open(run.state).diff(done) == diff and not run.root.exists()


def test_a_rename_is_one_patch_with_both_its_paths(start):
    run = start({"a.txt": "a", "b.txt": "b"})
    done = step(run, "mv a.txt z.txt; echo 1 >> b.txt")
    assert [patch.paths for patch in run.patches(done)] == [("b.txt",), ("a.txt", "z.txt")]
