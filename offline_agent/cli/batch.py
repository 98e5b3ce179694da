"""`offline-agent batch`."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from offline_agent.cli.jobs import CONFLICT, EXIT_CODES, JobOptions, ModelOptions, own_commands
from offline_agent.cli.options import shared
from offline_agent.cli.recipe import Parameters, by_name
from offline_agent.cli.terminal import confirm, err, out, plain, say
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.batches import Batch, FolderOutcome
    from offline_agent.cluster import Cluster

ClusterAddress = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster whose scheduler has this address.")
]
_ANSWER_CHARS = 100


@shared(JobOptions, ModelOptions)
def batch(
    given: JobOptions,
    engine: ModelOptions,
    paths: Annotated[
        list[Path] | None, Argument(metavar="[FOLDER]...", help="The folders to work on. Each gets a run of its own.")
    ] = None,
    goal: Annotated[list[str] | None, Option(metavar="TEXT", help="What to do in each folder. Repeatable.")] = None,
    recipe: Annotated[str | None, Option(metavar="NAME_OR_FILE", help="A recipe, in place of a goal.")] = None,
    parameters: Parameters = None,
    listed: Annotated[Path | None, Option("--from", metavar="FILE", help="More folders, one on each line.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Do the folders again that are done and unchanged.")] = False,
    cluster: ClusterAddress = None,
) -> None:
    """Do one goal or recipe in many folders, with one model load. The same command resumes.

    The budgets are for each folder.
    """
    from offline_agent.batches import Batch, Work, distinct_folders, open_ledger
    from offline_agent.cli.stored import open_store
    from offline_agent.recipes.loading import load_recipe
    from offline_agent.recipes.running import prepared

    if bool(goal) == bool(recipe) or (goal and parameters):
        raise UserError('Say what to do in each folder: give either --goal "..." or --recipe NAME with its -p.')
    if given.workspace or not (paths or listed):
        raise UserError(
            "Name the folders themselves, without -w, as in `offline-agent batch clients/*/ --recipe NAME`."
        )
    # `clients/*` also names the files beside the folders.
    folders = distinct_folders(path for path in [*(paths or ()), *_listed(listed)] if not path.is_file())
    if not folders:
        raise UserError("None of those is a folder: name the folders that hold the files.")
    given = replace(given, workspace=next((folder for folder in folders if folder.is_dir()), folders[0]))
    job = engine.added_to(given.job(tuple(goal)) if goal else given.job((), default_steps=None))
    file = load_recipe(recipe) if recipe else None
    with ExitStack() as stack:
        # A worker may do a job twice, so it gets nothing that acts outside the run.
        job = replace(job, memory=False) if cluster else replace(job, commands=stack.enter_context(own_commands()))
        work = Work(job, file, prepared(file, by_name(parameters), job) if file else {})
        stack.callback(work.slot.close)
        open_store().collect_if_due()
        running = Batch(work, stack.enter_context(open_ledger(work.key)))
        if fresh:
            running.ledger.forget(folders)
        interrupted = False
        try:
            _work_through(running, folders, stack.enter_context(connected(cluster)))
        except KeyboardInterrupt:
            interrupted = True
        code = _report(running, folders, interrupted, given.as_json)
    raise typer.Exit(code)


def connected(address: str | None) -> AbstractContextManager["Cluster | None"]:
    from offline_agent.cluster import Cluster

    return nullcontext() if address is None else closing(Cluster(address))


def _listed(path: Path | None) -> list[Path]:
    from offline_agent.commands.text import RefusedError, TextFile

    try:
        text = TextFile.decode(path.read_bytes()).text if path else ""
    except (OSError, RefusedError) as error:
        raise UserError(f"Cannot read {path} as text: give a file that names one folder on each line.") from error
    return [Path(line.strip().strip('"')) for line in text.split("\n") if line.strip()]


def _work_through(running: "Batch", folders: Sequence[Path], cluster: "Cluster | None") -> None:
    from rich.progress import MofNCompleteColumn, Progress

    from offline_agent.cli.view import show_flagged

    mode = running.work.job.apply
    left = [folder for folder in folders if not running.standing(folder)]
    running.ledger.forget(left)  # what was true of other files must not show in the table
    if done := len(folders) - len(left):
        say(f"{done} of {len(folders)} folders are done and have not changed since; --fresh does them again.", "yellow")
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal, refresh_per_second=2) as bar:
        task = bar.add_task("Folders", total=len(folders), completed=done)
        for number, entry in enumerate(running.run(left, cluster), done + 1):
            show_flagged(entry.result.flagged if entry.result else (), f"{entry.folder}/")
            entry = running.apply(entry) if mode == "yes" and entry.awaits_apply else entry
            bar.advance(task)
            if not err.is_terminal or not entry.is_done:
                say(f"[{number}/{len(folders)}] {_status(entry)} {_short(entry)}", "" if entry.is_done else "red")
    waiting = [Path(entry.folder) for entry in _entries(running, folders) if entry.awaits_apply]
    if waiting and mode == "ask" and sys.stdin.isatty():
        _show_table(running, waiting, to_stdout=False)
    if waiting and (mode == "yes" or (mode == "ask" and confirm(f"Apply the changes in {len(waiting)} folders?"))):
        for entry in _entries(running, waiting):
            running.apply(entry)


def _report(running: "Batch", folders: Sequence[Path], interrupted: bool, as_json: bool) -> int:
    counts: Counter[str] = Counter()
    waiting = applied = 0
    for entry in _entries(running, folders):
        counts[_status(entry)] += 1
        waiting += entry.awaits_apply
        applied += bool(entry.result and entry.result.applied)
    counts += Counter({"not run": len(folders) - counts.total()})
    if as_json:
        # A job at a time, so that memory does not grow with the batch.
        print(f'{{"version": 1, "interrupted": {json.dumps(interrupted)}, "jobs": [', end="")
        for number, entry in enumerate(_entries(running, folders)):
            print(", " * bool(number) + json.dumps(entry.model_dump(exclude={"state"})), end="")
        print("]}")
    else:
        _show_table(running, folders, to_stdout=True)
    say(", ".join(f"{count} {status}" for status, count in counts.items()) + ".")
    if applied:
        say(f"Applied in {applied}. To take one back: offline-agent undo RUN")
    if waiting:
        say(f"Not applied in {waiting}. Look with `offline-agent diff RUN`; the same command with -y applies them.")
    if interrupted:
        say("Interrupted. The same command, without --fresh, resumes.")
        return EXIT_CODES["interrupted"]
    if counts.keys() - {"done", "conflict"}:
        return EXIT_CODES["failed"]
    return CONFLICT if counts["conflict"] else EXIT_CODES["done"]


def _show_table(running: "Batch", folders: Sequence[Path], *, to_stdout: bool) -> None:
    from offline_agent.runs.result import count_changes

    console = out if to_stdout else err
    width = max(len("Folder"), *(len(_name(folder)) for folder in folders))
    console.print(plain(f"{'Folder':{width}}  Status    Evidence  Changes      Run              Answer", "bold"))
    for entry in _entries(running, folders):
        result = entry.result
        changes = f"{count_changes(result.changes)}{' applied' * result.applied}" if result else ""
        evidence, run = (result.evidence, result.run_id) if result else ("", "")
        cells = f"{_name(Path(entry.folder)):{width}}  {_status(entry):8}  {evidence:8}  {changes:11}  {run:15}"
        console.print(plain(f"{cells}  {_answer(entry)}", "" if _status(entry) == "done" else "red"))


def _entries(running: "Batch", folders: Sequence[Path]) -> Iterator["FolderOutcome"]:
    return filter(None, map(running.ledger.get, folders))


def _status(entry: "FolderOutcome") -> str:
    return "error" if not entry.result else "conflict" if entry.result.conflicts else entry.result.status


def _name(folder: Path) -> str:
    return str(folder).removeprefix(os.getcwd() + os.sep).replace("\n", " ")


def _answer(entry: "FolderOutcome") -> str:
    text = " ".join((entry.result.answer if entry.result else entry.error).split())
    return text if len(text) <= _ANSWER_CHARS or not entry.is_done else text[:_ANSWER_CHARS] + "..."


def _short(entry: "FolderOutcome") -> str:
    return f"{_name(Path(entry.folder))}: {_answer(entry)}"
