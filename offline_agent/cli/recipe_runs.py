"""A recipe's runs in the terminal: one, with the offer of a repair, or one whenever files arrive."""

import difflib
import sys
from pathlib import Path
from typing import NoReturn

from offline_agent.agent import Job
from offline_agent.cli.jobs import conclude
from offline_agent.cli.stored import open_store
from offline_agent.cli.terminal import confirm, err, print_json, say
from offline_agent.cli.view import diff_line, show_next_step
from offline_agent.cli.viewer import Viewer
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.recipes import RecipeFile, loading, run_recipe
from offline_agent.recipes.watching import Watcher
from offline_agent.runs.result import Result


def watch_folder(
    file: RecipeFile, values: dict[str, str], job: Job, repair: bool, as_json: bool, settle: float
) -> NoReturn:
    watcher = Watcher(job.workspace, file.recipe.leaves_out(job.exclude), settle)
    has_run = False
    while True:
        say(f"Watching {job.workspace} for files. Ctrl-C stops.", "dim")
        arrived = watcher.wait()
        say(f"Arrived: {', '.join(arrived[:5])}{' and more' * (len(arrived) > 5)}", "bold")
        try:
            result, mended = run_once(file, values, job, repair, as_json)
        except UserError as error:
            if not has_run:  # the set-up is wrong, and not just today's files
                raise
            say(str(error), "red")
            continue
        has_run = True
        if result.status == "interrupted":
            conclude(result, as_json)
        kept = {notice.path for notice in result.conflicts}
        watcher.ignore({change.path for change in result.changes if result.applied} - kept)
        if mended is not file and mended.path.is_relative_to(job.workspace):
            watcher.ignore(str(path.relative_to(job.workspace)) for path in (mended.path, _spare(mended.path)))
        file = mended
        show_next_step(result)
        if as_json:
            print_json(result.model_dump())
        sys.stdout.flush()


def run_once(
    file: RecipeFile, values: dict[str, str], job: Job, repair: bool, as_json: bool
) -> tuple[Result, RecipeFile]:
    """The result, and the recipe as it is saved now."""

    open_store().collect_if_due()
    mended: dict[str, str] = {}
    with Viewer(as_json) as viewer:
        result = run_recipe(file, values, job, viewer, on_repair=mended.__setitem__ if repair else None)
    if mended and result.status == "done":
        return result, _offer_repair(file, mended, job)
    if not repair and (step := _failed_script(file, result)):
        say(f"If the files have changed shape, --repair lets the model mend the step {step}.", "dim")
    return result, file


def _failed_script(file: RecipeFile, result: Result) -> str | None:
    scripts = (name for name, step in file.recipe.steps.items() if step.python or step.shell)
    return next((name for name in scripts if result.answer.startswith(f"The step {name} failed")), None)


def _offer_repair(file: RecipeFile, mended: dict[str, str], job: Job) -> RecipeFile:

    from offline_agent.recipes import writing  # slow to import, and rarely needed

    text = file.text
    for name, code in mended.items():
        text = writing.with_script(text, name, file.recipe.steps[name].kind, code)
    path = loading.own_path(file.name) if file.path.parent == loading.SHIPPED else file.path
    say("\nThe change to the recipe:", "bold")
    for line in difflib.unified_diff(file.text.split("\n"), text.split("\n"), str(file.path), str(path), lineterm=""):
        err.print(diff_line(line))
    try:
        if job.apply == "yes" or (job.apply == "ask" and confirm("Save it?")):
            new = loading.parse(path, text)
            writing.write(_spare(path), file.text)
            writing.write(path, text)
            say(f"Saved. The recipe as it was is {_spare(path)}.")
            return new
        writing.write(proposal := home_dir() / "recipes" / f"{file.name}.repaired", text)
        say(f"The recipe is unchanged. To take the change, copy {proposal} to {path}.")
    except UserError as error:  # the run's own result must still be told
        say(str(error), "yellow")
    return file


def _spare(path: Path) -> Path:
    return path.with_name(f"{path.name}.bak")
