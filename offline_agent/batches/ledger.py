"""What batches have done in each folder, from which they resume."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.locks import locked
from offline_agent.runs.result import Record, Result
from offline_agent.snapshots import Snapshot

VERSION = 1


class State(Record):
    """A folder's files as two digests: of those that its run changes, and of the rest."""

    changed: str = ""
    rest: str = ""

    @classmethod
    def of(cls, files: Snapshot, result: Result) -> "State":
        paths = {change.path for change in result.changes}
        changed = sorted(pair for pair in files.items() if pair[0] in paths)
        return cls(changed=digest(changed), rest=digest(sorted(pair for pair in files.items() if pair[0] not in paths)))


class FolderOutcome(Record):
    """One folder's job. With no `result`, the job never became a run, and `error` says why."""

    folder: str
    result: Result | None = None
    error: str = ""
    state: State = State()

    @property
    def is_done(self) -> bool:
        return self.result is not None and self.result.status == "done"

    @property
    def awaits_apply(self) -> bool:
        if not self.result or not self.is_done:
            return False
        return bool(self.result.changes) and not (self.result.applied or self.result.conflicts or self.result.withheld)


class BatchLedger:
    def __init__(self, database: sqlite3.Connection, work: str) -> None:
        self._database, self._work = database, work

    def get(self, folder: Path) -> FolderOutcome | None:
        query = "SELECT entry FROM jobs WHERE work = ? AND folder = ?"
        row = self._database.execute(query, (self._work, os.fsencode(folder))).fetchone()
        return FolderOutcome.model_validate(json.loads(row[0])) if row else None

    def put(self, entry: FolderOutcome) -> None:
        # The standard encoder, because it can write a name that is not UTF-8.
        row = (self._work, os.fsencode(entry.folder), json.dumps(entry.model_dump()))
        with self._database:
            self._database.execute("REPLACE INTO jobs VALUES (?, ?, ?)", row)

    def forget(self, folders: Sequence[Path]) -> None:
        with self._database:
            rows = ((self._work, os.fsencode(folder)) for folder in folders)
            self._database.executemany("DELETE FROM jobs WHERE work = ? AND folder = ?", rows)


@contextmanager
def open_ledger(work: str) -> Iterator[BatchLedger]:
    """For one piece of work, which no other process may do meanwhile: both would apply it."""
    path = home_dir() / "batches.sqlite"
    with ExitStack() as stack, closing(sqlite3.connect(path, timeout=60)) as database:
        (locks := home_dir() / "batch-locks").mkdir(exist_ok=True)
        try:
            stack.enter_context(locked(locks / work, wait=False))
        except BlockingIOError:
            raise UserError("Another process is running a batch of this very work: wait for that to end.") from None
        try:
            if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise UserError(f"{path} is from a newer offline-agent: upgrade this one.")
            database.execute("CREATE TABLE IF NOT EXISTS jobs (work, folder, entry, PRIMARY KEY (work, folder))")
            database.execute(f"PRAGMA user_version = {VERSION}")
        except sqlite3.DatabaseError as error:
            raise UserError(f"Cannot use {path} ({error}): restore it, or delete it to start afresh.") from error
        yield BatchLedger(database, work)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]
