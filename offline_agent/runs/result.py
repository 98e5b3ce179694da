"""The result of a run, as `--json` prints it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Status = Literal["done", "failed", "budget", "interrupted"]
Evidence = Literal["checked", "agreed", "none"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class ChangedPath(Record):
    path: str
    change: Literal["added", "modified", "deleted"]


class Usage(Record):
    prompt_tokens: int = 0
    cached_tokens: int = 0
    generated_tokens: int = 0
    seconds: float = 0.0
    peak_rss_mb: int = 0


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
