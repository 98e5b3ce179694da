import pytest

from offline_agent.workspace import Workspace
from tests.workspace.trees import listed, shell, snapshot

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
