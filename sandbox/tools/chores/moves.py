"""Renaming, moving, copying and deleting."""

import re
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from .files import File, all_folders
from .names import arriving, composed
from .places import at_home, inside, now, place, to_delete, vacant


def rename(file: str | Path, name: str | Path) -> File:
    """A name that was built from the stem alone gets the extension back, in the case that the stem now has."""
    old, new = Path(file), str(name)
    if not re.search(r"\.[A-Za-z][A-Za-z0-9]{0,5}$", new):
        new += old.suffix.lower() if new.islower() and not old.name.islower() else old.suffix
    return File(file).rename(new)


def rename_by(files: Sequence[File], case: str, edits: Sequence[tuple[str, str]], only: str) -> None:
    """`case` is a method of str, and `only` a pattern. Each edit is a pattern, and a format that takes its groups."""
    for file in files:
        name = getattr(file.name, case)() if case else file.name
        for pattern, form in edits:
            name = re.sub(pattern, partial(_filled, form), composed(name))
        if composed(name) != composed(file.name) and re.search(only, composed(file.name), re.IGNORECASE):
            file.rename(name)


def _filled(form: str, found: re.Match[str]) -> str:
    return form.format(*found.groups())


def move(file: str | Path, folder: str | Path) -> File:
    return File(place(Path(file), at_home(inside(Path(folder), now(Path(file))))))


def copy(file: str | Path, folder: str | Path) -> File:
    source = now(Path(file))
    target = vacant(inside(Path(folder), source), source)
    with arriving(target):
        return File(shutil.copytree(source, target) if source.is_dir() else shutil.copy2(source, target))


def delete(*files: str | Path | list[File]) -> None:
    for file in (Path(one) for given in files for one in (given if isinstance(given, list) else [given])):
        found = to_delete(file)
        shutil.rmtree(found) if found.is_dir() and not found.is_symlink() else found.unlink()


def delete_empty_folders(folder: str = ".", skip: Sequence[str] = ()) -> None:
    for path in all_folders(folder, skip):
        if path.is_empty:
            path.rmdir()
