"""The survey of the folder, which the sandbox's `survey` tool makes, and the files in it that a task is about."""

import json
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import Bench, Command, Observation
from offline_agent.runs.result import Record

DATA = frozenset({"table", "json", "database", "archive", "log"})
TABULAR = frozenset({"table", "log"})  # the loaders that give a data frame
PROSE = frozenset({"text", "document"})
EDITABLE = frozenset({"code", "config", "text"})
# Run from the tools' folder, so that no module of the user's can stand in for one of ours.
_START = "import sys; sys.path[0] = '/opt/agent'; import json, survey; survey.main(*json.load(sys.stdin))"
_KEY = re.compile(r"(?:^|[_ ])(?:id|key|code|sku|no)$")
_FEW = 3
_REPORT_SIZE = 16 << 20


class Field(Record):
    """A column."""

    name: str
    kind: str
    years: list[int]  # of dates, the first and the last
    shuffled: bool  # its dates are out of order, and the task cares


class Source(Record):
    """One file, or several of one shape."""

    paths: list[str]
    pattern: str  # a glob for exactly these paths, if there is one
    kind: str
    named: bool
    titled: bool
    score: float
    about: str
    passages: str
    loader: str
    encoding: str
    columns: list[str]
    fields: list[Field]  # the columns that `about` tells of
    label: str  # a further column, for the file that each row is from
    sheets: list[str]
    notes: list[str]

    @property
    def path(self) -> str:
        return self.paths[0]

    @property
    def count(self) -> int:
        return len(self.paths)


class Survey(Record):
    count: int
    sample: list[str]
    sources: Sequence[Source] = ()  # best first
    coverage: float = 1.0  # the share of the task's words that the files have
    tools: Sequence[str] = ()

    def focus(self, kinds: frozenset[str], limit: int = 3, closeness: float = 0.65) -> Sequence[Source]:
        """Of these kinds, the files that the task names, or else those that match it about as well as the best."""
        sources = [source for source in self.sources if source.kind in kinds]
        if named := [source for source in sources if source.named]:
            return named
        close = [source for source in sources if source.score >= closeness * sources[0].score]
        # Shown two tables of one shape, the model joins them.
        return [source for source in close if source is close[0] or not _are_alike(source, close[0])][:limit]

    def with_linked(self, sources: Sequence[Source]) -> Sequence[Source]:
        """These, and a table that one of them could be joined to, unless the task has named all that it needs."""
        for other in self.sources:
            wanted = other.titled or not any(source.named for source in sources)
            if other not in sources and wanted and any(_are_linked(source, other) for source in sources):
                return [*sources, other]
        return sources


def _are_alike(one: Source, other: Source) -> bool:
    of_one_series = one.kind == "log" and re.sub(r"\d", "", one.path) == re.sub(r"\d", "", other.path)
    return of_one_series or bool(one.columns and one.columns == other.columns)


def _are_linked(one: Source, other: Source) -> bool:
    ours, theirs = ({column.lower() for column in source.columns} for source in (one, other))
    keys = {column for column in ours if _KEY.search(column)}
    title = PurePosixPath(other.path).stem.lower().removesuffix("s")
    return bool(theirs - ours) and any(key in theirs or key.startswith(title) for key in keys)


class _Look(Command):
    goal: str
    background: str
    made: list[str]
    changed: list[str]

    def run(self, bench: Bench) -> Observation:
        words = json.dumps([self.goal, self.background, self.made, self.changed]).encode()
        outcome = bench.sandbox.run(
            ["python", "-c", _START], stdin=words, timeout=bench.timeout, max_output=_REPORT_SIZE
        )
        return Observation(outcome.exit_code == 0, outcome.stdout)


def survey(steps: Stepper, goal: str, background: str = "") -> Survey:
    so_far = steps.workspace.changes(steps.checkpoint)
    made, changed = ([change.path for change in so_far if change.change == way] for way in ("added", "modified"))
    made, changed = (paths if len(paths) <= _FEW else [] for paths in (made, changed))
    look = _Look(goal=goal, background=background, made=made, changed=changed)
    try:
        seen = Survey.model_validate(json.loads(steps.aside(look).text))
    except ValueError:
        return bare_survey(steps)  # a file too large for the sandbox's caps must not end the run
    # Shown a table beside one that an earlier part made from it, the model joins them.
    data = seen.focus(DATA)
    if not any(source.named for source in data) and any(source.path in look.made for source in data):
        return seen.model_copy(update={"sources": [source for source in seen.sources if source not in data[1:]]})
    return seen


def bare_survey(steps: Stepper) -> Survey:
    files = steps.workspace.files()
    return Survey(count=len(files), sample=sorted(files, key=lambda path: path.count("/"))[:16])
