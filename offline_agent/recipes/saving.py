"""From a run to a recipe: the commands that worked, and a goal wherever they would only repeat an old result."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offline_agent.errors import UserError
from offline_agent.recipes.format import VERSION
from offline_agent.recipes.inputs import Inputs
from offline_agent.recipes.recitals import recites
from offline_agent.recipes.templates import escaped
from offline_agent.recipes.writing import recipe_text
from offline_agent.runs.events import BY_USER, Ended, Moved, Planned, Resumed, Stepped
from offline_agent.runs.log import History

Table = dict[str, Any]

_SCRIPTS = {"python": "code", "shell": "line"}
_WRITES = ("write_file", "edit_file")
_LOOKS = ("read_file", "list_files", "remember")
_ONLY_SHOWS = re.compile(r"(?:ls|cat|head|tail|file|pwd|tree)\b[^|;&>\n]*")
_FILLER = {"a", "all", "an", "and", "in", "is", "of", "please", "the", "to", "was", "what", "which"}


@dataclass(frozen=True)
class Saved:
    text: str
    notes: list[str]  # what the user must know about it


def from_run(history: History) -> Saved:
    started, result = history.started, history.result
    if result is None or result.status != "done":
        raise UserError(f"Run {started.run_id} did not end done, so it is no recipe: save one that did.")
    if started.model is None and started.goals:
        raise UserError(f"Run {started.run_id} came from a recipe already: copy that recipe's file instead.")
    changes = [change for step in history.kept for change in step.changes]
    added = {change.path for change in changes if change.change == "added"}
    inputs = Inputs(Path(started.workspace), added, {change.path for change in changes}, " ".join(history.goals))
    steps: dict[str, Table] = {}
    notes = []
    for task, part in _parts(history):
        if why := started.model and _why_not_fixed(task, part):
            steps[name := _name(task, steps)] = {"goal": escaped(task)}
            notes.append(f"The step {name} is a goal for the model, because {why}, which would be stale on new files.")
            continue
        needs: Table = {}
        for step in _useful(part):
            name = _name(task or step.command["command"], steps)
            steps[name] = ({"description": task} if task else {}) | needs | _fixed(step, inputs)
            needs = {"needs": [name]}
            if step.command["command"] == "write_file":
                notes.append(f"The step {name} writes the same text every time.")
    if not steps:
        raise UserError(f"Run {started.run_id} has no command worth repeating: save one that ran a script.")
    if started.check and "goal" in (last := [*steps.values()][-1]):
        last["check"] = started.check  # so that the agent works until it passes
    notes += [f"It reads {', '.join(paths)} by name, and no other files like them." for paths in inputs.fixed_lists]
    parameters = {name: one.model_dump(exclude_defaults=True) for name, one in inputs.parameters.items()}
    head = {
        "version": VERSION,
        "description": " ".join(history.goals),
        "check": started.check,
        "exclude": started.exclude,
    }
    return Saved(recipe_text(f"Saved from run {started.run_id}.", head, parameters, steps), notes)


def _parts(history: History) -> list[tuple[str, list[Stepped]]]:
    """Each part of the plan, or of a chat's plans, with the steps of it that were kept."""
    kept = {step.step for step in history.kept}
    earlier: list[tuple[str, list[Stepped]]] = []
    parts: dict[int, tuple[str, list[Stepped]]] = {}
    goals, current, is_done = history.started.goals, 0, True
    for event in history.events:
        match event:
            case Resumed(goals=[_, *_]):
                earlier += [part for part in parts.values() if is_done or part[1]]
                parts, goals, current, is_done = {}, event.goals, 0, False
            case Ended():
                is_done = event.result.status == "done"
            case Planned(current=current) if current < len(event.tasks):
                # A plan of one part may have left out what the user said around it.
                task = goals[0] if len(event.tasks) == len(goals) == 1 else event.tasks[current]
                parts[current] = (task, parts.get(current, ("", []))[1])
            case Stepped() if event.step in kept and event.command["command"] != "finish":
                parts.setdefault(current, (" ".join(goals), []))[1].append(event)
            case Moved() if event.reason == BY_USER:
                earlier = [part for part in earlier if part[1]]
                parts = {place: part for place, part in parts.items() if part[1]}
    return [*earlier, *parts.values()]


def _why_not_fixed(task: str, part: list[Stepped]) -> str | None:
    seen = ""
    for place, step in enumerate(part):
        name, args = step.command["command"], step.command.get("args", {})
        if name in _SCRIPTS:
            language, code = "python" if name == "python" else "bash", args[_SCRIPTS[name]]
            if recites(language, code, changes_files=bool(step.changes), goal=task, seen=seen):
                return "its script held a result as fixed text"
        elif name in _WRITES:
            if not _is_dictated(step, task) and not _is_helper(step, part[place + 1 :], task, seen):
                return f"the model wrote the text of {args['path']} itself"
        elif name not in _LOOKS:
            return f"it used what the {name} command said"
        seen += step.output + "\n"
    useful = _useful(part)
    if not any(step.changes for step in part) and (not useful or _only_shows(useful[-1]) or not useful[-1].output):
        return "the model read the answer off the files"
    return None


def _is_dictated(step: Stepped, task: str) -> bool:
    """Whether all that is new in an edit, or in a new file, is in the user's own words."""
    args = step.command["args"]
    if "content" in args and any(change.change == "modified" for change in step.changes):
        return False  # it also holds the rest of the old file
    return _words(args.get("new", args.get("content", ""))) <= _words(f"{task} {args.get('old', '')}")


def _is_helper(step: Stepped, later: list[Stepped], task: str, seen: str) -> bool:
    """A new script that was saved in order to be run."""
    path, code = step.command["args"]["path"], step.command["args"].get("content", "")
    if not path.endswith((".py", ".sh")) or any(change.change != "added" for change in step.changes):
        return False
    lines = [str(one.command.get("args", {}).get("line", "")) for one in later]
    language = "python" if path.endswith(".py") else "bash"
    return any(path in line for line in lines) and not recites(language, code, changes_files=True, goal=task, seen=seen)


def _useful(part: list[Stepped]) -> list[Stepped]:
    """Without those that only looked around, unless the last script is one and nothing was changed."""
    acting = [step for step in part if step.command["command"] in (*_SCRIPTS, *_WRITES)]
    return [step for step in acting[:-1] if not _only_shows(step)] + acting[-1:]


def _only_shows(step: Stepped) -> bool:
    return not step.changes and bool(_ONLY_SHOWS.fullmatch(step.command["args"].get("line", "").strip()))


def _fixed(step: Stepped, inputs: Inputs) -> Table:
    name, args = step.command["command"], step.command["args"]
    if name in _SCRIPTS:
        return {name: inputs.opened_up(args["code"]) if name == "python" else args["line"]}
    return {"command": name, "args": {key: escaped(value) for key, value in args.items()}}


def _name(task: str, taken: dict[str, Table]) -> str:
    stem = "_".join([word for word in re.findall(r"[a-z]+", task.lower()) if word not in _FILLER][:3]) or "step"
    return next(name for name in (stem, *(f"{stem}_{n}" for n in range(2, len(taken) + 3))) if name not in taken)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
