"""Putting files in a bundle's folder: split where they are too large, and not again where they are there already."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from offline_agent.bundle import checks, manifest
from offline_agent.bundle.manifest import MANIFEST, UNFINISHED, Item, Manifest
from offline_agent.errors import UserError
from offline_agent.units import MIB

FAT32_LIMIT = (1 << 32) - 1
# What file managers and file systems put in a folder that is empty to its owner.
_LITTER = ("lost+found", "System Volume Information", "Thumbs.db", "desktop.ini")


class Writer:
    """UNFINISHED lists each file before it is written, so that only files of ours are ever replaced or deleted."""

    def __init__(self, folder: Path, split: int) -> None:
        self._folder, self._split = folder, split
        self._journal = folder / UNFINISHED
        self._ours: set[str] = set()
        self.items: list[Item] = []
        if self._journal.exists():
            self._ours = set(filter(manifest.is_inside, self._journal.read_text(encoding="utf-8").splitlines()))
        elif os.path.exists(folder / MANIFEST) and os.path.exists(folder / "install.py"):
            self._ours = {item.path for item in manifest.read(folder).stored()}
        elif os.path.lexists(folder) and not _is_empty(folder):
            raise UserError(f"{folder} is neither empty nor a bundle: name a new folder.")
        if fault := next(checks.disk_faults([(folder, 1, "DIR")]), None):
            raise UserError(fault)

    def start(self, size: int) -> None:
        """From here until `finish`, the folder is no bundle. `size` is about what it will hold."""
        present = sum(path.stat().st_size for name in self._ours if (path := self._folder / name).exists())
        if fault := next(checks.disk_faults([(self._folder, max(size - present, 1), "DIR")]), None):
            raise UserError(fault)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._note(*self._ours)
        (self._folder / MANIFEST).unlink(missing_ok=True)

    def add(self, name: str, source: Path) -> Item:
        size, whole = source.stat().st_size, hashlib.sha256()
        starts = range(0, size or 1, self._split)
        parts = []
        for number, start in enumerate(starts, 1):
            digest, length = hashlib.sha256(), min(self._split, size - start)
            for chunk in _chunks(source, start, length):
                whole.update(chunk)
                if len(starts) > 1:
                    digest.update(chunk)
            if len(starts) > 1:
                parts.append(Item(f"{name}.{number:03}", length, digest.hexdigest()))
        item = Item(name, size, whole.hexdigest(), tuple(parts))
        for part, start in zip(item.stored, starts, strict=True):
            self._write(part, source, start)
        self.items.append(item)
        return item

    def finish(self, finished: Manifest) -> None:
        for name in self._ours - {item.path for item in finished.stored()}:
            (self._folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs((self._folder / name).parent)
        with (self._folder / MANIFEST).open("w", encoding="utf-8") as file:
            file.write(finished.to_json())
            file.flush()
            os.fsync(file.fileno())
        self._journal.unlink()

    def _write(self, item: Item, source: Path, start: int) -> None:
        path = self._folder / item.path
        self._note(item.path)
        if item.is_at(path):
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.writelines(_chunks(source, start, item.size))
            # A stick is pulled out as soon as the command ends.
            file.flush()
            os.fsync(file.fileno())

    def _note(self, *names: str) -> None:
        self._ours.update(names)
        with self._journal.open("a", encoding="utf-8") as journal:
            journal.writelines(f"{name}\n" for name in names)


def _is_empty(folder: Path) -> bool:
    return os.path.isdir(folder) and all(name.startswith(".") or name in _LITTER for name in os.listdir(folder))


def _chunks(path: Path, start: int, length: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        while chunk := file.read(min(MIB, length)):
            length -= len(chunk)
            yield chunk
