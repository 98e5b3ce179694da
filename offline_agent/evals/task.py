"""A task, and the TOML file that holds some."""

import hashlib
import tomllib
from pathlib import Path, PurePosixPath
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from offline_agent.errors import UserError

VERSION = 1
WORDINGS = ("plain", "casual", "translated")

_Goals = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: (value,) if isinstance(value, str) else value),
    Field(min_length=1, max_length=5),
]
# These keys count in a fingerprint only when they are set, so that results stored before they existed still match.
_LATER_KEYS = ("language", "may_decline", "kind_shown")


class Task(BaseModel):
    """The agent is given `goals`, `check` and the files. It never sees the rest."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)

    id: str = Field(pattern=r"^\w[\w.-]*$")
    kind: str = Field(default="other", min_length=1)
    goals: _Goals = Field(alias="goal")
    language: str = "en"
    casual: _Goals | None = None
    translated: dict[str, _Goals] = Field(default={}, max_length=1)
    check: str | None = None
    held_out: bool = False
    kind_shown: bool = False

    folder: Path | None = None
    files: dict[str, str] = {}
    setup: str = ""

    impossible: bool = False
    may_decline: bool = False
    answer_has: tuple[int | float | str, ...] = ()
    answer_rivals: tuple[int | float | str, ...] = ()
    may_change: tuple[str, ...] = ()
    judge: str = ""

    solution: str = ""

    @field_validator("files")
    @classmethod
    def _files_stay_inside(cls, files: dict[str, str]) -> dict[str, str]:
        for name in files:
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or not path.parts:
                raise ValueError(f"{name!r} is not a path inside the task's folder")
        return files

    @field_validator("setup", "judge", "solution")
    @classmethod
    def _scripts_parse(cls, script: str) -> str:
        try:
            compile(script, "script", "exec", dont_inherit=True)
        except SyntaxError as error:
            raise ValueError(f"line {error.lineno} is not Python ({error.msg})") from error
        return script

    @model_validator(mode="after")
    def _can_be_failed(self) -> Self:
        if not (self.impossible or self.answer_has or self.judge.strip() or self.check):
            raise ValueError("it needs one of answer_has, judge, check or impossible")
        if self.folder and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is not a folder")
        return self

    def worded(self, wording: str) -> Self | None:
        """The same files and judge, with the goal in one of the WORDINGS. None if the task lacks that one."""
        if wording == "casual":
            return self.model_copy(update={"goals": self.casual}) if self.casual else None
        if wording == "translated":
            for language, goals in self.translated.items():
                return self.model_copy(update={"goals": goals, "language": language})
            return None
        return self

    def fingerprint(self) -> str:
        """Changes when the task does, so that a stored result never stands for an edited task."""
        unset = {key for key in _LATER_KEYS if getattr(self, key) == Task.model_fields[key].default}
        left_out = {"folder", "solution", "casual", "translated", *unset}
        digest = hashlib.sha256(self.model_dump_json(exclude=left_out).encode())
        if self.folder:
            for path in sorted(self.folder.rglob("*")):
                digest.update(bytes(path.relative_to(self.folder)))
                if path.is_file():
                    with path.open("rb") as file:
                        digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]


def read_tasks(path: Path) -> list[Task]:
    """The tasks of one file. Keys at the top of the file are defaults for each of its `[[task]]` tables."""
    try:
        shared = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot read the tasks in {path} ({error}): make it UTF-8 TOML.") from error
    version = shared.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise UserError(f"{path} is in task format {version}, newer than this program: upgrade offline-agent.")
    if version != VERSION:
        raise UserError(f"{path} is not marked as a task file: begin it with `version = {VERSION}`.")
    tables = shared.pop("task", [{}])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UserError(f"The tasks in {path} are not a list: head each of them with [[task]].")
    return [_task(path, {"id": path.stem} | shared | table) for table in tables]


def _task(path: Path, fields: dict[str, object]) -> Task:
    if isinstance(folder := fields.get("folder"), str):
        fields["folder"] = (path.parent / folder).resolve()
    try:
        return Task.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"{key}: " for key in first["loc"][:1])
        problem = first["msg"].removeprefix("Value error, ")
        raise UserError(f"Fix the task {fields.get('id', '')!r} in {path}: {place}{problem}.") from error
