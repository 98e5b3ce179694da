"""Having the sandbox look into files. The bytes go in through stdin, so the private copy is never touched."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from offline_agent.review.formats import Format
from offline_agent.sandbox import Sandbox
from offline_agent.units import MIB, format_size
from offline_agent.workspace import TreeEntry, Workspace

Finding = dict[str, Any]  # fields of a FileChange, with sentences that still lack the file's name
MAX_SIZE = 128 * MIB
_BATCH_SIZE, _MAX_OUTPUT = 16 * MIB, 256 * MIB
# Run from the tools' folder, so that no module of the user's can stand in for one of ours.
_START = "import sys; sys.path[0] = '/opt/agent'; import compare; compare.main()"


class Subject(NamedTuple):
    path: str
    format: Format
    old: TreeEntry | None
    new: TreeEntry

    @property
    def size(self) -> int:
        return max(self.new.size, self.old.size if self.old else 0)


def examine(
    subjects: Sequence[Subject], workspace: Workspace, sandbox: Callable[[], Sandbox], deadline: float
) -> Iterator[tuple[str, Finding]]:
    """A finding for each path that there is time for. Small files go first."""
    waiting = sorted(subjects, key=lambda subject: subject.size)
    while waiting and waiting[-1].size > MAX_SIZE:
        yield waiting.pop().path, {"unchecked": f"it is larger than {format_size(MAX_SIZE)}"}
    while waiting and time.monotonic() < deadline:
        batch = _first_batch(waiting)
        stdin = b"".join(piece for subject in batch for piece in _request(subject, workspace))
        left = max(0.1, deadline - time.monotonic())
        outcome = sandbox().run(["python", "-c", _START], stdin=stdin, timeout=left, max_output=_MAX_OUTPUT)
        findings = []
        with suppress(ValueError):  # the last line is cut off, or empty
            for line in outcome.stdout.split("\n"):
                findings.append(json.loads(line))
        if len(findings) < len(batch) and outcome.limit != "time":
            why = (
                f"met the sandbox's {outcome.limit} limit" if outcome.limit else f"failed with code {outcome.exit_code}"
            )
            findings.append({"unchecked": f"comparing it {why}"})
        yield from zip((subject.path for subject in batch), findings, strict=False)
        del waiting[: len(findings)]


def _first_batch(waiting: list[Subject]) -> list[Subject]:
    size = 0
    for count, subject in enumerate(waiting):
        if (size := size + subject.size) > _BATCH_SIZE and count:
            return waiting[:count]
    return waiting[:]


def _request(subject: Subject, workspace: Workspace) -> Iterator[bytes]:
    old, new = (
        subject.old and workspace.content(subject.old, subject.path),
        workspace.content(subject.new, subject.path),
    )
    yield json.dumps(
        [subject.format.reader, subject.format.ending, None if old is None else len(old), len(new)]
    ).encode()
    yield from (b"\n", old or b"", new)
