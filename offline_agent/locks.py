"""The one way to keep other processes off something. The system lets go of a lock when its process is killed."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, *, wait: bool | Callable[[], object] = True, create: bool = True) -> Iterator[None]:
    """Hold a file or a folder. If another process has it, `wait=False` raises BlockingIOError.

    A function for `wait` is called before the waiting starts.
    """
    import fcntl  # Not on native Windows, which must get as far as the message that says so.

    # Reading is enough for a lock, and works on a lock file that another user made.
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT * create, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not wait:
                raise
            if callable(wait):
                wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
