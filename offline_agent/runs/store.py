"""All the runs in a home folder: making, finding and expiring them."""

import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.runs.log import BusyError, RunFolder
from offline_agent.units import GIB
from offline_agent.workspace import Workspace, is_unsettled, recover, remove_tree

MAX_AGE_DAYS = 30
MAX_SIZE = 5 * GIB
_ID = re.compile(r"[0-9a-f]{6}-\d{8}")
_HOUR, _DAY = 3600, 86400
# A folder is made, then locked: an empty one this young may be between the two.
_STARTING = 60
_DELETED = ".deleted-"


@dataclass(frozen=True)
class Kept:
    run: RunFolder
    size: int
    age: float  # seconds since it ran, or was last applied or undone


@dataclass(frozen=True)
class Collected:
    removed: list[str]
    freed: int
    applied: list[Kept]  # which stay for their undo
    damaged: list[Kept]  # or of a newer release; they stay, since there is no telling what they are needed for


class RunStore:
    def __init__(self, root: Path | None = None) -> None:
        self._root = root or home_dir() / "runs"

    @contextmanager
    def new(self) -> Iterator[RunFolder]:
        """A held folder for a run. If the run is refused, nothing is left of it."""
        self._root.mkdir(parents=True, exist_ok=True)
        while True:
            run = RunFolder(self._root / f"{secrets.token_hex(3)}-{datetime.now():%Y%m%d}")
            with suppress(FileExistsError):  # likely enough in a large batch
                run.path.mkdir(mode=0o700)
                break
        with run.held():
            try:
                yield run
            finally:
                if not run.log.exists():
                    remove_tree(run.path)

    def started(self) -> list[RunFolder]:
        """The runs that can be opened, oldest first."""
        dated = []
        for run in self._folders():
            with suppress(UserError, FileNotFoundError):
                dated.append((run.started().at, run))
        return [run for _, run in sorted(dated, key=lambda pair: pair[0])]

    def all(self, source: Path | None = None) -> list[RunFolder]:
        """Oldest first, damaged ones too. With a folder, the runs on it, and those too damaged to say."""
        runs = [run for run in self._folders() if not _is_starting(run)]
        return sorted((r for r in runs if not source or r.source() in (str(source), None)), key=RunFolder.started_at)

    def last_applied(self, source: Path) -> RunFolder | None:
        """The run to undo next in a folder. A damaged one that may be applied is not passed over."""
        return next((run for run in reversed(self.all(source)) if may_be_applied(run)), None)

    def get(self, run_id: str) -> RunFolder | None:
        """By its whole id, without listing the others."""
        run = RunFolder(self._root / run_id)
        return run if _ID.fullmatch(run_id) and run.path.is_dir() else None

    def find(self, name: str) -> RunFolder:
        matches = self.all()[-1:] if name == "last" else [r for r in self._folders() if r.id.startswith(name)]
        if not matches or not name:
            raise UserError(f"There is no run {name!r}: `offline-agent runs` lists them.")
        if len(matches) > 1:
            raise UserError(f"{name!r} could be {len(matches)} runs: give more of the id from `offline-agent runs`.")
        return matches[0]

    def recover(self) -> list[str]:
        """Finish or revert every apply and undo that was cut short, and say what was done."""
        messages = []
        for run in self._folders():
            if message := recover(run.checkpoints):
                stuck = f" To give the run up: offline-agent delete {run.id} --yes" * is_unsettled(run.checkpoints)
                messages.append(message + stuck)
        return messages

    def delete(self, run: RunFolder) -> None:
        """In whatever state it is. The user's folder is not touched."""
        with run.held():
            self._remove(run)

    def collect_if_due(self) -> None:
        """Once an hour is enough, and with a batch's thousand runs it takes seconds."""
        stamp = self._root / ".collected"
        if self._root.is_dir() and not (stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < _HOUR):
            self.collect()
            stamp.touch()

    def collect(self, max_age: float = MAX_AGE_DAYS * _DAY, max_size: int = MAX_SIZE) -> Collected:
        """Expire runs, oldest first. One that is applied stays, for its undo; so does one from today, by size."""
        for leftover in self._root.glob(f"{_DELETED}*"):
            remove_tree(leftover)
        spare: list[Kept] = []
        applied: list[Kept] = []
        damaged: list[Kept] = []
        for run in self._folders():
            with suppress(BusyError, FileNotFoundError):
                if any(run.path.iterdir()) or _age(run) >= _STARTING:
                    with run.held():
                        try:
                            group = applied if _tidied_and_applied(run) else spare
                        except UserError:
                            group = damaged
                        group.append(Kept(run, _size(run.path), _age(run)))
        total = remaining = sum(kept.size for kept in spare)
        removed = []
        for kept in sorted(spare, key=lambda kept: -kept.age):
            if kept.age > max_age or not kept.run.log.exists() or (remaining > max_size and kept.age > _DAY):
                with suppress(UserError, FileNotFoundError), kept.run.held():
                    if not _tidied_and_applied(kept.run):
                        self._remove(kept.run)
                        removed.append(kept.run.id)
                        remaining -= kept.size
        return Collected(removed, total - remaining, applied, damaged)

    def _remove(self, run: RunFolder) -> None:
        # Under another name it is no longer a run, so a kill cannot leave one whose undo is half gone.
        remove_tree(run.path.rename(self._root / f"{_DELETED}{run.id}"))

    def _folders(self) -> list[RunFolder]:
        # Only names that we make: a home that was pointed at some folder may hold a runs/ of the user's own.
        return [RunFolder(path) for path in self._root.glob("*") if _ID.fullmatch(path.name) and path.is_dir()]


def may_be_applied(run: RunFolder) -> bool:
    """Whether its changes are in the user's folder, wholly or by half, or it is too damaged to tell."""
    try:
        return Workspace.open(run.checkpoints).applied is not None or is_unsettled(run.checkpoints)
    except UserError:
        return run.log.exists()


def _is_starting(run: RunFolder) -> bool:
    """Its folder is still being copied. Whether it is held is asked last, as asking holds it for a moment."""
    try:
        return not run.log.exists() and (not any(run.path.iterdir()) or run.is_held())
    except FileNotFoundError:
        return True  # refused or deleted just now


def _tidied_and_applied(run: RunFolder) -> bool:
    """Drop the private copy that a killed run left, and say whether the run's changes are in the user's folder."""
    if not run.log.exists() and not may_be_applied(run):
        return False  # killed before it started
    run.started()  # refuses a run of a newer release, which is not ours to judge
    workspace = Workspace.open(run.checkpoints)
    workspace.close()
    return workspace.applied is not None or is_unsettled(run.checkpoints)


def _age(run: RunFolder) -> float:
    return time.time() - (run.log if run.log.exists() else run.path).stat().st_mtime


def _size(folder: Path) -> int:
    return sum(os.lstat(os.path.join(parent, name)).st_size for parent, _, names in os.walk(folder) for name in names)
