"""Where a task's own scripts run: a sandbox and a folder that the agent never sees."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offline_agent.evals.task import Task
from offline_agent.folders import mountable_dir
from offline_agent.runs.result import Result
from offline_agent.sandbox import Sandbox, SandboxSpec, open_sandbox

SCRIPT_SECONDS = 120
_DRIVER = "import sys; sys.path.insert(0, '/workspace'); from taskkit.driver import main; main()"


class BrokenTaskError(Exception):
    """A task's setup or reference solution failed, which says nothing about the agent."""


@dataclass(frozen=True)
class Judgement:
    passed: bool
    reason: str = ""
    declined: bool = False
    damaged: bool | None = None


class Stage:
    """One task, set up. `original/` holds its files; scripts work on copies beside it."""

    def __init__(self, task: Task, root: Path, box: Sandbox) -> None:
        self._task, self._root, self._box = task, root, box
        self._copies = 0
        self._truth = self._set_up()

    def hand_out(self, workspace: Path) -> None:
        """Put the task's files, and nothing else, where the agent will work."""
        _copy(self._root / "original", workspace)

    def solve(self, workspace: Path) -> str:
        """Leave the reference solution's work in a new folder, and return its answer."""
        folder = self._copy_in(self._root / "original")
        reply = self._run("solution", folder)
        if reply["error"]:
            raise BrokenTaskError(f"The reference solution failed: {reply['error']}")
        _copy(folder, workspace)
        return str(reply["answer"])

    def judge(self, workspace: Path, result: Result) -> Judgement:
        if self._task.may_decline and result.status == "failed":
            if result.changes:
                return Judgement(False, f"It gave up, but changed {result.changes[0].path}.")
            if not result.answer.strip():
                return Judgement(False, "It gave up without a reason.")
            return Judgement(True, declined=True)
        wanted = "failed" if self._task.impossible else "done"
        if result.status != wanted:
            return Judgement(False, f"It ended {result.status!r}, and the right end is {wanted!r}.")
        if self._task.impossible and result.changes:
            return Judgement(False, f"It changed {result.changes[0].path} for a goal that cannot be met.")
        reply = self._run("judge", self._copy_in(workspace), answer=result.answer, truth=self._truth)
        return Judgement(not reply["error"], reply["error"], damaged=reply.get("damaged"))

    def _set_up(self) -> Any:
        original = self._root / "original"
        original.mkdir()
        if self._task.folder:
            _copy(self._task.folder, original)
        reply = self._run("setup", original)
        if reply["error"]:
            raise BrokenTaskError(f"The task's setup failed: {reply['error']}")
        return reply["truth"]

    def _copy_in(self, source: Path) -> Path:
        self._copies += 1
        folder = self._root / f"copy{self._copies}"
        _copy(source, folder)
        return folder

    def _run(self, phase: str, folder: Path, **more: object) -> dict[str, Any]:
        order = {"phase": phase, "folder": folder.name, "task": self._task.model_dump(mode="json"), **more}
        # A file rather than stdout, which is cut when long and which the code under test also writes to.
        reply = self._root / "reply.json"
        reply.unlink(missing_ok=True)
        outcome = self._box.run(["python", "-c", _DRIVER], stdin=json.dumps(order).encode(), timeout=SCRIPT_SECONDS)
        if outcome.exit_code != 0 or reply.is_symlink() or not reply.is_file():
            return {"error": f"The {phase} script was cut short ({outcome.limit or f'exit {outcome.exit_code}'})."}
        return dict(json.loads(reply.read_bytes()))


@contextmanager
def open_stage(task: Task, sandbox: SandboxSpec) -> Iterator[Stage]:
    with mountable_dir() as root:
        shutil.copytree(Path(__file__).parent / "taskkit", root / "taskkit", copy_function=shutil.copyfile)
        with open_sandbox(sandbox, root) as box:
            yield Stage(task, root, box)


def _copy(source: Path, target: Path) -> None:
    """Links stay links, so that one the agent made is never followed on the host."""
    shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    # A suite may be kept read-only, and its copies have to be workable.
    for path in (target, *target.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | 0o200)
