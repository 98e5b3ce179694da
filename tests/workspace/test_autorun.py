import pytest

from offline_agent.workspace import Workspace
from tests.workspace.trees import paths, shell, step, write

RUN_BY_THEMSELVES = [
    ".github/workflows/test.yml",
    "Jenkinsfile",
    "home/.zshrc",
    "app/.envrc",
    ".husky/_/run",
    ".vscode/tasks.json",
    ".config/systemd/user/backup.timer",
    "env/lib/site-packages/extra.pth",
]
DO_NOT = ["run.sh", "workflows/test.yml", "notes.zshrc", "docs/pre-commit.md", "weights.pth", ".git/hooks/post-merge"]


def test_files_that_run_by_themselves_are_flagged_and_their_lookalikes_are_not(start):
    run = start({".bashrc": "untouched", ".profile": "deleted"})
    write(run.root, dict.fromkeys(RUN_BY_THEMSELVES + DO_NOT, "x"))
    assert paths(run.flagged(step(run, "rm .profile"))) == sorted(RUN_BY_THEMSELVES)


@pytest.mark.parametrize(
    "prepare",
    [
        "git init -q; git config core.hooksPath lib/tools",
        'git init -q; git config core.hooksPath "$PWD/lib/tools/"',
        "git init -q lib; git -C lib config core.hooksPath ./tools",
        "git init -q; git config include.path ../shared; printf '[core]\\nhooksPath=lib/tools\\n' > shared",
        "git init -q; rm -rf .git/hooks; ln -s ../lib/tools .git/hooks",
        "git init -q; mkdir -p .git/hooks; ln -s ../../lib/tools/check .git/hooks/pre-push",
    ],
)
def test_a_hook_is_flagged_wherever_git_looks_for_it(start, prepare):
    run = start({"lib/code.py": ""}, prepare)
    result = step(run, "mkdir lib/tools; touch lib/tools/check lib/toolset; chmod +x lib/tools/check lib/toolset")
    assert paths(run.flagged(result)) == ["lib/tools/check"]


def test_the_repository_may_lie_above_the_folder(tmp_path):
    shell(tmp_path, "git init -q top; cd top; git config core.hooksPath part/tools; mkdir -p part/tools")
    run = Workspace.create(tmp_path / "top/part", tmp_path / "state")
    assert paths(run.flagged(step(run, "touch tools/check other"))) == ["tools/check"]


@pytest.mark.parametrize(
    ("package", "flagged"),
    [('{"scripts": {"prepare": "new"}}', True), ('{"scripts": {"prepare": "old", "test": "x"}}', False), ("[", False)],
)
def test_a_package_is_flagged_only_for_a_new_install_script(start, package, flagged):
    run = start({"package.json": '{"scripts": {"prepare": "old"}}'})
    write(run.root, {"package.json": package})
    assert bool(run.flagged(run.checkpoint())) == flagged
