"""Names as people see them. An é may be one character or two, and Report is report on most disks."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unicodedata import normalize

# By folder: its time when it was listed, and its names by their folded form.
_listings: dict[str, tuple[int, defaultdict[str, set[str]]]] = {}


def composed(text: str) -> str:
    return normalize("NFC", str(text))


def folded(text: str | Path) -> str:
    return composed(normalize("NFD", str(text)).casefold())


def shown(path: str | Path) -> str:
    """For one line of a message."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(path))


class Name(str):
    """Text that is spelled as on the disk, and compares as it looks. A Mac saves é as e and an accent."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and composed(self) == composed(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._plain)

    def __contains__(self, part: Any) -> bool:
        return composed(part) in self._plain

    def startswith(self, starts: Any, *span: Any) -> bool:
        return self._plain.startswith(_each_composed(starts), *span)

    def endswith(self, ends: Any, *span: Any) -> bool:
        return self._plain.endswith(_each_composed(ends), *span)

    def replace(self, old: str, new: str, count: Any = -1, /) -> str:
        return Name(self._plain.replace(composed(old), new, count)) if old in self else self

    def lower(self) -> str:
        return Name(super().lower())

    def upper(self) -> str:
        return Name(super().upper())

    @property
    def _plain(self) -> str:
        return composed(self)


def as_name(text: str) -> str:
    return text if text.isascii() else Name(text)


def as_on_disk(given: str | Path) -> Path:
    """The path that a person means: each part exact if it can be, else looking the same, else in another case."""
    path = Path(given)
    if os.path.lexists(path) or path == path.parent:
        return path
    path = as_on_disk(path.parent) / path.name
    near = [] if os.path.lexists(path) else lookalikes(path)
    near = [other for other in near if composed(other.name) == composed(path.name)] or near
    if len(near) > 1:
        raise ValueError(f"{shown(given)} could be {' or '.join(map(shown, near))}: spell it exactly")
    return near[0] if near else path


def lookalikes(path: Path) -> list[Path]:
    """What is there under this name, in any letter case or Unicode form."""
    names = {path.name, *_listing(path.parent)[folded(path.name)]} if path.parent.is_dir() else ()
    return [path.parent / name for name in sorted(names) if os.path.lexists(path.parent / name)]


@contextmanager
def arriving(path: Path) -> Iterator[None]:
    """Around making a path, so that a thousand moves into one folder do not list it a thousand times."""
    names = _listing(path.parent)
    yield
    names[folded(path.name)].add(path.name)
    _listings[os.path.abspath(path.parent)] = (path.parent.stat().st_mtime_ns, names)


def _listing(folder: Path) -> defaultdict[str, set[str]]:
    key, changed = os.path.abspath(folder), folder.stat().st_mtime_ns
    if key not in _listings or _listings[key][0] != changed:
        _listings[key] = (changed, defaultdict(set))
        for name in os.listdir(folder):
            _listings[key][1][folded(name)].add(name)
    return _listings[key][1]


def _each_composed(texts: str | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(composed, (texts,) if isinstance(texts, str) else texts))
