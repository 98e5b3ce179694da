"""Pages that stand alone: one HTML file, with no script and nothing to fetch."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import jinja2

from offline_agent import __version__
from offline_agent.errors import UserError
from offline_agent.review import comparing_stored
from offline_agent.runs.log import RunFolder
from offline_agent.runs.report_changes import ChangesPage, lay_out_changes
from offline_agent.runs.result import change_lines
from offline_agent.runs.summary import summarise
from offline_agent.runs.timeline import lay_out
from offline_agent.workspace import Workspace

_MAX_CHARACTERS = 60_000
_MAX_STEP_DIFFS = 200


def run_page(run: RunFolder, outline: Callable[[Mapping[str, Any]], object]) -> str:
    """`outline` turns a recorded command into what a person reads."""
    history = run.history()
    workspace, steps = Workspace.open(run.checkpoints), history.steps

    changing = [step for step in steps.values() if step.changes][:_MAX_STEP_DIFFS]
    with comparing_stored(workspace) as between:

        def changes(before: str, after: str) -> ChangesPage:
            try:
                return lay_out_changes(between(before, after))
            except (UserError, OSError) as error:
                return ChangesPage(f"These changes cannot be shown: {error}")

        whole = changes(workspace.base, history.checkpoint or workspace.base)
        each = {
            s.step: changes(steps[s.parent].checkpoint if s.parent else workspace.base, s.checkpoint) for s in changing
        }
    return page(
        "run.html",
        run=summarise(run, history),
        started=history.started,
        timeline=lay_out(history),
        outline=outline,
        changed=whole,
        changed_by=each,
    )


def page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values, version=__version__)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("offline_agent.runs"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shortened=_shortened, change_lines=change_lines, duration=_duration)
    return environment


def _shortened(text: str) -> str:
    if len(text) <= _MAX_CHARACTERS:
        return text
    half = _MAX_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - _MAX_CHARACTERS} characters left out: `show` has them]\n{text[-half:]}"


def _duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{round(seconds) // 60} min {round(seconds) % 60} s"
    return f"{seconds:.{2 if seconds < 1 else 1}f} s"
