"""Looking at a run's changes a page at a time, and applying or undoing all or some of them."""

from bisect import bisect_right
from functools import partial
from typing import Any, Literal

from pydantic import NonNegativeInt

from offline_agent.api import Run
from offline_agent.errors import UserError
from offline_agent.review import FileChange
from offline_agent.review.summing import doings, headline, warnings
from offline_agent.runs.store import RunStore
from offline_agent.web.desk import Desk
from offline_agent.web.paging import page_of
from offline_agent.web.pairs import pairs_of, worded
from offline_agent.web.previews import PAGE
from offline_agent.web.reviewing import Standing
from offline_agent.workspace import shown

_FILES, _MOST_WARNINGS = 50, 5


def overview(desk: Desk, run: str) -> dict[str, Any]:
    standing = _opened(desk, run)
    compared = standing.compared
    flags = [f"{shown(path)} will run by itself: {why}." for path, why in compared.flags.items()]
    warned = flags + warnings(compared.comparison)
    return {
        "headline": headline(compared.comparison),
        "warnings": warned[:_MOST_WARNINGS],
        "more_warnings": max(0, len(warned) - _MOST_WARNINGS),
        "total": len(compared.files),
        "moved": sum(file.change == "moved" for file in compared.files.values()),
        "applied": len(standing.applied),
    }


def ticked(desk: Desk, run: str, paths: list[str], all_but: bool) -> dict[str, int]:
    """How many of the ticked files Apply and Undo would each act on."""
    standing = _opened(desk, run)
    chosen = {file.path for file in standing.compared.chosen(paths, all_but)}
    undo = len(chosen & standing.placed.keys())
    # A follow-up may have dropped a change that was applied. Only an undo of the whole run takes that back.
    if not undo and standing.placed and len(chosen) == len(standing.compared.files):
        undo = len(chosen)
    return {"apply": len(chosen - standing.applied), "undo": undo}


def files(desk: Desk, run: str, moved: bool, page: NonNegativeInt = 0) -> dict[str, Any]:
    standing = _opened(desk, run)
    compared = standing.compared
    found = page_of([file for file in compared.files.values() if (file.change == "moved") == moved], page, _FILES)
    clashing = set() if moved else standing.changed_meanwhile([file.path for file in found["items"]])

    def line(file: FileChange) -> dict[str, Any]:
        return file.model_dump(include={"path", "change", "moved_from", "kind"}) | {
            "doings": ", ".join(doings(file)),
            "applied": file.path in standing.applied,
            "clashes": file.path in clashing,
            "alarming": bool(file.damage or file.path in compared.flags or any(one.collateral for one in file.losses)),
        }

    return found | {"items": [line(file) for file in found["items"]]}


def file(desk: Desk, run: str, path: str) -> dict[str, Any]:
    """All but its long lists."""
    change = _opened(desk, run).compared.file(path)
    return change.model_dump(exclude={"hunks", "paragraphs", "members", "tables"}) | {
        "tables": [table.model_dump(exclude={"rows"}) | {"listed": len(table.rows)} for table in change.tables],
        "has_pairs": bool(change.hunks or change.paragraphs or change.members),
        "first_page": min((one.page for one in change.paragraphs if one.page), default=1),
    }


def pairs(desk: Desk, run: str, path: str, page: NonNegativeInt = 0) -> dict[str, Any]:
    return page_of(pairs_of(_opened(desk, run).compared.file(path)), page, PAGE, worded)


def rows(
    desk: Desk, run: str, path: str, table: NonNegativeInt, whole: bool, page: NonNegativeInt | None = None
) -> dict[str, Any]:
    """With no page, the first that has a change. `next` is the one after it that has, going round."""
    compared = _opened(desk, run).compared
    marks = compared.table(path, table)
    if not whole:
        page = page or 0
        following = page + 1 if (page + 1) * PAGE < len(marks.changed) else 0
        return page_of(marks.changed, page, PAGE, marks.marked) | {"page": page, "next": following}
    source, name = compared.source(path, 1), marks.table.sheet
    names = desk.previews.page(source, 0, 0).get("sheets", [])
    index = names.index(name) if name in names else 0
    page_with = partial(desk.previews.page_with_row, source, index)
    first = page_with(marks.places[0]) if marks.places else 0
    page = first if page is None else page
    sheet = desk.previews.page(source, index, page)
    if sheet["kind"] != "sheet":
        raise UserError(f"The whole sheet cannot be shown. {sheet['why']}")
    later = bisect_right(marks.places, page, key=page_with)
    return sheet | {
        "items": marks.merged(sheet["items"], first=not page, last=(page + 1) * PAGE >= sheet["total"]),
        "page": page,
        "next": page_with(marks.places[later]) if later < len(marks.places) else first,
    }


def preview(
    desk: Desk, run: str, path: str, side: Literal[0, 1], sheet: NonNegativeInt = 0, page: NonNegativeInt = 0
) -> dict[str, Any]:
    return desk.previews.page(_opened(desk, run).compared.source(path, side), sheet, page)


def carry_out(
    desk: Desk, run: str, checkpoint: str, do: Literal["apply", "undo"], paths: list[str], all_but: bool
) -> dict[str, str]:
    """On `paths`, or on all but those. Returns what was left alone, with the reasons."""
    compared = _opened(desk, run).compared
    if checkpoint != compared.checkpoint:
        raise UserError("The run has gone on since this was shown: look at its changes again.")
    if not (chosen := compared.chosen(paths, all_but)):
        raise UserError("No file is ticked: tick those that you want.")
    act = Run(run).apply if do == "apply" else Run(run).undo
    if len(chosen) == len(compared.files):
        return act()
    # A file that was renamed and edited is one line on the screen, and two paths to the store.
    old_names = [file.moved_from for file in chosen if file.moved_from and file.change != "moved"]
    return act(*(file.path for file in chosen), *old_names)


def _opened(desk: Desk, run: str) -> Standing:
    folder = RunStore().find(run)
    desk.chosen(folder.started().workspace)
    return desk.reviews.open(folder)
