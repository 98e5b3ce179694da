"""A file is more than its bytes: moves and edits keep its inode, owner, attributes, ACL and other names."""

import os
import struct
import sys

import pytest

from offline_agent.errors import UserError
from offline_agent.units import MIB
from offline_agent.workspace import Workspace, keeping
from tests.workspace.test_permissions import needs_root
from tests.workspace.trees import attributes, identities, listed, paths, shell, snapshot, step, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Python has extended attributes only on Linux")
FILES = {"1": "one", "2": "two", "big": b"x" * (MIB + 1), "scans/a": "", "scans/b": ""}
ACL = "system.posix_acl_access"
# Version 2, then (tag, rights, id): the owner and user 1234 may write, within the mask; the group and others may not.
DENIES_GROUP = struct.pack("<I", 2) + b"".join(
    struct.pack("<HHi", *rule) for rule in [(1, 6, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
)


@pytest.fixture
def tagged(start):
    """A closed run of these shell lines, on files that each have an attribute of their own."""

    def make(*lines, prepare="true"):
        run = start(FILES, f"touch -t 200102030405 scans/*; {prepare}")
        for path in run.source.rglob("*"):
            os.setxattr(path, "user.item", path.name.encode())
        for line in lines:
            step(run, line)
        run.close()
        return Workspace.open(run.state)

    return make


@pytest.mark.parametrize(
    ("lines", "went"),
    [
        (["mv big huge", "mkdir x; mv huge x/"], {"big": "x/huge"}),
        (["mv scans/a z; mv scans/b y"], {"scans/a": "z", "scans/b": "y"}),
        (["mv scans papers"], {"scans": "papers", "scans/a": "papers/a", "scans/b": "papers/b"}),
        (["mv 2 3; mv 1 2"], {"1": "2", "2": "3"}),
        (["mv 1 t; mv 2 1; mv t 2"], {"1": "2", "2": "1"}),
        (["mv 1 t; mkdir 1; mv t 1/1"], {"1": "1/1"}),
    ],
)
def test_a_move_is_applied_and_undone_as_a_rename_with_no_copy_kept(tagged, lines, went):
    run = tagged(*lines, prepare="ln 1 ../backup")
    before = identities(run.source)
    assert not run.apply(run.head).conflicts
    after = identities(run.source)
    assert {old: after[new] for old, new in went.items()} == {old: before[old] for old in went}
    assert not run.undo().conflicts and identities(run.source) == before
    assert not list((run.state / "objects").iterdir())


def test_a_moved_file_is_read_from_the_folder(tagged):
    run = tagged("mv 1 x")
    assert run.read(run.head, "x") == b"one"
    run.apply(run.head)
    assert run.read(run.base, "1") == b"one"
    write(run.source, {"x": "edited"})
    with pytest.raises(UserError, match="kept no copy"):
        run.read(run.head, "x")


@pytest.mark.parametrize("meanwhile", ["echo mine > 1", "rm 1", "echo mine > 3"])
def test_no_part_of_a_renumbering_is_made_if_one_file_cannot_move(tagged, meanwhile):
    run = tagged("mv 2 3; mv 1 2")
    shell(run.source, meanwhile)
    theirs, report = snapshot(run.source), run.apply(run.head)
    assert "2" in paths(report.conflicts) and not report.written and snapshot(run.source) == theirs


def test_an_undo_leaves_a_moved_file_that_was_edited_since_and_moves_the_others_back(tagged):
    run = tagged("mkdir x; mv 1 2 x")
    run.apply(run.head)
    write(run.source, {"x/1": "edited"})
    report = run.undo()
    assert (paths(report.conflicts), listed(report.written)) == (["1", "x/1"], {"2": "added", "x/2": "deleted"})


@pytest.mark.parametrize("named", ["1", "x"])
def test_either_name_stands_for_the_whole_move(tagged, named):
    run = tagged("mv 1 x; mv 2 y")
    assert listed(run.apply(run.head, [named]).written) == {"1": "deleted", "x": "added"}


def test_a_move_to_another_disk_is_a_copy_with_the_attributes(tagged, monkeypatch):
    run = tagged("mv 1 x")
    monkeypatch.setattr(keeping, "_device", lambda folder, path: -1)
    run.apply(run.head)
    assert ((run.source / "x").read_text(), attributes(run.source / "x")) == ("one", {"user.item": b"1"})


@pytest.mark.parametrize(
    ("lines", "heirs"),
    [(["echo new > 1"], ["1"]), (["sed -i.bak s/one/new/ 1"], ["1", "1.bak"]), (["mv 1 x; echo new > x"], ["x"])],
)
def test_an_edit_keeps_the_attributes_and_the_acl(tagged, lines, heirs):
    run = tagged(*lines, prepare="chmod 660 1")
    os.setxattr(run.source / "1", ACL, DENIES_GROUP)
    before = attributes(run.source / "1")
    assert not run.apply(run.head).conflicts
    assert [attributes(run.source / name) for name in heirs] == [before] * len(heirs)
    assert not run.undo().conflicts
    assert ((run.source / "1").read_text(), attributes(run.source / "1")) == ("one", before)


def test_a_new_file_takes_nothing_from_one_that_was_deleted_just_before(tagged):
    run = tagged("rm 1; echo new > x")
    run.apply(run.head)
    assert attributes(run.source / "x") == {}


def test_a_file_with_other_names_is_not_both_moved_and_edited(tagged):
    run = tagged("mv 1 x; echo new > x", prepare="ln 1 twin")
    before = identities(run.source)
    assert paths(run.apply(run.head).withheld) == ["1", "x"] and identities(run.source) == before


def test_an_edit_takes_no_acl_from_its_folder(tagged):
    run = tagged("echo new > 1")
    os.setxattr(run.source, "system.posix_acl_default", DENIES_GROUP)
    run.apply(run.head)
    assert ACL not in attributes(run.source / "1")


@pytest.mark.parametrize("line", ["rm -r 1 scans", "mv 2 1"])
def test_an_undo_brings_back_the_attributes_of_what_was_deleted(tagged, line):
    run = tagged(line)
    before = {path: rest for path, (_, *rest) in identities(run.source).items()}
    run.apply(run.head)
    run.undo()
    assert {path: rest for path, (_, *rest) in identities(run.source).items()} == before


@pytest.mark.parametrize("other", ["../backup", "twin"])
def test_an_edit_of_one_name_of_several_is_withheld(tagged, other):
    run = tagged("echo new > 1", prepare=f"ln 1 {other}")
    before, (notice,) = identities(run.source), run.apply(run.head).withheld
    assert (notice.path, "hard link" in notice.reason) == ("1", True)
    assert identities(run.source) == before and (run.source / other).read_text() == "one"


def test_the_same_edit_of_every_name_keeps_them_one_file(tagged):
    run = tagged("sed -i s/one/new/ 1 twin", prepare="ln 1 twin")
    before = identities(run.source)
    for act, text in ((lambda: run.apply(run.head), "new"), (run.undo, "one")):
        assert listed(act().written) == {"1": "modified", "twin": "modified"}
        assert identities(run.source) == before and (run.source / "twin").read_text() == text


@needs_root
def test_a_colleagues_file_stays_theirs(unprivileged):
    source = unprivileged.folder / "source"
    write(source, {"shared": "old", "closed": "old", "photo": "x"})
    shell(source, "chmod 777 .; chmod 666 shared; chown 1234 *")
    before = identities(source)

    def test(folder):
        run = Workspace.create(source, folder / "state")
        report = run.apply(step(run, "echo new | tee shared closed; mv photo moved"))
        assert paths(report.withheld) == ["closed"] and (source / "shared").read_text() == "new\n"
        assert sorted(identities(source).values()) == sorted(before.values())
        assert not run.undo().conflicts and (source / "shared").read_text() == "old"

    unprivileged(test)
    assert identities(source) == before


def test_where_attributes_cannot_be_read_the_file_itself_is_rewritten(unprivileged, monkeypatch):
    monkeypatch.setattr("offline_agent.workspace.user_folder.read_attributes", lambda file: None)

    def test(folder):
        write(folder / "source", {"a": "old"})
        (folder / "source/a").chmod(0o444)
        run, before = Workspace.create(folder / "source", folder / "state"), identities(folder / "source")
        run.apply(step(run, "sed -i s/old/new/ a"))
        assert identities(run.source) == before and snapshot(run.source) == snapshot(run.root)

    unprivileged(test)
