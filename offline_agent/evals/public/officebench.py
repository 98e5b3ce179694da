"""OfficeBench: office work on workbooks, Word files, PDFs and scans."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from offline_agent.errors import UserError
from offline_agent.evals.public.lines import held_out, read_lines
from offline_agent.evals.task import Task

ANSWER_WORDS = 60
# Work that is right fails these tasks' checks, so they are left out.
WRONG_LABELS = {
    "1-3/4": "It wants the workbook moved too, which the goal does not name.",
    "1-9/0": "The first average is 80.05, not 80.5.",
    "1-14/3": "It swaps the smallest amount with the largest, not with the second smallest.",
    "1-15/0": "It looks for house_creak.docx, and the file is House_creak.docx.",
    "2-35/2": "12.8 is the standard deviation, not the variance.",
    "3-83/0": "Two classes are equally small, and it accepts only one.",
}


class _Answer(BaseModel):
    kind: Literal["answer_has"]
    all: list[str]

    def script(self, root: Path) -> str:
        return f"assert len(answer.split()) <= {ANSWER_WORDS}\ntext_has(answer, {self.all!r}, 'The answer')"


class _Text(BaseModel):
    kind: Literal["file_has", "file_lacks", "removed"]
    file: str
    all: list[str]

    def script(self, root: Path) -> str:
        if self.kind == "removed":
            return f"cells_removed({self.file!r}, {self.all!r})"
        helper = "text_has" if self.kind == "file_has" else "text_lacks"
        return f"{helper}(text_of({self.file!r}), {self.all!r}, {self.file!r})"


class _Presence(BaseModel):
    kind: Literal["exists", "absent"]
    file: str

    def script(self, root: Path) -> str:
        return f"assert {'not ' * (self.kind == 'absent')}Path({self.file!r}).exists()"


class _Cells(BaseModel):
    kind: Literal["cells"]
    file: str
    cells: list[tuple[int, int, str]]

    def script(self, root: Path) -> str:
        return f"cells_are({self.file!r}, {self.cells!r})"


class _SameCells(BaseModel):
    kind: Literal["same_cells"]
    file: str
    expected: str = Field(alias="as")

    def script(self, root: Path) -> str:
        # The workbook travels in the judge's script: only the sandbox parses it, and the agent never sees it.
        return f"same_cells({self.file!r}, {(root / self.expected).read_bytes()!r})"


class _Entry(BaseModel):
    id: str
    goal: str
    folder: str | None = None
    checks: list[Annotated[_Answer | _Text | _Presence | _Cells | _SameCells, Field(discriminator="kind")]]


def read(path: Path) -> list[Task]:
    entries = read_lines(path, _Entry)
    unread = held_out([entry.id for entry in entries])
    try:
        return [
            _task(entry, path.resolve().parent, entry.id in unread) for entry in entries if entry.id not in WRONG_LABELS
        ]
    except (OSError, ValueError) as error:
        raise UserError(f"{path} does not fit the folders beside it: get the whole set again.") from error


def _task(entry: _Entry, root: Path, unread: bool) -> Task:
    question = all(check.kind == "answer_has" for check in entry.checks)
    return Task(
        id=f"officebench-{entry.id.replace('/', '.')}",
        kind="office-question" if question else "office",
        goals=(entry.goal,),
        held_out=unread,
        folder=root / entry.folder if entry.folder else None,
        # The set does not say which files a task may touch. A question may touch none.
        may_change=() if question else ("*",),
        judge="\n".join(check.script(root) for check in entry.checks),
    )
