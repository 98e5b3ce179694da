"""Comparing two checkpoints."""

import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from offline_agent.decoding import NotTextError, decode
from offline_agent.errors import UserError
from offline_agent.review import findings
from offline_agent.review.changes import Comparison, FileChange, Hunk, Loss
from offline_agent.review.examining import Finding, Subject, examine
from offline_agent.review.formats import format_of
from offline_agent.sandbox import Sandbox, SandboxSpec, open_sandbox
from offline_agent.units import MIB, format_size
from offline_agent.workspace import Change, Entry, Workspace, shown, stretches

_MAX_TEXT = 4 * MIB
_STORED_SECONDS = 120
_NO_TIME = "the time ran out"


def compare(workspace: Workspace, sandbox: Sandbox, before: str, after: str, *, timeout: float) -> Comparison:
    """The sandbox runs a command only for a new or modified file in a format of its own, and changes nothing."""
    return _compare(workspace, lambda: sandbox, before, after, timeout)


def compare_stored(workspace: Workspace, after: str | None, before: str | None = None) -> Comparison:
    """For a run that has ended. None is its start. A sandbox is opened only for what was not looked into before."""
    with ExitStack() as stack:

        @cache
        def sandbox() -> Sandbox:
            empty = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=workspace.state)))
            return stack.enter_context(open_sandbox(SandboxSpec(), empty))

        return _compare(workspace, sandbox, before or workspace.base, after or workspace.base, _STORED_SECONDS)


def _compare(
    workspace: Workspace, sandbox: Callable[[], Sandbox], before: str, after: str, timeout: float
) -> Comparison:
    deadline = time.monotonic() + timeout
    sides = list(_sides(workspace, before, after))
    subjects = [
        Subject(change.path, form, old if old and old.kind == "file" and old.size else None, new)
        for change, old, new in sides
        if new and new.kind == "file" and not change.moved_from and (form := format_of(change.path))
        if not (old and old.data == new.data)
    ]
    found = findings.load(workspace, before, after) if subjects else {}
    if missing := [subject for subject in subjects if subject.path not in found]:
        try:
            for path, finding in examine(missing, workspace, sandbox, deadline):
                found[path] = finding
        except UserError as error:  # no sandbox works here, or the stored copy of a file is gone
            found = {subject.path: {"unchecked": str(error).rstrip(".")} for subject in missing} | found
        _excuse_copies([subject for subject in missing if subject.path in found], found, workspace, before)
        findings.save(workspace, before, after, found)
    complete = all(subject.path in found for subject in subjects)
    found = {subject.path: {"unchecked": _NO_TIME} for subject in subjects} | found
    files = [_described(*side, found.get(side[0].path, {}), workspace, deadline) for side in sides]
    return Comparison(files=files, complete=complete)


def _sides(workspace: Workspace, before: str, after: str) -> Iterator[tuple[Change, Entry | None, Entry | None]]:
    """Each change with what was at its path and what is there. What moved away was not deleted or overwritten."""
    changes, delta = workspace.changes(after, before), workspace.delta(after, before)
    sources = {change.moved_from for change in changes}
    for change in changes:
        old, new = delta[change.path]
        old = None if change.change == "added" or change.path in sources else old
        new = None if change.change == "deleted" else new
        if old or new:
            yield change, old, new


def _excuse_copies(subjects: Sequence[Subject], found: dict[str, Finding], workspace: Workspace, before: str) -> None:
    """A faithful copy of a file that never opened is not the run's damage."""
    if damaged := [subject for subject in subjects if not subject.old and "damage" in found[subject.path]]:
        sizes = {subject.new.size for subject in damaged}
        known = {(entry.data, format_of(path)) for path, entry in workspace.sized(before, sizes).items()}
        for subject in damaged:
            if (subject.new.data, subject.format) in known:
                found[subject.path] = {"notes": ["a copy of a file that did not open either"]}


def _described(
    change: Change, old: Entry | None, new: Entry | None, finding: Finding, workspace: Workspace, deadline: float
) -> FileChange:
    path, name, form = change.path, shown(change.path), format_of(change.path)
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
        fields["losses"], notes = [overwritten] * bool(old), []
    elif change.kind == "file" and _shows_lines(fields, finding):
        text = _lines(path, old, new, workspace) if time.monotonic() < deadline else {"notes": ["no time to show it"]}
        notes += text.pop("notes", [])
        fields |= text | ({"kind": "text"} if "hunks" in text and not form else {})
    return FileChange(path=path, moved_from=change.moved_from, **fields | {"notes": notes})


def _shows_lines(fields: dict[str, Any], finding: Finding) -> bool:
    """A table is shown by its lines where no cell shows the change, as when only the separator or the quotes did."""
    if fields["kind"] == "table":
        told = ("rows", "removed_columns", "rows_reordered", "columns_reordered")
        return not any(table[key] for table in finding.get("tables", []) for key in told)
    return fields["kind"] in ("text", "binary")


def _about_entries(old: Entry | None, new: Entry | None) -> Iterator[str]:
    if old and new and old.kind != new.kind:
        yield f"was a {old.kind}, and is now a {new.kind}"
    elif old and new and old.mode != new.mode:
        yield f"permissions {old.mode:o} -> {new.mode:o}"
    if new and new.kind == "link":
        yield f"points to {new.data}"


def _lines(path: str, old: Entry | None, new: Entry | None, workspace: Workspace) -> dict[str, Any]:
    entries = [entry if entry and entry.kind == "file" else None for entry in (old, new)]
    if any(entry and entry.size > _MAX_TEXT for entry in entries):
        return {"notes": [f"larger than {format_size(_MAX_TEXT)}, so its content is not shown"] * bool(new)}
    with suppress(NotTextError):
        try:
            first, second = (decode(workspace.content(entry, path)) if entry else None for entry in entries)
        except UserError as error:
            return {"notes": [str(error)]}
        texts = [side.text if side else "" for side in (first, second)]
        notes = []
        if first and second:
            if first.encoding != second.encoding and not any(map(str.isascii, texts)):
                notes.append(f"encoding {first.encoding} -> {second.encoding}")
            if len(ends := {_line_end(text): None for text in texts if "\n" in text}) > 1:
                notes.append(f"line ends {' -> '.join(ends)}")
            if all(texts) and texts[0].endswith("\n") != texts[1].endswith("\n"):
                notes.append(f"the last line end was {'added' if texts[1].endswith(chr(10)) else 'removed'}")
        split = (re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r")) if text else [] for text in texts)
        hunks = [Hunk(before=s.old.start + 1, after=s.new.start + 1, lines=s.lines) for s in stretches(*split)]
        return {"hunks": hunks, "notes": notes}
    return {}


def _line_end(text: str) -> str:
    windows = text.count("\r\n")
    return "LF" if not windows else "CRLF" if windows == text.count("\n") else "mixed"
