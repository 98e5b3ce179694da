"""Comparing two checkpoints."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from offline_agent.errors import UserError
from offline_agent.review import findings
from offline_agent.review.changes import Comparison, FileChange, Loss
from offline_agent.review.copies import excuse_copies
from offline_agent.review.examining import Finding, Subject, examine
from offline_agent.review.formats import claims_another, format_of
from offline_agent.review.text import compare_text
from offline_agent.sandbox import Sandbox, SandboxSpec, open_sandbox
from offline_agent.workspace import Change, TreeEntry, Workspace, shown

_STORED_SECONDS = 120


class _Sides(NamedTuple):
    change: Change
    old: TreeEntry | None
    new: TreeEntry | None
    renamed_from: str | None = None  # of a file that was also edited


def compare(
    workspace: Workspace, sandbox: Sandbox, before: str, after: str, *, timeout: float, encoding: str | None = None
) -> Comparison:
    """The sandbox runs a command only for a new or modified file in a format of its own, and changes nothing.

    `encoding` is the user's, for text that is not in Unicode.
    """
    return _compare(workspace, lambda: sandbox, before, after, time.monotonic() + timeout, encoding)


def compare_stored(workspace: Workspace, after: str | None, *, lines: bool = True) -> Comparison:
    """All that a run which has ended changed up to a checkpoint. None is its start. Without `lines`, no hunks."""
    with comparing_stored(workspace, lines=lines) as between:
        return between(workspace.base, after or workspace.base)


@contextmanager
def comparing_stored(workspace: Workspace, *, lines: bool = True) -> Iterator[Callable[[str, str], Comparison]]:
    """Compares checkpoints of a run that has ended. A sandbox is opened only for what was never looked into."""
    deadline = time.monotonic() + _STORED_SECONDS
    with ExitStack() as stack:

        @cache
        def sandbox() -> Sandbox:
            empty = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=workspace.state)))
            return stack.enter_context(open_sandbox(SandboxSpec(), empty))

        yield lambda before, after: _compare(workspace, sandbox, before, after, deadline, None, lines)


def _compare(
    workspace: Workspace,
    sandbox: Callable[[], Sandbox],
    before: str,
    after: str,
    deadline: float,
    encoding: str | None,
    lines: bool = True,
) -> Comparison:
    sides = list(_sides(workspace, before, after))
    subjects = [subject for side in sides if (subject := _subject(side))]
    found = findings.load(workspace, before, after) if subjects else {}
    if missing := [subject for subject in subjects if subject.path not in found]:
        look = partial(examine, workspace=workspace, sandbox=sandbox, deadline=deadline)
        try:
            for path, finding in look(missing):
                found[path] = finding
            excuse_copies(missing, found, workspace, before, look)
        except (UserError, OSError) as error:  # no sandbox works here, or the stored copy of a file is gone
            found = {subject.path: {"unchecked": str(error).rstrip(".")} for subject in missing} | found
        findings.save(workspace, before, after, found)
    complete = all(subject.path in found for subject in subjects)
    found = {subject.path: {"unchecked": "the time ran out"} for subject in subjects} | found

    def text(path: str, old: TreeEntry | None, new: TreeEntry | None) -> Finding:
        if time.monotonic() >= deadline:
            return {"notes": ["the time ran out before its lines were compared"]}
        return compare_text(path, old, new, workspace, encoding)

    files = [_described(side, found.get(side.change.path, {}), text if lines else lambda *_: {}) for side in sides]
    return Comparison(files=files, complete=complete)


def _sides(workspace: Workspace, before: str, after: str) -> Iterator[_Sides]:
    """Each change with what was at its path and what is there. What moved away was not deleted or overwritten."""
    changes, delta = workspace.changes(after, before), workspace.delta(after, before)
    sources = {change.moved_from for change in changes}
    deleted = {change.path for change in changes if change.change == "deleted" and change.kind == "file"} - sources
    renamed = {  # and edited as well
        new.origin: change.path
        for change in changes
        if change.change == "added" and not change.moved_from and (new := delta[change.path][1])
        if new.kind == "file" and new.origin in deleted and format_of(new.origin) == format_of(change.path)
    }
    for change in changes:
        old, new = delta[change.path]
        old = None if change.change == "added" or change.path in sources else old
        new = None if change.change == "deleted" else new
        if new and renamed.get(new.origin) == change.path:
            yield _Sides(change, delta[new.origin][0], new, new.origin)
        elif (old or new) and change.path not in renamed:
            yield _Sides(change, old, new)


def _subject(side: _Sides) -> Subject | None:
    """What the sandbox has to look into, if anything."""
    change, old, new, _ = side
    if not (new and new.kind == "file" and (form := format_of(change.path))) or (old and old.data == new.data):
        return None
    if change.moved_from:
        in_doubt = new.size and claims_another(change.moved_from, change.path)
        return Subject(change.path, form, None, new) if in_doubt else None
    return Subject(change.path, form, old if old and old.kind == "file" and old.size else None, new)


def _described(
    side: _Sides, finding: Finding, text: Callable[[str, TreeEntry | None, TreeEntry | None], Finding]
) -> FileChange:
    change, old, new, renamed_from = side
    path, name, form = change.path, shown(change.path), format_of(change.path)
    misnamed = finding.get("damage") if change.moved_from else None
    finding = {} if change.moved_from else finding
    fields: dict[str, Any] = {
        "change": "moved" if change.moved_from else "modified" if old and new else "added" if new else "deleted",
        "kind": change.kind if change.kind in ("folder", "link") else form.kind if form else "binary",
        "size_before": old.size if old and old.kind == "file" else None,
        "size_after": new.size if new and new.kind == "file" else None,
        **finding,
        "damage": f"{name} {shown(finding['damage'])}." if "damage" in finding else None,
        "losses": [one | {"sentence": f"{name} {shown(one['sentence'])}."} for one in finding.get("losses", [])],
    }
    notes = [*fields.get("notes", []), *_about_entries(old, new)]
    if change.moved_from:
        overwritten = Loss(what="files", sentence=f"{name} was overwritten by a move.", collateral=False)
        # Not damage, since the bytes are as they were, and a user may want just that name.
        unfit = Loss(what="endings", sentence=f"{name} was only renamed, and {shown(misnamed or '')}.", collateral=True)
        fields["losses"], notes = [overwritten] * bool(old) + [unfit] * bool(misnamed), []
    elif change.kind == "file" and _shows_lines(fields, finding):
        lines = text(path, old, new)
        notes += [note for note in lines.get("notes", []) if note not in notes]
        fields |= lines | ({"kind": "text"} if "hunks" in lines and not form else {})
    return FileChange(path=path, moved_from=change.moved_from or renamed_from, **fields | {"notes": notes})


def _shows_lines(fields: dict[str, Any], finding: Finding) -> bool:
    """A table is shown by its lines where no cell shows the change, as when only the separator or the quotes did."""
    if fields["kind"] == "table":
        told = ("rows", "added_columns", "removed_columns", "rows_reordered", "columns_reordered")
        return not any(table[key] for table in finding.get("tables", []) for key in told)
    return fields["kind"] in ("text", "binary")


def _about_entries(old: TreeEntry | None, new: TreeEntry | None) -> Iterator[str]:
    if old and new and old.kind != new.kind:
        yield f"was a {old.kind}, and is now a {new.kind}"
    elif old and new and old.mode != new.mode:
        yield f"permissions {old.mode:o} -> {new.mode:o}"
    if new and new.kind == "link":
        yield f"points to {new.data}"
