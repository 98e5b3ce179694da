"""What changed in each file, as people think of it. Rows and pages count from 1."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Kind = Literal[
    "text", "table", "workbook", "document", "pdf", "slides", "picture", "archive", "binary", "folder", "link"
]
Edit = Literal["added", "removed", "changed"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Loss(_Frozen):
    what: str  # a plural noun: "sheets", "rows", "formulas", "charts", "references", ...
    sentence: str
    collateral: bool  # of a sort that scripts and libraries drop on the side, and that a task seldom asks for


class CellChange(_Frozen):
    cell: str  # such as "B3", in the new table
    column: str
    position: int  # in the row's `values`
    before: str  # a formula is given as its text
    after: str


class RowChange(_Frozen):
    change: Edit
    before: int | None = None
    after: int | None = None
    values: list[str]  # under `columns`; those of a removed row under `columns_before`
    cells: list[CellChange] = []  # of a changed row: the cells that were edited, and those in added columns


class TableChange(_Frozen):
    """Rows are matched by what they hold, so a row that only moved is not listed."""

    sheet: str | None = None
    change: Literal["added", "modified", "removed"]
    renamed_from: str | None = None
    columns: list[str]
    columns_before: list[str]
    added_columns: list[str]
    removed_columns: list[str]
    columns_reordered: bool
    rows_reordered: bool
    first_rows: dict[int, list[str]] = {}  # of reordered rows, by number: they show what the order is
    # The counts leave out a header, and are whole even where `rows` is cut short.
    rows_added: int
    rows_removed: int
    cells_changed: int
    rows: list[RowChange]
    rows_left_out: int = 0  # of `rows`, as they were too many


class ParagraphChange(_Frozen):
    change: Edit
    page: int | None = None  # or slide; a Word file has no fixed pages
    before: str = ""
    after: str = ""


class MemberChange(_Frozen):
    name: str
    change: Edit
    size: int


class Hunk(_Frozen):
    before: int  # the number of its first line
    after: int
    lines: list[str]  # each starts with "-", "+" or a space


class FileChange(_Frozen):
    path: str
    change: Literal["added", "modified", "deleted", "moved"]
    moved_from: str | None = None  # also of a modified file, if it was both moved and edited
    kind: Kind
    size_before: int | None = None
    size_after: int | None = None
    hunks: list[Hunk] = []
    tables: list[TableChange] = []
    paragraphs: list[ParagraphChange] = []
    pages_before: int | None = None
    pages_after: int | None = None
    pixels_before: tuple[int, int] | None = None
    pixels_after: tuple[int, int] | None = None
    members: list[MemberChange] = []
    notes: list[str] = []  # other changes, such as to formatting or permissions
    damage: str | None = None  # why it does not open in its own format, if it is new or did before
    losses: list[Loss] = []
    unchecked: str | None = None  # why it could not be looked into


class Comparison(_Frozen):
    files: list[FileChange] = []
    complete: bool = True  # false if the time ran out before every file was checked
