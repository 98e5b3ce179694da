"""`offline-agent runs`, `delete` and `gc`."""

from typing import TYPE_CHECKING, Annotated

import typer

from offline_agent.cli import options
from offline_agent.cli.terminal import confirm, out, plain, print_json, say
from offline_agent.errors import UserError
from offline_agent.units import format_size

if TYPE_CHECKING:
    from offline_agent.runs.store import RunStore


def open_store() -> "RunStore":
    """The user's runs, with no apply or undo left half done."""
    from offline_agent.runs.store import RunStore

    store = RunStore()
    for message in store.recover():
        say(message, "yellow")
    return store


def runs(as_json: options.AsJson = False) -> None:
    """List the runs, newest first."""
    from rich.table import Table

    from offline_agent.runs.summary import summarise

    summaries = []
    for run in reversed(open_store().started()):
        try:
            summaries.append(summarise(run, run.history()))
        except UserError as error:
            say(str(error), "yellow")
    if as_json:
        print_json(summaries)
    elif not summaries:
        say('There are no runs yet. Start one with: offline-agent run "GOAL" -w FOLDER')
    else:
        table = Table("Run", "Status", "Changes", "Goal", box=None, pad_edge=False)
        for summary in summaries:
            changes = f"{len(summary['changes'])}{' applied' * summary['applied']}"
            goal = plain(" ".join(" ".join(summary["goals"]).split()) or "(replay)")
            goal.truncate(max(20, out.width - 45), overflow="ellipsis")
            table.add_row(summary["run_id"], summary["status"], changes, goal)
        out.print(table, soft_wrap=False)


def delete(
    name: options.Run,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove a run's log and checkpoints. Your folder stays as it is."""
    from offline_agent.memory import taught_by
    from offline_agent.workspace import Workspace

    store = open_store()
    run = store.find(name)
    try:
        applied = Workspace.open(run.checkpoints).applied is not None
    except UserError:
        applied = True  # damaged, so there is no telling
    say(f"Deleting run {run.id} also deletes its diff and its undo.", "yellow")
    if applied and not yes and not confirm("Its changes are in your folder, and could not be undone. Delete it?"):
        raise UserError(f"Run {run.id} is applied, so it was kept: add --yes to delete it along with its undo.")
    store.delete(run)
    say(f"Deleted run {run.id}.")
    if ids := " ".join(map(str, taught_by(run.id))):
        say(f"What it taught is still remembered: `offline-agent memory forget {ids} -w FOLDER` removes that.")


def gc() -> None:
    """Remove expired runs now, as each run does when it starts. Applied runs stay, for their undo."""
    collected = open_store().collect()
    say(f"Removed {len(collected.removed)} expired runs, freeing {format_size(collected.freed)}.")
    if collected.kept_for_undo:
        say(f"Kept {collected.kept_for_undo} applied runs for their undo: `offline-agent delete RUN` removes one.")
