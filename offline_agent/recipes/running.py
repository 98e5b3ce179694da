"""A recipe as an ordinary run: its steps in order, in the same sandbox, with the same check, diff and undo."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from offline_agent.agent import Job, Person
from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.runtime.run import Sitting, perform
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import from_record
from offline_agent.engine.slot import ModelSlot
from offline_agent.recipes.format import MistakeError
from offline_agent.recipes.loading import RecipeFile
from offline_agent.recipes.parameters import bind
from offline_agent.recipes.runner import OnRepair, OnStep, Runner, Values
from offline_agent.runs.result import Result

_NOBODY = Person()


def run_recipe(
    file: RecipeFile,
    parameters: Mapping[str, object],
    job: Job,
    person: Person = _NOBODY,
    *,
    slot: ModelSlot | None = None,
    on_repair: OnRepair | None = None,
    on_step: OnStep = lambda *_: None,
    runs_dir: Path | None = None,
) -> Result:
    """A model is loaded only once a step needs it. Failing scripts are mended only if there is an `on_repair`."""
    params = prepared(file, parameters, job)
    job = replace(job, goals=(f"Recipe {file.name}",), check=job.check or file.recipe.check)
    recalls = job.memory and any(step.goal for step in file.recipe.steps.values())
    job = replace(job, memory=recalls, exclude=file.recipe.leaves_out(job.exclude))
    with closing(ModelSlot()) as own:

        def work(run: Sitting, steps: Stepper, check: Check | None) -> Ending:
            return Runner(file.recipe, run, steps, slot or own, on_repair, on_step).work(params, check)

        return perform(job, work, person, runs_dir=runs_dir)


def prepared(file: RecipeFile, parameters: Mapping[str, object], job: Job) -> Values:
    """The parameters' values. Whatever can be refused before a run is refused here."""
    for name, step in file.recipe.steps.items():
        try:
            if step.command:
                from_record({"command": step.command, "args": step.args}, job.commands)
        except ValueError as error:
            raise file.refusal(MistakeError(str(error), "steps", name, "command")) from None
    return bound(file, parameters)


def bound(file: RecipeFile, parameters: Mapping[str, object]) -> Values:
    try:
        return bind(file.recipe, parameters)
    except MistakeError as mistake:
        raise file.refusal(mistake) from None
