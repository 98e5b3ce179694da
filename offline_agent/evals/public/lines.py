"""What the public sets share: a JSON object on each line, and a fixed part that is held out."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from offline_agent.errors import UserError

Line = TypeVar("Line", bound=BaseModel)


class _AnyLine(BaseModel):
    model_config = ConfigDict(extra="allow")


def first_keys(path: Path) -> set[str]:
    return {key for line in read_lines(path, _AnyLine)[:1] for key in line.model_dump()}


def read_lines(path: Path, shape: type[Line]) -> list[Line]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot read {path} ({error}): make it UTF-8, with a JSON object on each line.") from error
    found = []
    for number, line in enumerate(lines, 1):
        try:
            found += [shape.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{key}: " for key in first["loc"][:1])
            raise UserError(f"Fix line {number} of {path}, or remove it: {place}{first['msg']}.") from error
    return found


def held_out(subjects: Sequence[str], share: float = 1 / 3) -> set[str]:
    """Given each task's subject, such as its table, those subjects whose tasks are held out.

    Whole subjects are taken, so that tuning on one question gives no other away. They are taken in the order of
    their SHA-256, which is the same on every machine, until they make up the share of the tasks.
    """
    counts = Counter(subjects)
    taken: set[str] = set()
    tasks = 0
    for subject in sorted(counts, key=lambda subject: hashlib.sha256(subject.encode()).digest()):
        if tasks >= round(share * len(subjects)):
            break
        taken.add(subject)
        tasks += counts[subject]
    return taken
