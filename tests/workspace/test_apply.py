import errno
import os
import threading

import pytest

from offline_agent.errors import UserError
from offline_agent.workspace import Change, Report, Workspace, disk, journal, remove_tree, user_folder
from tests.workspace.trees import listed, paths, shell, snapshot, step, write

FILES = {"a.txt": "one\n", "b.txt": "two\n", "sub/c.txt": "three\n", "sub/deep/d.bin": b"\0\1\2"}
SHELL_WORK = {
    "edit": "echo more >> a.txt",
    "delete": "rm -r sub",
    "move": "mv sub other; mv a.txt other/deep/",
    "chmod": "chmod 755 a.txt; chmod 700 sub",
    "link": "ln -s sub/c.txt link; rm b.txt; ln -s a.txt b.txt",
    "hard link": "ln a.txt twin",
    "empty folders": "mkdir -p x/y; rm sub/deep/d.bin",
    "file becomes folder": "rm a.txt; mkdir a.txt; echo x > a.txt/x",
    "folder becomes file": "rm -r sub; echo x > sub",
    "folder becomes link": "mv sub real; ln -s real sub",
    "swap": "mv a.txt t; mv b.txt a.txt; mv t b.txt",
    "case only": "mv a.txt A.TXT",
    "odd names": "echo x > 'new\nline'; echo y > ./-rf; echo z > 'é \"*'; echo w > $(printf '%0255d' 0)",
    "same size and time": "cp -p a.txt t; echo eno > a.txt; touch -r t a.txt; rm t",
}


@pytest.mark.parametrize("line", SHELL_WORK.values(), ids=SHELL_WORK)
def test_whatever_a_shell_did_is_restored_applied_undone_and_redone(start, line):
    run = start(FILES)
    old = snapshot(run.source, times=True)
    shell(run.root, line)
    new, result = snapshot(run.root), run.checkpoint()
    assert result != run.base
    run.restore(run.base)
    assert snapshot(run.root, times=True) == old == snapshot(run.source, times=True)
    run.restore(result)
    assert snapshot(run.root) == new
    run.close()

    run = Workspace.open(run.state)
    for _ in range(2):
        report = run.apply(result)
        assert (listed(report.written), report.conflicts, report.withheld) == (
            listed(run.changes(result)),
            [],
            [],
        )
        assert (snapshot(run.source), run.applied) == (new, result)
        assert run.undo().conflicts == []
        assert (snapshot(run.source, times=True), run.applied) == (old, None)


def test_undo_restores_an_ignored_binary_and_keeps_what_the_user_added(start):
    run = start({".gitignore": "*.bin\n", "model.bin": b"\0old"})
    run.apply(step(run, "echo new > model.bin; mkdir out; echo x > out/made"))
    write(run.source, {"mine.txt": "mine", "out/also mine": "mine"})
    report = run.undo()
    assert paths(report.conflicts) == ["out"]
    assert set(snapshot(run.source)) == {".gitignore", "model.bin", "mine.txt", "out", "out/also mine"}
    assert (run.source / "model.bin").read_bytes() == b"\0old"


