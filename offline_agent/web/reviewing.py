"""A run's changes, opened for the review screen."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from offline_agent.errors import UserError
from offline_agent.review import Comparison, FileChange
from offline_agent.units import MIB
from offline_agent.web.previews import Source
from offline_agent.workspace import Workspace
from offline_agent.workspace.entries import Delta, content, identity
from offline_agent.workspace.ledger import Ledger
from offline_agent.workspace.user_folder import UserFolder

_QUICK_TO_READ = 8 * MIB


@dataclass(frozen=True)
class Reviewed:
    workspace: Workspace
    checkpoint: str
    comparison: Comparison

    @cached_property
    def files(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.comparison.files}

    @cached_property
    def flags(self) -> dict[str, str]:
        return {notice.path: notice.reason for notice in self.workspace.flagged(self.checkpoint)}

    @cached_property
    def _delta(self) -> Delta:
        return self.workspace.delta(self.checkpoint)

    def file(self, path: str) -> FileChange:
        if path not in self.files:
            raise UserError(f"This run does not change {path}: reload the page.")
        return self.files[path]

    def applied(self) -> set[str]:
        """The paths that are in the user's folder as the run has them now."""
        placed = Ledger.load(self.workspace.state).placed
        return {p for p in self.files if p in placed and identity(placed[p][1]) == identity(self._delta[p][1])}

    def changed_meanwhile(self, paths: list[str]) -> set[str]:
        """An early sign of a conflict. Apply and undo have the last word."""
        placed, folder, changed = Ledger.load(self.workspace.state).placed, UserFolder(self.workspace.source), set()
        for path in paths:
            known = (*self._delta[path], *placed.get(path, ()))
            with suppress(OSError, UserError):
                is_quick = all(not entry or entry.size <= _QUICK_TO_READ for entry in known)
                if is_quick and content(folder.inspect(path)) not in map(content, known):
                    changed.add(path)
        return changed

    def source(self, path: str, side: int) -> Source:
        """Side 0 is before, and 1 after."""
        entry = self._delta[self.file(path).path][side]
        if not entry or entry.kind != "file":
            raise UserError(f"{path} is not an ordinary file there, so there is nothing to show.")
        return Source(path, entry.size, entry.data, partial(self.workspace.content, entry, path))
