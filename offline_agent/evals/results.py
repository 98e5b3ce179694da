"""The file of results, a line for each trial, from which an evaluation resumes."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from offline_agent.errors import UserError
from offline_agent.runs.result import Evidence, Record, Status, Usage

VERSION = 1
_FORMAT = "offline-agent-eval"


class Trial(Record):
    """One contender on one task. With no `status`, the trial crashed before the agent had ended."""

    key: str
    contender: str
    passed: bool
    status: Status | None = None
    evidence: Evidence = "none"
    steps: int = 0
    usage: Usage = Usage()
    timed: bool = True
    task: str = ""
    kind: str = ""
    run_id: str = ""
    answer: str = ""
    reason: str = ""
    declined: bool = False  # passed by changing nothing and saying why, where doing the work would pass too
    damaged: bool | None = None  # whether it left a document that no longer opens. None: it wrote no document
    cpu_seconds: float | None = None

    def concealed(self, kind_shown: bool = False) -> "Trial":
        """Only what the totals need."""
        hidden = dict.fromkeys(("task", "run_id", "answer", "reason"), "")
        return self.model_copy(update=hidden | {"kind": self.kind if kind_shown else ""})


class Results:
    """Lines are only ever added, so several evaluations can share the file and a crash loses one trial."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._trials: dict[str, Trial] = {}
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a+b") as file:
                file.seek(0)
                lines = file.read().splitlines()
        except OSError as error:
            raise UserError(f"Cannot keep results in {path} ({error.strerror}): choose another file.") from error
        if not lines:
            self._append({"format": _FORMAT, "version": VERSION})
            return
        self._check_header(lines[0])
        for line in lines[1:]:
            self._load(line)

    def finished(self, key: str) -> Trial | None:
        """A crash is not a result: that trial is run again."""
        trial = self._trials.get(key)
        return trial if trial and trial.status else None

    def add(self, trial: Trial) -> None:
        self._append(trial.model_dump(mode="json"))
        self._trials[trial.key] = trial

    def forget(self, keys: Iterable[str]) -> None:
        """Recorded, so that resuming a fresh start does not bring the older results back."""
        if known := [key for key in keys if self._trials.pop(key, None)]:
            self._append({"forget": known})

    def _check_header(self, line: bytes) -> None:
        header = _parsed(line)
        if header.get("format") != _FORMAT:
            raise UserError(f"{self.path} is not a file of results, and was left as it is: choose another file.")
        if header.get("version") != VERSION:
            raise UserError(f"{self.path} is in a newer format: upgrade offline-agent or choose another file.")

    def _load(self, line: bytes) -> None:
        entry = _parsed(line)
        if isinstance(forgotten := entry.get("forget"), list):
            for key in forgotten:
                self._trials.pop(key, None)
            return
        try:
            trial = Trial.model_validate(entry)
        except ValidationError:
            return  # Torn by a crash; its trial is simply run again.
        self._trials[trial.key] = trial

    def _append(self, entry: dict[str, object]) -> None:
        with self.path.open("a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            mend = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(mend + json.dumps(entry).encode() + b"\n")


def _parsed(line: bytes) -> dict[str, object]:
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}
