"""A run as it stands now."""

from contextlib import suppress
from typing import Any

from offline_agent.errors import NewerReleaseError, UserError
from offline_agent.runs.log import History, RunFolder
from offline_agent.runs.result import changed_paths
from offline_agent.workspace import Workspace


def summarise(run: RunFolder, history: History) -> dict[str, Any]:
    """The run's result as JSON, with the changes as they stand after any rollback, apply or undo."""
    started = history.started
    workspace = Workspace.open(run.checkpoints)
    if history.result:
        result = history.result.model_dump(exclude={"conflicts", "withheld"})
    else:
        status, answer = ("running", "") if run.is_held() else ("interrupted", "The run was killed.")
        result = {"run_id": run.id, "status": status, "evidence": "none", "answer": answer}
        result |= {"steps": len(history.steps), "sandbox": started.sandbox, "usage": None}
    changes = changed_paths(workspace.changes(history.checkpoint or workspace.base))
    paths = {change.path for change in changes}
    return result | {
        "flagged": [flag for flag in result.get("flagged", []) if flag["path"] in paths],
        "changes": [change.model_dump() for change in changes],
        "applied": workspace.applied is not None,
        "undone": workspace.undone,
        "started": started.at.isoformat(),
        "goals": history.goals,
        "workspace": started.workspace,
        "model": started.model,
    }


def listing_of(run: RunFolder) -> dict[str, Any]:
    """The summary, or for a run that cannot be opened what is known of it, with the reason as its answer."""
    try:
        history = run.history()
        Workspace.open(run.checkpoints).check_copies()
        return summarise(run, history)
    except UserError as error:
        status, answer = "newer" if isinstance(error, NewerReleaseError) else "damaged", str(error)
    goals, applied = [], False
    with suppress(UserError):
        goals = run.started().goals
    with suppress(UserError):
        applied = Workspace.open(run.checkpoints).applied is not None
    known = {"run_id": run.id, "status": status, "answer": answer, "applied": applied, "goals": goals}
    unknown = {"evidence": "none", "steps": 0, "sandbox": "", "usage": None, "model": None, "undone": False}
    where = {"started": run.started_at().isoformat(), "workspace": run.source() or ""}
    return known | unknown | where | {"changes": [], "flagged": [], "understood": ""}
