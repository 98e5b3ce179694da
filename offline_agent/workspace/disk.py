"""Reading and writing single files with care: streamed, atomic, versioned, flushed."""

import errno
import hashlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from offline_agent.errors import NewerReleaseError, UserError
from offline_agent.units import MIB

VERSION = 2  # 2 added renames and attributes. Every field that it added has a default, so 1 is read as it is.
CHUNK = MIB
# Non-blocking, so that a file which has just been swapped for a FIFO cannot hang us.
READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
REWRITE = os.O_WRONLY | os.O_TRUNC | os.O_NOFOLLOW | os.O_NONBLOCK
FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# Past this many files, flushing the whole file system is quicker than flushing each.
FLUSH_SINGLY = 100


@contextmanager
def opened(path: str | Path, flags: int, folder: int | None = None) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o600, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a failure of the disk into one sentence."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = "free some disk space" if full else "put that right"
        raise UserError(f"Cannot {action} ({error.strerror}): {fix} and try again.") from error


def chunks(descriptor: int) -> Iterator[bytes]:
    while chunk := os.read(descriptor, CHUNK):
        yield chunk


def digest_of(descriptor: int) -> str:
    digest = hashlib.sha256()
    for chunk in chunks(descriptor):
        digest.update(chunk)
    return digest.hexdigest()


def write_all(descriptor: int, data: bytes) -> None:
    written = os.write(descriptor, data)
    while written < len(data):
        written += os.write(descriptor, data[written:])


def flush(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # network and FUSE mounts may not offer it
            raise


def flush_path(path: Path) -> None:
    with opened(path, os.O_RDONLY) as descriptor:
        flush(descriptor)


def write_file(path: Path, data: Iterable[bytes], *, durable: bool = False) -> None:
    """Readers see the old file or the whole new one."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with opened(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC) as descriptor:
            for chunk in data:
                write_all(descriptor, chunk)
            if durable:
                flush(descriptor)
        os.rename(partial, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(partial)
        raise
    if durable:
        flush_path(path.parent)


def write_record(path: Path, record: dict[str, Any], *, durable: bool = False) -> None:
    body = json.dumps(record)
    header = json.dumps({"version": VERSION, "sha256": hashlib.sha256(body.encode()).hexdigest()})
    write_file(path, [f"{header}\n{body}".encode()], durable=durable)


def read_record(path: Path) -> dict[str, Any]:
    """A record is two lines of JSON: the version and a checksum, then the data."""
    damaged = UserError(f"{path} is missing or damaged: bring it back from a backup, or delete this run.")
    try:
        first, _, body = path.read_bytes().partition(b"\n")
        header = json.loads(first)
        if header["version"] > VERSION:
            raise NewerReleaseError(f"{path} was written by a newer offline-agent: upgrade to use this run.")
        if header["sha256"] != hashlib.sha256(body).hexdigest():
            raise damaged
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged from error
    record: dict[str, Any] = json.loads(body)
    return record


def remove_tree(path: Path) -> None:
    """Remove whatever is there, read-only and unreadable folders too. Links are never followed."""
    with suppress(FileNotFoundError), opened(path.parent, os.O_RDONLY) as parent:
        remove_at(parent, path.name)


def remove_at(folder: int, name: str) -> None:
    """One descriptor and no recursion, since a runaway script can nest folders without end."""
    if not stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
        os.unlink(name, dir_fd=folder)
        return
    here = _enter(folder, name)
    try:
        pending = [_unlink_files(here)]
        while pending[-1] or len(pending) > 1:
            descending = bool(pending[-1])
            left, here = (
                here,
                _enter(here, pending[-1][-1]) if descending else os.open("..", FOLDER, dir_fd=here),
            )
            os.close(left)
            if descending:
                pending.append(_unlink_files(here))
            else:
                pending.pop()
                os.rmdir(pending[-1].pop(), dir_fd=here)
    finally:
        os.close(here)
    os.rmdir(name, dir_fd=folder)


def _enter(folder: int, name: str) -> int:
    if os.lstat(name, dir_fd=folder).st_mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(name, stat.S_IRWXU, dir_fd=folder)
    return os.open(name, FOLDER, dir_fd=folder)


def _unlink_files(folder: int) -> list[str]:
    """Returns the folders, which are all that is left."""
    with os.scandir(folder) as listing:
        found = [(item.name, item.is_dir(follow_symlinks=False)) for item in listing]
    for name, is_folder in found:
        if not is_folder:
            os.unlink(name, dir_fd=folder)
    return [name for name, is_folder in found if is_folder]
