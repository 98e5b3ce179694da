"""Public sets that people wrote, read as tasks from the user's own copy."""

from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.evals.public import humanevalfix, officebench, wikitables, xquad
from offline_agent.evals.public.lines import first_keys
from offline_agent.evals.task import Task

# A set is known by a key that only its lines have.
_READERS = {
    "table_csv": wikitables.read,
    "buggy": humanevalfix.read,
    "checks": officebench.read,
    "document": xquad.read,
}


def read_public_set(path: Path) -> list[Task]:
    """The tasks of a .jsonl file, or of the set that a folder holds. There are none if the path is something else."""
    if path.is_dir():
        if any(path.glob("*.toml")):
            return []
        patterns = ("tasks.jsonl", "questions.jsonl", "??/questions.jsonl")
        return [task for pattern in patterns for file in sorted(path.glob(pattern)) for task in read_public_set(file)]
    if path.suffix.lower() != ".jsonl":
        return []
    keys = first_keys(path)
    for key, read in _READERS.items():
        if key in keys:
            return read(path)
    raise UserError(f"{path} is not a set that eval knows: give wikitables, humanevalfix, officebench or xquad.")
