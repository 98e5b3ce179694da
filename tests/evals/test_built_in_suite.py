import re
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from offline_agent.errors import UserError
from offline_agent.evals import load_suite
from offline_agent.evals.stage import open_stage
from offline_agent.sandbox import SandboxSpec, open_sandbox
from tests.evals.solvers import ending

DEV, HELD_OUT = load_suite("dev"), load_suite("held-out")
TASKS = {task.id: task for task in DEV} | {f"held-out-{n}": task for n, task in enumerate(HELD_OUT, 1)}


@cache
def quickest_sandbox():
    """Each task takes several commands, and bubblewrap starts them several times sooner than Docker."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            open_sandbox(SandboxSpec(kind="bubblewrap"), Path(folder)).close()
    except UserError:
        return SandboxSpec()
    return SandboxSpec(kind="bubblewrap")


def faults(task, folder):
    """Failures are put in general words, so that a test report gives no held-out task away."""
    idle, solved = folder / "idle", folder / "solved"
    with open_stage(task, quickest_sandbox()) as stage:
        stage.hand_out(idle)
        if stage.judge(idle, ending("Done.")).passed:
            yield "An idle agent passes."
        if not (task.impossible or task.may_decline) and stage.judge(idle, ending(status="failed")).passed:
            yield "Giving up passes."
        result = ending(stage.solve(solved), "failed" if task.impossible else "done")
        if not (verdict := stage.judge(solved, result)).passed:
            yield "The reference solution fails. " + ("" if task.held_out else verdict.reason)
    # New work in a project starts from tests that pass.
    if task.check and task.kind != "project":
        with open_sandbox(quickest_sandbox(), idle) as box:
            if box.run(["sh", "-c", task.check], timeout=60).exit_code == 0:
                yield "The check passes before the work."


@pytest.mark.parametrize("name", TASKS)
def test_the_judge_fails_an_idle_agent_and_passes_the_reference_solution(name, tmp_path):
    found = list(faults(TASKS[name], tmp_path))
    assert not found


def test_a_third_of_each_everyday_kind_is_held_out():
    held_out = Counter(task.kind for task in HELD_OUT)
    dev = Counter(task.kind for task in DEV if task.kind in held_out)
    assert dev.total() == 2 * held_out.total() >= 40
    assert dev.keys() == held_out.keys()
    assert all(abs(dev[kind] - 2 * held_out[kind]) <= 1 for kind in dev)


def test_every_goal_has_two_more_wordings_that_name_the_same_files():
    def files(goals):
        return set(re.findall(r"[\w/-]+\.(?:csv|xlsx|docx|pdf|png|json|py|md|txt|zip|ini|yml)\b", " ".join(goals)))

    for name, task in TASKS.items():
        if task.kind != "lookalike":  # There the wording is the task.
            others = [task.worded(wording).goals for wording in ("casual", "translated")]
            faithful = all(goals != task.goals and files(goals) == files(task.goals) for goals in others)
            assert faithful, name


def test_the_held_out_goals_are_spread_evenly_over_three_languages():
    assert Counter(task.worded("translated").language for task in HELD_OUT) == {"de": 7, "es": 7, "fr": 7}


def test_exactly_the_tasks_kept_aside_are_marked_so():
    marks = [task.held_out for task in load_suite("all")]
    assert marks == [False] * len(DEV) + [True] * len(HELD_OUT)