@pytest.mark.parametrize(
    ("work", "meanwhile", "conflicts"),
    [
        ("echo run > a.txt", "echo user > a.txt", ["a.txt"]),
        ("echo run > a.txt", "cp -p a.txt t; echo eno > a.txt; touch -r t a.txt; rm t", ["a.txt"]),
        ("echo run > a.txt", "rm a.txt", ["a.txt"]),
        ("echo run > a.txt", "rm a.txt; mkfifo a.txt", ["a.txt"]),
        ("rm a.txt", "echo user > a.txt", ["a.txt"]),
        ("echo run > new", "echo user > new", ["new"]),
        ("chmod 755 a.txt", "chmod 600 a.txt", ["a.txt"]),
        ("echo run > sub/new", "rm -r sub", ["sub/new"]),
        ("mkdir new; echo run > new/x", "echo user > new", ["new", "new/x"]),
        ("echo run > sub/new; echo run > sub/c.txt", "mv sub real; ln -s real sub", ["sub/c.txt", "sub/new"]),
        ("mv a.txt new", "echo user > new", ["a.txt", "new"]),
    ],
)
def test_what_the_user_changed_meanwhile_is_kept_and_the_rest_is_applied(start, work, meanwhile, conflicts):
    run = start(FILES)
    result = step(run, f"{work}; echo x > unrelated")
    shell(run.source, meanwhile)
    theirs = snapshot(run.source)
    report = run.apply(result)
    assert (paths(report.conflicts), listed(report.written)) == (conflicts, {"unrelated": "added"})
    assert run.undo().conflicts == []
    assert snapshot(run.source) == theirs


def test_undo_keeps_a_later_edit_and_works_once_that_is_taken_back(start):
    run = start(FILES)
    result = step(run, "echo run > a.txt; echo run > b.txt")
    run.apply(result)
    write(run.source, {"a.txt": "user\n"})
    assert paths(run.undo().conflicts) == ["a.txt"]
    assert ((run.source / "a.txt").read_text(), run.applied) == ("user\n", result)
    write(run.source, {"a.txt": "run\n"})
    assert listed(run.undo().written) == {"a.txt": "modified"}
    assert ((run.source / "a.txt").read_text(), run.applied) == ("one\n", None)


def test_a_change_that_the_user_made_first_is_not_ours_to_undo(start):
    run = start(FILES)
    result = step(run, "echo same > new; echo same > a.txt")
    shell(run.source, "echo same > new; echo same > a.txt")
    theirs = snapshot(run.source)
    assert run.apply(result) == run.undo() == Report()
    assert snapshot(run.source) == theirs


def test_an_edit_during_the_apply_is_kept(start, monkeypatch):
    run = start(FILES)
    result = step(run, "echo run > a.txt; echo run > b.txt")
    before, create = snapshot(run.source), user_folder.UserFolder.create

    def create_while_the_user_saves(*args, **options):
        write(run.source, {"b.txt": "user"})
        create(*args, **options)

    monkeypatch.setattr(user_folder.UserFolder, "create", create_while_the_user_saves)
    report = run.apply(result)
    assert (paths(report.conflicts), report.written, run.applied) == (["b.txt"], [], None)
    assert snapshot(run.source) == before | {"b.txt": (before["b.txt"][0], b"user", None)}


def test_the_users_mode_stays_unless_the_run_changed_it(start):
    run = start({"tool.sh": "old", "secret": "old"}, "chmod 755 tool.sh")
    result = step(run, "echo new > tool.sh; echo new > secret")
    (run.source / "secret").chmod(0o600)
    for act in (lambda: run.apply(result), run.undo):
        assert len(act().written) == 2
        assert [mode for _, (mode, *_) in sorted(snapshot(run.source).items())] == ["0o100600", "0o100755"]


def test_a_renamed_file_keeps_its_time(start):
    run = start({"photo.jpg": "x"}, "touch -t 200102030405 photo.jpg")
    taken = (run.source / "photo.jpg").stat().st_mtime_ns
    run.apply(step(run, "mkdir 2001; mv photo.jpg 2001/"))
    assert (run.source / "2001/photo.jpg").stat().st_mtime_ns == taken


@pytest.mark.parametrize("typed", ["Caf\u00e9/Menu", "Cafe\u0301/Menu", "CAF\u00c9/menu", "caf\u00e9"])
def test_a_path_may_be_named_in_any_case_and_unicode_form(start, typed):
    run = start({"Cafe\u0301/Menu": "old", "other": "old"})
    result = step(run, "echo new | tee */Menu other")
    assert (
        listed(run.apply(result, [typed]).written)
        == listed(run.undo([typed]).written)
        == {"Cafe\u0301/Menu": "modified"}
    )


