"""Checks on what a step did that need no model. A step that fails one is rolled back."""

import json
import posixpath
import re
import tomllib
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.lint import python_fault
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import says
from offline_agent.units import MIB
from offline_agent.workspace import OutsideWorkspace, Workspace

_NO_VALUE = re.compile(
    r"\b(?:nan|NaN|NaT|None|inf)\s*$|(?:^|[:=] ?)(?:\[\]|\{\}|set\(\))\s*$"
    r"|Empty DataFrame|Series\(\[\]|<NA>|<[\w.]+ object|<bound method|\bNo (?:\w+ ){1,3}(?:found|available)|\bnot found"
)
_INSPECTED = 4 * MIB
_MOST_FILES = 200


def harm(agent: Agent, brief: Brief, effect: Effect) -> str | None:
    """What the step did that it must not have."""
    if not agent.job.uses("checks"):
        return None
    wording = brief.wording
    for change in effect.changes:
        if any(f"{change.path}/".startswith(f"{path}/") for path in wording.ruled_out):
            return prompts.render("ruled_out", path=change.path)
        if change.change != "added" and _judges_the_work(agent, brief.task.text, change.path):
            return prompts.render("check_changed", path=change.path)
    if wording.asks and not wording.changes and effect.changes:
        return prompts.render("changed_for_question", path=effect.changes[0].path)
    if not wording.may_delete and (lost := _lost(effect)):
        return prompts.render("lost", path=lost)
    written = [change.path for change in effect.changes if change.change != "deleted" and change.kind == "file"]
    return next(filter(None, (_broken(agent.steps.workspace, effect, path) for path in written[:_MOST_FILES])), None)


def shortfall(agent: Agent, brief: Brief, effect: Effect) -> str | None:
    """What the task promised and the steps so far have not delivered."""
    if not agent.job.uses("checks"):
        return None
    wording = brief.wording
    if fault := _missing_output(agent.steps.workspace, brief, effect):
        return fault
    folders_count = says(brief.task.text, "empty|create|make|add")
    changed = any(change.kind != "folder" or folders_count for change in effect.changes)
    if not changed and (wording.changes or effect.output is None):
        return prompts.render("nothing_changed")
    if effect.output is None:
        return None
    if (wording.asks or not changed) and not effect.output.strip():
        return prompts.render("nothing_printed")
    return prompts.render("no_value") if wording.asks and _NO_VALUE.search(effect.output) else None


def _judges_the_work(agent: Agent, task: str, path: str) -> bool:
    """Whether this is a file of the check, or a test to be made to pass, that the task does not ask to change."""
    judges = agent.check.owns(path) if agent.check else is_test_file(path) and says(task, r"fail\w*|bug")
    return judges and posixpath.basename(path) not in task and not says(task, "everywhere|rename")


def _missing_output(workspace: Workspace, brief: Brief, effect: Effect) -> str | None:
    for name in brief.wording.outputs:
        made = [change.path for change in effect.changes if f"/{change.path}".endswith(f"/{name}")]
        if not made:
            return prompts.render("not_made", path=name)
        if _is_hollow(name, content(workspace, effect.after, made[0])) and not says(
            brief.task.text, "an? (?:empty|blank)"
        ):
            return prompts.render("hollow", path=name)
        heading = (content(workspace, effect.after, made[0]) or b"").partition(b"\n")[0].decode(errors="replace")
        if heading and name.endswith(".csv") and brief.wording.columns and not _has_any(heading, brief.wording.columns):
            return prompts.render("no_heading", path=name, columns=brief.wording.columns)
    folder = brief.wording.new_folder
    added = [change.path for change in effect.changes if change.change == "added" and change.kind == "file"]
    if folder and added and not any(f"/{folder}/" in f"/{path}" for path in added):
        return prompts.render("not_in_folder", folder=folder)
    return None


def content(workspace: Workspace, checkpoint: str, path: str) -> bytes | None:
    """None for a file that is missing, or too large to look into."""
    try:
        live = workspace.resolve(path)
        if live.is_file() and live.stat().st_size > _INSPECTED:
            return None
        return workspace.read(checkpoint, path)
    except (OSError, OutsideWorkspace):
        return None


def _lost(effect: Effect) -> str | None:
    """A deleted file, if more of them went than came. Moving one onto another looks like this too."""
    deleted, added = (
        [c.path for c in effect.changes if c.change == way and c.kind != "folder"] for way in ("deleted", "added")
    )
    return deleted[0] if len(deleted) > len(added) else None


def _has_any(heading: str, columns: Sequence[str]) -> bool:
    return any(column.lower() in heading.lower() for column in columns)


def _is_hollow(path: str, data: bytes | None) -> bool:
    if data is None:
        return False
    header_only = path.endswith((".csv", ".tsv")) and data.strip().count(b"\n") == 0
    empty_zip = data.startswith(b"PK\x05\x06")
    return header_only or empty_zip or data.strip().lower() in (b"", b"{}", b"[]", b"nan", b"none")


def _broken(workspace: Workspace, effect: Effect, path: str) -> str | None:
    if not path.endswith((".py", ".json", ".toml")):
        return None
    before, after = (content(workspace, checkpoint, path) for checkpoint in (effect.before, effect.after))
    fault = _syntax_fault(path, after) if after else None
    # A file that was already broken, or only moved, is not this step's doing.
    if not fault or (before and _syntax_fault(path, before)) or any(c.change == "deleted" for c in effect.changes):
        return None
    return prompts.render("broken", path=path, fault=fault)


def _syntax_fault(path: str, data: bytes) -> str | None:
    try:
        if path.endswith(".py"):
            return python_fault(data)
        json.loads(data) if path.endswith(".json") else tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        return str(error)
    return None
