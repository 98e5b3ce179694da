"""Relative paths: taking them apart, matching them, and keeping them inside the workspace."""

import fnmatch
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

MOUNT_POINT = "workspace"
MAX_LINKS = 40
# Whatever breaks a line or steers a terminal, and the surrogates that stand for bytes which are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class OutsideWorkspace(ValueError):  # noqa: N818
    """A path does not name a place inside the workspace."""


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, short of the top."""
    while path:
        yield path
        path = parent_of(path)


def folded(path: str) -> str:
    """Equal for names that differ only in letter case or Unicode form, which many file systems take for one."""
    return normalize("NFC", normalize("NFD", path).casefold())


def shown(path: str) -> str:
    """A path for one line of a message."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], path)


def git_root(path: str) -> str | None:
    """The outermost `.git` that the path is or lies in. Case is ignored, as some file systems ignore it."""
    match = re.search(r"(?:\A|/)\.git(?=/|\Z)", path, re.IGNORECASE)
    return path[: match.end()] if match else None


class Exclusions:
    """Shell patterns. One with a slash in it matches from the top; one without, a name at any depth."""

    def __init__(self, patterns: Sequence[str]) -> None:
        trimmed = [pattern.rstrip("/") for pattern in patterns]
        self._names = _any_of([pattern for pattern in trimmed if "/" not in pattern])
        self._paths = _any_of([posixpath.normpath(p).lstrip("/") for p in trimmed if "/" in p])

    def matches(self, path: str) -> bool:
        return bool(self._paths.match(path) or self._names.match(name_of(path)))


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")


def resolve(root: Path, path: str) -> Path:
    """Follow a path as the sandbox would, where `root` is /workspace. The result holds no link."""
    if not _can_be_a_path(path):
        raise OutsideWorkspace(f"{path!r} is not a valid path.")
    outside = OutsideWorkspace(f"{path} is outside the workspace.")
    place = [] if path.startswith("/") else [MOUNT_POINT]
    pending = path.split("/")[::-1]
    links = 0
    while pending:
        name = pending.pop()
        if name == "..":
            del place[-1:]
        elif name not in ("", "."):
            place.append(name)
            if place[0] != MOUNT_POINT:
                raise outside
            if len(place) > 1 and os.path.islink(link := root.joinpath(*place[1:])):
                if (links := links + 1) > MAX_LINKS:
                    raise OutsideWorkspace(f"{path} is a loop of links.")
                target = os.readlink(link)
                place = [] if target.startswith("/") else place[:-1]
                pending += target.split("/")[::-1]
    if not place:
        raise outside
    return root.joinpath(*place[1:])


def _can_be_a_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False
