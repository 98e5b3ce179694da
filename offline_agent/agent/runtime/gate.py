"""The last look at a run's files, whoever did the work: a model, a recipe or a replay."""

from offline_agent import review
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.runtime.sitting import Sitting
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.review import Comparison

# A run whose time is up, or that was interrupted, still gets this long to show what it changed.
_GRACE_SECONDS = 2.0
_OUT_OF_TIME = "The time ran out before the changed files were checked: raise --max-time."


def changes_since(run: Sitting, steps: Stepper, before: str, seconds: float | None = None) -> Comparison:
    """Within those seconds, or else within the time that the run has left."""
    timeout = max(_GRACE_SECONDS, run.meter.seconds_left) if seconds is None else seconds
    sandbox, encoding = steps.bench.sandbox, run.job.sandbox.encoding
    return review.compare(steps.workspace, sandbox, before, steps.checkpoint, timeout=timeout, encoding=encoding)


def reviewed(run: Sitting, steps: Stepper, ending: Ending) -> tuple[Ending, Comparison]:
    """The ending, which is not done if a file was damaged or lost something on the side, and what this goal changed."""
    seconds = _GRACE_SECONDS if ending.status == "interrupted" else None
    try:
        changed = pending = changes_since(run, steps, steps.origin, seconds)
        # In a chat, applying this goal also brings in what earlier goals left unapplied.
        if ending.status == "done" and (in_folder := steps.workspace.applied or steps.workspace.base) != steps.origin:
            pending = changes_since(run, steps, in_folder)
    except KeyboardInterrupt:
        unchecked = changes_since(run, steps, steps.origin, 0)
        return Ending("interrupted", "Interrupted before the changed files were checked."), unchecked
    if ending.status != "done":
        return ending, changed
    if why := review.refusal(pending, run.job.allow_loss):
        return Ending("failed", why), changed
    return ending if pending.complete else Ending("budget", _OUT_OF_TIME), changed
