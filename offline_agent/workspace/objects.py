"""File contents, by SHA-256.

While a run is live, originals/ holds all of the user's bytes: small files in one pack, because appending
costs a fraction of making a file, and large ones by number. Whatever has to outlast the run is a plain
file under objects/, and originals/ is then dropped. Of a file that was only moved no copy is kept: its content is
borrowed from the user's folder, in the rare case that it is needed.
"""

import bisect
import hashlib
import os
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.workspace import disk
from offline_agent.workspace.entries import TreeEntry
from offline_agent.workspace.paths import shown

INDEX_ROW = struct.Struct("<32sQQ")  # digest, offset, size


class Objects:
    def __init__(self, state: Path, borrow: Callable[[str], Iterator[bytes] | None] = lambda _: None) -> None:
        self._borrow = borrow
        self.folder = state / "objects"
        self.originals = state / "originals"
        self.pack = self.originals / "pack"
        self.index = self.originals / "index"

    def adopt(self, original: Path) -> str:
        """Give a large original its digest."""
        with disk.opened(original, disk.READ) as descriptor:
            digest = disk.digest_of(descriptor)
        os.rename(original, self.folder / digest)
        return digest

    def add(self, descriptor: int) -> str:
        """Store an open file, unless its content is here already (as after a rename)."""
        digest = disk.digest_of(descriptor)
        if not self.has(digest):
            os.lseek(descriptor, 0, os.SEEK_SET)
            disk.write_file(self.folder / digest, disk.chunks(descriptor))
        return digest

    def has(self, digest: str) -> bool:
        return (self.folder / digest).exists() or self._find_packed(digest) is not None

    def require(self, named: Mapping[str, str]) -> None:
        for digest, path in named.items():
            if not self.has(digest):
                raise UserError(f"The stored copy of {shown(path)} is missing: bring {self.folder} back from a backup.")

    def starts_with(self, entry: TreeEntry, start: TreeEntry) -> bool:
        """Whether one file's content is the first part of another's, or all of it."""
        seen, left = hashlib.sha256(), start.size
        for chunk in self._unchecked(entry.data):
            seen.update(chunk[:left])
            left -= min(left, len(chunk))
        return seen.hexdigest() == start.data

    def stream(self, digest: str, path: str) -> Iterator[bytes]:
        """The content, checked as it is read. `path` is what to call it in a message."""
        damaged = UserError(
            f"The stored copy of {shown(path)} is missing or damaged, so nothing was written: "
            f"name only other paths, or bring {self.folder} back from a backup."
        )
        seen = hashlib.sha256()
        try:
            for chunk in (None if self.has(digest) else self._borrow(digest)) or self._unchecked(digest):
                seen.update(chunk)
                yield chunk
        except OSError as error:
            raise damaged from error
        if seen.hexdigest() != digest:
            raise damaged

    def read(self, entry: TreeEntry, path: str) -> bytes:
        """A file's bytes or a link's text."""
        return os.fsencode(entry.data) if entry.kind == "link" else b"".join(self.stream(entry.data, path))

    def secure(self, named: Mapping[str, str]) -> None:
        """Check each content, and see that it is a file of our own."""
        for digest, path in named.items():
            if (self.folder / digest).exists():
                for _ in self.stream(digest, path):
                    pass
            else:
                disk.write_file(self.folder / digest, self.stream(digest, path))

    def keep(self, digests: Iterable[str]) -> None:
        """Take these out of the pack. Damage is carried along, to be found by whoever needs the file."""
        for digest in digests:
            if not (self.folder / digest).exists() and self._find_packed(digest):
                disk.write_file(self.folder / digest, self._unchecked(digest))

    def drop_all_but(self, digests: Iterable[str]) -> None:
        for name in set(os.listdir(self.folder)).difference(digests):
            (self.folder / name).unlink(missing_ok=True)
        disk.remove_tree(self.originals)
        self._rows = b""

    def _unchecked(self, digest: str) -> Iterator[bytes]:
        loose = self.folder / digest
        if loose.exists() or not (span := self._find_packed(digest)):
            with disk.opened(loose, disk.READ) as descriptor:
                yield from disk.chunks(descriptor)
            return
        offset, size = span
        with disk.opened(self.pack, disk.READ) as descriptor:
            yield os.pread(descriptor, size, offset)

    @cached_property
    def _rows(self) -> bytes:
        return self.index.read_bytes() if self.index.exists() else b""

    def _find_packed(self, digest: str) -> tuple[int, int] | None:
        """The rows are sorted, so there is no table to build for a run that changes one file."""
        wanted, rows = bytes.fromhex(digest), self._rows
        offsets = range(0, len(rows) - INDEX_ROW.size + 1, INDEX_ROW.size)
        at = bisect.bisect_left(offsets, wanted, key=lambda offset: rows[offset : offset + len(wanted)])
        if at == len(offsets):
            return None
        found, start, size = INDEX_ROW.unpack_from(rows, offsets[at])
        return (start, size) if found == wanted else None
