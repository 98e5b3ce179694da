"""Stored runs: listing, reading, applying and undoing them."""

from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from offline_agent.api import Run
from offline_agent.commands import outline
from offline_agent.runs.report import run_page
from offline_agent.runs.store import RunStore
from offline_agent.runs.summary import summarise
from offline_agent.web import story
from offline_agent.web.desk import Desk
from offline_agent.web.listing import changes_in, stamp_of
from offline_agent.web.paging import page_of

_PAGE = 30


def history(desk: Desk, folder: str | None = None, page: NonNegativeInt = 0) -> dict[str, Any]:
    lines = [line for line in desk.runs.lines() if folder in (None, line["workspace"])]
    return page_of(lines, page, _PAGE)


def read(desk: Desk, run: str, stamp: str = "", entries: PositiveInt = 50) -> dict[str, Any] | None:
    """None while the run stands as it did when the caller was given `stamp`."""
    folder = RunStore().find(run)
    folder.started()
    # A run that is killed writes nothing, so one that was going must also still be held.
    now = stamp_of(folder)
    if stamp == now or (stamp == f"{now} running" and folder.is_held()):
        return None
    log = folder.history()
    summary = summarise(folder, log)
    return summary | {
        "stamp": now + " running" * (summary["status"] == "running"),
        **changes_in(folder, summary),
        "checkpoint": log.checkpoint,
        "turns": story.turns(log, entries),
        "from_goal": folder.order.exists(),  # and not from a recipe or a replay
    }


def undo(desk: Desk, run: str) -> dict[str, str]:
    return Run(run).undo()


def report(desk: Desk, run: str) -> str:
    folder = RunStore().find(run)
    desk.chosen(folder.started().workspace)
    return run_page(folder, outline)


def delete(desk: Desk, run: str) -> None:
    store = RunStore()
    store.delete(store.find(run))
