"""A file that was only copied or unpacked, and did not open at its source either, is not the run's damage."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from posixpath import basename

from offline_agent.review.examining import MAX_SIZE, Finding, Subject
from offline_agent.review.formats import format_of
from offline_agent.workspace import Workspace

_Look = Callable[[Sequence[Subject]], Iterator[tuple[str, Finding]]]


def excuse_copies(
    subjects: Sequence[Subject], found: dict[str, Finding], workspace: Workspace, before: str, look: _Look
) -> None:
    if not (damaged := [one for one in subjects if not one.old and "damage" in found.get(one.path, {})]):
        return
    sizes = {subject.new.size for subject in damaged}
    originals = workspace.entries(before, lambda _, size: size in sizes)
    known = {(entry.data, format_of(path)) for path, entry in originals.items()}
    copied = {subject.path for subject in damaged if (subject.new.data, subject.format) in known}
    packed = _packed(workspace, before, look) if len(copied) < len(damaged) else set()
    for subject in damaged:
        if subject.path in copied or (basename(subject.path), subject.new.size) in packed:
            found[subject.path] = {"notes": ["does not open, and neither does the file that it is a copy of"]}


def _packed(workspace: Workspace, before: str, look: _Look) -> set[tuple[str, int]]:
    """The name and size of each member of the folder's archives, of the smallest first if they are too many."""

    def is_archive(path: str, size: int) -> bool:
        return size <= MAX_SIZE and (form := format_of(path)) is not None and form.kind == "archive"

    entries = sorted(workspace.entries(before, is_archive).items(), key=lambda pair: pair[1].size)
    totals = accumulate(entry.size for _, entry in entries)
    archives = [
        Subject(path, form, None, entry)
        for (path, entry), total in zip(entries, totals, strict=True)
        if total <= MAX_SIZE and (form := format_of(path))
    ]
    return {(basename(one["name"]), one["size"]) for _, found in look(archives) for one in found.get("members", [])}
