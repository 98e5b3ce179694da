"""One folder's job. It never applies anything, so it is safe to lose and safe to repeat."""

import io
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from offline_agent.agent import Job, run_job
from offline_agent.batches.ledger import FolderOutcome, State, digest
from offline_agent.engine import Model
from offline_agent.engine.slot import ModelSlot
from offline_agent.errors import UserError
from offline_agent.folders import mountable_dir
from offline_agent.recipes import RecipeFile, run_recipe
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import open_sandbox
from offline_agent.snapshots import snapshot
from offline_agent.workspace import checked_source


@dataclass(frozen=True)
class Work:
    """The job's goals, or else a recipe."""

    job: Job
    recipe: RecipeFile | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)
    slot: ModelSlot = field(default_factory=ModelSlot)

    @property
    def key(self) -> str:
        """What is asked for, and not how: another model or budget must not do a folder's work a second time."""
        recipe = self.recipe.recipe.model_dump(exclude_unset=True) if self.recipe else None
        return digest([self.job.goals, recipe, self.parameters, self.job.check])

    def require_set_up(self) -> None:
        """What every folder would fail on is said once."""
        with mountable_dir() as folder:
            open_sandbox(self.job.sandbox, folder).close()
        if not self.recipe:
            self._model().wait(lambda _: None)

    def do(self, folder: Path, runs_dir: Path | None = None) -> FolderOutcome:
        if not folder.exists():
            return FolderOutcome(folder=str(folder), error="There is no such folder: correct its name.")
        try:
            job = replace(self.job, workspace=checked_source(folder), apply="no")
            files = snapshot(folder, job.exclude)
            if self.recipe:
                result = run_recipe(self.recipe, self.parameters, job, slot=self.slot, runs_dir=runs_dir)
            else:
                result = run_job(job, self._model(), runs_dir=runs_dir)
        except Exception as error:  # one folder must not stop the rest
            return failure(folder, error)
        return FolderOutcome(folder=str(folder), result=result, state=State.of(files, result))

    def do_elsewhere(self, folder: Path) -> tuple[FolderOutcome, bytes]:
        """On a worker, whose home is its own: the run goes back as a tar file."""
        if not folder.exists():
            return FolderOutcome(
                folder=str(folder), error="A worker cannot see it: mount it there, at the same path."
            ), b""
        packed = io.BytesIO()
        with mountable_dir() as runs_dir:
            entry = self.do(folder, runs_dir)
            if entry.result:
                with tarfile.open(fileobj=packed, mode="w") as tar:
                    tar.add(runs_dir / entry.result.run_id, ".")
        return entry, packed.getvalue()

    def _model(self) -> Model:
        return self.slot.load(self.job.model, replace(self.job.engine, max_memory=self.job.budget.memory))


def received(entry: FolderOutcome, packed: bytes) -> FolderOutcome:
    """Make a worker's run one of the user's own, under an id that is free here."""
    if not entry.result:
        return entry
    with RunStore().new() as run, tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        tar.extractall(run.path, filter="data")
        run.log.write_bytes(run.log.read_bytes().replace(entry.result.run_id.encode(), run.id.encode()))
    return entry.model_copy(update={"result": entry.result.model_copy(update={"run_id": run.id})})


def failure(folder: Path, error: Exception) -> FolderOutcome:
    said = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    return FolderOutcome(folder=str(folder), error=said)
