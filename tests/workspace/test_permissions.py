"""Root may do anything, so these run as an ordinary user."""

import os

import pytest

from offline_agent.errors import UserError
from offline_agent.workspace import Workspace, remove_tree
from tests.workspace.trees import listed, paths, shell, snapshot, step, write

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


def begin(folder, prepare="true"):
    write(folder / "source", {"a": "1", "sub/b": "2", "sub/deep/c": "3"})
    shell(folder / "source", prepare)
    return Workspace.create(folder / "source", folder / "state")


@pytest.mark.parametrize(
    ("prepare", "line"),
    [
        ("true", "echo x > sub/deep/new; chmod 0 a sub/deep/new sub/deep sub"),
        ("true", "chmod 644 sub/deep/c sub/deep sub"),
        ("true", "mkdir -p x/y; echo x > x/y/z; chmod -R a-w x"),
        ("chmod -R a-w a sub", "chmod u+w sub; echo x > sub/new; chmod u-w sub; rm -f a; echo x > a"),
        ("chmod -R a-w sub", "chmod -R u+w sub; rm -r sub"),
    ],
)
def test_locked_files_and_folders_are_restored_applied_and_undone(unprivileged, prepare, line):
    def test(folder):
        run = begin(folder, prepare)
        old = snapshot(run.source)
        shell(run.root, line)
        new, result = snapshot(run.root), run.checkpoint()
        assert (snapshot(run.root), run.checkpoint()) == (new, result)
        for checkpoint, tree in ((run.base, old), (result, new)):
            run.restore(checkpoint)
            assert snapshot(run.root) == tree
        run.close()
        assert (run.apply(result).conflicts, snapshot(run.source)) == ([], new)
        assert (run.undo().conflicts, snapshot(run.source)) == ([], old)

    unprivileged(test)


def test_restore_clears_a_mess_that_was_never_checkpointed(unprivileged):
    def test(folder):
        run = begin(folder)
        shell(run.root, "mkdir -p x/y; mkfifo x/y/pipe sub/pipe; chmod 0 x/y x sub a .")
        run.restore(run.base)
        assert snapshot(run.root, times=True) == snapshot(run.source, times=True)

    unprivileged(test)


def test_what_cannot_be_read_is_listed_and_left_alone(unprivileged):
    def test(folder):
        run = begin(folder, "chmod 0 a sub/deep")
        assert (paths(run.skipped), run.files()) == (["a", "sub/deep"], ["sub/b"])
        assert paths(run.apply(step(run, "rm -r sub")).withheld) == ["sub"]
        assert set(snapshot(run.source)) == {"a", "sub", "sub/deep", "sub/deep/c"}
        with pytest.raises(UserError, match="may not read"):
            Workspace.create(run.source / "sub/deep", folder / "other")

    unprivileged(test)


@needs_root
def test_somebody_elses_files_are_a_conflict(unprivileged):
    write(unprivileged.folder / "source", {"theirs/x": "1"})
    (unprivileged.folder / "source").chmod(0o777)

    def test(folder):
        run = begin(folder)
        report = run.apply(step(run, "echo x > a; echo x > theirs/new; chmod 600 theirs/x"))
        assert (listed(report.written), paths(report.conflicts)) == (
            {"a": "modified"},
            ["theirs/new", "theirs/x"],
        )

    unprivileged(test)


@needs_root
def test_under_sudo_the_user_still_owns_everything(start):
    run = start({"script": "old", "gone": "x"}, "chmod 755 script; chown -R 1234:1234 .; chown 99:98 gone")
    run.apply(step(run, "echo new > script; rm gone; mkdir x; echo x > x/y; ln -s script link"))
    assert {(path.lstat().st_uid, path.lstat().st_gid) for path in run.source.rglob("*")} == {(1234, 1234)}
    assert (run.source / "script").stat().st_mode == 0o100755
    run.undo()
    assert ((run.source / "gone").stat().st_uid, (run.source / "gone").stat().st_gid) == (99, 98)


def test_remove_tree_opens_locked_folders_and_follows_no_link(unprivileged):
    def test(folder):
        write(folder, {"kept/x": "x", "doomed/a/b/c": "x"})
        shell(
            folder,
            "ln -s ../../kept doomed/a/link; ln -s kept link; chmod 0 doomed/a/b; chmod 500 doomed/a doomed",
        )
        for name in ("doomed", "link", "missing", "missing/too"):
            remove_tree(folder / name)
        assert set(snapshot(folder)) == {"kept", "kept/x"}

    unprivileged(test)
