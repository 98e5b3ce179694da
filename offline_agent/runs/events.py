"""What happens in a run. The loop emits these; the log stores them and the terminal view shows them.

Steps form a tree: each names the step that it started from, and step 0 is the folder as the user gave it.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from offline_agent.runs.result import ChangedPath, Record, Result

LOG_VERSION = 1


class Started(Record):
    event: Literal["started"] = "started"
    version: int = LOG_VERSION
    at: datetime
    run_id: str
    goals: list[str]
    workspace: str
    model: str | None
    sandbox: str
    check: str | None
    exclude: list[str]
    seed: int


class Noted(Record):
    """Something that the user should know."""

    event: Literal["noted"] = "noted"
    text: str


class Planned(Record):
    event: Literal["planned"] = "planned"
    tasks: list[str]
    current: int


class Decided(Record):
    """One reply of the model. Its prompt is the first `prompt_kept` characters of the last one, then `prompt_added`."""

    event: Literal["decided"] = "decided"
    purpose: str
    prompt_kept: int
    prompt_added: str
    reply: str
    finished: bool
    prompt_tokens: int
    cached_tokens: int
    generated_tokens: int
    seconds: float


class Stepped(Record):
    event: Literal["stepped"] = "stepped"
    step: int
    parent: int
    command: dict[str, Any]
    ok: bool
    output: str
    changes: list[ChangedPath]
    checkpoint: str
    seconds: float


class Moved(Record):
    """The files were put back as they stood after a step."""

    event: Literal["moved"] = "moved"
    to_step: int
    reason: str


class Checked(Record):
    event: Literal["checked"] = "checked"
    step: int
    passed: bool
    output: str
    seconds: float


class Ended(Record):
    event: Literal["ended"] = "ended"
    result: Result


Event = Annotated[Started | Noted | Planned | Decided | Stepped | Moved | Checked | Ended, Field(discriminator="event")]


class Writing(Record):
    """The reply so far. It is shown, and not stored."""

    text: str
