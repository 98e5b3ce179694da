"""The start of a run: check the user's folder, then copy it. The folder is only ever read."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import home_dir, models_dir
from offline_agent.linux.files import copy_range
from offline_agent.units import GIB, KIB, MIB, format_size
from offline_agent.workspace import disk
from offline_agent.workspace.entries import SET_ID, Notice, TreeEntry
from offline_agent.workspace.objects import INDEX_ROW, Objects
from offline_agent.workspace.paths import Exclusions, join

MAX_PATHS = 250_000
MAX_BYTES = 10 * GIB
LARGE = MIB
SPARE_DISK = 64 * MIB
BLOCK = 4 * KIB
# Leaves room for one more name under the system's limit on a path.
MAX_FOLDER_PATH = os.pathconf("/", "PC_PATH_MAX") - 257
SMALLER = "choose a smaller folder with -w, or leave parts out with --exclude"


@dataclass
class Copied:
    tree: dict[str, TreeEntry] = field(default_factory=dict)
    stamps: dict[str, int] = field(default_factory=dict)
    skipped: list[Notice] = field(default_factory=list)
    unhashed: dict[str, Path] = field(default_factory=dict)  # large files, and where their originals lie


def stamp(status: os.stat_result) -> int:
    """Changes whenever the file does: a program can set mtime back, but not ctime.

    The inode number is its low bits, which saves a second table with a row for each path.
    """
    return hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_mode)) << 64 | status.st_ino


def inode_in(stamp: int) -> int:
    return stamp % 2**64


def checked_source(given: Path) -> Path:
    source = Path(os.path.realpath(os.path.expanduser(given)))
    if not os.path.lexists(source):
        raise UserError(f"The folder {given} does not exist: give an existing one with -w.")
    if not os.path.isdir(source):
        raise UserError(f"{given} is not a folder: give the folder that holds it with -w.")
    if Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(source):
        what = "the whole disk" if source == source.parent else "your whole home folder"
        raise UserError(f"{source} holds {what}: give just the folder that the task is about with -w.")
    if source.is_relative_to(home_dir()):
        raise UserError(f"{source} is where offline-agent keeps its runs: give a folder of your own with -w.")
    if not os.access(source, os.R_OK | os.X_OK):
        raise UserError(f"You may not read {source}: change its permissions, or give another folder with -w.")
    return source


def copy_folder(source: Path, root: Path, objects: Objects, exclude: Sequence[str]) -> Copied:
    copied, exclusions = Copied(), Exclusions(exclude) if exclude else None
    ours = {
        str(folder.relative_to(source))
        for folder in (home_dir(), models_dir(), root.parent)
        if folder.is_relative_to(source)
    }
    with ExitStack() as stack:
        origin = stack.enter_context(disk.opened(source, disk.FOLDER))
        folders = _survey(source, _Listing(origin, exclusions, ours, copied.skipped), root)
        copier = _Copier(
            origin,
            stack.enter_context(disk.opened(root, disk.FOLDER)),
            stack.enter_context(disk.opened(objects.pack, disk.CREATE)),
            objects.originals,
            stack.enter_context(ThreadPoolExecutor(1)),
            copied,
        )
        copier.copy(folders)
    disk.write_file(objects.index, [b"".join(sorted(copier.rows))])
    copied.skipped.sort(key=lambda notice: notice.path)
    return copied


@dataclass(frozen=True)
class _Listing:
    origin: int
    exclusions: Exclusions | None
    ours: set[str]
    skipped: list[Notice]

    def of(self, folder: str) -> Iterator[tuple[str, os.stat_result]]:
        with disk.opened(folder or ".", disk.FOLDER, self.origin) as here, os.scandir(here) as items:
            for item in items:
                path = join(folder, item.name)
                if self.exclusions and self.exclusions.matches(path):
                    continue
                try:
                    status = item.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                if reason := self._why_not(path, status.st_mode):
                    self.skipped.append(Notice(path, reason))
                else:
                    yield path, status

    def _why_not(self, path: str, mode: int) -> str | None:
        if stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            return None
        if not stat.S_ISDIR(mode):
            return "it is a socket, FIFO or device"
        if path in self.ours:
            return "it holds offline-agent's own files"
        if len(os.fsencode(path)) > MAX_FOLDER_PATH:
            return "its path is too long"
        return None if os.access(path, os.R_OK | os.X_OK, dir_fd=self.origin) else "you may not read it"


@dataclass
class _Folder:
    mode: int = 0
    mtime: int = 0
    files: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


def _survey(source: Path, listing: _Listing, root: Path) -> dict[str, _Folder]:
    """List everything, parents first, before copying anything: a refusal should be quick."""
    folders, pending = {"": _Folder()}, [""]
    count = size = 0
    while pending:
        here = folders[folder := pending.pop()]
        for path, status in listing.of(folder):
            count += 1
            if stat.S_ISREG(status.st_mode):
                size += status.st_size
                here.files.append(path)
            elif stat.S_ISLNK(status.st_mode):
                here.links.append(path)
            else:
                folders[path] = _Folder(stat.S_IMODE(status.st_mode) & ~SET_ID, status.st_mtime_ns)
                pending.append(path)
            if count > MAX_PATHS:
                raise UserError(f"{source} holds more than {MAX_PATHS:,} files and folders: {SMALLER}.")
            if size > MAX_BYTES:
                raise UserError(f"{source} holds more than {format_size(MAX_BYTES)}: {SMALLER}.")
    needed, free = 2 * size + count * BLOCK + SPARE_DISK, shutil.disk_usage(root).free
    if needed > free:
        raise UserError(
            f"Working on {source} needs {format_size(needed)} of disk and {format_size(free)} is free: "
            f"free some space, {SMALLER}."
        )
    return folders


class _Copier:
    """Reads each file once, so the copy and the stored original agree even if the user is saving it."""

    def __init__(self, origin: int, root: int, pack: int, large: Path, pool: Executor, copied: Copied) -> None:
        self.origin, self.root, self.pack, self.large = origin, root, pack, large
        self.pool, self.copied = pool, copied
        self.rows: list[bytes] = []
        self._unwritten: list[bytes] = []
        self._packed = self._written = 0

    def copy(self, folders: Mapping[str, _Folder]) -> None:
        for path, folder in folders.items():
            if path:
                os.mkdir(path, 0o700, dir_fd=self.root)
            for file in folder.files:
                self._file(file)
            for link in folder.links:
                self._link(link)
        self._write_pack()
        for path, folder in reversed(list(folders.items())[1:]):
            os.utime(path, ns=(folder.mtime, folder.mtime), dir_fd=self.root)
            os.chmod(path, folder.mode, dir_fd=self.root)
            self._note(path, TreeEntry("folder", folder.mode, mtime=folder.mtime))

    def _note(self, path: str, entry: TreeEntry) -> None:
        self.copied.tree[path] = entry
        self.copied.stamps[path] = stamp(os.lstat(path, dir_fd=self.root))

    def _link(self, path: str) -> None:
        try:
            text, mtime = (
                os.readlink(path, dir_fd=self.origin),
                os.lstat(path, dir_fd=self.origin).st_mtime_ns,
            )
        except FileNotFoundError:
            return
        os.symlink(text, path, dir_fd=self.root)
        os.utime(path, ns=(mtime, mtime), dir_fd=self.root, follow_symlinks=False)
        self._note(path, TreeEntry("link", data=text, mtime=mtime))

    def _file(self, path: str) -> None:
        # The hot path of a start: plain try blocks, which are cheaper than context managers.
        try:
            source = os.open(path, disk.READ, dir_fd=self.origin)
        except FileNotFoundError:
            return
        except PermissionError:
            self.copied.skipped.append(Notice(path, "you may not read it"))
            return
        try:
            status = os.fstat(source)
            mode, mtime = status.st_mode & 0o1777, status.st_mtime_ns
            target = os.open(path, disk.CREATE, mode, dir_fd=self.root)
            try:
                digest, size = self._small(source, target, status.st_size) or self._large(source, target, path)
                os.utime(target, ns=(status.st_atime_ns, mtime))
                if (made := os.fstat(target)).st_mode & 0o1777 != mode:  # the umask took some bits
                    os.fchmod(target, mode)
                    made = os.fstat(target)
            finally:
                os.close(target)
        finally:
            os.close(source)
        self.copied.tree[path] = TreeEntry("file", mode, digest, size, mtime)
        self.copied.stamps[path] = stamp(made)

    def _small(self, source: int, target: int, size: int) -> tuple[str, int] | None:
        """The digest and size, or None if the file is large or is being written."""
        if size > LARGE or len(data := os.read(source, size + 1)) != size:
            return None
        disk.write_all(target, data)
        digest = hashlib.sha256(data).digest()
        self.rows.append(INDEX_ROW.pack(digest, self._packed, size))
        self._unwritten.append(data)
        self._packed += size
        if self._packed - self._written > disk.CHUNK:
            self._write_pack()
        return digest.hex(), size

    def _write_pack(self) -> None:
        disk.write_all(self.pack, b"".join(self._unwritten))
        self._unwritten.clear()
        self._written = self._packed

    def _large(self, source: int, target: int, path: str) -> tuple[str, int]:
        """Hashing takes longer than both copies together, so it waits until a step touches the file."""
        place = self.copied.unhashed[path] = self.large / str(len(self.copied.unhashed))
        size, jobs = 0, []
        with disk.opened(place, os.O_RDWR | os.O_CREAT | os.O_EXCL) as original:
            try:
                while count := copy_range(source, original, size, disk.CHUNK):
                    jobs.append(self.pool.submit(_copy_exactly, original, target, size, size + count))
                    size += count
            finally:
                wait(jobs)  # they use descriptors that are about to be closed
        for job in jobs:
            job.result()
        return "", size


def _copy_exactly(source: int, target: int, start: int, end: int) -> None:
    while start < end:
        start += copy_range(source, target, start, end - start)
