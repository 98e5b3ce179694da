"""What happens in a run. The loop emits these; the log stores them and the terminal view shows them.

Steps form a tree: each names the step that it started from, and step 0 is the folder as the user gave it.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from offline_agent.runs.result import ChangedPath, Record, Result

# Raised for a new kind of event, which an older release would take for damage. It skips a new field.
LOG_VERSION = 3
BY_USER = "rolled back by the user"


class Timed(Record):
    # Seconds of work from the run's start to the event's end. None in version 1, and for what came after the run.
    elapsed: float | None = None


class Started(Timed):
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


class Resumed(Timed):
    """The run goes on: from where it stopped, or in a chat with new `goals`."""

    event: Literal["resumed"] = "resumed"
    version: int = LOG_VERSION
    at: datetime
    model: str | None
    sandbox: str
    goals: list[str] = Field(default_factory=list)
    start: int = 0  # the step that the files stand at


class Noted(Timed):
    """Something that the user should know."""

    event: Literal["noted"] = "noted"
    text: str


class Understood(Timed):
    """How the model read the goal. A correction by the user is followed by another of these."""

    event: Literal["understood"] = "understood"
    text: str  # the goal as plain orders, one a line
    contract: dict[str, Any]  # see agent/contract.py


class Planned(Timed):
    event: Literal["planned"] = "planned"
    tasks: list[str]
    current: int
    # The rest is for going on from here: see agent/runtime/progress.py.
    parts: list[dict[str, Any] | None] = Field(default_factory=list)  # the contract of each task that has been read
    language: str = "English"
    backgrounds: list[str] = Field(default_factory=list)  # only in logs of version 2
    checked: int | None = None
    answers: list[str] = Field(default_factory=list)
    agreed: bool = True
    revised: bool = False
    start: int = 0  # the step that the part starts from
    continued: bool = False  # whether the part's earlier replies and steps still stand


class Considered(Record):
    id: int
    kind: str  # fact, experience or passage
    source: str
    text: str
    score: float
    kept: bool
    why: str


class Recalled(Timed):
    """What the memory had for a query, and why each candidate was kept or dropped."""

    event: Literal["recalled"] = "recalled"
    query: str
    candidates: list[Considered]
    seconds: float


class Proposed(Timed):
    """A first result is in hand, and further attempts seek to confirm it."""

    event: Literal["proposed"] = "proposed"
    step: int
    answer: str
    changes: str = ""  # the start of what it changes, if somebody is there to read that


class Solved(Timed):
    """A part was done. From `start`, each of `steps` ends an attempt that had the kept effect."""

    event: Literal["solved"] = "solved"
    task: str
    start: int
    steps: list[int]
    setting: dict[str, Any]  # what the commands relied on, for the memory to compare


class Decided(Timed):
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
    reading_seconds: float | None = None  # the part of `seconds` spent on the prompt


class Stepped(Timed):
    event: Literal["stepped"] = "stepped"
    step: int
    parent: int
    command: dict[str, Any]
    ok: bool
    output: str
    changes: list[ChangedPath]
    checkpoint: str
    seconds: float
    refused: bool = False  # the user said no, so it did not run
    advice: str = ""  # what the user said with that no
    proposed: dict[str, Any] | None = None  # the model's command, where the user edited it


class Moved(Timed):
    """The files were put back as they stood after a step."""

    event: Literal["moved"] = "moved"
    to_step: int
    reason: str


class Checked(Timed):
    event: Literal["checked"] = "checked"
    step: int
    passed: bool
    output: str
    seconds: float


class Ended(Timed):
    event: Literal["ended"] = "ended"
    result: Result


Event = Annotated[
    Started
    | Resumed
    | Noted
    | Understood
    | Planned
    | Recalled
    | Decided
    | Stepped
    | Moved
    | Checked
    | Proposed
    | Solved
    | Ended,
    Field(discriminator="event"),
]


class Writing(Record):
    """The reply so far. It is shown, and not stored."""

    text: str
