"""The result of a run, as `--json` prints it."""

from collections.abc import Collection, Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from offline_agent.workspace import Change, Notice, shown

Status = Literal["done", "failed", "budget", "interrupted"]
Evidence = Literal["checked", "agreed", "none"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class ChangedPath(Record):
    path: str
    change: Literal["added", "modified", "deleted"]
    moved_from: str | None = Field(default=None, exclude_if=lambda source: source is None)


class LeftAlone(Record):
    path: str
    reason: str


class Flagged(Record):
    path: str
    reason: str


class Usage(Record):
    prompt_tokens: int = 0
    cached_tokens: int = 0
    generated_tokens: int = 0
    seconds: float = 0.0
    peak_rss_mb: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            generated_tokens=self.generated_tokens + other.generated_tokens,
            seconds=round(self.seconds + other.seconds, 2),
            peak_rss_mb=max(self.peak_rss_mb, other.peak_rss_mb),
        )


class Result(Record):
    run_id: str
    status: Status
    evidence: Evidence
    answer: str
    steps: int
    changes: list[ChangedPath]
    applied: bool
    sandbox: str
    usage: Usage
    conflicts: list[LeftAlone] = []  # changed by the user meanwhile, and kept
    withheld: list[LeftAlone] = []  # changes that are never applied
    flagged: list[Flagged] = []  # changed files that will run by themselves
    understood: str = ""  # the goal as the model restated it


def changed_paths(changes: Iterable[Change]) -> list[ChangedPath]:
    return [ChangedPath(path=change.path, change=change.change, moved_from=change.moved_from) for change in changes]


def change_lines(changes: Collection[ChangedPath]) -> list[str]:
    """One for each change, where a move is one change."""
    sources = {change.moved_from for change in changes}
    return [
        f"moved {shown(one.moved_from)} -> {shown(one.path)}" if one.moved_from else f"{one.change} {shown(one.path)}"
        for one in changes
        if not (one.change == "deleted" and one.path in sources)
    ]


def left_alone(notices: Iterable[Notice]) -> list[LeftAlone]:
    return [LeftAlone(path=notice.path, reason=notice.reason) for notice in notices]


def flagged(notices: Iterable[Notice]) -> list[Flagged]:
    return [Flagged(path=notice.path, reason=notice.reason) for notice in notices]


def count_changes(changes: Collection[ChangedPath]) -> int:
    """As people count them: a move is one."""
    return len(change_lines(changes))
