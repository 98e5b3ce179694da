"""A run as it stands now."""

from typing import Any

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
    return result | {
        "changes": [change.model_dump() for change in changes],
        "applied": workspace.applied is not None,
        "started": started.at.isoformat(),
        "goals": history.goals,
        "workspace": started.workspace,
        "model": started.model,
    }
