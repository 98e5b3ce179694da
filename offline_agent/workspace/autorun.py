"""Files that other programs run without being asked. Once applied, their code is outside the sandbox."""

import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from offline_agent.workspace.entries import Delta, Notice, TreeEntry, differing
from offline_agent.workspace.moves import find_moves
from offline_agent.workspace.paths import git_root, lineage, name_of, parent_of

_HOOK = "git runs it as a hook"
_GIT_SECONDS = 5
# The end of a path, in any letter case. `*` stands for part of one name, and `**` for the rest of the path.
_KNOWN = {
    _HOOK: """.husky/** .githooks/** .git-hooks/** pre-commit post-commit prepare-commit-msg commit-msg pre-merge-commit
        post-merge pre-push pre-rebase post-rewrite post-checkout pre-receive post-receive post-update""",
    "it names commands for git to run": """.gitconfig .config/git/config .gitmodules .pre-commit-config.y*ml
        lefthook*.y*ml .lefthook*.y*ml .huskyrc* .lintstagedrc*""",
    "a shell runs it when it starts or enters the folder": """.bashrc bashrc .bash_profile bash_profile .bash_login
        .bash_logout .bash_aliases .profile .zshrc zshrc .zshenv .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .login
        config.fish fish/conf.d/** *profile.ps1 profile.d/** .bashrc.d/** .envrc mise.toml .mise.toml""",
    "a CI service runs it after a push": """.github/workflows/** .github/actions/** .gitea/workflows/**
        .forgejo/workflows/** .gitlab-ci.yml .gitlab/ci/** .circleci/** .buildkite/** .ci/** jenkinsfile .travis.yml
        azure-pipelines.y*ml bitbucket-pipelines.yml .drone.yml .woodpecker.y*ml .woodpecker/** *appveyor.yml
        cloudbuild.y*ml buildspec.y*ml .cirrus.yml""",
    "an editor may run what it names when it opens the folder": """.vscode/tasks.json .vscode/settings.json
        .vscode/mcp.json *.code-workspace .devcontainer/** .devcontainer.json .idea/workspace.xml .idea/*tasks.xml
        .vimrc .exrc .nvimrc .nvim.lua .emacs .dir-locals.el .mcp.json""",
    "the system starts it at login or on a schedule": """autostart/*.desktop systemd/**.service systemd/**.timer
        launchagents/*.plist launchdaemons/*.plist crontab cron.d/** cron.hourly/** cron.daily/** cron.weekly/**
        cron.monthly/** rc.local .xinitrc .xprofile .xsession .ssh/rc autorun.inf""",
    "Python, R, MATLAB or Excel runs it when it starts": """sitecustomize.py usercustomize.py site-packages/*.pth
        .pythonrc* .rprofile startup.m xlstart/**""",
    "pytest runs it before any test": "conftest.py",
}
_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")


def flagged(delta: Delta, source: Path, read: Callable[[TreeEntry, str], bytes]) -> list[Notice]:
    """Those that the changes add, move or alter, each with what would run it."""
    hooks_of = cache(lambda folder: frozenset(_hook_places(source, folder)))
    notices, moves = [], find_moves(delta)
    for path, (before, after) in sorted(differing(delta).items()):
        if not after or after.kind not in ("file", "link") or git_root(path):
            continue
        reason = next((reason for reason, pattern in _patterns() if pattern.search(f"/{path}")), None)
        hooks = {place for folder in (*lineage(parent_of(path)), "") for place in hooks_of(folder)}
        if not hooks.isdisjoint(f"{source}/{above}" for above in lineage(path)):
            reason = _HOOK
        elif name_of(path) == "package.json" and path not in moves:
            old, new = (_install_scripts(read(entry, path)) if entry else set() for entry in (before, after))
            reason = "npm runs its new install script" if new - old else reason
        if reason:
            notices.append(Notice(path, reason))
    return notices


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    def translated(glob: str) -> str:
        return re.escape(glob).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")

    ends = {reason: "|".join(map(translated, globs.split())) for reason, globs in _KNOWN.items()}
    return [(reason, re.compile(rf"/(?:{end})\Z", re.IGNORECASE | re.DOTALL)) for reason, end in ends.items()]


def _hook_places(source: Path, folder: str) -> Iterator[str]:
    """The hooks of the repository that starts at this folder, or for the top one, that it lies in, with links followed.

    Git is asked, since `core.hooksPath` may come from any of several files.
    """
    if folder and not os.path.lexists(source / folder / ".git"):
        return
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    with suppress(OSError, subprocess.SubprocessError):  # without git or a repository, no hook runs
        said = subprocess.check_output(
            ["git", "rev-parse", "--git-path", "hooks"],
            cwd=source / folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_GIT_SECONDS,
        )
        hooks = os.path.realpath(source / folder / os.fsdecode(said).removesuffix("\n"))
        yield hooks
        yield from (os.path.realpath(f"{hooks}/{name}") for name in os.listdir(hooks))


def _install_scripts(package: bytes) -> set[tuple[str, str]]:
    try:
        scripts = json.loads(package)["scripts"]
        return {(name, str(scripts[name])) for name in _INSTALL_SCRIPTS if name in scripts}
    except (ValueError, LookupError, TypeError, RecursionError):
        return set()
