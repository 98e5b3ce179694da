"""Reading a source, saving a result, and the words for saying what was done."""

import os
import re
import stat
import tempfile
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from documents import DocumentError

Pathlike = str | os.PathLike[str]
_MAX_MIB = 200  # The source, the result and a library's own copy must all fit in a command's 1 GiB.


class WritingError(DocumentError):
    """A document cannot be made or changed as asked. The message gives the cause and the fix."""


def read_source(path: Pathlike) -> bytes:
    if not os.path.isfile(path):
        cause = "is a folder, not a file" if os.path.isdir(path) else "does not exist"
        raise WritingError(f"{path} {cause}: check the name.")
    if os.path.getsize(path) > _MAX_MIB << 20:
        raise WritingError(f"{path} is over {_MAX_MIB} MiB, the most that can be changed: split it first.")
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise WritingError(f"{path} cannot be read ({error.strerror}): check its permissions.") from error


def same_file(first: Pathlike, second: Pathlike) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def require_suffix(target: Pathlike, *suffixes: str) -> None:
    if Path(target).suffix.lower() not in suffixes:
        raise WritingError(f"{target} is the wrong name for this kind of file: end it in {' or '.join(suffixes)}.")


def save(target: Pathlike, data: bytes) -> None:
    """Write a file, and the folders above it. If that fails, an older file of that name is still whole."""
    path = Path(os.path.realpath(target))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.write_bytes(data)
            return
        mode = stat.S_IMODE(path.stat().st_mode)
        if not mode & stat.S_IWUSR:
            raise WritingError(f"{target} is read-only: make it writable, or work on a copy.")
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder, path.name)
            partial.write_bytes(data)
            partial.chmod(mode)
            partial.replace(path)
    except OSError as error:
        raise WritingError(f"{target} cannot be written ({error.strerror}): choose another name or place.") from error


def save_as(target: Pathlike, data: bytes) -> str:
    """Save a whole new file. Returns its name for the printed line, which says so if it replaced another."""
    replaced = os.path.isfile(target)
    save(target, data)
    return f"{target}{' (in place of the old one)' * replaced}"


def save_beside(target: Path, data: bytes, taken: set[str]) -> Path:
    """Save one file of a series. A name in `taken`, or of a different file, gets a number: "Ann (2).docx"."""
    names = (target if n == 1 else target.with_stem(f"{target.stem} ({n})") for n in count(1))
    free = next(
        name
        for name in names
        # Windows and macOS take names that differ only in case for the same.
        if str(name).casefold() not in taken
        and (not os.path.lexists(name) or (name.is_file() and name.read_bytes() == data))
    )
    taken.add(str(free).casefold())
    save(free, data)
    return free


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def quoted(text: object) -> str:
    """Short, and on one line."""
    return repr(words if len(words := str(text)) <= 60 else words[:57] + "...")


def first_and_last(paths: list[Path]) -> str:
    return ", ".join(map(str, paths)) if len(paths) < 3 else f"{paths[0]} to {paths[-1]}"


def not_carried(losses: Iterable[str]) -> str:
    """The end of a printed line, if anything was lost."""
    return f" Not carried over: {lost}." if (lost := ", ".join(dict.fromkeys(losses))) else ""


def match_name(wanted: object, names: Iterable[str]) -> str | None:
    """The name itself, or else the only one that differs from it in just case, spacing or punctuation."""

    def bare(name: object) -> str:
        return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", str(name))).casefold()

    names = list(names)
    alike = [name for name in names if name == wanted] or [name for name in names if bare(name) == bare(wanted)]
    return alike[0] if len(alike) == 1 else None
