"""The user's check, and whether its passing proves anything."""

import posixpath
import re
import time
from collections.abc import Callable

from offline_agent.agent.runtime.job import Job
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import Observation, Shell
from offline_agent.runs.events import Checked, Event, Noted

_TEST_FILE = re.compile(
    r"(^|/)(tests?|specs?|__tests__)/|(^|/)test[_.-][^/]*$|[_.](test|spec)\.\w+$"
    r"|(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|(site|user)customize\.py)$"
)
_REFERENCE = re.compile(r"expect|golden|reference|check|verify|validate|test", re.IGNORECASE)
_PROGRAM = re.compile(r"(?:^|[;&|(])\s*(?:(?:\S*python[\d.]*|bash|sh|node|perl|ruby)\s+(?:-\S+\s+)*)?([\w./-]+)")
_OWN_TESTS_SECONDS = 20
_RUNNER_FILES = {
    "make": {"Makefile"},
    "npm": {"package.json"},
    "pytest": {"pyproject.toml", "setup.cfg", "pytest.py"},
}


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


class Check:
    def __init__(
        self, job: Job, line: str, steps: Stepper, emit: Callable[[Event], None], before: Checked | None = None
    ) -> None:
        """`before` is how it went before the work, in a run that is resumed."""
        self.line = line
        self._steps, self._emit = steps, emit
        self._results: dict[str, Observation] = {}
        words = {posixpath.normpath(word) for word in re.findall(r"[\w./-]+", line)}
        programs = {posixpath.normpath(word) for word in _PROGRAM.findall(line)}
        # A program that the goal names is the work, not the check: "fix app.py" with `python app.py`.
        goals = " ".join(job.goals)
        self._own = {path for path in programs if posixpath.basename(path) not in goals}
        self._own |= {path for path in words if _REFERENCE.search(path)}
        self._own &= set(steps.workspace.files(steps.origin))
        self._own |= {path for runner, paths in _RUNNER_FILES.items() if runner in words for path in paths}
        self.before = Observation(before.passed, before.output) if before else self.run()

    def run(self) -> Observation:
        """On the files as they are now, which it does not get to change."""
        if (checkpoint := self._steps.checkpoint) not in self._results:
            started = time.monotonic()
            seen = self._results[checkpoint] = self._steps.aside(Shell(line=self.line))
            self._emit(
                Checked(
                    step=self._steps.head,
                    passed=seen.ok,
                    output=seen.text,
                    seconds=time.monotonic() - started,
                )
            )
        return self._results[checkpoint]

    def owns(self, path: str) -> bool:
        return path in self._own or is_test_file(path)

    def is_evidence(self) -> bool:
        """Whether it failed before the work and passes now, with its own files untouched. If not, says why."""
        touched = [
            change.path for change in self._steps.workspace.changes(self._steps.checkpoint) if self.owns(change.path)
        ]
        if self.before.ok:
            self._emit(Noted(text="The check passed before the work too, so it proves nothing."))
        elif touched:
            self._emit(Noted(text=f"The run changed {touched[0]}, which is part of the check, so it proves nothing."))
        return self.run().ok and not self.before.ok and not touched


def own_tests(job: Job, steps: Stepper) -> Check | None:
    """The folder's tests, for a change to code that comes with no check. They guide, and are no evidence."""
    has_tests = any(is_test_file(path) and re.search(r"test.*\.py$", path) for path in steps.workspace.files())
    if job.check or not has_tests or not job.uses("checks"):
        return None
    check = Check(job, f"timeout {_OWN_TESTS_SECONDS} python -m pytest -q", steps, lambda event: None)
    # Tests that cannot run here, for want of a package or of time, would cast doubt on every change.
    return check if check.before.ok or re.search(r"\b\d+ failed\b", check.before.text) else None
