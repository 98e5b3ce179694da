"""A run's log laid out in time, for `show`, the report and the trace."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from offline_agent.runs.events import Checked, Decided, Event, Moved, Recalled, Resumed, Solved, Started, Stepped
from offline_agent.runs.log import History

Fate = Literal["kept", "agreed", "thrown away", "failed", "refused"]
Activity = Literal["starting", "recall", "reading", "writing", "model", "commands", "checks", "other"]


@dataclass(frozen=True)
class Moment:
    event: Event
    start: float  # seconds of work since the run began
    seconds: float  # its share of the run's time, so no two moments overlap
    at: datetime
    prompt: str = ""  # all that the model read
    step: int | None = None  # the step that it is, or led to
    fate: Fate | None = None  # of that step

    @property
    def parts(self) -> dict[Activity, float]:
        match self.event:
            case Decided(reading_seconds=float(reading)):
                reading = min(reading, self.seconds)
                return {"reading": reading, "writing": self.seconds - reading}
            case Decided():
                return {"model": self.seconds}
            case Started() | Resumed():
                return {"starting": self.seconds}
            case Recalled():
                return {"recall": self.seconds}
            case Stepped():
                return {"commands": self.seconds}
            case Checked():
                return {"checks": self.seconds}
        return {}


@dataclass(frozen=True)
class Timeline:
    moments: list[Moment]
    seconds: float

    @property
    def spent(self) -> dict[Activity, float]:
        """Where the time went. It adds up to `seconds`."""
        totals: Counter[Activity] = Counter()
        for moment in self.moments:
            totals.update(moment.parts)
        spent: dict[Activity, float] = {**totals, "other": self.seconds - sum(totals.values())}
        return {activity: seconds for activity, seconds in spent.items() if seconds > 1e-6}


def lay_out(history: History) -> Timeline:
    """A log of version 1 has lengths but no clock, so its events are put end to end."""
    moments: list[Moment] = []
    origin, clock, prompt = history.started.at, 0.0, ""
    for event in history.events:
        length = getattr(event, "seconds", 0.0)
        end = clock + length if event.elapsed is None else max(clock, event.elapsed)
        start = max(clock, end - length)
        if isinstance(event, Started | Resumed):
            origin, start = event.at - timedelta(seconds=end), clock
        if isinstance(event, Decided):
            prompt = prompt[: event.prompt_kept] + event.prompt_added
        read = prompt if isinstance(event, Decided) else ""
        moments.append(Moment(event, start, end - start, origin + timedelta(seconds=start), read))
        clock = end
    total = history.result.usage.seconds if history.result else 0.0
    return Timeline(_with_steps(moments, history), max(total, clock))


def _with_steps(moments: list[Moment], history: History) -> list[Moment]:
    kept = {step.step for step in history.kept}
    agreed = {step for event in history.events if isinstance(event, Solved) for step in event.steps}
    marked = []
    coming: Stepped | None = None
    for moment in reversed(moments):
        if isinstance(moment.event, Stepped | Moved | Resumed | Solved):
            coming = moment.event if isinstance(moment.event, Stepped) else None
        if coming and isinstance(moment.event, Stepped | Decided | Recalled):
            moment = replace(moment, step=coming.step, fate=_fate(coming, kept, agreed))
        marked.append(moment)
    return marked[::-1]


def _fate(step: Stepped, kept: set[int], agreed: set[int]) -> Fate:
    if not step.ok:
        return "refused" if step.refused else "failed"
    return "kept" if step.step in kept else "agreed" if step.step in agreed else "thrown away"
