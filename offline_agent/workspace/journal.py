"""Changing many files so that a crash leaves the old tree or the new one.

New files are first staged beside their places, and what they displace is set aside, so going either way
takes only renames. The journal's own name says how far things got, and changes by a rename too, which
works on a full disk:

    journal.staging   nothing has been moved           recovery removes what was staged
    journal.moving    everything has been staged       recovery moves it all back, then as above
    journal.done      everything has been moved        recovery removes what was set aside

A file that moves is set aside like one that is deleted, and is then what is staged for its new place. A file that has
to be rewritten where it is goes back by being rewritten again, from the store.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.locks import locked
from offline_agent.workspace import disk
from offline_agent.workspace.entries import TreeEntry, content, entry_from, is_folder
from offline_agent.workspace.keeping import Writes
from offline_agent.workspace.layout import Move, lay_out
from offline_agent.workspace.objects import Objects
from offline_agent.workspace.paths import parent_of, shown
from offline_agent.workspace.user_folder import UserFolder, may_change_mode

LEDGER = "applied"
_NEXT_LEDGER = "applied.next"
_PHASES = ("staging", "moving", "done")


@dataclass
class Overtaken(Exception):  # noqa: N818
    """A path is no longer as it was when the moves were planned."""

    path: str


@contextmanager
def exclusive() -> Iterator[None]:
    """One lock for all folders, since one run's folder may lie inside another's."""
    with locked(home_dir() / "apply.lock"):
        yield


def is_unsettled(state: Path) -> bool:
    """Whether an apply or undo was cut short, and has not been finished or reverted yet."""
    return _phase(state) is not None


def recover(state: Path) -> str | None:
    """Finish or revert an interrupted apply or undo, and say what was done."""
    if _phase(state) is None:
        return None
    try:
        with disk.explained(f"recover the interrupted apply or undo of run {state}"), exclusive():
            return settle(state)
    except UserError as error:  # one run's unplugged drive must not stop every other command
        return str(error)


def settle(state: Path) -> str | None:
    """The caller holds the lock."""
    if (phase := _phase(state)) is None:
        return None
    record = disk.read_record(state / f"journal.{phase}")
    journal = Journal(state, UserFolder(Path(record["folder"])), Objects(state))
    journal.moves = [Move(path, entry_from(a), entry_from(b), *rest) for path, a, b, *rest in record["moves"]]
    journal.old_modes, journal.new_modes, journal.phase = record["old_modes"], record["new_modes"], phase
    left = journal.settle()
    outcome = "finished" if phase == "done" else "reverted"
    notes = [f" You changed {shown(move.path)} since, so its earlier state is in {shown(move.aside)}." for move in left]
    return f"An interrupted apply or undo in {shown(record['folder'])} was {outcome}.{''.join(notes)}"


def _phase(state: Path) -> str | None:
    return next((phase for phase in _PHASES if os.path.exists(state / f"journal.{phase}")), None)


class Journal:
    def __init__(self, state: Path, folder: UserFolder, objects: Objects) -> None:
        self.state, self.folder, self.objects = state, folder, objects
        self.phase = "staging"
        self.moves: list[Move] = []
        # Modes are set last, either way: until then, whatever is being worked on stays open to its owner.
        self.old_modes: dict[str, int] = {}
        self.new_modes: dict[str, int] = {}

    def unlock(self, paths: Iterable[str]) -> None:
        """Open up the user's own read-only folders and unreadable files, as after a `chmod -R 444`."""
        for _, level in groupby(sorted(paths, key=_depth), _depth):
            locked = {}
            for path in level:
                with suppress(PermissionError):  # in somebody else's folder; the plan reports it
                    status = self.folder.status(path)
                    if status and may_change_mode(status.st_uid) and _opened(status) != status.st_mode:
                        locked[path] = stat.S_IMODE(status.st_mode)
            if locked:
                self.old_modes |= locked
                self._save()
                self._open_up(locked)

    def commit(self, writes: Writes, ledger: dict[str, Any]) -> None:
        self.moves = lay_out(writes)
        self._note_modes(writes)
        self._save()
        disk.write_record(self.state / _NEXT_LEDGER, ledger, durable=True)
        for move in self.moves:
            if move.after and not move.source:
                data, attributes = self.objects.stream(move.after.data, move.path), writes.attributes.get(move.path)
                # What is staged for a rewrite only holds its room on the disk, and is for nobody else to read.
                entry = move.after._replace(mode=0) if move.rewrite else move.after
                self.folder.create(move.staged, entry, data, attributes, durable=not self._many)
        self._enter("moving")
        for move in self.moves:
            self._make(move)
        self._enter("done")

    def settle(self) -> list[Move]:
        """End on the old tree or the new one. Safe to repeat. Returns what could not be moved back."""
        os.stat(self.folder.root)  # on an unplugged drive, every path would seem to be gone
        if self.phase == "moving":
            sources = {move.source for move in self.moves}
            for move in reversed(self.moves):
                self._take_back(move)
                if move.aside in sources:
                    self._remake_folder(move)
            self._enter("staging")
        done = self.phase == "done"
        modes = self.new_modes if done else self.old_modes
        self._open_up(modes)
        for move in self.moves:
            if done or not move.source:  # what is staged for a rename is the user's only copy
                self.folder.discard(move.aside if done else move.staged)
        left = [move for move in self.moves if self.folder.status(move.aside)]
        self._flush()
        for path in sorted(modes, reverse=True):
            self.folder.set_mode(path, modes[path])
        if done and (self.state / _NEXT_LEDGER).exists():
            os.rename(self.state / _NEXT_LEDGER, self.state / LEDGER)
            disk.flush_path(self.state)
        (self.state / _NEXT_LEDGER).unlink(missing_ok=True)
        (self.state / f"journal.{self.phase}").unlink(missing_ok=True)
        return left

    def _note_modes(self, writes: Writes) -> None:
        self.new_modes = {path: mode for path, mode in self.old_modes.items() if path not in writes.steps}
        for path, (before, after) in writes.steps.items():
            if not after or after.kind == "link":
                continue
            if before and path in writes.rewrites:
                self.old_modes[path] = before.mode
            moved = writes.steps[writes.renames[path]][0] if path in writes.renames else None
            made = not (path in writes.rewrites or content(before) == content(after) or is_folder(after))
            if not made or not after.mode & stat.S_IRUSR or (moved and moved.mode != after.mode):
                self.new_modes[path] = after.mode

    def _make(self, move: Move) -> None:
        if not self._holds(move.path, move.before):
            raise Overtaken(move.path)
        if move.rewrite and move.after:
            self.folder.discard(move.staged)  # from here on, recovery knows that the file may be half written
            self.folder.rewrite(move.path, move.after, self.objects.stream(move.after.data, move.path))
            return
        if move.before and move.after:
            self.folder.second_name(move.path, move.aside)
        elif move.before:
            self.folder.rename(move.path, move.aside)
        if move.after:
            self.folder.rename(move.staged, move.path)

    def _take_back(self, move: Move) -> None:
        """Whatever the user has changed since the crash stays as it is."""
        if move.rewrite:
            self._write_back(move)
            return
        placed = move.after and not self.folder.status(move.staged) and self._holds(move.path, move.after)
        if not move.before:
            if placed:
                self.folder.rename(move.path, move.staged)
        elif aside := self.folder.status(move.aside):
            there = self.folder.status(move.path)
            if there and os.path.samestat(there, aside):
                self.folder.discard(move.aside)
            elif placed or (not there and is_folder(self.folder.inspect(parent_of(move.path)))):
                self.folder.rename(move.aside, move.path)

    def _write_back(self, move: Move) -> None:
        assert move.before and move.after
        found = self.folder.inspect(move.path)
        if self.folder.status(move.staged) or not found:
            return
        if (content(found), found.mtime) == (content(move.before), move.before.mtime):
            return
        earlier = self.objects.stream(move.before.data, move.path)
        if found.kind == "file" and any(self.objects.starts_with(ours, found) for ours in (move.after, move.before)):
            self.folder.rewrite(move.path, move.before, earlier)
        else:
            self.folder.discard(move.aside)
            self.folder.create(move.aside, move.before._replace(mode=0), earlier, durable=True)

    def _remake_folder(self, move: Move) -> None:
        """A renamed folder that the user has written to stays where it is, but its files still need their old place."""
        gone = not self.folder.status(move.path) and is_folder(self.folder.inspect(parent_of(move.path)))
        if gone and move.before and is_folder(move.before):
            self.folder.create(move.path, move.before, (), durable=True)
            self.folder.set_mode(move.path, move.before.mode | stat.S_IRWXU)

    def _holds(self, path: str, expected: TreeEntry | None) -> bool:
        if content(self.folder.inspect(path)) != content(expected):
            return False
        return not (is_folder(expected) and self.folder.names(path))

    def _open_up(self, paths: Iterable[str]) -> None:
        for path in sorted(paths):
            if status := self.folder.status(path):
                self.folder.set_mode(path, stat.S_IMODE(_opened(status)))

    @property
    def _many(self) -> bool:
        return len(self.moves) > disk.FLUSH_SINGLY

    def _flush(self) -> None:
        folders = {parent_of(move.spare) for move in self.moves}
        if self.phase == "moving":
            folders |= {parent_of(move.path) for move in self.moves}
        self.folder.flush(folders, everything=self._many)

    def _save(self) -> None:
        modes = {"old_modes": self.old_modes, "new_modes": self.new_modes}
        record = {"folder": str(self.folder.root), "moves": self.moves, **modes}
        disk.write_record(self.state / "journal.staging", record, durable=True)

    def _enter(self, phase: str) -> None:
        self._flush()
        os.rename(self.state / f"journal.{self.phase}", self.state / f"journal.{phase}")
        self.phase = phase
        disk.flush_path(self.state)


def _depth(path: str) -> int:
    return path.count("/")


def _opened(status: os.stat_result) -> int:
    return status.st_mode | (stat.S_IRWXU if stat.S_ISDIR(status.st_mode) else stat.S_IRUSR)
