import errno
import json
import os
import sys
import tracemalloc
from contextlib import suppress

import pytest

from offline_agent.errors import UserError
from offline_agent.units import MIB
from offline_agent.workspace import Change, OutsideWorkspace, Workspace, disk, intake
from tests.workspace.trees import listed, paths, shell, snapshot, step, write

FILES = {"a.txt": "one\n", "sub/b.txt": "two\n"}


def test_equal_trees_have_equal_ids_whatever_their_times_and_history(start):
    run = start(FILES)
    assert step(run, "touch a.txt") == run.base == start(FILES).base != start({"a.txt": "other"}).base
    first = step(run, "echo x > new")
    assert step(run, "rm new") == run.base
    step(run, "echo y > new")
    assert step(run, "echo x > new; touch -t 200101010000 new") == first == run.head


def test_an_edit_in_the_same_instant_with_the_same_size_and_time_is_seen(start):
    run = start({"a": "00"})
    seen = {run.base}
    for number in range(1, 30):
        (run.root / "a").write_text(f"{number:02}")
        os.utime(run.root / "a", ns=(0, 0))
        seen.add(run.checkpoint())
    assert len(seen) == 30


def test_only_what_changed_is_read_or_rewritten(start, monkeypatch):
    run = start({str(number): str(number) for number in range(20)})
    read, digest_of = [], disk.digest_of
    monkeypatch.setattr(disk, "digest_of", lambda file: read.append(file) or digest_of(file))
    untouched, root = (run.root / "2").stat().st_ctime_ns, run.root.stat().st_ino
    step(run, "echo x > 1")
    run.restore(run.base)
    assert run.checkpoint() == run.base
    assert (len(read), (run.root / "2").stat().st_ctime_ns, run.root.stat().st_ino) == (1, untouched, root)


def test_times_are_copied_and_restored(start):
    run = start(FILES, "touch -t 200102030405 a.txt sub")
    step(run, "touch a.txt sub/new")
    run.restore(run.base)
    for name in ("a.txt", "sub"):
        assert (run.root / name).stat().st_mtime_ns == (run.source / name).stat().st_mtime_ns


def test_restore_separates_hard_links(start):
    run = start({"a": "same", "b": "same"})
    step(run, "ln -f a b")
    run.restore(run.base)
    assert listed(run.changes(step(run, "echo x >> a"))) == {"a": "modified"}


def test_restore_does_not_reach_through_a_link_that_replaced_a_folder(start, tmp_path):
    write(tmp_path, {"outside/b.txt": "precious"})
    run = start(FILES)
    shell(run.root, f"rm -r sub; ln -s '{tmp_path}/outside' sub")
    run.restore(run.base)
    assert snapshot(run.root) == snapshot(run.source)
    assert (tmp_path / "outside/b.txt").read_text() == "precious"


def test_folders_nested_past_the_longest_path_are_survived(start):
    run = start(FILES)
    here = os.open(run.root, os.O_RDONLY)
    for _ in range(1100):
        os.mkdir("deep", dir_fd=here)
        here, left = os.open("deep", os.O_RDONLY, dir_fd=here), here
        os.close(left)
    os.close(here)
    assert [change.kind for change in run.changes(run.checkpoint())] == ["special"]
    run.restore(run.base)
    assert snapshot(run.root) == snapshot(run.source)


def test_a_step_that_writes_too_much_is_refused_and_can_be_rolled_back(start):
    run = start(FILES)
    with (run.root / "sparse").open("wb") as file:
        file.truncate(intake.MAX_BYTES + 1)
    with pytest.raises(UserError, match="too much to keep"):
        run.checkpoint()
    run.restore(run.head)
    assert run.checkpoint() == run.base


def test_originals_survive_the_user_editing_their_folder_during_the_run(start):
    run = start(FILES)
    old = snapshot(run.source)
    shell(run.source, "echo user > a.txt; rm -r sub")
    step(run, "rm -r a.txt sub")
    run.restore(run.base)
    assert snapshot(run.root) == old


def test_changes_files_and_contents_of_any_checkpoint(start):
    run = start(FILES)
    first = step(run, "mkdir -p empty/inner full; echo x > full/x; ln -s a.txt link")
    second = step(run, "rm -r sub; echo new > a.txt")
    assert run.changes(first) == [
        Change("empty/inner", "added", "folder"),
        Change("full/x", "added"),
        Change("link", "added", "link"),
    ]
    assert listed(run.changes(second, first)) == {"a.txt": "modified", "sub/b.txt": "deleted"}
    assert (run.files(), run.files(run.base)) == (["a.txt", "full/x", "link"], sorted(FILES))
    for view in (run, Workspace.open(run.state)):
        assert (view.read(first, "a.txt"), view.read(second, "./a.txt")) == (b"one\n", b"new\n")
        with pytest.raises(FileNotFoundError):
            view.read(second, "sub/b.txt")
    with pytest.raises(UserError, match="no checkpoint"):
        run.restore("../workspace")


