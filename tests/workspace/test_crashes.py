"""Die, or run out of disk, at operation 1, 2, ... N. This tests process death, not power loss."""

import errno
import itertools
import os
import shutil
from contextlib import suppress

import pytest

from offline_agent.errors import UserError
from offline_agent.workspace import Workspace, is_unsettled, recover
from tests.workspace.trees import identities, snapshot, step, write

WRITES = ("open", "write", "mkdir", "symlink", "link", "rename", "unlink", "rmdir", "chmod", "utime")
NEED_SPACE = ("open", "write", "mkdir", "symlink", "link")
KILLED, FINISHED = 9, 0
WORKS = {
    "edits": (
        {"edit": "old", "swap": "file", "gone/x": "x", "locked/x": "old"},
        "chmod 555 locked",
        "echo new > edit; rm -r gone swap; mkdir swap; ln -s ../edit swap/link;"
        "chmod u+w locked; chmod 755 locked/x; echo x > locked/new; chmod 500 locked",
    ),
    # A swap, a renumbering, a folder that moves, and a file with two names, which is rewritten where it is.
    "moves": (
        {"a": "A", "b": "B", "1": "one", "2": "two", "in/x": "x", "in/empty": "", "linked": "old"},
        "ln linked twin; chmod 555 in",
        "mv a t; mv b a; mv t b; mv 2 3; mv 1 2; chmod 700 3; mv in out; echo longer | tee linked twin",
    ),
}


