"""Evaluated prompt prefixes on disk. Any of them may be missing or damaged: that only costs the time to evaluate it.

A file is llama.cpp's own, followed by a checksum. It can take 200 MiB, so it is never held in memory.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from offline_agent.units import KIB, MIB

MAX_SIZE = 512 * MIB
# Part of each file's name, so another release's files are never read, and expire.
_VERSION = 2
_CHECKSUM_SIZE, _CHUNK = 4, 256 * KIB


class Prefixes:
    def __init__(self, folder: Path, identity: object, max_size: int = MAX_SIZE, *, mode: int = 0o700) -> None:
        """`identity` is whatever, besides the tokens, the evaluated state depends on."""
        self._folder, self._identity, self._max_size, self._mode = folder, identity, max_size, mode

    def find(self, tokens: list[int]) -> Path | None:
        """Their file, if it is there and whole."""
        path = self._path(tokens)
        with suppress(OSError):
            with path.open("rb") as file:
                is_whole = _checksum(path.name, file, os.fstat(file.fileno()).st_size - _CHECKSUM_SIZE) == file.read()
            if is_whole:
                with suppress(OSError):  # the folder may be read-only
                    path.touch()
                return path
            path.unlink()
        return None

    def write(self, tokens: list[int], save: Callable[[Path], int]) -> bool:
        """`save` writes a file, and gives the size that it should have."""
        path = self._path(tokens)
        partial = path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            self._folder.mkdir(mode=self._mode, exist_ok=True)
            try:
                if not 0 < (size := save(partial)) == partial.stat().st_size <= self._max_size // 2:
                    return False
                with partial.open("r+b") as file:
                    file.write(_checksum(path.name, file, size))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
            self._expire()
            return True
        return False

    def _expire(self) -> None:
        total = 0
        for path in sorted(self._folder.glob("prefix-*"), key=lambda path: -path.stat().st_mtime_ns):
            total += path.stat().st_size
            if total > self._max_size:
                path.unlink()

    def _path(self, tokens: list[int]) -> Path:
        key = hashlib.sha256(json.dumps([self._identity, tokens]).encode()).hexdigest()[:32]
        return self._folder / f"prefix-{_VERSION}-{key}"


def _checksum(name: str, file: BinaryIO, size: int) -> bytes:
    checksum = zlib.crc32(name.encode())
    for done in range(0, size, _CHUNK):
        checksum = zlib.crc32(file.read(min(_CHUNK, size - done)), checksum)
    return checksum.to_bytes(_CHECKSUM_SIZE)
