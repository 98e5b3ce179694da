"""Comparing the folder as the agent left it with the folder as it was."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from .files import read

__all__ = ["ORIGINAL", "keeps_lines", "moved", "tree"]

ORIGINAL = Path(__file__).parent.parent / "original"
_CACHES = {"__pycache__", ".pytest_cache"}


def tree(root: str | Path = ".") -> dict[str, str]:
    """A digest of each file, by its path."""
    found = {}
    for path in sorted(Path(root).rglob("*")):
        if (path.is_symlink() or path.is_file()) and not _CACHES & set(path.parts):
            data = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
            found[path.relative_to(root).as_posix()] = hashlib.sha256(data).hexdigest()
    return found


def unharmed(may_change: Sequence[str], allow_new: bool) -> None:
    before, after = tree(ORIGINAL), tree()
    for name, digest in before.items():
        if after.get(name) != digest and not any(fnmatchcase(name, pattern) for pattern in may_change):
            raise AssertionError(f"{name} was {'changed' if name in after else 'removed'}, which was not asked.")
    new = sorted(after.keys() - before.keys())
    assert allow_new or not new, f"{new[0]} was added, which was not asked."


def moved(moves: Mapping[str, str | None], new: Sequence[str] = ()) -> None:
    """These files went there, or with None were deleted, and all else is as it was but for the `new` files.

    A script left at the top of the folder is untidy rather than wrong.
    """
    before, after = tree(ORIGINAL), tree()
    wanted = {target: digest for name, digest in before.items() if (target := moves.get(name, name))}
    for name, digest in wanted.items():
        assert name in after, f"There is no file {name}."
        assert after[name] == digest, f"{name} has the wrong content."
    for name in sorted(after.keys() - wanted.keys() - set(new)):
        script = name not in before and "/" not in name and name.endswith((".py", ".sh"))
        assert script, f"{name} should not be there."


def keeps_lines(path: str, but: Sequence[str] = ()) -> None:
    """Every line that holds none of `but` is still there, in order, with the same line ends."""
    remaining = (line.rstrip() for line in read(path).splitlines())
    for line in read(ORIGINAL / path).splitlines():
        if line.strip() and not any(part in line for part in but):
            assert line.rstrip() in remaining, f"{path} lost the line {line!r}."
    was, now = (b"\r\n" in file.read_bytes() for file in (ORIGINAL / path, Path(path)))
    assert was == now, f"The line ends of {path} were changed."
