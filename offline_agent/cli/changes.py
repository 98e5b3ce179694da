"""`offline-agent diff`, `apply`, `undo` and `rollback`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from offline_agent.cli import options
from offline_agent.cli.jobs import CONFLICT
from offline_agent.cli.stored import folder_named, open_store
from offline_agent.cli.terminal import out, plain, say
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.runs.log import RunFolder
    from offline_agent.runs.store import RunStore
    from offline_agent.workspace import Report, Workspace

Paths = Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files or folders.")]
AsPatch = Annotated[
    bool | None,
    typer.Option("--patch/--no-patch", show_default=False, help="Only the unified diff, or only the account in words."),
]
FolderToUndo = Annotated[
    Path | None,
    typer.Option("--workspace", "-w", metavar="DIR", help="Without RUN, the folder. Default: the current one."),
]


def diff(name: options.Run, patch: AsPatch = None) -> None:
    """Show what a run changed: moves, lines, cells, paragraphs and pages.

    Into a file or a pipe it prints a unified diff, with what a diff cannot show in comments at its top.
    """
    from offline_agent.cli.diff import print_changes

    print_changes(open_store().find(name), patch)


def apply(name: options.Run, paths: Paths = None) -> None:
    """Put a run's changes in your folder. A file that you changed meanwhile is kept."""
    with _opened(open_store().find(name)) as (run, workspace):
        checkpoint = run.history().checkpoint or workspace.base
        _flag(workspace, checkpoint)
        report = workspace.apply(checkpoint, paths or ())
        _teach(run, whole=not report.conflicts and not paths)
        _report(report, f"Applied to {_folder(workspace)}. To take it back: offline-agent undo {run.id}")


def undo(name: options.RunOrNone = None, paths: Paths = None, folder: FolderToUndo = None) -> None:
    """Take a run's changes out of your folder. A file that you changed meanwhile is kept.

    Without RUN it takes the newest run that is applied to the folder, so each `undo` steps further back.
    """
    from offline_agent.agent.remembering.learning import withdraw

    store = open_store()
    with _opened(_run_to_undo(store, name, folder)) as (run, workspace):
        if not workspace.applied:
            say(f"Run {run.id} {'is undone already' if workspace.undone else 'is not applied'}.")
        report = workspace.undo(paths or ())
        withdraw(run, lambda note: say(note.text, "dim"))
        _report(report, f"Undid run {run.id} in {_folder(workspace)}. To bring it back: offline-agent apply {run.id}")
    if not workspace.applied and (earlier := store.last_applied(workspace.source)):
        say(f"Run {earlier.id} is still applied there. To step further back: offline-agent undo {earlier.id}")


def rollback(
    name: options.Run,
    to: Annotated[int, typer.Option(metavar="STEP", help="A step from `show`. 0 is the start.")],
) -> None:
    """Set a run back to how the files stood after a step. If the run is applied, your folder follows."""
    from offline_agent.runs.events import BY_USER, Moved

    with _opened(open_store().find(name)) as (run, workspace):
        steps = run.history().steps
        if to and to not in steps:
            raise UserError(f"Run {run.id} has no step {to}: give --to from 0 to {len(steps)}.")
        if to and not steps[to].ok:
            to = steps[to].parent  # a step that failed left no trace
        checkpoint = steps[to].checkpoint if to else workspace.base
        if workspace.applied:
            _flag(workspace, checkpoint)
        report = workspace.apply(checkpoint) if workspace.applied else None
        run.append(Moved(to_step=to, reason=BY_USER))
        _teach(run, whole=bool(report and not report.conflicts), approved=False)
        if report:
            _report(report, f"Run {run.id} and {_folder(workspace)} now stand as after step {to}.")
        else:
            say(f"Run {run.id} now stands as after step {to}. To apply that: offline-agent apply {run.id}")


def _run_to_undo(store: "RunStore", name: str | None, folder: Path | None) -> "RunFolder":
    from offline_agent.workspace import shown

    if name and not folder:
        return store.find(name)
    source = folder_named(folder or Path())
    if name not in (None, "last"):
        raise UserError("A run knows its folder: give RUN or -w, and not both.")
    if not (run := store.last_applied(source)):
        raise UserError(f"No run is applied to {shown(str(source))}: give a folder with -w, or a run from `runs`.")
    return run


def _flag(workspace: "Workspace", checkpoint: str) -> None:
    from offline_agent.cli.view import show_flagged
    from offline_agent.runs.result import flagged

    show_flagged(flagged(workspace.flagged(checkpoint)))


def _folder(workspace: "Workspace") -> str:
    from offline_agent.workspace import shown

    return shown(str(workspace.source))


@contextmanager
def _opened(run: "RunFolder") -> Iterator[tuple["RunFolder", "Workspace"]]:
    from offline_agent.workspace import Workspace

    with run.held():
        run.started()
        run.log.touch()  # its age counts from now
        yield run, Workspace.open(run.checkpoints)


def _teach(run: "RunFolder", *, whole: bool, approved: bool = True) -> None:
    from offline_agent.agent.remembering.learning import settle

    if whole or not approved:
        settle(run, applied=whole, approved=approved, show=lambda note: say(note.text, "dim"))


def _report(report: "Report", done: str) -> None:
    from offline_agent.cli.view import change_list, show_left_alone
    from offline_agent.runs.result import changed_paths, left_alone

    if report.written:
        out.print(plain(change_list(changed_paths(report.written))))
    show_left_alone(left_alone(report.conflicts), left_alone(report.withheld))
    if report.written and report.conflicts:
        say("Only a part was done, because the files above were left alone.", "yellow")
    say(done if report.written else "Nothing in your folder was changed.")
    if report.conflicts:
        raise typer.Exit(CONFLICT)
