"""Files of one shape, which a script reads as one."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from survey.folder import kind_of, members, text_of

_SHAPES_READ = 400


@dataclass(frozen=True)
class Group:
    paths: list[str]
    pattern: str  # a glob for exactly these paths, if there is one
    kind: str


def groups(paths: Sequence[str]) -> list[Group]:
    """In the order of their first files. The tables in an archive follow it as a group of their own."""
    alike: dict[object, list[str]] = defaultdict(list)
    last_shape: dict[str, object] = {}
    for position, path in enumerate(paths):
        suffix = Path(path).suffix
        # Past so many, a file is taken to be like the last one with its ending.
        if position < _SHAPES_READ or suffix not in last_shape:
            last_shape[suffix] = _shape(path)
        alike[last_shape[suffix] or path].append(path)
    found = []
    for same in map(sorted, alike.values()):
        found.append(Group(same, _pattern(same), kind_of(same[0])))
        if found[-1].kind == "archive" and (inside := _tables_in(same[0])):
            found.append(Group(inside, "", "table"))
    return found


def _shape(path: str) -> object:
    kind, suffix = kind_of(path), Path(path).suffix.lower()
    if kind == "json":
        return kind, suffix, tuple(dict.fromkeys(re.findall(r'"([^"]*)"\s*:', text_of(path)[:2000])))[:3]
    if kind == "table":
        return kind, _headings(path)
    return (kind, suffix) if kind in ("log", "picture", "other") else None


def _headings(path: str) -> object:
    import tables

    try:
        return frozenset(str(name).casefold() for name in tables.read_table(path))
    except Exception:
        return path


def _pattern(paths: list[str]) -> str:
    if len(paths) == 1:
        return ""
    folder, suffix = glob.escape(os.path.commonpath(paths)), Path(paths[0]).suffix
    start = glob.escape(os.path.commonprefix(paths))  # noqa: RUF071 (a part of a name counts)
    patterns = (os.path.join(folder, "**", f"*{suffix}"), f"{start}*{suffix}")
    return next((pattern for pattern in patterns if sorted(glob.glob(pattern, recursive=True)) == paths), "")


def _tables_in(archive: str) -> list[str]:
    """If they are one table, or a numbered series."""
    try:
        names = [name for name in members(archive) if name.lower().endswith((".csv", ".tsv", ".xlsx"))]
    except Exception:
        return []
    names = [name for name in names if not name.startswith(("/", "__MACOSX")) and ".." not in name]
    is_series = len({re.sub(r"\d+", "", Path(name).name) for name in names}) == 1
    return [os.path.join(archive, os.path.normpath(name)) for name in names] if is_series else []
