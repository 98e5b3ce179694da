"""Making one part of those in a Contract that are one job."""

from collections.abc import Sequence

from offline_agent.agent import paths
from offline_agent.agent.contract import FILE_KEYS, WHOLE_KEYS, Part
from offline_agent.agent.reading.ground import Ground


def joined(parts: Sequence[Part], ground: Ground) -> list[Part]:
    """The model tends to give the steps of one job as parts, and each would then be worked without the others."""
    jobs: list[Part] = []
    for given in parts:
        part = given.model_copy(update={"makes": [*map(_marked, given.makes)]})
        if part.has_effect and part.remembers.isidentifier() and part.remembers.isascii():
            part = part.model_copy(update={"remembers": ""})  # one word is no fact
        if jobs and _only_goes_on_listing(jobs[-1], part, ground):
            continue
        if jobs and _is_one_job(first := jobs[-1], part):
            lists = {key: [*getattr(first, key), *getattr(part, key)] for key in (*FILE_KEYS, "makes")}
            lists["reads"] = [entry for entry in lists["reads"] if entry not in first.makes]
            task = first.task if _repeats(first, part) else f"{first.task} {part.task}"
            answer = first.answer if part.answer == "none" else part.answer
            jobs[-1] = first.model_copy(update={"task": task, "answer": answer, **lists})
        else:
            jobs.append(part)
    return jobs


def _only_goes_on_listing(first: Part, second: Part, ground: Ground) -> bool:
    """A list of guessed files was full, so the model has made a part for the next ones."""
    lists = [(getattr(first, key), getattr(second, key)) for key in ("renames", *WHOLE_KEYS)]
    return any(ground.overflows(old) and new and ground.guessed(new) == new for old, new in lists)


def _is_one_job(first: Part, second: Part) -> bool:
    """Making folders and filling them is, since only the files show which are needed. So are edits to one file."""
    if _repeats(first, second):
        return True
    if first.only_makes_folders:
        return bool(second.moves or second.copies)
    only_edit = not any(part.wholes or part.renames or part.asks or part.calls for part in (first, second))
    return only_edit and bool(first.edits) and set(first.edits) == set(second.edits)


def _repeats(first: Part, second: Part) -> bool:
    """The first has the whole request, and the second only a piece of that again."""
    return paths.folded(second.task.rstrip(".")) in paths.folded(first.task) and first.task != second.task


def _marked(entry: str) -> str:
    """`photos/2024-03` is a folder, though the model left out its slash. `Makefile` is not."""
    name = entry.rpartition("/")[2]
    return entry + "/" * ("." not in name and any(map(str.isdigit, name)))
