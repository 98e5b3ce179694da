"""Random trees and random operations, checked against plain snapshots."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from offline_agent.workspace import Workspace, remove_tree
from tests.workspace.trees import snapshot

# Few names, so that operations meet. "a b" sorts between a folder "a" and its children.
PATHS = st.lists(st.sampled_from(["a", "a b", "é\n"]), min_size=1, max_size=3).map("/".join)
CONTENTS = st.sampled_from([b"", b"one", b"two", b"\0\xff\r\n"])
OPERATIONS = st.one_of(
    st.tuples(st.just("write"), PATHS, CONTENTS),
    st.tuples(st.just("overwrite"), st.integers(0, 20), CONTENTS),
    st.tuples(st.sampled_from(["mkdir", "symlink"]), PATHS, st.none()),
    st.tuples(st.just("remove"), st.integers(0, 20), st.none()),
    st.tuples(st.just("chmod"), st.integers(0, 20), st.sampled_from([0o700, 0o755, 0o777])),
    st.tuples(st.sampled_from(["move", "hard link"]), st.integers(0, 20), PATHS),
)
EDITS = st.lists(OPERATIONS, min_size=1, max_size=5)


def clear(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def make_room(root, name):
    path = root
    for part in name.split("/")[:-1]:
        path /= part
        if path.is_symlink() or not path.is_dir():
            clear(path)
            path.mkdir()
    clear(root / name)
    return root / name


def perform(root, operation, where, argument):
    if operation == "write":
        make_room(root, where).write_bytes(argument)
    elif operation == "mkdir":
        make_room(root, where).mkdir()
    elif operation == "symlink":
        make_room(root, where).symlink_to("a")
    elif existing := sorted(snapshot(root)):
        alter(root, operation, root / existing[where % len(existing)], argument)


def alter(root, operation, path, argument):
    regular = not path.is_symlink() and path.is_file()
    if operation == "remove":
        clear(path)
    elif operation == "chmod" and not path.is_symlink():
        path.chmod(argument)
    elif operation == "overwrite" and regular:
        time = path.stat().st_mtime_ns
        path.write_bytes(argument)
        os.utime(path, ns=(time, time))
    elif operation == "move" or (operation == "hard link" and regular):
        (os.rename if operation == "move" else os.link)(path, root / "held")
        os.rename(root / "held", make_room(root, argument))


class Rollback(RuleBasedStateMachine):
    @initialize(edits=st.lists(OPERATIONS, max_size=10))
    def start(self, edits):
        (source := self.folder / "source").mkdir()
        for edit in edits:
            perform(source, *edit)
        self.run = Workspace.create(source, self.folder / "state")
        self.trees = {self.run.base: snapshot(source)}
        self.times = {self.run.base: snapshot(source, times=True)}

    def __init__(self):
        super().__init__()
        self.folder, self.run = Path(tempfile.mkdtemp()), None

    def pick(self, number):
        return list(self.trees)[-1 - number % len(self.trees)]

    @rule(edits=EDITS)
    def work(self, edits):
        for edit in edits:
            perform(self.run.root, *edit)

    @rule(edits=EDITS)
    def step(self, edits):
        self.work(edits)
        tree, checkpoint = snapshot(self.run.root), self.run.checkpoint()
        assert self.trees.setdefault(checkpoint, tree) == tree, "one id for two trees"
        assert list(self.trees.values()).count(tree) == 1, "two ids for one tree"
        self.times.setdefault(checkpoint, snapshot(self.run.root, times=True))

    @rule(number=st.integers(0, 20))
    def restore(self, number):
        self.run.restore(checkpoint := self.pick(number))
        assert snapshot(self.run.root, times=True) == self.times[checkpoint]
        assert self.run.checkpoint() == checkpoint

    @precondition(lambda self: len(self.trees) > 1)
    @rule(number=st.integers(0, 20))
    def apply(self, number):
        report = self.run.apply(checkpoint := self.pick(number))
        assert (report.conflicts, report.withheld) == ([], [])
        assert snapshot(self.run.source) == self.trees[checkpoint]

    @precondition(lambda self: len(self.trees) > 1)
    @rule(number=st.integers(0, 20), which=st.integers(0, 20))
    def apply_one_path(self, number, which):
        if changes := self.run.changes(checkpoint := self.pick(number)):
            path = changes[which % len(changes)].path
            assert self.run.apply(checkpoint, [path]).conflicts == []
            assert snapshot(self.run.source).get(path) == self.trees[checkpoint].get(path)

    def teardown(self):
        try:
            if self.run:
                self.finish()
        finally:
            remove_tree(self.folder)

    def finish(self):
        self.run.close()
        self.run = Workspace.open(self.run.state)
        for number in range(len(self.trees)):  # newest first, so the last is an undo
            self.apply(number)
        assert self.run.applied is None


def test_rollback_to_any_step_is_exact(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    run_state_machine_as_test(Rollback, settings=settings(max_examples=50, stateful_step_count=15))


@settings(max_examples=150)
@given(base=st.lists(OPERATIONS, max_size=10), work=EDITS, before_apply=EDITS, before_undo=EDITS)
def test_nothing_the_user_writes_is_ever_lost(base, work, before_apply, before_undo):
    with tempfile.TemporaryDirectory() as folder, mock.patch("os.fsync"):
        (source := Path(folder, "source")).mkdir()
        for edit in base:
            perform(source, *edit)
        run = Workspace.create(source, Path(folder, "state"))
        for edit in work:
            perform(run.root, *edit)
        result = run.checkpoint()
        for edits, act in ((before_apply, lambda: run.apply(result)), (before_undo, run.undo)):
            for operation, where, argument in edits:
                perform(source, operation, where, b"mine" if isinstance(argument, bytes) else argument)
            before = snapshot(source)
            report, after = act(), snapshot(source)
            assert all(after.get(path) == state for path, state in before.items() if state[1] == b"mine")
            assert not [notice for notice in report.conflicts if "just now" in notice.reason]
            touched = {path for path in before | after if before.get(path) != after.get(path)}
            files = {path for path in touched if any(t.get(path, [0, None])[1] is not None for t in (before, after))}
            assert files <= {change.path for change in report.written} <= touched
