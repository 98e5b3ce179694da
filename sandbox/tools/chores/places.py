"""Where a file may go."""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from .names import arriving, as_on_disk, folded, lookalikes, shown


@dataclass
class _Rules:
    top: Path | None = None
    home: Path = Path()
    keeps_both: bool = False
    only: Path | None = None


_rules = _Rules()
_went: dict[Path, Path] = {}
_came: dict[Path, Path] = {}  # for each path that was filled, the first name of what filled it


def keep_subfolders(top: str = ".") -> None:
    """From now on, what is moved or copied keeps its path below this folder."""
    _rules.top = as_on_disk(top)


def stay_inside(folder: str) -> None:
    """From now on, a new folder that a file is moved to is made in this one."""
    _rules.home = as_on_disk(folder)


def straight_into(folder: str) -> None:
    """From now on, what is moved goes into this very folder."""
    _rules.only = Path(folder)


def keep_both() -> None:
    """From now on, a file whose new name is taken gets a number."""
    _rules.keeps_both = True


def inside(folder: Path, file: Path) -> Path:
    """A model passes the whole new path about as often as the folder, and means pdf/ by .pdf/."""
    if file.suffix and folder.name.lower() == file.suffix.lower():
        return folder.with_name(folder.name[1:]) / file.name
    is_path = f"{folder.name}.".startswith(f"{file.name}.") or (
        file.suffix and folder.suffix.lower() == file.suffix.lower()
    )
    if is_path and not as_on_disk(folder).is_dir():
        return folder
    top = _rules.top
    below = file.parent.relative_to(top).parts if top and file.is_relative_to(top) else ()
    return folder.joinpath(*(() if folder.parts[-len(below) :] == below else below), file.name)


def at_home(target: Path) -> Path:
    if _rules.only:
        return _rules.only / target.name
    target = as_on_disk(target.parent) / target.name
    return target if target.is_relative_to(_rules.home) or target.parent.is_dir() else _rules.home / target


def now(file: Path) -> Path:
    """Where a file is. A script that renames a file and then moves it still calls it by its old name."""
    return file if os.path.lexists(file) else _went.get(file) or as_on_disk(file)


def to_delete(file: Path) -> Path:
    """A name that was moved or deleted before stands for nothing now, and never for one that is almost the same."""
    found = file if file in _went else as_on_disk(file)
    _went.setdefault(file, found)
    _went.setdefault(found, found)
    return found


def place(file: Path, target: Path) -> Path:
    source, target = now(file), as_on_disk(target.parent) / target.name
    if target.parent.resolve() / target.name != source.parent.resolve() / source.name:
        target = vacant(target, source, moving=True)
        with arriving(target):
            os.rename(source, target)
        _went[file] = _went[source] = target
    return target


def vacant(target: Path, source: Path | None = None, *, moving: bool = False) -> Path:
    """The path for what comes from `source`, with its folder made. A name that only looks like another is taken too."""
    target = as_on_disk(target.parent) / target.name
    if holder := _holder(target, source, moving):
        if not _rules.keeps_both:
            raise FileExistsError(_clash(target, source, holder))
        numbered = (target.with_stem(f"{target.stem}_{number}") for number in count(2))
        target = next(path for path in numbered if not _holder(path, source, moving))
    target.parent.mkdir(parents=True, exist_ok=True)
    if source:
        _came[target] = _came.get(source, source)
    return target


def _holder(target: Path, source: Path | None, moving: bool) -> Path | None:
    """What has that name. Two files whose names were already as alike may stay so."""
    for other in lookalikes(target):
        if moving and source and os.path.abspath(other) == os.path.abspath(source):
            continue
        if source and other.name == target.name and moving and _is_respelling(source, target):
            continue
        twin, first = _came.get(other, other), source and _came.get(source, source)
        if other.name == target.name or not first or twin == first or folded(twin) != folded(first):
            return other
    return None


def _is_respelling(source: Path, target: Path) -> bool:
    """On a disk that ignores case, the new name of `mv a A` seems to be taken, by the file itself."""
    return folded(source) == folded(target) and target.name not in os.listdir(target.parent)


def _clash(target: Path, source: Path | None, holder: Path) -> str:
    alike = "" if holder.name == target.name else f" ({shown(holder.name)} and {shown(target.name)} count as one name)"
    if source and holder in _came:
        return f"{shown(_came[holder])} and {shown(_came.get(source, source))} would both become {shown(target)}{alike}"
    return f"{shown(holder)} exists, and would be overwritten{f' by {shown(source)}' if source else ''}{alike}"
