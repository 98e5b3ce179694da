"""How well goals are read, without doing them: `python -m benchmarks.reading [SUITE] [--wording casual]`.

A reading is right if its contract has room for all that the task's reference solution does, and promises no sort of
change that the solution does not make. So it needs no labels of its own. Only a task's first goal is read.
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from offline_agent.agent import Job, Person, run_job
from offline_agent.agent.contract import Contract, Part
from offline_agent.agent.paths import covers
from offline_agent.agent.verify import unasked
from offline_agent.engine import EngineSettings, Model, load_model
from offline_agent.evals import Task, load_suite, sample, select
from offline_agent.evals.stage import open_stage
from offline_agent.evals.suites import with_wordings
from offline_agent.runs.events import Event, Understood, Writing
from offline_agent.sandbox import SandboxSpec
from offline_agent.workspace import Change, Workspace

_KEYS = ("reads", "lists", "edits", "moves", "copies", "deletes", "makes", "keeps")


class _Listener(Person):
    """Stops the run once the goal is read."""

    contract: Contract | None = None

    def show(self, event: Event | Writing) -> None:
        if isinstance(event, Understood):
            self.contract = Contract.model_validate(event.contract)
            raise KeyboardInterrupt


def _mistake(task: Task, contract: Contract, changes: list[Change]) -> str:
    if any(part.impossible for part in contract.parts):
        return "" if task.impossible or task.may_decline else "taken for impossible"
    if task.impossible:
        return ""  # that may show only in the files
    merged = {key: [entry for part in contract.parts for entry in getattr(part, key)] for key in _KEYS}
    whole = Part(task=contract.text, answer="none", **merged)
    if whole.is_open:
        return "no file is named" if changes else ""
    moved = {change.moved_from for change in changes}
    for change in (change for change in changes if change.kind != "folder"):
        if fault := unasked(whole, change, is_moved=change.path in moved):
            return f"{fault}: {change.path}"
    if kept := next((change.path for change in changes if covers(whole.keeps, change.path)), None):
        return f"kept: {kept}"
    if any(moved) and not whole.moves:
        return "no move is promised"
    if whole.has_effect and not changes:
        return "a change is promised for a question"
    is_deleting = any(change.change == "deleted" and change.path not in moved for change in changes)
    return "a deletion is promised" if whole.deletes and not is_deleting else ""


def _read(task: Task, model: Model, root: Path) -> tuple[Contract | None, str]:
    with open_stage(task, SandboxSpec()) as stage:
        stage.hand_out(root / "given")
        if not task.impossible:
            stage.solve(root / "solved")
    listener = _Listener()
    run_job(Job(task.goals, root / "given", check=task.check), model, listener, runs_dir=root / "runs")
    if listener.contract is None:
        return None, "no contract"
    with closing(Workspace.create(root / "given", root / "state")) as workspace:
        if not task.impossible:
            workspace.root.rename(root / "unsolved")
            (root / "solved").rename(workspace.root)
        return listener.contract, _mistake(task, listener.contract, workspace.changes(workspace.checkpoint()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", default="dev")
    parser.add_argument("--wording", action="append")
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--sample", type=int, default=1000)
    parser.add_argument("--model")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    chosen = [task for task in select(load_suite(options.suite), options.only) if len(task.goals) == 1]
    with load_model(options.model, EngineSettings(options.threads, cache_completions=True)) as model:
        for wording in options.wording or ["plain"]:
            tasks, right = [t.worded(wording) for t in with_wordings(sample(chosen, options.sample), [wording])], 0
            for task in tasks:
                with tempfile.TemporaryDirectory() as name:
                    contract, mistake = _read(task, model, Path(name).resolve())
                right += not mistake
                if not task.held_out:
                    stated = contract.model_dump(exclude_defaults=True)["parts"] if contract else ""
                    print(f"{mistake or 'right'} | {task.goals[0]}\n    {stated}", flush=True)
            print(f"{wording}: {right} of {len(tasks)} read right", flush=True)


if __name__ == "__main__":
    main()
