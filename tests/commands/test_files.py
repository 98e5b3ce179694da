import os
from contextlib import closing

import pytest

from offline_agent.commands import Bench, EditFile, ListFiles, ReadFile, WriteFile
from offline_agent.workspace import Workspace


@pytest.fixture
def bench(folder, tmp_path):
    (folder / "run.sh").write_text("echo one\n")
    (folder / "run.sh").chmod(0o755)
    with closing(Workspace.create(folder, tmp_path / "state")) as workspace:
        yield Bench(workspace, sandbox=None, timeout=1)


@pytest.mark.parametrize(
    "way", ["../../outside/secret", "{outside}/secret", "to_file", "to_folder/secret", "to_nothing"]
)
def test_no_path_leads_out_of_the_workspace(bench, tmp_path, way):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret").write_text("hidden")
    for name, target in {
        "to_file": outside / "secret",
        "to_folder": outside,
        "to_nothing": outside / "new",
    }.items():
        (bench.workspace.root / name).symlink_to(target)
    path = way.format(outside=outside)
    for command in (
        ReadFile(path=path),
        WriteFile(path=path, content="x"),
        EditFile(path=path, old="hidden", new="x"),
        ListFiles(path=os.path.dirname(path) or path),
    ):
        seen = command.run(bench)
        assert not seen.ok and "outside the folder" in seen.text
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"secret": "hidden"}


@pytest.mark.parametrize("path", ["pipe", ".", "nul\0", "n" * 300, "run.sh/below"])
def test_what_is_no_file_is_a_failure_for_the_model_to_read(bench, path):
    os.mkfifo(bench.workspace.root / "pipe")
    assert not ReadFile(path=path).run(bench).ok
    assert not WriteFile(path=path, content="x").run(bench).ok


def test_an_edit_keeps_the_mode(bench):
    assert EditFile(path="run.sh", old="one", new="two").run(bench).ok
    assert WriteFile(path="run.sh", content="echo three\n").run(bench).ok
    assert (bench.workspace.root / "run.sh").stat().st_mode & 0o777 == 0o755
