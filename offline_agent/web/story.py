"""A run's log as the page tells it: a turn for each goal, with what happened on the way to its answer."""

from dataclasses import dataclass, field
from typing import Any

from offline_agent.commands import outline
from offline_agent.runs.events import Checked, Ended, Noted, Planned, Recalled, Resumed, Started, Stepped, Understood
from offline_agent.runs.log import History
from offline_agent.runs.timeline import Moment, lay_out

_LONGEST_TEXT, _CHANGES_SHOWN = 6000, 8


@dataclass
class StoryTurn:
    goals: list[str]
    understood: str = ""
    plan: list[str] = field(default_factory=list)
    part: int = 0
    entries: list[dict[str, Any]] = field(default_factory=list)
    earlier: int = 0  # entries that were left out
    notes: list[str] = field(default_factory=list)
    sources: dict[int, dict[str, str]] = field(default_factory=dict)
    ending: dict[str, Any] | None = None


def turns(history: History, most_entries: int) -> list[StoryTurn]:
    told: list[StoryTurn] = []
    for moment in lay_out(history).moments:
        event = moment.event
        if isinstance(event, Started) or (isinstance(event, Resumed) and event.goals):
            told.append(StoryTurn(event.goals))
        else:
            _add(told[-1], moment)
    for turn in told:
        turn.earlier = max(0, len(turn.entries) - most_entries)
        turn.entries, turn.notes = turn.entries[turn.earlier :], list(dict.fromkeys(turn.notes))[-most_entries:]
    return told


def _add(turn: StoryTurn, moment: Moment) -> None:
    match event := moment.event:
        case Resumed():
            turn.ending = None
        case Understood():
            turn.understood = event.text
        case Planned():
            turn.plan, turn.part = event.tasks, event.current
        case Noted():
            turn.notes.append(_shortened(event.text))
        case Recalled():
            for found in (found for found in event.candidates if found.kept):
                turn.sources[found.id] = {"kind": found.kind, "source": found.source, "text": found.text}
        case Checked():
            turn.entries.append({"check": event.step, "ok": event.passed, "output": _shortened(event.output)})
        case Stepped() if event.command["command"] != "finish" or not event.ok:
            turn.entries.append(_step(event) | {"fate": moment.fate})
        case Ended(result=result):
            turn.ending = {"status": result.status, "evidence": result.evidence, "answer": result.answer}


def _step(step: Stepped) -> dict[str, Any]:
    command = outline(step.command)
    return {
        "step": step.step,
        "ok": step.ok,
        "name": command.name,
        "arguments": _shortened(command.arguments),
        "body": _shortened(command.body),
        "output": _shortened(step.output),
        "changes": step.changes[:_CHANGES_SHOWN],
        "changed": len(step.changes),
        "seconds": step.seconds,
    }


def _shortened(text: str) -> str:
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}\n[The report has the rest.]\n{text[-half:]}"
