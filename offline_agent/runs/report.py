"""Pages that stand alone: one HTML file, with no script and nothing to fetch."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import jinja2

from offline_agent import __version__
from offline_agent.errors import UserError
from offline_agent.runs.log import RunFolder
from offline_agent.runs.summary import summarise
from offline_agent.runs.timeline import lay_out
from offline_agent.workspace import Workspace

_MAX_CHARACTERS = 60_000
_MAX_DIFF_LINES = 3000
_MAX_STEP_DIFFS = 200
_DIFF_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


def run_page(run: RunFolder, outline: Callable[[Mapping[str, Any]], object]) -> str:
    """`outline` turns a recorded command into what a person reads."""
    history = run.history()
    workspace, steps = Workspace.open(run.checkpoints), history.steps

    def diff(after: str, before: str | None = None) -> str:
        try:
            return workspace.diff(after, before)
        except (UserError, OSError) as error:
            return f"This diff cannot be shown: {error}"

    changing = [step for step in steps.values() if step.changes][:_MAX_STEP_DIFFS]
    return page(
        "run.html",
        run=summarise(run, history),
        started=history.started,
        timeline=lay_out(history),
        outline=outline,
        diff=diff(history.checkpoint or workspace.base),
        diffs={s.step: diff(s.checkpoint, steps[s.parent].checkpoint if s.parent else None) for s in changing},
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
    environment.filters.update(shortened=_shortened, diff_lines=_diff_lines, duration=_duration)
    return environment


def _shortened(text: str) -> str:
    if len(text) <= _MAX_CHARACTERS:
        return text
    half = _MAX_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - _MAX_CHARACTERS} characters left out: `show` has them]\n{text[-half:]}"


def _diff_lines(diff: str) -> list[tuple[str, str]]:
    """Each line with its kind. A removed line that starts with "--" is not a header, so this follows the hunks."""
    lines = diff.encode(errors="surrogateescape").decode(errors="backslashreplace").removesuffix("\n").split("\n")
    kinds, in_hunk = [], False
    for line in lines[:_MAX_DIFF_LINES]:
        in_hunk = line.startswith("@@") or (in_hunk and line.startswith(("+", "-", " ", "\\")))
        kinds.append((_DIFF_KINDS.get(line[:1], "same") if in_hunk else "header", line.removesuffix("\r")))
    more = len(lines) - _MAX_DIFF_LINES
    return kinds + [("hunk", f"[{more} more lines]")] * (more > 0)


def _duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{round(seconds) // 60} min {round(seconds) % 60} s"
    return f"{seconds:.{2 if seconds < 1 else 1}f} s"
