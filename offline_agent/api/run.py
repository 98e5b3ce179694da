"""A stored run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from offline_agent.agent.remembering import learning
from offline_agent.errors import UserError
from offline_agent.review import Comparison, compare_stored
from offline_agent.runs.events import Checked, Ended, Noted, Planned, Started, Stepped, Understood
from offline_agent.runs.result import Result, Usage
from offline_agent.runs.store import RunStore
from offline_agent.runs.summary import summarise
from offline_agent.workspace import Workspace

Event = Started | Understood | Planned | Stepped | Checked | Noted | Ended


class Run:
    """A run, by its id, the start of one, or "last". It is the same run that the command line sees."""

    def __init__(self, name: str) -> None:
        store = RunStore()
        store.recover()
        self._folder = store.find(name)
        self.id: str = self._folder.id

    def __repr__(self) -> str:
        return f"Run({self.id!r})"

    @property
    def result(self) -> Result:
        """As it stands now, after any apply or undo."""
        summary = summarise(self._folder, self._folder.history())
        if summary["status"] == "running":
            raise UserError(f"Run {self.id} is still going: wait for it to end.")
        return Result.model_validate(summary | {"usage": summary["usage"] or Usage()})

    @property
    def events(self) -> list[Event]:
        return [event for event in self._folder.history().events if isinstance(event, Event)]

    def changes(self) -> Comparison:
        """What changed in each file, as people think of it: moves, cells, paragraphs, and any damage or loss."""
        return compare_stored(Workspace.open(self._folder.checkpoints), self._folder.history().checkpoint)

    def diff(self) -> str:
        """The changes as a unified diff. Encode it with `surrogateescape` to get a patch."""
        workspace = Workspace.open(self._folder.checkpoints)
        return workspace.diff(self._folder.history().checkpoint or workspace.base)

    def apply(self, *paths: str | os.PathLike[str]) -> dict[str, str]:
        """Put the changes, or those to these paths, in the folder. Returns what was left alone, with the reasons."""
        with self._workspace() as workspace:
            checkpoint = self._folder.history().checkpoint or workspace.base
            report = workspace.apply(checkpoint, [os.fspath(path) for path in paths])
            if not (paths or report.conflicts):
                learning.settle(self._folder, applied=True, approved=True)
        return {notice.path: notice.reason for notice in (*report.conflicts, *report.withheld)}

    def undo(self, *paths: str | os.PathLike[str]) -> dict[str, str]:
        """Take the changes out of the folder again. Returns what was left alone, with the reasons."""
        with self._workspace() as workspace:
            report = workspace.undo([os.fspath(path) for path in paths])
            learning.withdraw(self._folder)
        return {notice.path: notice.reason for notice in (*report.conflicts, *report.withheld)}

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with self._folder.held():
            self._folder.started()
            self._folder.log.touch()  # its age counts from now
            yield Workspace.open(self._folder.checkpoints)
