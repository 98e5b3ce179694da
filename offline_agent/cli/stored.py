"""`offline-agent runs`, `delete` and `gc`."""

import math
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from offline_agent.cli import options
from offline_agent.cli.terminal import confirm, out, plain, print_json, say
from offline_agent.errors import UserError
from offline_agent.units import format_size, parse_duration

if TYPE_CHECKING:
    from offline_agent.runs.store import RunStore

OnlyFolder = Annotated[
    Path | None, typer.Option("--workspace", "-w", metavar="DIR", help="Only the runs on this folder.")
]
Sure = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
_LARGEST = 10
_LEAST_WIDTH = 12


def open_store() -> "RunStore":
    """The user's runs, with no apply or undo left half done."""
    from offline_agent.runs.store import RunStore

    store = RunStore()
    for message in store.recover():
        say(message, "yellow")
    return store


def runs(workspace: OnlyFolder = None, as_json: options.AsJson = False) -> None:
    """List the runs, newest first."""
    from offline_agent.runs.summary import listing_of

    listings = [listing_of(run) for run in reversed(open_store().all(workspace and folder_named(workspace)))]
    if as_json:
        print_json(listings)
    elif listings:
        _show_table(listings)
    else:
        say('There are no runs yet. Start one with: offline-agent run "GOAL" -w FOLDER')
    for listing in listings:
        if listing["status"] in ("damaged", "newer"):
            say(listing["answer"], "yellow")


def delete(name: options.Run, yes: Sure = False) -> None:
    """Remove a run's log and checkpoints. Your folder stays as it is."""
    from offline_agent.memory import taught_by
    from offline_agent.runs.store import may_be_applied
    from offline_agent.workspace import is_unsettled, shown

    store = open_store()
    run = store.find(name)
    say(f"Deleting run {run.id} also deletes its diff and its undo.", "yellow")
    if is_unsettled(run.checkpoints):
        where = shown(run.source() or "its folder")
        say(f"An apply or undo is half done: your files may lie in {where} as .offline-agent-*.old.", "yellow")
    if may_be_applied(run) and not yes and not confirm("Its changes could then not be undone. Delete it?"):
        raise UserError(f"Run {run.id} is or may be applied, so it was kept: add --yes to delete it with its undo.")
    store.delete(run)
    say(f"Deleted run {run.id}.")
    if ids := " ".join(map(str, taught_by(run.id))):
        say(f"What it taught is still remembered: `offline-agent memory forget {ids} -w FOLDER` removes that.")


def gc(
    applied: Annotated[bool, typer.Option("--applied", help="Remove applied runs too, and so their undo.")] = False,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="With --applied, only those not used for so long, such as 30d.")
    ] = None,
    yes: Sure = False,
) -> None:
    """Remove expired runs now, as each run does when it starts, and tell what the applied ones hold."""
    from offline_agent.workspace import is_unsettled, shown

    if older_than and not applied:
        raise UserError("--older-than chooses among applied runs: add --applied.")
    age = parse_duration(older_than) if older_than else -math.inf
    store = open_store()
    collected = store.collect()
    say(f"Removed {_runs(len(collected.removed), 'expired')}, freeing {format_size(collected.freed)}.")
    for kept in collected.damaged:
        say(f"Run {kept.run.id} cannot be opened, and holds {format_size(kept.size)}: `offline-agent delete` frees it.")
    held = [kept for kept in collected.applied if kept.age >= age and not is_unsettled(kept.run.checkpoints)]
    if not held:
        return
    them, size = _runs(len(held), "applied"), format_size(sum(kept.size for kept in held))
    say(f"Kept for undo: {size}, in {them}.{' The largest:' * (len(held) > _LARGEST)}")
    for kept in sorted(held, key=lambda kept: -kept.size)[:_LARGEST]:
        say(f"  {kept.run.id}  {format_size(kept.size):>10}  {shown(kept.run.source() or '')}")
    if not applied:
        say("To free that and give up the undo: offline-agent gc --applied [--older-than 30d], or delete RUN")
    elif yes or confirm(f"Remove {them}? Your folders stay as they are, and could then not be put back."):
        for kept in held:
            store.delete(kept.run)
        say(f"Removed {them}, freeing {size}.")
    else:
        raise UserError("The applied runs were kept: add --yes to remove them with their undo.")


def folder_named(given: Path) -> Path:
    """As a run records it. The folder need not be there any more."""
    return Path(os.path.realpath(os.path.expanduser(given)))


def _runs(count: int, kind: str) -> str:
    return f"{count} {kind} run{'s' * (count != 1)}"


def _show_table(listings: Sequence[dict[str, Any]]) -> None:
    """One line a run. A terminal gets as much of the folder and the goal as fits, and a pipe gets all."""
    from rich.cells import cell_len

    rows = [("Run", "Started", "Status", "Changes", "Folder", "Goal"), *map(_row, listings)]
    widths = [max(cell_len(row[column]) for row in rows) for column in range(5)]
    if out.is_terminal:
        widths[4] = min(widths[4], max(_LEAST_WIDTH, (out.width - sum(widths[:4]) - 10) // 2))
    for number, (*facts, folder, goal) in enumerate(rows):
        while cell_len(folder) > widths[4]:
            folder = f"…{folder[2:]}"  # its end says more than its start
        cells = [cell + " " * (width - cell_len(cell)) for cell, width in zip([*facts, folder], widths, strict=True)]
        line = plain("  ".join([*cells, goal]), "" if number else "bold")
        if out.is_terminal:
            line.truncate(max(out.width, sum(widths) + 10 + _LEAST_WIDTH), overflow="ellipsis")
        out.print(line)


def _row(listing: dict[str, Any]) -> tuple[str, ...]:
    from offline_agent.runs.result import ChangedPath, count_changes
    from offline_agent.workspace import shown

    opens = listing["status"] not in ("damaged", "newer")
    count = count_changes([ChangedPath(**change) for change in listing["changes"]]) if opens else "?"
    changes = f"{count}{' applied' * listing['applied']}{' undone' * listing['undone']}"
    started = f"{datetime.fromisoformat(listing['started']).astimezone():%Y-%m-%d %H:%M}"
    goal = " ".join(" ".join(listing["goals"]).split()) or "(replay)" * opens
    return listing["run_id"], started, listing["status"], changes, shown(listing["workspace"]), goal
