"""HumanEvalFix: a Python function with one bug, and a test that shows it."""

from pathlib import Path

from pydantic import BaseModel

from offline_agent.evals.public.lines import held_out, read_lines
from offline_agent.evals.task import Task

# More than a third, because the set is small: 33 of its 82.
_HELD_OUT_SHARE = 0.4


class _Bug(BaseModel):
    function: str
    buggy: str
    fixed: str
    test: str


def read(path: Path) -> list[Task]:
    bugs = read_lines(path, _Bug)
    unread = held_out([bug.function for bug in bugs], _HELD_OUT_SHARE)
    return [
        Task(
            id=f"humanevalfix-{number}",
            kind="bug-fix",
            goals=(f"Fix the bug in {bug.function} in solution.py",),
            check="python test_solution.py",
            held_out=bug.function in unread,
            # Some tests also call the function's helpers, so all of the file is imported.
            files={"solution.py": bug.buggy, "test_solution.py": f"from solution import *\n\n\n{bug.test.strip()}\n"},
            may_change=("solution.py",),
            # Here, unlike in the check, code that exits before the test has run is a failure.
            judge="import test_solution",
            solution=f"write('solution.py', {bug.fixed!r})",
        )
        for number, bug in enumerate(bugs, 1)
    ]
