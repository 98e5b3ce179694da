"""Where a file may go."""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path


@dataclass
class _Rules:
    top: Path | None = None
    home: Path = Path()
    keeps_both: bool = False
    only: Path | None = None


_rules = _Rules()
_went: dict[Path, Path] = {}


def keep_subfolders(top: str = ".") -> None:
    """From now on, what is moved or copied keeps its path below this folder."""
    _rules.top = Path(top)


def stay_inside(folder: str) -> None:
    """From now on, a new folder that a file is moved to is made in this one."""
    _rules.home = Path(folder)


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
    if is_path and not folder.is_dir():
        return folder
    top = _rules.top
    below = file.parent.relative_to(top).parts if top and file.is_relative_to(top) else ()
    return folder.joinpath(*(() if folder.parts[-len(below) :] == below else below), file.name)


def at_home(target: Path) -> Path:
    if _rules.only:
        return _rules.only / target.name
    return target if target.is_relative_to(_rules.home) or target.parent.is_dir() else _rules.home / target


def now(file: Path) -> Path:
    """A script that renames a file and then moves it still calls it by its old name."""
    return file if os.path.lexists(file) else _went.get(file, file)


def place(file: Path, target: Path) -> Path:
    if target.resolve() != now(file).resolve():
        target = vacant(target)
        os.rename(now(file), target)
        _went[file] = target
    return target


def vacant(target: Path) -> Path:
    if os.path.lexists(target):
        if not _rules.keeps_both:
            raise FileExistsError(f"{target} exists, and would be overwritten")
        numbered = (target.with_stem(f"{target.stem}_{number}") for number in count(2))
        target = next(path for path in numbered if not os.path.lexists(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    return target
