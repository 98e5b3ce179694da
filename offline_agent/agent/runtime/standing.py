"""A folder's AGENTS.md, as instructions that every prompt holds."""

import bisect
import os
import re
from collections.abc import Callable
from dataclasses import replace

from offline_agent.agent.runtime.job import Job
from offline_agent.commands.files import read_text
from offline_agent.commands.text import RefusedError
from offline_agent.engine import Message, Model
from offline_agent.runs.events import Event, Noted
from offline_agent.workspace import OutsideWorkspace, Workspace

_NAME = "AGENTS.md"
# Of the context. On two cores each token of it costs about 45 ms, for every kind of prompt in the run.
_SHARE = 10
_LONGEST_TOKEN = 20


def with_standing_instructions(job: Job, workspace: Workspace, model: Model, emit: Callable[[Event], None]) -> Job:
    """It is read from the private copy, so it can be excluded, and a link cannot lead out of the folder."""
    name = min((name for name in os.listdir(workspace.root) if name.lower() == _NAME.lower()), default=None)
    if name is None:
        return job
    try:
        text = read_text(workspace.resolve(name), job.sandbox.encoding).text
    except (OSError, RefusedError, OutsideWorkspace):
        emit(Noted(text=f"{name} is not followed: make it a text file inside the folder."))
        return job
    text, budget = re.sub(r"\n\s*\n", "\n", text).strip(), model.context // _SHARE
    # Counting waits for the model to load, and a token is at least a byte.
    kept = text if len(text.encode()) <= budget else _within(text, budget, model)
    if kept != text:
        extent = f"only as far as {kept[-40:]!r}" if kept else "not at all"
        emit(Noted(text=f"{name} is over {budget} tokens, and is followed {extent}: shorten it, or raise --context."))
    return replace(job, instructions="\n".join(filter(None, [job.instructions, kept])))


def _within(text: str, budget: int, model: Model) -> str:
    """As many whole lines and sentences as fit."""

    def size(end: int) -> int:
        return model.count_tokens([Message("system", text[:end]), Message("user", "")])

    ends = [match.start() for match in re.finditer(r"\n|(?<=[.!?]) |\Z", text)]
    ends = [0, *(end for end in ends if end <= budget * _LONGEST_TOKEN)]
    return text[: ends[bisect.bisect_right(ends, size(0) + budget, key=size) - 1]]
