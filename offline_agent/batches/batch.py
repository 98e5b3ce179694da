"""A batch: jobs run anywhere, and only this process applies them, each once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from offline_agent.batches.ledger import BatchLedger, FolderOutcome, State
from offline_agent.batches.work import Work, failure, received
from offline_agent.cluster import Cluster
from offline_agent.errors import UserError
from offline_agent.runs.result import left_alone
from offline_agent.runs.store import RunStore
from offline_agent.snapshots import snapshot
from offline_agent.workspace import Workspace


def distinct_folders(paths: Iterable[Path]) -> list[Path]:
    folders = dict.fromkeys(path.expanduser().resolve() for path in paths)
    for folder in folders:
        if outer := next((parent for parent in folder.parents if parent in folders), None):
            raise UserError(f"{folder} lies inside {outer}, so its files would be worked on twice: give one of them.")
    return list(folders)


@dataclass(frozen=True)
class Batch:
    work: Work
    ledger: BatchLedger

    def standing(self, folder: Path) -> FolderOutcome | None:
        """An earlier job that was done on the files as they still are."""
        entry = self.ledger.get(folder)
        if not entry or not (result := entry.result) or not entry.is_done or (result.conflicts and not result.applied):
            return None
        now = State.of(snapshot(folder, self.work.job.exclude), result)
        if entry.awaits_apply:
            if not (run := RunStore().get(result.run_id)):
                return None  # it has expired
            if Workspace.open(run.checkpoints).applied:  # by the user, or by us just before we were killed
                entry = self._record(entry, now, applied=True)
            elif self.work.job.require_evidence and result.evidence == "none":
                return None
        return entry if entry.state == now else None

    def run(self, folders: Sequence[Path], cluster: Cluster | None = None) -> Iterator[FolderOutcome]:
        for entry in self._elsewhere(folders, cluster) if cluster else self._here(folders):
            if entry.result and entry.result.status == "interrupted":
                raise KeyboardInterrupt
            self.ledger.put(entry)  # before it is applied, so that a kill cannot make us do it again
            yield entry

    def apply(self, entry: FolderOutcome) -> FolderOutcome:
        assert entry.result
        folder, result = Path(entry.folder), entry.result
        try:
            run = RunStore().get(result.run_id) or RunStore().find(result.run_id)
            with run.held():
                workspace = Workspace.open(run.checkpoints)
                report = workspace.apply(run.history().checkpoint or workspace.base)
        except UserError as error:
            self.ledger.put(entry := failure(folder, error))
            return entry
        left = {"conflicts": left_alone(report.conflicts), "withheld": left_alone(report.withheld)}
        now = State.of(snapshot(folder, self.work.job.exclude), result)
        return self._record(entry, now, applied=workspace.applied is not None, **left)

    def _record(self, entry: FolderOutcome, now: State, **changes: object) -> FolderOutcome:
        """The rest stays as the job saw it, so that a file which came meanwhile counts as new."""
        assert entry.result
        state = State(changed=now.changed, rest=entry.state.rest)
        entry = entry.model_copy(update={"result": entry.result.model_copy(update=changes), "state": state})
        self.ledger.put(entry)
        return entry

    def _here(self, folders: Sequence[Path]) -> Iterator[FolderOutcome]:
        if folders:
            self.work.require_set_up()
        return map(self.work.do, folders)

    def _elsewhere(self, folders: Sequence[Path], cluster: Cluster) -> Iterator[FolderOutcome]:
        for folder, outcome in cluster.spread(self.work.do_elsewhere, folders):
            yield failure(folder, outcome) if isinstance(outcome, Exception) else received(*outcome)
