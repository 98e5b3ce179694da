"""Challenges of AutoGPT's agbenchmark, read as tasks."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from offline_agent.errors import UserError
from offline_agent.evals.task import Task


class _Evaluation(BaseModel):
    type: str


class _Ground(BaseModel):
    eval: _Evaluation
    files: list[str]
    should_contain: list[str] | None = None
    should_not_contain: list[str] | None = None
    case_sensitive: bool = True


class _Challenge(BaseModel):
    name: str
    task: str
    category: list[str] = []
    ground: _Ground


def read_challenges(folder: Path) -> list[Task]:
    """One task for each folder, at any depth, that holds a data.json."""
    if (folder / "data.json").is_file():
        return [_task(folder)]
    children = sorted(child for child in folder.iterdir() if child.is_dir() and not child.is_symlink())
    return [task for child in children for task in read_challenges(child)]


def _task(folder: Path) -> Task:
    source, inputs = folder / "data.json", folder / "artifacts_in"
    try:
        challenge = _Challenge.model_validate_json(source.read_bytes())
        ground = challenge.ground
        needed, banned = ground.should_contain or [], ground.should_not_contain or []
        if ground.eval.type != "file" or not (needed or banned):
            raise UserError(f"{source} is not judged by the text of a file, as a challenge must be: leave it out.")
        return Task(
            id=challenge.name,
            kind=challenge.category[0] if challenge.category else "other",
            goals=(challenge.task,),
            folder=inputs.resolve() if inputs.is_dir() else None,
            # agbenchmark looks at the named files alone, so neither does this judge mind the others.
            may_change=("*",),
            judge=f"some_file_has({ground.files!r}, {needed!r}, {banned!r}, {ground.case_sensitive})",
            solution=_copying(folder / "artifacts_out"),
        )
    except (OSError, ValidationError) as error:
        raise UserError(f"{source} is not a readable agbenchmark challenge: fix it or leave it out.") from error


def _copying(reference: Path) -> str:
    files = sorted(path for path in reference.rglob("*") if path.is_file())
    return "\n".join(f"write({path.relative_to(reference).as_posix()!r}, {path.read_bytes()!r})" for path in files)
