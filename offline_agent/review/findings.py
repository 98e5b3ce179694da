"""What the sandbox found, kept beside the run's checkpoints so that no file is looked into twice."""

import json
from contextlib import suppress
from pathlib import Path

from offline_agent.review.examining import Finding
from offline_agent.workspace import Workspace, write_file

# Of a finding's fields and of the rules that make them. Those of another version are made again.
_VERSION = 2


def load(workspace: Workspace, before: str, after: str) -> dict[str, Finding]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(_path(workspace, before, after).read_bytes())
        if record["version"] == _VERSION:
            return dict(record["findings"])
    return {}


def save(workspace: Workspace, before: str, after: str, findings: dict[str, Finding]) -> None:
    """A file that could not be checked is left out, since another sandbox may manage."""
    kept = {path: finding for path, finding in findings.items() if "unchecked" not in finding}
    path = _path(workspace, before, after)
    with suppress(OSError):  # a full disk only costs the work again
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_file(path, [json.dumps({"version": _VERSION, "findings": kept}).encode()])


def _path(workspace: Workspace, before: str, after: str) -> Path:
    return workspace.state / "findings" / f"{before}-{after}.json"
