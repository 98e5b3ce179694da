"""One run's view of the user's folder. Everything it stores lies under its own `state` folder."""

import errno
import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import cached_property
from itertools import chain
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.workspace import autorun, diff, disk, intake, journal, paths, rebuild
from offline_agent.workspace.applying import Applier
from offline_agent.workspace.entries import (
    Change,
    Delta,
    Notice,
    Patch,
    Report,
    TreeEntry,
    between,
    content,
    differing,
)
from offline_agent.workspace.history import CheckpointHistory, base_id
from offline_agent.workspace.ledger import Ledger
from offline_agent.workspace.moves import find_moves, list_changes, unmoved_contents
from offline_agent.workspace.objects import Objects
from offline_agent.workspace.private_copy import PrivateCopy
from offline_agent.workspace.user_folder import UserFolder


class Workspace:
    def __init__(self, state: Path) -> None:
        record = disk.read_record(state / "workspace")
        self.state = state
        self.root = state / "copy"
        self.source = Path(record["source"])
        self.base: str = record["base"]
        self.skipped = [Notice(*notice) for notice in record["skipped"]]
        self._skipped_paths = {notice.path for notice in self.skipped}
        self._exclusions = paths.Exclusions(record["exclude"])
        self._objects = Objects(state, self._borrow)
        self._history = CheckpointHistory(state, self.base)
        self._applier = Applier(self.source, state, self._history, self._objects, self._left_out)
        self._copy: PrivateCopy | None = None
        self.changed_meanwhile = False  # whether `reopen` found the folder other than the run last saw it

    @classmethod
    def create(cls, source: Path, state: Path, *, exclude: Sequence[str] = ()) -> "Workspace":
        """Copy `source` into `state`, which holds no other run. A failure leaves nothing behind."""
        source, state = intake.checked_source(source), state.resolve()
        exclude = [text.removeprefix(str(source)) if f"{source}/" in text else text for text in exclude]
        with disk.explained(f"copy {source}"):
            existed = state.exists()
            before = set(state.iterdir()) if existed else set()
            if state / "workspace" in before:
                raise UserError(f"{state} already holds a run: use a new folder.")
            try:
                return cls._fill(source, state, exclude)
            except BaseException:
                for path in set(state.iterdir()) - before if existed else [state]:
                    disk.remove_tree(path)
                raise

    @classmethod
    def _fill(cls, source: Path, state: Path, exclude: list[str]) -> "Workspace":
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("copy", "originals", "objects", "checkpoints"):
            (state / name).mkdir(mode=0o700)
        # Written twice, so that a run which is killed while copying can be opened and closed too.
        record = {"source": str(source), "base": base_id({}), "exclude": exclude, "skipped": []}
        disk.write_record(state / "workspace", record)
        copied = intake.copy_folder(source, state / "copy", Objects(state), exclude)
        skipped = [astuple(notice) for notice in copied.skipped]
        disk.write_record(state / "workspace", record | {"base": base_id(copied.tree), "skipped": skipped})
        workspace = cls(state)
        workspace._copy = PrivateCopy(workspace.root, workspace._objects, copied)
        return workspace

    @classmethod
    def open(cls, state: Path) -> "Workspace":
        """An earlier run, for `changes`, `diff`, `apply`, `undo` and `close`."""
        return cls(state.resolve())

    @classmethod
    def reopen(cls, state: Path, checkpoints: Sequence[str]) -> "Workspace":
        """An earlier run with a private copy again, in which these checkpoints can be restored. Restore one first."""
        closed = cls.open(state)
        closed.close()
        if not closed.source.is_dir():
            raise UserError(f"The folder {closed.source} is no longer there: put it back and try again.")
        try:
            with disk.explained(f"copy {closed.source}"):
                return cls._refill(closed.state, checkpoints)
        except BaseException:
            cls.open(state).close()
            raise

    @classmethod
    def _refill(cls, state: Path, checkpoints: Sequence[str]) -> "Workspace":
        record = disk.read_record(state / "workspace")
        for name in ("originals", "copy"):  # in this order, since `close` goes by the first
            (state / name).mkdir(mode=0o700)
        source = intake.checked_source(Path(record["source"]))
        copied = intake.copy_folder(source, state / "copy", Objects(state), record["exclude"])
        skipped = dict(record["skipped"]) | {notice.path: notice.reason for notice in copied.skipped}
        record["skipped"] = sorted(skipped.items())
        disk.write_record(state / "workspace", record)
        workspace = cls(state)
        copy = workspace._copy = PrivateCopy(workspace.root, workspace._objects, copied)
        deltas = [workspace._history.delta(checkpoint) for checkpoint in dict.fromkeys(checkpoints)]
        if clashes := rebuild.clashes(copy, deltas, Ledger.load(state).placed):
            raise UserError(
                f"{paths.shown(clashes[0])} has changed in {source} meanwhile, and clashes with the run's own changes: "
                "put it back as it was, or start a new run."
            )
        rebuild.rebase(copy, deltas)
        seen = rebuild.fingerprint(copy.base)
        workspace.changed_meanwhile = seen != record.get("seen", workspace.base)
        disk.write_record(state / "workspace", record | {"seen": seen})
        return workspace

    @property
    def head(self) -> str:
        """The checkpoint last taken or restored."""
        head = self.state / "head"
        return str(disk.read_record(head)["checkpoint"]) if head.exists() else self.base

    @property
    def applied(self) -> str | None:
        """The checkpoint last applied, while any of this run's changes is in the user's folder."""
        return Ledger.load(self.state).checkpoint

    @property
    def undone(self) -> bool:
        """Whether the run was applied, and all of it has been taken back."""
        return Ledger.load(self.state).undone

    def checkpoint(self) -> str:
        """Record the private copy. Equal trees get equal ids, whatever their times."""
        with disk.explained("keep a checkpoint"):
            checkpoint = self._history.add(self._live.observe(), self.head)
            self._set_head(checkpoint)
        return checkpoint

    def restore(self, checkpoint: str) -> None:
        """Make the private copy exactly that tree, whatever is in it now."""
        with disk.explained("roll the private copy back"):
            self._live.restore(self._history.delta(checkpoint))
            self._set_head(checkpoint)

    def changes(self, after: str, before: str | None = None) -> list[Change]:
        return list_changes(self._between(before, after))

    def delta(self, after: str, before: str | None = None) -> Delta:
        """What is at each changed path, before and after."""
        return self._between(before, after)

    def content(self, entry: TreeEntry, path: str) -> bytes:
        """Of one side of a `delta`. `path` is what to call it in a message."""
        return self._objects.read(entry, path)

    def entries(self, checkpoint: str, wanted: Callable[[str, int], bool]) -> dict[str, TreeEntry]:
        """Files of a checkpoint, chosen by their path and size. Once the run is closed, only those it changed."""
        changed = {path: after for path, (_, after) in self._history.delta(checkpoint).items()}
        tree = (self._copy.base if self._copy else {}) | changed
        found = [path for path, entry in tree.items() if entry and entry.kind == "file" and wanted(path, entry.size)]
        return {path: entry for path in found if (entry := self._entry(checkpoint, path))}

    def diff(self, after: str, before: str | None = None) -> str:
        """Bytes that are not UTF-8 appear as surrogates: encode with `surrogateescape` to get a patch."""
        return diff.render(self._between(before, after), self._objects)

    def patches(self, after: str) -> Iterator[Patch]:
        return diff.patches(self._between(None, after), self._objects)

    def flagged(self, checkpoint: str) -> list[Notice]:
        """The changed files that will run by themselves once they are applied, and what runs them."""
        return autorun.flagged(self._history.delta(checkpoint), self.source, self._objects.read)

    def files(self, checkpoint: str | None = None) -> list[str]:
        """The files and links of a checkpoint (by default the head), while the run is live."""
        delta = self._history.delta(checkpoint or self.head)
        tree = self._live.base | {path: after for path, (_, after) in delta.items()}
        return sorted(path for path, entry in tree.items() if entry and entry.kind in ("file", "link"))

    def read(self, checkpoint: str, path: str) -> bytes:
        """A file's bytes or a link's text. Once the run is closed, only of paths that it changed."""
        entry = self._entry(checkpoint, posixpath.normpath(path))
        if entry is None or entry.kind not in ("file", "link"):
            raise FileNotFoundError(errno.ENOENT, "No such file in that checkpoint", path)
        return self._objects.read(entry, path)

    def resolve(self, path: str) -> Path:
        """Where a path from the model lies on the host. Raises OutsideWorkspace if it leads out."""
        return paths.resolve(self.root, path)

    def apply(self, checkpoint: str, only: Sequence[str] = ()) -> Report:
        """Move the user's folder, or only the given paths, to a checkpoint from wherever this run left it."""
        return self._applier.move_to(checkpoint, only)

    def undo(self, only: Sequence[str] = ()) -> Report:
        return self._applier.move_to(self.base, only)

    def check_copies(self) -> None:
        """Raises UserError if a run that has ended lacks a stored copy. Contents are checked when they are read."""
        if not self._objects.originals.exists():
            for step in map(differing, self._history.steps()):
                self._objects.require(unmoved_contents(step, find_moves(step)))

    def close(self) -> None:
        """Keep only what some checkpoint's diff, apply or undo needs. Safe to repeat, also after a kill."""
        self._copy = None
        if not self._objects.originals.exists():
            return
        with disk.explained("tidy up the run"):
            disk.remove_tree(self.root)  # first, which makes room for the originals that are kept
            deltas = map(differing, chain(self._history.steps(), [Ledger.load(self.state).placed]))
            needed = {digest for delta in deltas for digest in unmoved_contents(delta, find_moves(delta))}
            with journal.exclusive():
                self._objects.keep(needed)
                self._objects.drop_all_but(needed)

    @property
    def _live(self) -> PrivateCopy:
        if self._copy is None:
            raise RuntimeError("This workspace has no private copy: it was closed, or opened after its run.")
        return self._copy

    def _set_head(self, checkpoint: str) -> None:
        if checkpoint != self.head:
            disk.write_record(self.state / "head", {"checkpoint": checkpoint})

    def _between(self, before: str | None, after: str) -> Delta:
        return between(self._history.delta(before or self.base), self._history.delta(after))

    def _entry(self, checkpoint: str, path: str) -> TreeEntry | None:
        if pair := self._history.delta(checkpoint).get(path):
            return pair[1]
        if self._copy:
            return self._copy.original(path)
        changed_later = (self._history.delta(record.name).get(path) for record in self._history.records())
        return next((pair[0] for pair in changed_later if pair), None)

    @cached_property
    def _moved_through(self) -> dict[str, set[str]]:
        """For each content that a step moved, the paths where it has been."""
        places: dict[str, set[str]] = {}
        for step in self._history.steps():
            for new, old in find_moves(step).items():
                if (entry := step[new][1]) and entry.kind == "file":
                    places.setdefault(entry.data, set()).update((new, old))
        return places

    def _borrow(self, digest: str) -> Iterator[bytes] | None:
        if not (places := sorted(self._moved_through.get(digest, ()))):
            return None
        folder = UserFolder(self.source)
        for path in places:
            if content(folder.inspect(path)) == ("file", digest):
                return folder.read(path)
        raise UserError(
            f"The run only moved {paths.shown(places[0])} and so kept no copy of it, and it has since been changed "
            "or removed: put it back as it was, or name only other paths."
        )

    def _left_out(self, path: str) -> bool:
        return path in self._skipped_paths or self._exclusions.matches(path)
