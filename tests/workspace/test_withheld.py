import subprocess

import pytest

from tests.workspace.trees import listed, paths, shell, snapshot, step

COMMIT = "git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty"
REPOSITORY = {"lib/.git/HEAD": "ref\n", "lib/.git/objects/1": "x", "lib/code.py": "old\n"}


@pytest.mark.parametrize(
    ("line", "withheld"),
    [
        ("mkdir lib/.git/hooks; echo x > lib/.git/hooks/pre-commit", "lib/.git"),
        ("echo x > lib/.git/HEAD", "lib/.git"),
        ("rm -r lib/.git", "lib/.git"),
        ("chmod 700 lib/.git", "lib/.git"),
        ("echo 'gitdir: lib' > .git", ".git"),
        ("mkdir .GIT; echo x > .GIT/config", ".GIT"),
        ("mkfifo pipe", "pipe"),
        ("ln -s ../beside out", "out"),
        ('ln -s "$PWD/lib" out', "out"),
        ("ln -s up/../x lib/out", "lib/out"),
    ],
)
def test_what_may_not_be_applied_is_listed(start, line, withheld):
    run = start(REPOSITORY)
    old = snapshot(run.source)
    report = run.apply(step(run, line))
    assert (paths(report.withheld), report.written, report.conflicts) == ([withheld], [], [])
    assert snapshot(run.source) == old


def test_names_that_only_look_like_git_are_applied(start):
    run = start({})
    report = run.apply(step(run, "mkdir .github x.git; touch .github/ci .gitignore x.git/a"))
    assert (len(report.written), report.withheld) == (3, [])


def test_an_unchanged_repository_moves_with_its_folder_and_back(start):
    run = start(REPOSITORY)
    old = snapshot(run.source)
    report = run.apply(step(run, "mv lib moved; echo new > moved/code.py"))
    assert (snapshot(run.source), report.withheld) == (snapshot(run.root), [])
    run.undo()
    assert snapshot(run.source) == old


@pytest.mark.parametrize("line", ["rm -r lib", "mv lib moved; echo x > moved/.git/HEAD"])
def test_a_repository_outlives_its_deleted_or_tampered_folder(start, line):
    run = start(REPOSITORY)
    repository = snapshot(run.source / "lib/.git")
    report = run.apply(step(run, line))
    assert {"lib", "lib/.git"} <= set(paths(report.withheld))
    assert snapshot(run.source / "lib/.git") == repository
    assert not (run.source / "moved/.git").exists()


def test_a_repository_that_changed_meanwhile_is_not_moved_in_part(start):
    run = start(REPOSITORY)
    run.apply(step(run, "mv lib moved"))
    shell(run.source, "echo commit > moved/.git/objects/2")
    repository = snapshot(run.source / "moved/.git")
    assert paths(run.undo().conflicts) == ["lib/.git", "moved/.git"]
    assert snapshot(run.source / "moved/.git") == repository
    assert not (run.source / "lib/.git").exists()


def test_commits_made_after_the_apply_survive_the_undo(start):
    run = start({"lib/code.py": "old\n"}, f"cd lib; git init -q; git add .; {COMMIT} -m first")
    run.apply(step(run, "echo new > lib/code.py"))
    shell(run.source / "lib", f"{COMMIT} -am second")
    assert listed(run.undo().written) == {"lib/code.py": "modified"}
    log = subprocess.check_output(["git", "log", "--format=%s"], cwd=run.source / "lib", text=True)
    assert log.split() == ["second", "first"]


def test_set_id_bits_are_never_applied_and_the_users_own_come_back(start):
    run = start({"tool": "x", "old": "x"}, "chmod 4755 old")
    before = snapshot(run.source)
    report = run.apply(step(run, "chmod 4755 tool; echo y > old"))
    assert paths(report.withheld) == ["tool"]
    assert {mode for mode, *_ in snapshot(run.source).values()} == {"0o100755"}
    run.undo()
    assert snapshot(run.source) == before


def test_the_users_own_outward_link_is_copied_as_text_and_may_move(start, tmp_path):
    (tmp_path / "outside").mkdir()
    run = start({"env/x": "x"}, f"ln -s '{tmp_path}/outside' env/link")
    assert run.apply(step(run, "mv env venv")).withheld == []
    assert (run.source / "venv/link").readlink() == tmp_path / "outside"


def test_excluded_and_skipped_files_are_never_deleted_or_overwritten(start):
    files = {"app/cache/big": "x", "app/code": "x", "app/a.log": "mine", "top/only": "x", "in/top/only": "x"}
    run = start(files, "mkfifo pipe", exclude=["cache/", "*.log", "./top/only"])
    assert (run.files(), paths(run.skipped)) == (["app/code", "in/top/only"], ["pipe"])
    report = run.apply(step(run, "rm -r app; echo y > top/only; echo y > pipe"))
    assert (report.written, paths(report.withheld)) == ([], ["app", "app/code", "pipe", "top/only"])
    report = run.apply(run.head, ["app"])
    assert (listed(report.written), paths(report.withheld)) == ({"app/code": "deleted"}, ["app"])
    assert all((run.source / name).read_text() == files[name] for name in files if name != "app/code")
