"""What the sandbox's `survey` tool has seen of the folder."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from offline_agent.agent.contract import Part
from offline_agent.agent.paths import covers, suffix
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import Bench, Command, Observation
from offline_agent.runs.result import Record

if TYPE_CHECKING:
    from offline_agent.agent.context import Context

DATA = frozenset({"table", "json", "database", "archive", "log"})
TABULAR = frozenset({"table", "log"})  # the loaders that give a data frame
PROSE = frozenset({"text", "document"})
EDITABLE = frozenset({"code", "config", "text"})
_WRITTEN = (".csv", ".tsv", ".xlsx", ".json", ".txt", ".md", ".docx")
# Run from the tools' folder, so that no module of the user's can stand in for one of ours.
_START = "import sys; sys.path[0] = '/opt/agent'; import survey; survey.main()"
_REPORT_SIZE = 32 << 20
_BARE_LINES, _READ_AT_ONCE = 16, 4


class Column(Record):
    name: str
    kind: str
    repeats: bool = False
    has_blanks: bool = False


class Source(Record):
    """One file, or several of one shape. The sandbox's survey/describe.py explains the fields."""

    paths: list[str]
    pattern: str = ""
    kind: str = "other"
    about: str = ""
    lines: str = ""
    as_table: str = ""
    matches: Sequence[int] = ()
    size: int = 0
    loader: str = ""
    encoding: str = "utf-8"
    columns: Sequence[str] = ()
    fields: Sequence[Column] = ()
    label: str = ""
    preamble: list[str] = []  # noqa: RUF012
    sheets: Sequence[str] = ()
    sheet_columns: dict[str, list[str]] = {}  # noqa: RUF012
    notes: Sequence[str] = ()
    guessed: Sequence[str] = ()
    placeholders: Sequence[str] = ()
    lists: Sequence[str] = ()
    table_headings: Sequence[Sequence[str]] = ()
    form_fields: dict[str, list[str]] = {}  # noqa: RUF012
    outline: str = ""
    problem: str = ""

    @property
    def path(self) -> str:
        return self.paths[0]

    @property
    def count(self) -> int:
        return len(self.paths)

    @property
    def has_rows(self) -> bool:
        """Whether a query can take it as a table."""
        return self.loader in TABULAR or bool(self.as_table)

    def is_among(self, entries: Sequence[str]) -> bool:
        return covers(entries, self.path)


class SurveyedPassage(Record):
    path: str
    place: str
    line: int
    text: str
    share: float = 1

    @property
    def citation(self) -> str:
        return f"{self.path}, {self.place}" if self.place else self.path


class SurveyedPage(Record):
    path: str
    text: str
    place: str = ""
    problem: str = ""


class Survey(Record):
    sources: Sequence[Source] = ()  # those that match the task best come first
    passages: Sequence[SurveyedPassage] = ()
    sample: Sequence[str] = ()  # some of the paths, of every sort

    def of(self, kinds: Collection[str]) -> list[Source]:
        return [source for source in self.sources if source.kind in kinds and not source.problem]


class _Look(Command):
    question: str

    def run(self, bench: Bench) -> Observation:
        argv = ["python", "-c", _START]
        outcome = bench.sandbox.run(argv, stdin=self.question.encode(), timeout=bench.timeout, max_output=_REPORT_SIZE)
        return Observation(outcome.exit_code == 0, outcome.stdout)


def overview(context: "Context", goal: str, named: Sequence[str]) -> list[str]:
    """The folder in a few lines."""
    if context.job.uses("survey") and (seen := _look(context.steps, "overview", goal, named)):
        return list(json.loads(seen)["lines"])
    return [*named, *sorted(set(context.files()) - set(named), key=lambda path: (path.count("/"), path))][:_BARE_LINES]


def details(
    steps: Stepper,
    task: str,
    read: Sequence[str],
    listed: Sequence[str] = (),
    part: Part | None = None,
    label: str = "",
) -> Survey:
    """What is in the files to `read`. Of those that are `listed`, only a sample of names.

    Tables of one shape are read as one. `label` heads a further column there, which tells each row's file.
    """
    asks, printed = (not part.has_effect, _takes_content(part)) if part else (False, False)
    seen = _look(steps, "details", task, read, listed, asks, label, printed)
    return Survey.model_validate(json.loads(seen)) if seen else Survey(sample=[*read, *listed][:_BARE_LINES])


def _takes_content(part: Part) -> bool:
    """Whether it wants what its pictures and documents say, and not the files themselves."""
    if part.edits:
        return all(suffix(entry) in (".csv", ".tsv", ".xlsx") for entry in part.edits)
    writes = all(suffix(entry) in _WRITTEN for entry in part.makes)
    return writes and bool(part.makes or part.asks) and part.answer != "summary"


def pages(steps: Stepper, paths: Sequence[str]) -> Iterator[SurveyedPage]:
    """All the text of these files, at least one page for each. A few are read at a time, so memory stays flat."""
    for first in range(0, len(paths), _READ_AT_ONCE):
        some = paths[first : first + _READ_AT_ONCE]
        if seen := _look(steps, "pages", some):
            yield from map(SurveyedPage.model_validate, json.loads(seen))
        elif len(some) > 1:
            yield from (page for path in some for page in pages(steps, [path]))
        else:
            yield SurveyedPage(
                path=some[0], text="", problem="Reading it ran into the sandbox's caps on time or memory."
            )


def _look(steps: Stepper, name: str, *arguments: object) -> str:
    """Empty if it fails: a file that is too large for the sandbox's caps must not end the run."""
    seen = steps.aside(_Look(question=json.dumps([name, arguments])))
    return seen.text if seen.ok else ""
