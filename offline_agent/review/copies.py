"""A new file with the flaw of its source is not the run's damage: a copy, a file unpacked, or rows of a table."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from posixpath import basename

from offline_agent.review.changes import Kind
from offline_agent.review.examining import Finding, Subject
from offline_agent.review.formats import format_of
from offline_agent.units import MIB
from offline_agent.workspace import Workspace

_MAX_SOURCES = 32 * MIB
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
    rest = [subject for subject in damaged if subject.path not in copied]
    packed = {
        (basename(member["name"]), member["size"])
        for archive in (_sources("archive", workspace, before, look) if rest else ())
        for member in archive.get("members", [])
    }
    tables = _sources("table", workspace, before, look) if any(_header(found[one.path]) for one in rest) else ()
    uneven = [header for table in tables if "damage" in table and (header := _header(table))]
    for subject in damaged:
        finding = found[subject.path]
        unpacked = (basename(subject.path), subject.new.size) in packed
        if subject.path in copied or unpacked or _header(finding) in uneven:
            finding["notes"] = [f"{finding.pop('damage')}, like the file that it came from"]


def _header(finding: Finding) -> list[str]:
    return [name for table in finding.get("tables", []) for name in table["columns"]]


def _sources(kind: Kind, workspace: Workspace, before: str, look: _Look) -> Iterator[Finding]:
    """What is in the folder's own files of one kind: the smallest first, if they are too many."""

    def is_wanted(path: str, size: int) -> bool:
        return size <= _MAX_SOURCES and (form := format_of(path)) is not None and form.kind == kind

    entries = sorted(workspace.entries(before, is_wanted).items(), key=lambda pair: pair[1].size)
    totals = accumulate(entry.size for _, entry in entries)
    sources = [
        Subject(path, form, None, entry)
        for (path, entry), total in zip(entries, totals, strict=True)
        if total <= _MAX_SOURCES and (form := format_of(path))
    ]
    return (finding for _, finding in look(sources))