@pytest.fixture(autouse=True)
def no_flushing(monkeypatch):
    """A killed process loses nothing that it has written, so waiting for the disk would prove nothing."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def intercept(patch, hook):
    """Call `hook(name, number)` before each operation that changes the disk."""
    numbers = itertools.count(1)

    def wrap(name, real):
        def call(*args, **options):
            if name != "open" or args[1] & (os.O_EXCL | os.O_TRUNC):
                hook(name, next(numbers))
            return real(*args, **options)

        return call

    for name in WRITES:
        patch.setattr(os, name, wrap(name, getattr(os, name)))


def killed(action, when):
    """Run the action in a child that dies, with no clean-up, at the operation that `when` picks."""
    if (child := os.fork()) == 0:
        try:
            intercept(pytest.MonkeyPatch(), lambda name, number: when(name, number) and os._exit(KILLED))
            action()
            os._exit(FINISHED)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (KILLED, FINISHED)
    return code == KILLED


def at(limit):
    return lambda name, number: number == limit


class Scene:
    """A finished run, with an apply or an undo still to do."""

    def __init__(self, start, work, direction):
        files, prepare, line = WORKS[work]
        self.run = run = start(files, prepare)
        result = step(run, line)
        self.same_files = work == "moves" and sorted(identities(run.source).values())
        trees = {None: snapshot(run.source, times=True), result: snapshot(run.root, times=True)}
        self.trees, self.goal = trees, result if direction == "apply" else None
        run.close()
        acts = [lambda: run.apply(result), run.undo]
        self.act, self.reset = acts if direction == "apply" else acts[::-1]
        self.reset()

    def check(self):
        """Whether it ended on the new tree. Either way it is one of the two, and knows which."""
        assert recover(self.run.state) is None
        assert snapshot(self.run.source, times=True) == self.trees[self.run.applied]
        assert not self.same_files or sorted(identities(self.run.source).values()) == self.same_files
        if arrived := self.run.applied == self.goal:
            assert self.reset().conflicts == []
        return arrived


@pytest.fixture(params=itertools.product(WORKS, ["apply", "undo"]), ids=" ".join)
def scene(request, start):
    return Scene(start, *request.param)


def test_a_kill_at_any_operation_leaves_the_old_tree_or_the_new(scene):
    ends = []
    while killed(scene.act, at(len(ends) + 1)):
        said = recover(scene.run.state)
        ends.append(scene.check())
        assert ("finished" in (said or "")) == ends[-1]
    assert scene.check()
    assert ends == sorted(ends) and ends.count(False) > 20 and ends.count(True) > 3


@pytest.mark.parametrize("phase", ["moving", "done"])
def test_recovery_itself_can_be_killed_at_any_operation(scene, phase):
    state = scene.run.state
    wanted = {path: data for path, (_, data, _) in scene.trees[scene.goal].items()}

    def late_in_the_phase(name, number):
        if not (state / f"journal.{phase}").exists():
            return False
        found = {path: scene.run.source / path for path in wanted}
        return all(
            os.path.lexists(found[path]) and (not isinstance(data, bytes) or found[path].read_bytes() == data)
            for path, data in wanted.items()
        )

    for limit in itertools.count(1):
        assert killed(scene.act, late_in_the_phase)
        again = killed(lambda: recover(state), at(limit))
        recover(state)
        assert scene.check() == (phase == "done")
        if not again:
            break
    assert limit > 5


@pytest.mark.parametrize("fault", ["fills", "fails once", "ctrl-c"])
def test_a_failure_at_any_operation_leaves_the_old_tree_or_the_new(scene, fault):
    for limit in itertools.count(1):
        reached = []

        def fail(name, number, limit=limit, reached=reached):
            reached.append(number)
            if number == limit and fault == "ctrl-c":
                raise KeyboardInterrupt
            if number == limit or (number > limit and fault == "fills" and name in NEED_SPACE):
                raise OSError(errno.ENOSPC, "No space left on device")

        with pytest.MonkeyPatch.context() as patch:
            intercept(patch, fail)
            with suppress(UserError, KeyboardInterrupt):
                scene.act()
            hit = limit in reached
            recover(scene.run.state)  # the disk is still full
        if fault == "fills" and scene.same_files and is_unsettled(scene.run.state):
            # Only the file that is rewritten where it is has to wait for room.
            now, old = snapshot(scene.run.source, times=True), scene.trees[scene.run.applied]
            assert {path for path in old if old[path][1] != now[path][1]} == {"linked", "twin"}
            recover(scene.run.state)
        if not hit:
            break
        scene.check()
    assert scene.check() and limit > 20


def test_recovery_keeps_what_the_user_wrote_after_the_crash(start):
    run = start({"a": "old", "b": "old"})
    result = step(run, "echo new > a; echo new > b; echo new > c")
    assert killed(lambda: run.apply(result), lambda name, number: (run.source / "c").exists())
    write(run.source, {"a": "user", "c": "user"})
    said = recover(run.state)
    (aside,) = run.source.glob(".offline-agent-*")
    assert aside.name in said
    found = {name: data for name, (_, data, _) in snapshot(run.source).items()}
    assert found == {"a": b"user", "b": b"old", "c": b"user", aside.name: b"old"}


def test_recovery_keeps_an_edit_in_a_folder_that_was_half_moved_and_puts_the_rest_back(start):
    run = start({"in/a": "A", "in/b": "B", "in/c": "C"})
    result = step(run, "mv in out")
    assert killed(lambda: run.apply(result), lambda name, number: (run.source / "out/b").exists())
    write(run.source, {"out/a": "user"})
    recover(run.state)
    found = {name: data for name, (_, data, _) in snapshot(run.source).items() if data}
    assert found == {"out/a": b"user", "in/b": b"B", "in/c": b"C"}


def test_recovery_keeps_an_edit_to_a_file_that_was_half_rewritten(start):
    run = start({"a": "old"}, "ln a b")
    result = step(run, "echo new | tee a b")
    assert killed(lambda: run.apply(result), lambda name, number: not (run.source / "a").stat().st_size)
    write(run.source, {"a": "user"})
    said = recover(run.state)
    (aside,) = run.source.glob(".offline-agent-*")
    assert aside.name in said and (aside.read_text(), (run.source / "b").read_text()) == ("old", "user")


def test_recovery_waits_for_a_folder_that_is_unplugged(start, tmp_path):
    run = start({"a": "old"})
    result = step(run, "mv a b")
    assert killed(lambda: run.apply(result), lambda name, number: not (run.source / "a").exists())
    run.source.rename(tmp_path / "away")
    assert "Cannot recover" in recover(run.state)
    (tmp_path / "away").rename(run.source)
    assert "reverted" in recover(run.state)
    assert os.listdir(run.source) == ["a"]


def test_close_can_be_killed_at_any_operation(start, tmp_path):
    run = start({"a": "old\n", "sub/b": "same"})
    result = step(run, "echo new > a")
    for limit in itertools.count(1):
        copy = Workspace.open(shutil.copytree(run.state, tmp_path / f"copy{limit}"))
        again = killed(copy.close, at(limit))
        copy.close()
        assert "-old\n+new\n" in copy.diff(result)
        assert sorted(os.listdir(copy.state)) == ["checkpoints", "head", "objects", "workspace"]
        if not again:
            break
    assert limit > 5


def test_a_start_that_fills_the_disk_leaves_nothing(tmp_path):
    write(tmp_path / "source", {"a": "x", "sub/b": "y"})
    for limit in itertools.count(1):

        def fail(name, number, limit=limit):
            if number >= limit and name in NEED_SPACE:
                raise OSError(errno.ENOSPC, "No space left on device")

        with pytest.MonkeyPatch.context() as patch, suppress(UserError):
            intercept(patch, fail)
            Workspace.create(tmp_path / "source", tmp_path / "state")
            break
        assert os.listdir(tmp_path) == ["source"]
    assert limit > 10


def test_a_run_killed_while_copying_can_be_closed(tmp_path):
    write(tmp_path / "source", {"a": "x", "sub/b": "y"})
    state = tmp_path / "state"
    assert killed(lambda: Workspace.create(tmp_path / "source", state), lambda *_: (state / "copy/sub").exists())
    Workspace.open(state).close()
    assert sorted(os.listdir(state)) == ["checkpoints", "objects", "workspace"]
