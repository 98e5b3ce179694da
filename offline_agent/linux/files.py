"""Flushing one whole file system, which only Linux can do."""

import ctypes
import os
import sys


def sync_file_system(descriptor: int) -> None:
    """Flush the file system that holds an open file. Elsewhere than Linux, flush them all."""
    if sys.platform != "linux":
        os.sync()
    elif ctypes.CDLL(None, use_errno=True).syncfs(descriptor) != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
