"""What a run teaches the memory. It is worked out from the run's log, so any later apply or undo can do it again."""

import json
from collections.abc import Callable

from offline_agent import memory
from offline_agent.agent import prompts
from offline_agent.agent.remembering.experience import Procedure, Setting
from offline_agent.commands.memory import Remember
from offline_agent.errors import UserError
from offline_agent.memory import Entry
from offline_agent.runs.events import Noted, Recalled, Solved, Stepped
from offline_agent.runs.log import History, RunFolder

_CODE = {"python": "code", "shell": "line"}
_LONGEST_TASK = 2000


def settle(run: RunFolder, *, applied: bool, approved: bool, show: Callable[[Noted], None] = lambda _: None) -> None:
    """`applied`: all of its changes are in the user's folder. `approved`: the user said to apply whatever it had."""
    history = run.history()
    result, kept = history.result, history.kept
    entries: list[Entry] = []
    used: list[int] = []
    changeless = not any(step.changes for step in kept) or bool(result and not result.changes)
    if result and (applied or (changeless and result.status == "done")):
        facts = [step.command["args"]["text"] for step in kept if step.command["command"] == Remember.name]
        entries += [memory.fact(text, f"run {run.id}") for text in facts]
        parts = _parts(history)
        # After a rollback, the evidence is for files that are no longer there.
        whole = bool(parts) and set(parts[-1].steps) & {step.step for step in kept}
        if result.status == "done" and result.evidence != "none" and (applied or approved) and whole:
            entries += [entry for part in parts if (entry := _experience(history, part, run.id))]
            recalls = [event for event in history.events if isinstance(event, Recalled)]
            used = [candidate.id for event in recalls for candidate in event.candidates if candidate.kept]
    _set(run, entries, used, show)


def withdraw(run: RunFolder, show: Callable[[Noted], None] = lambda _: None) -> None:
    _set(run, [], [], show)


def _set(run: RunFolder, entries: list[Entry], used: list[int], show: Callable[[Noted], None]) -> None:
    try:
        with memory.open_store(memory.storable(run.started().workspace), create=bool(entries)) as store:
            added, withdrawn = store.set_taught(run.id, entries, used)
    except UserError as error:
        show(Noted(text=f"The memory was not brought up to date. {error}"))
        return
    if added:
        show(Noted(text="Remembered what this run taught: `offline-agent memory list` shows it."))
    if withdrawn:
        show(Noted(text="Withdrew what this run had taught the memory."))


def _parts(history: History) -> list[Solved]:
    """A part that was done again, after advice or on resuming, counts as it was done last."""
    parts: list[Solved] = []
    for event in history.events:
        if isinstance(event, Solved):
            parts = [*(part for part in parts if part.start < event.start), event]
    return parts


def _experience(history: History, part: Solved, run: str) -> Entry | None:
    setting, steps = Setting.model_validate(part.setting), history.steps
    ways = [_way(steps, part.start, end) for end in part.steps]
    if setting.reused or len(part.task) > _LONGEST_TASK:
        return None
    if setting.scripted and all([step.command["command"] for step in way] == ["python"] for way in ways):
        commands = [way[0].command["args"]["code"] for way in ways]
    else:
        setting, commands = Setting(), [line for step in ways[0] if (line := _line(step))]
    failed = [
        step for step in steps.values() if not step.ok and part.start <= step.parent < step.step < max(part.steps)
    ]
    procedure = Procedure(setting=setting, commands=commands, lesson=prompts.gist(failed[0].output) if failed else "")
    return Entry("experience", part.task, f"run {run}", json.dumps(procedure.model_dump())) if commands else None


def _way(steps: dict[int, Stepped], start: int, end: int) -> list[Stepped]:
    way: list[Stepped] = []
    while end > start:
        way.insert(0, steps[end])
        end = steps[end].parent
    return way


def _line(step: Stepped) -> str:
    """Of a file that was written, only the name: its content is the user's data, and no use for another."""
    name, arguments = step.command["command"], step.command["args"]
    if name in _CODE:
        return f"{name}: {arguments[_CODE[name]].strip()}"
    return f"{name} {arguments['path']}" if step.changes and "path" in arguments else ""