@pytest.mark.parametrize("killed", [False, True])
def test_close_keeps_only_what_changed_and_every_checkpoint_still_applies(start, killed):
    run = start(FILES | {"big": os.urandom(MIB)})
    trees = {step(run, line): snapshot(run.root) for line in ("echo 1 > a.txt", "echo 2 > a.txt; rm -r sub")}
    run.restore(run.base)
    (Workspace.open(run.state) if killed else run).close()
    run = Workspace.open(run.state)
    run.close()
    assert not run.root.exists()
    assert sum(path.stat().st_size for path in run.state.rglob("*") if path.is_file()) < 4000
    for checkpoint, tree in trees.items():
        assert "-one\n" in run.diff(checkpoint)
        run.apply(checkpoint)
        assert snapshot(run.source) == tree


def test_a_large_file_is_streamed(start):
    data = os.urandom(MIB + 1) * 48
    tracemalloc.start()
    try:
        run = start({"big": data})
        result = step(run, "echo more >> big")
        run.restore(run.base)
        run.diff(result)
        run.apply(result)
        run.undo()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 16 * MIB
    assert (run.root / "big").read_bytes() == (run.source / "big").read_bytes() == data


@pytest.mark.parametrize("same_disk", [True, False])
def test_large_files_compare_by_content_and_a_moved_one_is_not_stored(start, monkeypatch, same_disk):
    def refuse(*args):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    if not same_disk:
        monkeypatch.setattr(os, "copy_file_range", refuse, raising=False)
    files = {name: os.urandom(2 * intake.LARGE + 1) for name in ("a", "b", "c", "d")}
    run = start(files)
    assert step(run, "touch a") == run.base
    assert run.read(run.base, "b") == files["b"]
    shell(run.root, "rm d")
    run.restore(run.base)
    assert snapshot(run.root, times=True) == snapshot(run.source, times=True)
    result = step(run, "mv c moved")
    Workspace.open(run.state).close()
    assert not list((run.state / "objects").iterdir())
    assert "rename from c" in run.diff(result)


@pytest.mark.parametrize("size", [10, intake.LARGE + 1], ids=["packed", "large"])
def test_an_original_damaged_during_the_run_never_costs_the_user_their_file(start, size):
    run = start({"a": b"x" * size})
    (stored,) = (path for path in (run.state / "originals").iterdir() if path.stat().st_size == size)
    stored.write_bytes(b"y" * size)
    result = step(run, "echo new > a")
    with suppress(UserError):
        assert paths(run.apply(result).conflicts) == ["a"]
    assert (run.source / "a").read_bytes() == b"x" * size


@pytest.mark.skipif(sys.platform != "linux", reason="macOS allows only UTF-8 names")
def test_a_name_that_is_not_utf8_round_trips(start):
    name = os.fsdecode(b"caf\xe9")
    run = start({name: "x"})
    (run.root / name).rename(run.root / f"{name}2")
    result = run.checkpoint()
    Workspace.open(run.state).apply(result)
    assert os.listdir(os.fsencode(run.source)) == [b"caf\xe92"]
    assert 'rename to "caf\\3512"' in run.diff(result)


def test_newer_and_damaged_records_are_refused(start):
    run = start(FILES)
    result = step(run, "rm a.txt")
    record = run.state / "checkpoints" / result
    record.write_text(record.read_text().replace("a.txt", "b.txt"))
    with pytest.raises(UserError, match="damaged"):
        Workspace.open(run.state).apply(result)
    (run.state / "workspace").write_text(json.dumps({"version": disk.VERSION + 1}))
    with pytest.raises(UserError, match="newer"):
        Workspace.open(run.state)


LINKS = "ln -s sub in; ln -s /workspace/sub abs; ln -s .. up; ln -s ../../beside sub/out; ln -s loop loop"


def test_paths_inside_resolve_as_in_the_sandbox(start):
    run = start(FILES, LINKS)
    for path in ("sub/x", "./sub//x", "/workspace/sub/x", "in/x", "abs/x", "new/../sub/x"):
        assert run.resolve(path) == run.root / "sub/x"
    assert run.resolve("") == run.resolve("/workspace") == run.resolve("in/..") == run.root


def test_paths_that_lead_out_are_refused(start):
    run = start(FILES, LINKS)
    outside = (
        "..",
        "../head",
        "/",
        "/workspaces/x",
        "/workspace/../x",
        "up/head",
        "in/out/x",
        str(run.source),
    )
    for path in (*outside, "loop", "a\0b", "\ud800"):
        with pytest.raises(OutsideWorkspace):
            run.resolve(path)
