"""`offline-agent runs`, `show`, `delete` and `gc`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from offline_agent.cli import options
from offline_agent.cli.terminal import confirm, out, plain, print_json, say
from offline_agent.errors import UserError
from offline_agent.units import format_size

if TYPE_CHECKING:
    from offline_agent.runs.log import History, RunFolder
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

    summaries = []
    for run in reversed(open_store().started()):
        try:
            summaries.append(_summary(run, run.history()))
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


def show(
    name: options.Run,
    prompts: Annotated[bool, typer.Option("--prompts", help="Also print what the model read and wrote.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show every step of a run: command, output, changes, tokens and time."""
    from offline_agent.cli.view import show_event
    from offline_agent.runs.events import Decided

    run = open_store().find(name)
    history = run.history()
    summary = _summary(run, history)
    if as_json:
        print_json(summary | {"events": [event.model_dump() for event in history.events[1:]]})
        return
    for goal in history.started.goals:
        out.print(plain(f"Goal: {goal}", "bold"))
    prompt = ""
    for event in history.events:
        show_event(event, whole=True)
        if isinstance(event, Decided):
            prompt = prompt[: event.prompt_kept] + event.prompt_added
            tokens = f"read {event.prompt_tokens}, reused {event.cached_tokens}, wrote {event.generated_tokens} tokens"
            cut = "" if event.finished else ", cut off"
            out.print(plain(f"Model ({event.purpose}): {tokens} in {event.seconds:.1f} s{cut}", "dim"))
            if prompts:
                out.print(plain(prompt, "dim") + plain(event.reply))
    out.print(plain(f"{summary['status']}, evidence {summary['evidence']}: {summary['answer']}", "bold"))


def delete(
    name: options.Run,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove a run's log and checkpoints. Your folder stays as it is."""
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


def gc() -> None:
    """Remove expired runs now, as each run does when it starts. Applied runs stay, for their undo."""
    collected = open_store().collect()
    say(f"Removed {len(collected.removed)} expired runs, freeing {format_size(collected.freed)}.")
    if collected.kept_for_undo:
        say(f"Kept {collected.kept_for_undo} applied runs for their undo: `offline-agent delete RUN` removes one.")


def _summary(run: "RunFolder", history: "History") -> dict[str, Any]:
    """The run's result, with the changes as they stand after any rollback, apply or undo."""
    from offline_agent.runs.result import changed_paths
    from offline_agent.workspace import Workspace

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
        "goals": started.goals,
        "workspace": started.workspace,
        "model": started.model,
    }
