"""File operations that only Linux has, each with a slower way for other systems."""

import ctypes
import os
import struct
import sys
from contextlib import suppress

_AT_SYMLINK_NOFOLLOW, _STATX_BTIME = 0x100, 0x800
_STATX = struct.Struct("=I76xqI164x")  # of `struct statx`: which fields are filled, and the time of birth


def sync_file_system(descriptor: int) -> None:
    """Flush the file system that holds an open file. Elsewhere than Linux, flush them all."""
    if sys.platform != "linux":
        os.sync()
    elif ctypes.CDLL(None, use_errno=True).syncfs(descriptor) != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))


def copy_range(source: int, target: int, offset: int, count: int) -> int:
    """Copy up to `count` bytes to the same offset, and say how many. Zero is the end of the file."""
    if sys.platform == "linux":
        # Refused between file systems, and some answer zero. A real failure shows again below.
        with suppress(OSError):
            if copied := os.copy_file_range(source, target, count, offset, offset):
                return copied
    return os.pwrite(target, os.pread(source, count, offset), offset)


def birth_time(folder: int, path: str) -> int | None:
    """When a file was made, in nanoseconds. None where the system or the file system does not say."""
    if sys.platform != "linux":
        seconds = getattr(os.lstat(path, dir_fd=folder), "st_birthtime", None)
        return None if seconds is None else int(seconds * 10**9)
    statx, found = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX.size)
    if not statx or statx(folder, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, found) != 0:
        return None
    filled, seconds, nanoseconds = _STATX.unpack(found.raw)
    return int(seconds * 10**9 + nanoseconds) if filled & _STATX_BTIME else None