def test_the_exact_name_wins_and_a_name_that_could_be_two_names_both(start):
    run = start({"old": "x"})
    result = step(run, "echo 1 > ab; echo 2 > AB; mv old OLD")
    with pytest.raises(UserError, match="Ab could be AB or ab"):
        run.apply(result, ["Ab"])
    assert listed(run.apply(result, ["ab", "Old"]).written) == {"ab": "added", "old": "deleted", "OLD": "added"}


def test_a_disk_that_takes_two_names_for_one_is_told_which(start, monkeypatch):
    run = start({"report": "mine"})
    result = step(run, "echo new > REPORT")
    monkeypatch.setattr(user_folder, "name_of", lambda path: path.rpartition("/")[2].lower())
    (conflict,) = run.apply(result).conflicts
    assert conflict.path == "REPORT" and "that of report" in conflict.reason and os.listdir(run.source) == ["report"]


@pytest.mark.parametrize("obstacle", ["echo mine > b.txt", "ln b.txt ../backup"], ids=["conflict", "withheld"])
def test_deletions_wait_for_the_rest(start, obstacle):
    run = start(FILES)
    result = step(run, "cat a.txt sub/c.txt >> b.txt; rm -r a.txt sub/c.txt; mv sub/deep/d.bin .; touch new")
    shell(run.source, obstacle)
    report = run.apply(result)
    assert paths(report.conflicts + report.withheld) == ["a.txt", "b.txt", "sub/c.txt"]
    assert listed(report.written) == {"d.bin": "added", "new": "added", "sub/deep/d.bin": "deleted"}
    shell(run.source, "rm b.txt; echo two > b.txt")
    assert not run.apply(result).conflicts and snapshot(run.source) == snapshot(run.root)


def test_a_run_is_undone_although_the_user_has_taken_a_folder_of_it_into_use(start):
    run = start(FILES)
    result = step(run, "mkdir -p 2024/03; mv a.txt 2024/03")
    run.apply(result)
    write(run.source, {"2024/03/mine": "kept"})
    assert paths(run.undo().conflicts) == ["2024/03"]
    assert (run.applied, run.undone, (run.source / "2024/03/mine").exists()) == (None, True, True)
    assert not run.apply(result).conflicts and (run.source / "2024/03/a.txt").exists()


def test_rows_stay_in_their_file_until_the_one_that_they_moved_to_is_written(start):
    run = start({"open.csv": "1\n2\n", "paid.csv": "0\n", "log": ""})
    result = step(run, "tail -n1 open.csv >> paid.csv; echo 1 > open.csv; echo done > log")
    write(run.source, {"paid.csv": "0\n9\n"})
    report = run.apply(result)
    assert (paths(report.conflicts), listed(report.written)) == (["open.csv", "paid.csv"], {"log": "modified"})
    assert listed(run.apply(result, ["open.csv"]).written) == {"open.csv": "modified"}


def test_an_undo_leaves_moved_rows_where_they_are_while_they_cannot_go_back(start):
    run = start({"open.csv": "1\n2\n", "paid.csv": "0\n"})
    run.apply(step(run, "tail -n1 open.csv >> paid.csv; echo 1 > open.csv"))
    write(run.source, {"open.csv": "1\n3\n"})
    assert paths(run.undo().conflicts) == ["open.csv", "paid.csv"]
    assert (run.source / "paid.csv").read_text() == "0\n2\n"


def test_an_undo_keeps_a_merge_whose_input_cannot_come_back(start):
    run = start(FILES)
    run.apply(step(run, "cat a.txt b.txt > all; rm a.txt b.txt"))
    write(run.source, {"a.txt": "another"})
    report = run.undo()
    assert (paths(report.conflicts), listed(report.written)) == (["a.txt", "all"], {"b.txt": "added"})


