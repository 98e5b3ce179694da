"""File operations that only Linux has, each with a slower way for other systems."""

import ctypes
import os
import sys
from contextlib import suppress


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
