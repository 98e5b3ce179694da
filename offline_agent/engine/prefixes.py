"""Evaluated prompt prefixes on disk. Any of them may be missing or damaged: that only costs the time to evaluate it."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from offline_agent.units import MIB

MAX_SIZE = 512 * MIB
# Part of each file's name, so another release's files are never read, and expire.
_VERSION = 1
_DIGEST_SIZE = hashlib.sha256().digest_size


class Prefixes:
    def __init__(self, folder: Path, identity: object, max_size: int = MAX_SIZE, *, mode: int = 0o700) -> None:
        """`identity` is whatever, besides the tokens, the evaluated state depends on."""
        self._folder, self._identity, self._max_size, self._mode = folder, identity, max_size, mode

    def read(self, tokens: list[int]) -> bytes | None:
        path = self._path(tokens)
        with suppress(OSError):
            with path.open("rb") as file:
                digest, state = file.read(_DIGEST_SIZE), file.read()
            if digest == _digest(path, state):
                with suppress(OSError):  # the folder may be read-only
                    path.touch()
                return state
            path.unlink()
        return None

    def write(self, tokens: list[int], state: bytes) -> bool:
        if len(state) > self._max_size // 2:
            return False
        path = self._path(tokens)
        partial = path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            self._folder.mkdir(mode=self._mode, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    file.writelines([_digest(path, state), state])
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


def _digest(path: Path, state: bytes) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(state)
    return digest.digest()
