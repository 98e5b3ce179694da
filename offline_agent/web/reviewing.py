"""A run's changes, opened for the review screen. The slow parts are kept, so that turning a page is quick."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from offline_agent.errors import UserError
from offline_agent.review import Comparison, FileChange, compare_stored
from offline_agent.review.text import compare_text
from offline_agent.runs.log import RunFolder
from offline_agent.units import MIB
from offline_agent.web.grid import MarkedTable
from offline_agent.web.listing import stamp_of
from offline_agent.web.paging import by_name
from offline_agent.web.previews import PreviewSource
from offline_agent.web.recent import Recent
from offline_agent.workspace import TreeEntry, Workspace
from offline_agent.workspace.entries import Delta, content, identity
from offline_agent.workspace.ledger import Ledger
from offline_agent.workspace.user_folder import UserFolder

_QUICK_TO_READ = 8 * MIB
# With more changed paths than this, a text's lines are compared only when it is looked at.
_FEW_CHANGES = 300


@dataclass(frozen=True)
class Compared:
    """What the run changed up to a checkpoint, which never changes."""

    workspace: Workspace
    checkpoint: str
    _tables: Recent[MarkedTable] = field(default_factory=lambda: Recent(4))

    @cached_property
    def delta(self) -> Delta:
        return self.workspace.delta(self.checkpoint)

    @cached_property
    def comparison(self) -> Comparison:
        return compare_stored(self.workspace, self.checkpoint, lines=len(self.delta) <= _FEW_CHANGES)

    @cached_property
    def files(self) -> dict[str, FileChange]:
        return {file.path: file for file in sorted(self.comparison.files, key=lambda file: by_name(file.path))}

    @cached_property
    def flags(self) -> dict[str, str]:
        return {notice.path: notice.reason for notice in self.workspace.flagged(self.checkpoint)}

    def file(self, path: str) -> FileChange:
        old, new = self._sides(path)
        if len(self.delta) <= _FEW_CHANGES or (file := self.files[path]).kind not in ("text", "binary"):
            return self.files[path]
        lines = compare_text(path, old, new, self.workspace, None)
        found = {"notes": file.notes + lines.get("notes", []), "kind": "text" if "hunks" in lines else file.kind}
        return file.model_copy(update=lines | found)

    def chosen(self, paths: list[str], all_but: bool) -> list[FileChange]:
        named = set(paths)
        return [file for path, file in self.files.items() if (path in named) != all_but]

    def table(self, path: str, index: int) -> MarkedTable:
        if index >= len(tables := self.file(path).tables):
            raise UserError(f"{path} has no such sheet: reload the page.")
        return self._tables.get((path, index), lambda: MarkedTable(tables[index]))

    def source(self, path: str, side: int) -> PreviewSource:
        """Side 0 is before, and 1 after."""
        if not (entry := self._sides(path)[side]) or entry.kind != "file":
            raise UserError(f"{path} is not an ordinary file there, so there is nothing to show.")
        return PreviewSource(path, entry.size, entry.data, partial(self.workspace.content, entry, path))

    def _sides(self, path: str) -> tuple[TreeEntry | None, TreeEntry | None]:
        if path not in self.files:
            raise UserError(f"This run does not change {path}: reload the page.")
        return self.delta[self.files[path].moved_from or path][0], self.delta[path][1]


@dataclass(frozen=True)
class Standing:
    """How much of that is in the user's folder, until the next apply or undo."""

    compared: Compared
    placed: Delta

    @cached_property
    def applied(self) -> set[str]:
        there = self.placed.keys() & self.compared.files.keys()
        return {path for path in there if identity(self.placed[path][1]) == identity(self.compared.delta[path][1])}

    def changed_meanwhile(self, paths: list[str]) -> set[str]:
        """An early sign of a conflict. Apply and undo have the last word."""
        folder, changed = UserFolder(self.compared.workspace.source), set()
        for path in paths:
            known = (*self.compared.delta[path], *self.placed.get(path, ()))
            with suppress(OSError, UserError):
                is_quick = all(not entry or entry.size <= _QUICK_TO_READ for entry in known)
                if is_quick and content(folder.inspect(path)) not in map(content, known):
                    changed.add(path)
        return changed


class Reviews:
    def __init__(self) -> None:
        self._compared: Recent[Compared] = Recent(3)
        self._standing: Recent[Standing] = Recent(3)

    def open(self, run: RunFolder) -> Standing:
        return self._standing.get((run.id, stamp_of(run)), lambda: self._read(run))

    def _read(self, run: RunFolder) -> Standing:
        workspace = Workspace.open(run.checkpoints)
        checkpoint = run.history().checkpoint or workspace.base
        compared = self._compared.get((run.id, checkpoint), lambda: Compared(workspace, checkpoint))
        return Standing(compared, Ledger.load(run.checkpoints).placed)
