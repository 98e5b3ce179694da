"""A line about each stored run. A run is read again only when its files have changed."""

from contextlib import suppress
from typing import Any

from offline_agent.runs.log import RunFolder
from offline_agent.runs.result import ChangedPath, count_changes
from offline_agent.runs.store import RunStore
from offline_agent.runs.summary import listing_of
from offline_agent.workspace.ledger import Ledger

_SHOWN = ("run_id", "status", "applied", "undone", "started", "goals", "workspace")


def stamp_of(run: RunFolder) -> str:
    """It changes with each event, apply and undo."""
    stamps = []
    for path in (run.log, run.checkpoints):
        with suppress(OSError):
            status = path.stat()
            stamps.append(f"{status.st_size}-{status.st_mtime_ns}")
    return " ".join(stamps)


def changes_in(run: RunFolder, summary: dict[str, Any]) -> dict[str, Any]:
    """How many there are, and whether only some of them are applied."""
    changes = [ChangedPath(**change) for change in summary["changes"]]
    placed = Ledger.load(run.checkpoints).placed if changes and summary["applied"] else {}
    return {"changes": count_changes(changes), "partly": bool(placed) and any(c.path not in placed for c in changes)}


class RunListing:
    def __init__(self) -> None:
        self._known: dict[str, tuple[str, dict[str, Any]]] = {}

    def lines(self) -> list[dict[str, Any]]:
        """Newest first."""
        known = {}
        for run in reversed(RunStore().all()):
            with suppress(FileNotFoundError):  # it has just been deleted
                stamp, (old, line) = stamp_of(run), self._known.get(run.id, (None, {}))
                known[run.id] = stamp, line if stamp == old and line["status"] != "running" else _line(run)
        self._known = known
        return [line for _, line in known.values()]


def _line(run: RunFolder) -> dict[str, Any]:
    summary = listing_of(run)
    return {key: summary[key] for key in _SHOWN} | {"answer": summary["answer"][:300]} | changes_in(run, summary)
