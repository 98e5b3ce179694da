"""The user's folder, reached one name at a time so that no link can lead a write elsewhere."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from offline_agent.linux.attributes import Attributes, read_attributes, write_attributes
from offline_agent.linux.files import sync_file_system
from offline_agent.workspace import disk
from offline_agent.workspace.entries import SET_ID, TreeEntry
from offline_agent.workspace.paths import name_of, parent_of

_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class UserFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    @contextmanager
    def inside(self, folder: str) -> Iterator[int]:
        here = os.open(self.root, disk.FOLDER)
        try:
            for name in filter(None, folder.split("/")):
                here, left = os.open(name, disk.FOLDER, dir_fd=here), here
                os.close(left)
            yield here
        finally:
            os.close(here)

    def status(self, path: str) -> os.stat_result | None:
        try:
            with self.inside(parent_of(path)) as parent:
                return os.lstat(name_of(path) or ".", dir_fd=parent)
        except OSError as error:
            if error.errno in _NOT_THERE:
                return None
            raise

    def inspect(self, path: str) -> TreeEntry | None:
        """What is there now. A file is always hashed: times are not trusted before an overwrite."""
        if (status := self.status(path)) is None:
            return None
        seen = TreeEntry("special", 0, "", 0, status.st_mtime_ns, status.st_uid, status.st_gid)
        mode = stat.S_IMODE(status.st_mode)
        if stat.S_ISDIR(status.st_mode):
            return seen._replace(kind="folder", mode=mode)
        with self.inside(parent_of(path)) as parent:
            if stat.S_ISLNK(status.st_mode):
                return seen._replace(kind="link", data=os.readlink(name_of(path), dir_fd=parent))
            if not stat.S_ISREG(status.st_mode):
                return seen
            with disk.opened(name_of(path), disk.READ, parent) as file:
                return seen._replace(kind="file", mode=mode, data=disk.digest_of(file), size=status.st_size)

    def names(self, folder: str) -> list[str]:
        with self.inside(folder) as here:
            return os.listdir(here)

    def writable(self, folder: str) -> bool:
        with self.inside(folder) as here:
            return os.access(".", os.W_OK | os.X_OK, dir_fd=here)

    def may_rewrite(self, path: str) -> bool:
        with self.inside(parent_of(path)) as parent:
            return os.access(name_of(path), os.W_OK, dir_fd=parent)

    def read(self, path: str) -> Iterator[bytes]:
        with self._opened(path, disk.READ) as file:
            yield from disk.chunks(file)

    def attributes(self, path: str) -> Attributes | None:
        """None for what is no file or folder, and where they cannot be read."""
        if not (status := self.status(path)) or not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            return None
        with suppress(PermissionError), self._opened(path, disk.READ) as file:
            return read_attributes(file)
        return None

    def create(
        self, path: str, entry: TreeEntry, data: Iterable[bytes], attributes: Attributes | None = None, *, durable: bool
    ) -> None:
        """Make a new file, link or empty folder that its owner can use, until its last mode is set."""
        name = name_of(path)
        with self.inside(parent_of(path)) as parent, ExitStack() as stack:
            if entry.kind == "folder":
                os.mkdir(name, stat.S_IRWXU, dir_fd=parent)
                file = stack.enter_context(disk.opened(name, disk.FOLDER, parent))
            elif entry.kind == "link":
                os.symlink(entry.data, name, dir_fd=parent)
            else:
                file = stack.enter_context(disk.opened(name, disk.CREATE, parent))
                for chunk in data:
                    disk.write_all(file, chunk)
                if durable:
                    stack.callback(disk.flush, file)
            # An owner and a time can be set only by some users, and on some file systems.
            with suppress(PermissionError):
                uid = entry.uid if os.geteuid() == 0 else -1
                os.chown(name, uid, entry.gid, dir_fd=parent, follow_symlinks=False)
            if attributes is not None and entry.kind != "link":
                write_attributes(file, attributes)
            with suppress(PermissionError):
                os.utime(name, ns=(entry.mtime, entry.mtime), dir_fd=parent, follow_symlinks=False)
        if entry.kind == "file":
            self.set_mode(path, entry.mode | stat.S_IRUSR)
        elif attributes:  # an ACL sets the mode too
            self.set_mode(path, entry.mode | stat.S_IRWXU)

    def rewrite(self, path: str, entry: TreeEntry, data: Iterable[bytes]) -> None:
        """Put other content in the same file. If this is cut short, the file holds the start of that content."""
        if not self.may_rewrite(path):
            self.set_mode(path, entry.mode | stat.S_IRUSR | stat.S_IWUSR)
        with self._opened(path, disk.REWRITE) as file:
            for chunk in data:
                disk.write_all(file, chunk)
            with suppress(PermissionError):
                os.utime(file, ns=(entry.mtime, entry.mtime))
            disk.flush(file)

    @contextmanager
    def _opened(self, path: str, flags: int) -> Iterator[int]:
        with self.inside(parent_of(path)) as parent, disk.opened(name_of(path), flags, parent) as file:
            yield file

    def set_mode(self, path: str, mode: int) -> None:
        if (status := self.status(path)) is None or stat.S_ISLNK(status.st_mode):
            return
        if stat.S_ISDIR(status.st_mode):
            mode |= status.st_mode & SET_ID  # a shared folder's set-group bit is inherited, and stays
        if mode != stat.S_IMODE(status.st_mode):
            with self.inside(parent_of(path)) as parent:
                try:
                    os.chmod(name_of(path), mode, dir_fd=parent)
                except OSError as error:
                    if error.errno not in (errno.EPERM, errno.ENOTSUP):  # FAT and some shares have no modes
                        raise

    def rename(self, old: str, new: str) -> None:
        with self.inside(parent_of(old)) as source, self.inside(parent_of(new)) as target:
            os.rename(name_of(old), name_of(new), src_dir_fd=source, dst_dir_fd=target)

    def second_name(self, old: str, new: str) -> None:
        """Keep a file under another name. With a hard link, the first name is never missing."""
        with self.inside(parent_of(old)) as source, self.inside(parent_of(new)) as target:
            try:
                os.link(name_of(old), name_of(new), src_dir_fd=source, dst_dir_fd=target, follow_symlinks=False)
            except (OSError, NotImplementedError):
                os.rename(name_of(old), name_of(new), src_dir_fd=source, dst_dir_fd=target)

    def discard(self, path: str) -> None:
        """Remove a file, a link or an empty folder, if it is there."""
        if status := self.status(path):
            with self.inside(parent_of(path)) as parent:
                if not stat.S_ISDIR(status.st_mode):
                    os.unlink(name_of(path), dir_fd=parent)
                elif not self.names(path):
                    os.rmdir(name_of(path), dir_fd=parent)

    def flush(self, folders: Iterable[str], *, everything: bool) -> None:
        devices = set()
        for folder in folders:
            if (status := self.status(folder)) and stat.S_ISDIR(status.st_mode):
                with self.inside(folder) as here:
                    if not everything:
                        disk.flush(here)
                    elif status.st_dev not in devices:
                        devices.add(status.st_dev)
                        sync_file_system(here)


def may_change_mode(uid: int) -> bool:
    return os.geteuid() in (0, uid)