def test_some_files_can_be_applied_and_undone_alone(start):
    run = start(FILES)
    old = snapshot(run.source)
    result = step(run, "echo run > a.txt; rm -r sub; mkdir -p x/y; echo 1 > x/y/1; echo 2 > x/y/2")
    assert run.apply(result, ["./x/y/1"]) == Report([Change("x/y/1", "added")])
    assert run.undo([f"{run.source}/x/y/1"]) == Report([Change("x/y/1", "deleted")])
    assert snapshot(run.source) == old
    assert run.apply(result, ["sub/deep/"]) == Report([Change("sub/deep/d.bin", "deleted")])
    assert set(listed(run.apply(result).written)) == {"a.txt", "sub/c.txt", "x/y/1", "x/y/2"}
    assert snapshot(run.source) == snapshot(run.root)
    with pytest.raises(UserError, match="no change at b"):
        run.undo(["a.txt", "b.txt"])


def test_applying_another_checkpoint_moves_the_folder_between_them(start):
    run = start(FILES)
    first, tree = step(run, "echo 1 > a.txt; echo 1 > one"), snapshot(run.root)
    run.apply(step(run, "echo 2 > a.txt; echo 2 > b.txt; rm one"))
    run.close()
    assert listed(run.apply(first).written) == {"a.txt": "modified", "b.txt": "modified", "one": "added"}
    assert (snapshot(run.source), run.applied) == (tree, first)


@pytest.mark.parametrize("victim", [b"one\n", b"run\n"], ids=["original", "result"])
@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_bytes(b"bad\n")], ids=["lost", "altered"])
def test_a_damaged_object_is_found_before_anything_is_written(start, victim, damage):
    run = start(FILES)
    result = step(run, "echo fine > 0.txt; echo run > a.txt")
    run.close()
    damage(next(path for path in (run.state / "objects").iterdir() if path.read_bytes() == victim))
    untouched = run.source.stat().st_mtime_ns
    with pytest.raises(UserError, match=r"a\.txt is missing or damaged"):
        run.apply(result)
    assert run.source.stat().st_mtime_ns == untouched
    assert listed(run.apply(result, ["0.txt"]).written) == {"0.txt": "added"}


def test_a_folder_that_was_moved_away_is_explained(start, tmp_path):
    run = start(FILES)
    result = step(run, "rm a.txt")
    run.source.rename(tmp_path / "elsewhere")
    with pytest.raises(UserError, match="no longer there"):
        run.apply(result)


def test_two_runs_on_one_folder_take_turns_and_keep_each_others_work(start, tmp_path):
    first = start(FILES)
    second = Workspace.create(first.source, tmp_path / "second")
    step(first, "echo 1 > a.txt; echo 1 > one")
    step(second, "echo 2 > a.txt; echo 2 > two")
    reports = []
    threads = [threading.Thread(target=lambda r=run: reports.append(r.apply(r.head))) for run in (first, second)]
    with journal.exclusive():
        for thread in threads:
            thread.start()
        threads[0].join(0.1)
        assert reports == []
    for thread in threads:
        thread.join()
    assert sorted(paths(report.conflicts) for report in reports) == [[], ["a.txt"]]
    first.undo()
    remove_tree(first.state)
    assert "two" in listed(second.undo().written)
    assert (second.source / "a.txt").read_text() == "one\n"


def test_a_file_system_without_hard_links_works(start, monkeypatch):
    def refuse(*args, **options):
        raise OSError(errno.EPERM, "Operation not permitted")

    run = start(FILES)
    monkeypatch.setattr(os, "link", refuse)
    run.apply(step(run, "echo run > a.txt"))
    assert snapshot(run.source) == snapshot(run.root)


def test_many_files_are_applied_with_one_flush(start):
    run = start({f"in/{number}": str(number) for number in range(disk.FLUSH_SINGLY + 1)})
    run.apply(step(run, "mv in out"))
    assert snapshot(run.source) == snapshot(run.root)
