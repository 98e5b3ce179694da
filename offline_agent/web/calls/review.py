"""Looking at a run's changes a page at a time, and applying or undoing all or some of them."""

from typing import Any, Literal

from pydantic import NonNegativeInt

from offline_agent.api import Run
from offline_agent.errors import UserError
from offline_agent.review import FileChange
from offline_agent.review.summing import doings, headline, warnings
from offline_agent.runs.store import RunStore
from offline_agent.web import grid
from offline_agent.web.desk import Desk
from offline_agent.web.paging import page_of
from offline_agent.web.pairs import pairs_of, worded
from offline_agent.web.previews import PAGE
from offline_agent.web.reviewing import Reviewed
from offline_agent.workspace import Workspace, shown

_FILES, _MOST_WARNINGS = 50, 5


def overview(desk: Desk, run: str) -> dict[str, Any]:
    reviewed = _opened(desk, run)
    flags = [f"{shown(path)} will run by itself: {why}." for path, why in reviewed.flags.items()]
    warned = flags + warnings(reviewed.comparison)
    return {
        "headline": headline(reviewed.comparison),
        "warnings": warned[:_MOST_WARNINGS],
        "more_warnings": max(0, len(warned) - _MOST_WARNINGS),
        "total": len(reviewed.files),
        "moved": sum(file.change == "moved" for file in reviewed.files.values()),
        "applied": len(reviewed.applied()),
        "undoable": reviewed.workspace.applied is not None,
    }


def files(desk: Desk, run: str, moved: bool, page: NonNegativeInt = 0) -> dict[str, Any]:
    reviewed = _opened(desk, run)
    found = page_of([file for file in reviewed.files.values() if (file.change == "moved") == moved], page, _FILES)
    applied = reviewed.applied()
    clashing = set() if moved else reviewed.changed_meanwhile([file.path for file in found["items"]])

    def line(file: FileChange) -> dict[str, Any]:
        return file.model_dump(include={"path", "change", "moved_from", "kind"}) | {
            "doings": ", ".join(doings(file)),
            "applied": file.path in applied,
            "clashes": file.path in clashing,
            "alarming": bool(file.damage or file.path in reviewed.flags or any(one.collateral for one in file.losses)),
        }

    return found | {"items": [line(file) for file in found["items"]]}


def file(desk: Desk, run: str, path: str) -> dict[str, Any]:
    """All but its long lists."""
    change = _opened(desk, run).file(path)
    return change.model_dump(exclude={"hunks", "paragraphs", "members", "tables"}) | {
        "tables": [table.model_dump(exclude={"rows"}) | {"listed": len(table.rows)} for table in change.tables],
        "has_pairs": bool(change.hunks or change.paragraphs or change.members),
    }


def pairs(desk: Desk, run: str, path: str, page: NonNegativeInt = 0) -> dict[str, Any]:
    return page_of(pairs_of(_opened(desk, run).file(path)), page, PAGE, worded)


def rows(
    desk: Desk, run: str, path: str, table: NonNegativeInt, whole: bool, page: NonNegativeInt = 0
) -> dict[str, Any]:
    reviewed = _opened(desk, run)
    if table >= len(tables := reviewed.file(path).tables):
        raise UserError(f"{path} has no such sheet: reload the page.")
    change = tables[table]
    if not whole:
        return page_of(grid.in_order(change), page, PAGE, lambda pair: grid.marked(change, pair[1]))
    source = reviewed.source(path, 1)
    names = desk.previews.page(source, 0, 0).get("sheets", [])
    sheet = desk.previews.page(source, names.index(change.sheet) if change.sheet in names else 0, page)
    if sheet["kind"] != "sheet":
        raise UserError(f"The whole sheet cannot be shown. {sheet['why']}")
    last = (page + 1) * PAGE >= sheet["total"]
    return sheet | {"items": grid.merged(change, sheet["items"], first=not page, last=last)}


def preview(
    desk: Desk, run: str, path: str, side: Literal[0, 1], sheet: NonNegativeInt = 0, page: NonNegativeInt = 0
) -> dict[str, Any]:
    return desk.previews.page(_opened(desk, run).source(path, side), sheet, page)


def carry_out(
    desk: Desk, run: str, checkpoint: str, do: Literal["apply", "undo"], paths: list[str], all_but: bool
) -> dict[str, str]:
    """On `paths`, or on all but those. Returns what was left alone, with the reasons."""
    reviewed, named = _opened(desk, run), set(paths)
    if checkpoint != reviewed.checkpoint:
        raise UserError("The run has gone on since this was shown: look at its changes again.")
    chosen = [path for path in reviewed.files if (path in named) != all_but]
    if not chosen:
        raise UserError("No file is ticked: tick those that you want.")
    act = Run(run).apply if do == "apply" else Run(run).undo
    return act() if len(chosen) == len(reviewed.files) else act(*chosen)


def _opened(desk: Desk, run: str) -> Reviewed:
    folder = RunStore().find(run)
    desk.chosen(folder.started().workspace)
    workspace = Workspace.open(folder.checkpoints)
    checkpoint = folder.history().checkpoint or workspace.base
    return desk.reviews.get((folder.id, checkpoint), lambda: Reviewed(workspace, checkpoint, Run(folder.id).changes()))
