"""Choosing a folder, and looking at its files."""

import os
import stat
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

from offline_agent.errors import UserError
from offline_agent.web.desk import Desk
from offline_agent.web.paging import by_name
from offline_agent.web.previews import source_at
from offline_agent.workspace import checked_source

_PAGE, _MOST_FOLDERS, _MOST_RECENT, _MOST_EXAMPLES, _LOOKED_AT = 100, 500, 6, 4, 2000


def choose(desk: Desk, path: str, to_work_in: bool = True) -> Path:
    return desk.choose(path, to_work_in=to_work_in)


def browse(desk: Desk, path: str = "~") -> dict[str, Any]:
    """For picking one, so it gives the names of folders and never of files."""
    if not os.path.isdir(os.path.expanduser(path)):
        raise UserError(f"There is no folder {path}: check the spelling, or pick one from the list.")
    folder, refusal = Path(os.path.realpath(os.path.expanduser(path))), ""
    names = sorted((entry.name for entry in _visible(folder) if os.path.isdir(entry)), key=by_name)
    try:
        checked_source(folder)
    except UserError as error:
        refusal = str(error).rpartition(": ")[0]
    recent = dict.fromkeys([*desk.folders, *(line["workspace"] for line in desk.runs.lines())])
    return {
        "path": folder,
        "folders": names[:_MOST_FOLDERS],
        "more": max(0, len(names) - _MOST_FOLDERS),
        "refusal": refusal,
        "recent": [one for one in recent if one and os.path.isdir(one)][:_MOST_RECENT],
    }


def files(desk: Desk, folder: str, path: str = "", page: NonNegativeInt = 0) -> dict[str, Any]:
    entries = _visible(_inside(desk.chosen(folder), path))
    entries.sort(key=lambda entry: (not entry.is_dir(follow_symlinks=False), by_name(entry.name)))
    shown = []
    for entry in entries[page * _PAGE : (page + 1) * _PAGE]:
        with suppress(OSError):  # it has just gone
            status = entry.stat(follow_symlinks=False)
            is_folder = stat.S_ISDIR(status.st_mode)
            shown.append({"name": entry.name, "is_folder": is_folder, "size": status.st_size, "time": status.st_mtime})
    return {"items": shown, "total": len(entries), "size": _PAGE}


def preview(desk: Desk, folder: str, path: str, sheet: NonNegativeInt = 0, page: NonNegativeInt = 0) -> dict[str, Any]:
    return desk.previews.page(source_at(_inside(desk.chosen(folder), path)), sheet, page)


def examples(desk: Desk, folder: str) -> list[str]:
    """Goals that fit the kinds of file at the top of the folder, and one level down."""
    top = _visible(desk.chosen(folder))
    names = [entry.name for entry in top if entry.is_file()]
    for below in (entry for entry in top if entry.is_dir(follow_symlinks=False)):
        with suppress(OSError):
            if len(names) < _LOOKED_AT:
                names += [f"{below.name}/{entry.name}" for entry in _visible(Path(below)) if entry.is_file()]
    names.sort(key=lambda name: ("/" in name, name))
    goals = []
    for example in tomllib.loads((Path(__file__).parents[1] / "examples.toml").read_text())["examples"]:
        endings = tuple(f".{ending}" for ending in example.get("endings", ())) or ("",)
        fitting = [name for name in names if name.lower().endswith(endings)]
        if len(fitting) >= example.get("least", 1):
            goals.append(example["goal"].format(file=fitting[0]))
    return goals[:_MOST_EXAMPLES]


def _visible(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [entry for entry in entries if not entry.name.startswith((".", "~$"))]


def _inside(folder: Path, path: str) -> Path:
    if "\0" in path or not (real := Path(os.path.realpath(folder / path))).is_relative_to(folder):
        raise UserError(f"{path} leads out of the folder, so it is not shown: choose the folder that it is in.")
    return real
