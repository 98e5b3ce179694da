"""A task, and the TOML file that holds some."""

import hashlib
import tomllib
from pathlib import Path, PurePosixPath
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from offline_agent.errors import UserError

VERSION = 1


class Task(BaseModel):
    """The agent is given `goals`, `check` and the files. It never sees the rest."""

    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True)

    id: str = Field(pattern=r"^\w[\w.-]*$")
    kind: str = Field(default="other", min_length=1)
    goals: tuple[str, ...] = Field(alias="goal", min_length=1, max_length=5)
    check: str | None = None
    held_out: bool = False

    folder: Path | None = None
    files: dict[str, str] = {}
    setup: str = ""

    impossible: bool = False
    answer_has: tuple[int | float | str, ...] = ()
    answer_rivals: tuple[int | float | str, ...] = ()
    may_change: tuple[str, ...] = ()
    judge: str = ""

    solution: str = ""

    @field_validator("goals", mode="before")
    @classmethod
    def _one_goal_or_several(cls, value: object) -> object:
        return (value,) if isinstance(value, str) else value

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

    def fingerprint(self) -> str:
        """Changes when the task does, so that a stored result never stands for an edited task."""
        digest = hashlib.sha256(self.model_dump_json(exclude={"folder", "solution"}).encode())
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
