"""Finding the tasks of a suite, and taking some of them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.evals.agbenchmark import read_challenges
from offline_agent.evals.public import read_public_set
from offline_agent.evals.task import WORDINGS, Task, read_tasks

_PACKAGED = Path(__file__).parent / "suite"
BUILT_IN = {"dev": _PACKAGED / "dev", "held-out": _PACKAGED / "held_out", "all": _PACKAGED}


def load_suite(name_or_path: str) -> list[Task]:
    """A built-in suite, a task file, a folder of task files, a public set, or a folder of agbenchmark challenges."""
    path = BUILT_IN.get(name_or_path) or Path(name_or_path).expanduser()
    if not path.exists():
        raise UserError(f"There is no suite {name_or_path!r}: give {', '.join(BUILT_IN)} or a path.")
    tasks = read_public_set(path) or (
        read_tasks(path) if path.is_file() else _task_files(path) or read_challenges(path)
    )
    if not tasks:
        raise UserError(f"{path} holds no tasks: give a folder of task files or of agbenchmark challenges.")
    name, count = Counter(task.id for task in tasks).most_common(1)[0]
    if count > 1:
        raise UserError(f"{count} tasks in {path} have the id {name!r}: give each its own.")
    return tasks


def _task_files(folder: Path) -> list[Task]:
    """Top down, so that a TOML file among a task's own files is not taken for a task."""
    if (folder / "data.json").is_file() and not any(folder.glob("*.toml")):
        return []
    tasks = [task for path in sorted(folder.glob("*.toml")) for task in read_tasks(path)]
    fixtures = {task.folder for task in tasks}
    for child in sorted(folder.iterdir()):
        hidden = child.name.startswith(".") or child.is_symlink()
        if child.is_dir() and not hidden and child.resolve() not in fixtures:
            tasks += _task_files(child)
    return tasks


def select(tasks: Sequence[Task], patterns: Sequence[str]) -> list[Task]:
    """The tasks whose id or kind matches a pattern. A pattern may be several, with commas between."""
    wanted = [part.strip() for pattern in patterns for part in pattern.split(",") if part.strip()]

    def matches(task: Task, pattern: str) -> bool:
        return fnmatchcase(task.id, pattern) or fnmatchcase(task.kind, pattern)

    for pattern in wanted:
        if not any(matches(task, pattern) for task in tasks):
            kinds = ", ".join(sorted({task.kind for task in tasks}))
            raise UserError(f"No task matches {pattern!r}: give an id, a pattern with *, or one of {kinds}.")
    return [task for task in tasks if not wanted or any(matches(task, pattern) for pattern in wanted)]


def part_of(tasks: Sequence[Task], part: str) -> list[Task]:
    """The tasks for tuning (`dev`), the others (`held-out`), or `all`."""
    if part not in BUILT_IN:
        raise UserError(f"There is no part {part!r}: give one of {', '.join(BUILT_IN)}.")
    chosen = [task for task in tasks if part == "all" or task.held_out == (part == "held-out")]
    if not chosen:
        raise UserError(f"This suite has no {part} tasks: leave out --part.")
    return chosen


def with_wordings(tasks: Sequence[Task], wordings: Sequence[str]) -> list[Task]:
    """The tasks that have every one of the wordings, so that those are compared on the same tasks."""
    if unknown := [wording for wording in wordings if wording not in WORDINGS]:
        raise UserError(f"There is no wording {unknown[0]!r}: give one of {', '.join(WORDINGS)}.")
    chosen = [task for task in tasks if all(map(task.worded, wordings))]
    if not chosen:
        keys = " and ".join(f"`{wording}`" for wording in wordings if wording != "plain")
        raise UserError(f"None of these tasks has {keys}: add that to the tasks, or leave out --wording.")
    return chosen


def sample(tasks: Sequence[Task], count: int) -> list[Task]:
    """The same tasks every time, each kind in proportion, and a larger sample holds every smaller one."""
    kinds: defaultdict[str, list[Task]] = defaultdict(list)
    for task in sorted(tasks, key=_lot):
        kinds[task.kind].append(task)
    place = {task.id: (n + 0.5) / len(group) for group in kinds.values() for n, task in enumerate(group)}
    chosen = {task.id for task in sorted(tasks, key=lambda task: (place[task.id], _lot(task)))[:count]}
    return [task for task in tasks if task.id in chosen]


def _lot(task: Task) -> bytes:
    return hashlib.sha256(task.id.encode()).digest()
