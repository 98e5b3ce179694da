"""What `offline-agent diff` prints."""

import re
import sys
from collections.abc import Iterator
from itertools import islice

from rich.text import Text

from offline_agent import review
from offline_agent.cli.terminal import out, plain, say
from offline_agent.cli.view import account_line
from offline_agent.review import Comparison
from offline_agent.runs.log import RunFolder
from offline_agent.workspace import MAX_PATCHED, Workspace

_NOT_IN_A_PATCH = re.compile(r"^(?:Binary|Large) files .*", re.MULTILINE)
_LINES_AT_A_TIME = 1000


def print_changes(run: RunFolder, patch: bool | None) -> None:
    """With `patch` left open, a terminal gets the account in words, and a file or a pipe a patch."""
    workspace = Workspace.open(run.checkpoints)
    checkpoint = run.history().checkpoint or workspace.base
    if not workspace.changes(checkpoint):
        say(f"Run {run.id} changed nothing.")
    elif patch:
        _write(workspace.diff(checkpoint))
    elif patch is False or sys.stdout.isatty():
        _show(review.compare_stored(workspace, checkpoint))
    else:
        comments = "".join(f"# {line}\n" for line in _beyond_a_patch(review.compare_stored(workspace, checkpoint)))
        _write(comments + _NOT_IN_A_PATCH.sub("# Not in this patch: see its top.", workspace.diff(checkpoint)))


def _show(changed: Comparison) -> None:
    lines = (line for file in changed.files for line in review.lines(file))
    if not sys.stdout.isatty():
        _write("".join(f"{line.text}\n" for line in lines))
    while some := list(islice(lines, _LINES_AT_A_TIME)):
        out.print(Text("\n").join(map(account_line, some)))
    out.print(plain(f"\n{review.summary(changed)}", "bold"))


def _beyond_a_patch(changed: Comparison) -> Iterator[str]:
    lines: list[review.AccountLine] = []
    for file in changed.files:
        # A patch has the lines of a table too, but a changed one is easier to read by its cells.
        whole_table = file.kind == "table" and file.change != "modified"
        is_text = file.kind in ("text", "folder", "link") or whole_table
        fits = max(file.size_before or 0, file.size_after or 0) <= MAX_PATCHED
        if file.damage or not (file.change == "moved" or (is_text and fits)):
            lines += review.lines(file)
    if lines or any(file.moved_from for file in changed.files):
        yield review.summary(changed)
    yield from (line.text for line in lines)


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
