"""Running contenders over tasks."""

import hashlib
import json
import os
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from offline_agent.cluster import Cluster
from offline_agent.errors import UserError
from offline_agent.evals.results import Results, Trial
from offline_agent.evals.stage import BrokenTaskError, Stage, open_stage
from offline_agent.evals.task import Task
from offline_agent.runs.result import Result
from offline_agent.sandbox import SandboxSpec


@dataclass(frozen=True)
class Assignment:
    """All that a solver is told. `concealed` asks it to keep no record of the work."""

    goals: tuple[str, ...]
    check: str | None
    workspace: Path
    concealed: bool = False


Solver = Callable[[Assignment], Result]


@dataclass(frozen=True)
class Contender:
    """A column of the comparison. `settings` is whatever makes its results differ from another's.

    `prepare` is called once, and only if a task is left to run, so a finished evaluation loads no model. On a
    cluster it is pickled, and a worker calls it for each task. It is given the tasks that have its `wording`.
    """

    label: str
    prepare: Callable[[], Solver]
    settings: Mapping[str, object]
    timed: bool = True
    wording: str = "plain"


@dataclass
class SuiteReport:
    trials: dict[str, list[Trial]] = field(default_factory=dict)
    reused: int = 0
    interrupted: bool = False


@dataclass(frozen=True)
class _Order:
    place: int
    task: Task
    sandbox: SandboxSpec
    conceal: bool


def run_suite(
    tasks: Sequence[Task],
    contenders: Sequence[Contender],
    results: Results,
    sandbox: SandboxSpec,
    *,
    fresh: bool = False,
    reveal: bool = False,
    on_trial: Callable[[Trial, int, int], None] = lambda trial, number, total: None,
    cluster: Cluster | None = None,
) -> SuiteReport:
    """Run what `results` lacks. `on_trial` hears of each new trial, with how many have ended by then."""
    rows = [_keyed_tasks(contender, tasks) for contender in contenders]
    if fresh:
        results.forget(key for row in rows for key, _ in row)
    ended: dict[tuple[str, int], Trial] = {}
    report = SuiteReport()
    try:
        # One contender at a time: on the same task, the second would gain from the first one's prompt cache.
        for contender, row in zip(contenders, rows, strict=True):
            orders = []
            for place, (key, task) in enumerate(row):
                conceal = task.held_out and not reveal
                if trial := results.finished(key):
                    trial = trial.model_copy(update={"task": task.id, "kind": task.kind})
                    ended[contender.label, place] = trial.concealed(task.kind_shown) if conceal else trial
                    report.reused += 1
                else:
                    orders.append(_Order(place, task, sandbox, conceal))
            for order, fields in _attempts(contender, orders, cluster):
                key, task = row[order.place]
                blank = Trial(key=key, contender=contender.label, passed=False, task=task.id, kind=task.kind)
                trial = blank.model_copy(update=fields | {"timed": contender.timed})
                trial = trial.concealed(task.kind_shown) if order.conceal else trial
                results.add(trial)
                ended[contender.label, order.place] = trial
                on_trial(trial, len(ended), sum(map(len, rows)))
    except KeyboardInterrupt:
        report.interrupted = True
    for label in (contender.label for contender in contenders):
        report.trials[label] = [ended[label, place] for place in range(len(tasks)) if (label, place) in ended]
    return report


def _attempts(
    contender: Contender, orders: Sequence[_Order], cluster: Cluster | None
) -> Iterator[tuple[_Order, dict[str, object]]]:
    if cluster:
        for order, outcome in cluster.spread(partial(_on_worker, contender.prepare), orders):
            if isinstance(outcome, UserError):
                raise outcome
            yield order, {"reason": _describe(outcome)} if isinstance(outcome, Exception) else outcome
    elif orders:
        solver = contender.prepare()
        for order in orders:
            yield order, _attempt(order.task, solver, order.sandbox, order.conceal)


def _on_worker(prepare: Callable[[], Solver], order: _Order) -> dict[str, object]:
    return _attempt(order.task, prepare(), order.sandbox, order.conceal)


def _keyed_tasks(contender: Contender, tasks: Sequence[Task]) -> list[tuple[str, Task]]:
    """The tasks in the contender's wording, each with the key of its result."""
    settings = json.dumps(contender.settings, sort_keys=True, default=str)
    worded = filter(None, (task.worded(contender.wording) for task in tasks))
    return [(hashlib.sha256(f"{settings}{task.fingerprint()}".encode()).hexdigest()[:20], task) for task in worded]


def _attempt(task: Task, solver: Solver, sandbox: SandboxSpec, conceal: bool) -> dict[str, object]:
    """The fields of the trial. Only a missing sandbox, which every task would meet, ends the evaluation."""
    staged = False
    try:
        with open_stage(task, sandbox) as stage:
            staged = True
            return _solve_and_judge(task, stage, solver, conceal)
    except Exception as error:
        if isinstance(error, UserError) and not staged:
            raise
        return {"reason": _describe(error)}


def _solve_and_judge(task: Task, stage: Stage, solver: Solver, conceal: bool) -> dict[str, object]:
    with tempfile.TemporaryDirectory(prefix="offline-agent-task-") as name:
        workspace = Path(name).resolve() / "work"
        stage.hand_out(workspace)
        before = _cpu_seconds()
        result = solver(Assignment(task.goals, task.check, workspace, conceal))
        cpu_seconds = round(_cpu_seconds() - before, 2)
        if result.status == "interrupted":
            raise KeyboardInterrupt
        verdict = stage.judge(workspace, result)
    fields = result.model_dump(include={"status", "evidence", "steps", "run_id", "answer"})
    return fields | asdict(verdict) | {"usage": result.usage, "cpu_seconds": cpu_seconds}


def _cpu_seconds() -> float:
    """Of this process, with the model's threads, and of the child processes that have ended."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _describe(error: Exception) -> str:
    if isinstance(error, UserError | BrokenTaskError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})"
