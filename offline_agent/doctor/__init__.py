"""Trying each part of the product for real, and naming one fix for each fault."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from offline_agent import catalog, memory
from offline_agent.doctor import caps, trial
from offline_agent.engine import EngineSettings, fit
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.sandbox import Kind
from offline_agent.units import GIB, format_size

_LEAST_DISK = GIB


@dataclass(frozen=True)
class Finding:
    part: str
    status: Literal["ok", "warning", "failed"]
    """Only `failed` keeps a run from starting."""
    detail: str
    fix: str | None = None


def examine(model: str | None) -> Iterator[Finding]:
    yield _attempt("disk", _disk)
    yield _attempt("memory", lambda: _memory(model))
    yield _attempt("model", lambda: trial.model(model))
    yield _attempt("gpu", trial.gpu, needed=False)
    yield from _sandboxes()
    yield _attempt("embedder", memory.probe, needed=False)


def _attempt(part: str, attempt: Callable[[], str], *, needed: bool = True) -> Finding:
    try:
        return Finding(part, "ok", attempt())
    except UserError as error:
        cause, fix = _cause_and_fix(str(error))
        return Finding(part, "failed" if needed else "warning", cause, fix)


def _cause_and_fix(message: str) -> tuple[str, str | None]:
    """A fault reads "cause: fix". Another program's words, in brackets, may hold colons of their own."""
    depth = 0
    for index, character in enumerate(message):
        depth += (character == "(") - (character == ")")
        if depth <= 0 and message.startswith(": ", index):
            return message[:index], message[index + 2 :]
    return message, None


def _sandboxes() -> list[Finding]:
    kinds: list[Kind] = ["docker", "bubblewrap"] if sys.platform == "linux" else ["docker"]
    findings = [_attempt(kind, partial(caps.try_caps, kind)) for kind in kinds]
    if any(finding.status == "ok" for finding in findings):
        return [finding if finding.status == "ok" else replace(finding, status="warning") for finding in findings]
    return findings


def _disk() -> str:
    home = home_dir()
    fix = "free some with `offline-agent gc`, or set OFFLINE_AGENT_HOME to another disk"
    if (free := shutil.disk_usage(home).free) < _LEAST_DISK:
        raise UserError(f"Only {format_size(free)} is free in {home}, where runs keep their copies: {fix}.")
    try:
        with tempfile.TemporaryFile(dir=home, buffering=0) as file:
            file.write(bytes(4096))
            os.fsync(file.fileno())
    except OSError as error:
        raise UserError(f"Cannot write in {home} ({error.strerror}): set OFFLINE_AGENT_HOME to another.") from error
    return f"{format_size(free)} free in {home}"


def _memory(model: str | None) -> str:
    free = f"{format_size(fit.usable_memory())} free"
    try:
        file = catalog.resolve(model)
    except UserError:
        return f"{free}. {fit.recommendation()}"  # The model's own finding says why.
    chosen = fit.fit(file, EngineSettings(gpu_layers=0))
    takes = f"{file.name} takes about {format_size(chosen.memory)} at a context of {chosen.context}"
    return f"{free}; {takes}. {fit.recommendation()}"
