"""The folder that commands work in: seeing what they did to it, and putting it back.

Nothing else writes here while these methods run, so paths can be trusted once they have been listed.
"""

import math
import os
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.linux.files import birth_time
from offline_agent.units import format_size
from offline_agent.workspace import disk, intake
from offline_agent.workspace.entries import Delta, TreeEntry, between, content, is_folder
from offline_agent.workspace.history import advance
from offline_agent.workspace.intake import Copied, inode_in, stamp
from offline_agent.workspace.objects import Objects
from offline_agent.workspace.paths import parent_of

ROOT_MODE = 0o755
LONGEST_TICK = 2.5  # seconds; FAT counts in twos


class PrivateCopy:
    def __init__(self, root: Path, objects: Objects, copied: Copied) -> None:
        self.root, self.objects, self.base = root, objects, copied.tree
        self.delta: Delta = {}  # how the copy differed from the base when it was last looked at
        self._stamps = copied.stamps  # a path whose stamp is the same has not changed since then
        self._unhashed = copied.unhashed
        self._last_look = 0  # by the file system's clock; whatever the copy held then is older
        self._wait_for_tick()

    def original(self, path: str) -> TreeEntry | None:
        if path in self._unhashed:
            self.base[path] = self.base[path]._replace(data=self.objects.adopt(self._unhashed[path]))
            del self._unhashed[path]
        return self.base.get(path)

    def observe(self) -> Delta:
        """Store whatever is new, and return the difference from the base."""
        with self._scan() as (root, stale, gone):
            self._check_limits(stale, gone)
            # The old entries first, so that a large file that was renamed is known, and not stored again.
            step: Delta = {path: (self._entry(path), None) for path in (*gone, *stale)}
            for path, status in stale.items():
                step[path] = (step[path][0], self._read(root, path, status))
            self._trace_renames(root, step, stale)
        self._record(step, {path: stamp(status) for path, status in stale.items()})
        return self.delta

    def restore(self, wanted: Delta) -> None:
        step = {path: pair for path, pair in between(self.delta, wanted).items() if pair[0] != pair[1]}
        with self._scan(restoring=True) as (root, stale, gone):
            for path in (*stale, *gone):
                step.setdefault(path, (self._entry(path), self._entry(path)))
            for path in {parent_of(path) for path in step} - {""}:  # their times are about to change
                step.setdefault(path, (self._entry(path), self._entry(path)))
            # If this is cut short, the next look must not trust what it knew of these paths.
            self._stamps.update((path, 0) for path in step if path in self._stamps)
            # Only what the scan saw is removed: another path might lead through a link.
            for path in sorted(step, reverse=True):
                if path in stale or (path in self._stamps and path not in gone):
                    _clear(root, path, keep_folder=is_folder(step[path][1]))
            entries = [(path, after) for path, (_, after) in sorted(step.items()) if after]
            for path, entry in entries:
                self._make(root, path, entry)
            stamps = {path: _finish(root, path, entry) for path, entry in reversed(entries)}
        self._record(step, stamps)

    def _trace_renames(self, root: int, step: Delta, stale: dict[str, os.stat_result]) -> None:
        """Note where each thing came from. Content alone cannot tell equal files apart, such as a cloud's stubs."""
        was_at = {inode_in(self._stamps[path]): path for path in step if path in self._stamps}
        for path, status in stale.items():
            replaced, now = step[path]
            source = was_at.get(status.st_ino, path)
            earlier = step[source][0]
            # A new file may get the number of one that was just deleted, but then it has new times.
            same = now and earlier and content(earlier) == content(now) and earlier.mtime == now.mtime
            if earlier and (same or (source != path and (birth_time(root, path) or math.inf) < self._last_look)):
                origin = earlier.origin or source
            else:
                origin = replaced.origin if replaced else ""
            if now and origin not in ("", path):
                step[path] = (replaced, now._replace(origin=origin))

    def _entry(self, path: str) -> TreeEntry | None:
        return self.delta[path][1] if path in self.delta else self.original(path)

    @contextmanager
    def _scan(self, *, restoring: bool = False) -> Iterator[tuple[int, dict[str, os.stat_result], set[str]]]:
        """The paths that may have changed, and those that are gone. Locked folders are open meanwhile."""
        os.chmod(self.root, ROOT_MODE)
        stamps, stale, seen, pending = self._stamps, {}, [], [""]
        with disk.opened(self.root, disk.FOLDER) as root, ExitStack() as relock:
            while pending:
                prefix = pending.pop()
                with disk.opened(prefix or ".", disk.FOLDER, root) as here, os.scandir(here) as items:
                    for item in items:
                        path, status = prefix + item.name, item.stat(follow_symlinks=False)
                        seen.append(path)
                        if stamps.get(path) != stamp(status):
                            stale[path] = status
                        if stat.S_ISDIR(status.st_mode) and not _too_deep(path):
                            pending.append(path + "/")
                            if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                                stale[path] = status
                                os.chmod(path, stat.S_IRWXU, dir_fd=root)
                                if not restoring:
                                    relock.callback(os.chmod, path, stat.S_IMODE(status.st_mode), dir_fd=root)
                        elif restoring and status.st_nlink > 1:  # or a later edit would change both names
                            stale[path] = status
            added = sum(path not in stamps for path in stale)
            yield root, stale, set() if len(seen) - added == len(stamps) else stamps.keys() - seen

    def _check_limits(self, stale: dict[str, os.stat_result], gone: set[str]) -> None:
        count = len(self._stamps) - len(gone) + sum(path not in self._stamps for path in stale)
        size = sum(status.st_size for status in stale.values() if stat.S_ISREG(status.st_mode))
        if count > intake.MAX_PATHS or size > intake.MAX_BYTES:
            raise UserError(
                f"One step left more than {intake.MAX_PATHS:,} files or wrote more than "
                f"{format_size(intake.MAX_BYTES)}, which is too much to keep: split the task up."
            )

    def _read(self, root: int, path: str, status: os.stat_result) -> TreeEntry:
        mode, mtime = stat.S_IMODE(status.st_mode), status.st_mtime_ns
        if stat.S_ISLNK(status.st_mode):
            return TreeEntry("link", data=os.readlink(path, dir_fd=root), mtime=mtime)
        if stat.S_ISDIR(status.st_mode) and not _too_deep(path):
            return TreeEntry("folder", mode, mtime=mtime)
        if not stat.S_ISREG(status.st_mode):
            return TreeEntry("special", mtime=mtime)
        with ExitStack() as stack:
            if not mode & stat.S_IRUSR:
                os.chmod(path, stat.S_IRUSR, dir_fd=root)
                stack.callback(os.chmod, path, mode, dir_fd=root)
            digest = self.objects.add(stack.enter_context(disk.opened(path, disk.READ, root)))
        return TreeEntry("file", mode, digest, status.st_size, mtime)

    def _make(self, root: int, path: str, entry: TreeEntry) -> None:
        if entry.kind == "file":
            with disk.opened(path, disk.CREATE, root) as target:
                for chunk in self.objects.stream(entry.data, path):
                    disk.write_all(target, chunk)
        elif entry.kind == "link":
            os.symlink(entry.data, path, dir_fd=root)
        elif entry.kind == "special":  # only the name was recorded, so a FIFO stands for any of them
            os.mkfifo(path, dir_fd=root)
        else:
            with suppress(FileExistsError):
                os.mkdir(path, stat.S_IRWXU, dir_fd=root)

    def _record(self, step: Delta, stamps: dict[str, int]) -> None:
        advance(self.delta, step)
        for path in step.keys() - stamps.keys():
            self._stamps.pop(path, None)
        self._stamps.update(stamps)
        if stamps:
            self._wait_for_tick()

    def _wait_for_tick(self) -> None:
        """An edit within the same clock tick as our look would leave a stamp unchanged.

        Git copes by rereading recent files, which here would be the whole fresh copy. But nothing writes
        until we return, so it is enough to see the file system's clock move on, in a few milliseconds.
        """
        first, deadline = self._clock(), time.monotonic() + LONGEST_TICK
        while self._clock() == first:
            if time.monotonic() > deadline:
                raise UserError(
                    f"The file system of {self.root} does not record when files change: "
                    "set OFFLINE_AGENT_HOME to a folder on a local disk."
                )
            time.sleep(0.001)
        self._last_look = self._clock()

    def _clock(self) -> int:
        os.utime(self.root)
        return os.stat(self.root).st_ctime_ns


def _too_deep(folder: str) -> bool:
    return len(os.fsencode(folder)) > intake.MAX_FOLDER_PATH


def _clear(root: int, path: str, *, keep_folder: bool) -> None:
    if not (keep_folder and stat.S_ISDIR(os.lstat(path, dir_fd=root).st_mode)):
        disk.remove_at(root, path)


def _finish(root: int, path: str, entry: TreeEntry) -> int:
    os.utime(path, ns=(entry.mtime, entry.mtime), dir_fd=root, follow_symlinks=False)
    if entry.kind in ("file", "folder"):
        os.chmod(path, entry.mode, dir_fd=root)
    return stamp(os.lstat(path, dir_fd=root))
