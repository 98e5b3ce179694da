"""Files or sheets of one shape as one table."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .misfits import Hints, sole
from .naming import folded
from .reader import ALL_SHEETS, READ_FROM, Table, handed_out, load, sheets_read
from .source import TableError


def read_tables(
    paths: Sequence[str], sheet: str | None = None, *, label: str = "", fields: bool | Sequence[str] = ()
) -> pd.DataFrame:
    """The files' rows, one under another. `Unit Price` and `unit_price` are one column.

    The column `label` tells each row's file: by its name if it is called file or source, or else by what differs.
    `fields` names those of each file's preamble that become columns. True is all of them.
    """
    names = list(map(os.fspath, paths))
    if not names:
        raise TableError("There are no files to read.")
    if sheet == ALL_SHEETS:
        frames = [read_sheets(Path(name)) for name in names]
    else:
        frames = _alike([(Path(name), sheet) for name in names])
    layouts = [frame.attrs["layout"] for frame in frames]
    there = {folded(key): key for layout in reversed(layouts) for key in reversed(layout.fields)}
    wanted = list(dict.fromkeys(there[folded(key)] for layout in layouts for key in layout.fields))
    wanted = wanted if fields is True else [fields] if isinstance(fields, str) else list(fields or ())
    if absent := [key for key in wanted if folded(key) not in there]:
        raise TableError(f"No file has a field {absent[0]!r} above its table: there are {sorted(there.values())}.")
    labels = _shortest(names) if re.search("file|source", label) else _what_differs(names)
    taken = {name for frame in frames for name in frame}
    for frame, layout, value in zip(frames, layouts, labels, strict=True):
        own = {folded(key): text for key, text in layout.fields.items()}
        added = ({label: value} if label else {}) | {key: own.get(folded(key)) for key in wanted}
        for name, cell in added.items():
            frame[f"{name}_2" if name in taken else name] = pd.Series(cell, frame.index, "str" if not cell else None)
    return _stacked(frames, names)


def read_sheets(path: Path) -> pd.DataFrame:
    sheets = load(path, None).layout.sheets
    if not sheets:
        return handed_out(load(path, None))
    frames = _alike([(path, sheet) for sheet in sheets])
    sheets_read[os.path.realpath(path)].append(ALL_SHEETS)
    stacked = _stacked([frame.assign(sheet=sheet) for frame, sheet in zip(frames, sheets, strict=True)], sheets)
    stacked.attrs["layout"] = replace(stacked.attrs["layout"], sheet=ALL_SHEETS)
    return stacked


def _alike(places: list[tuple[Path, str | None]]) -> list[pd.DataFrame]:
    """A column is of one kind in all of them. Where one is in doubt, or is full of misfits, the others settle it."""
    tables = [load(path, sheet) for path, sheet in places]
    given: list[dict[str, Hints]] = [{} for _ in tables]
    for last_try in (False, True):
        hints = _hints(tables, last_try)
        for at, table in enumerate(tables):
            own = {name: hints[folded(name)] for name in table.frame if folded(name) in hints}
            if changes := {name: hint for name, hint in own.items() if _kind(table, name) not in (hint.kind, "")}:
                given[at] |= changes
                tables[at] = load(places[at][0], table.grid.sheet, given[at])
    spellings: dict[str, str] = {}
    frames = []
    for frame in map(handed_out, tables):
        names = [spellings.setdefault(folded(name), name) for name in frame]
        frames.append(frame.set_axis(names, axis=1) if len(set(names)) == len(names) else frame)
    return frames


def _kind(table: Table, name: str) -> str:
    """An empty column has none."""
    kinds = {"i": "numbers", "f": "numbers", "M": "dates", "b": "truths"}
    return kinds.get(table.frame[name].dtype.kind) or ("text" if table.frame[name].notna().any() else "")


def _hints(tables: list[Table], last_try: bool) -> dict[str, Hints]:
    """For the columns that are not of one kind."""
    holders = defaultdict(list)
    for table in tables:
        for name in table.frame:
            holders[folded(name)].append((table.readings[name], _kind(table, name)))
    hints = {}
    for key, columns in holders.items():
        if len(kinds := {kind for _, kind in columns} - {""}) > 1:
            decimal = sole(set().union(*(reading.decimals for reading, _ in columns)))
            day_first = sole(set().union(*(reading.orders for reading, _ in columns)))
            hints[key] = Hints(decimal, day_first, kind="text" if last_try else sole(kinds - {"text"}) or "text")
    return hints


def _stacked(frames: list[pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """Its layout is the first one's, with the notes of all."""
    holders = defaultdict(list)
    columns = dict.fromkeys(column for frame in frames for column in frame)
    for frame, name in zip(frames, names, strict=True):
        absent = ", ".join(repr(column) for column in columns if column not in frame)
        for note in frame.attrs["layout"].notes + [f"There is no column {absent}."] * bool(absent and len(frame)):
            holders[note].append(name)
    notes = [
        note if len(own) == len(names) else f"{', '.join(own[:3])}{' and others' * (len(own) > 3)}: {note}"
        for note, own in holders.items()
    ]
    filled = [frame for frame in frames if len(frame)] or frames
    dtypes_of: defaultdict[Hashable, set[Any]] = defaultdict(set)
    for frame in filled:
        for name, dtype in frame.dtypes.items():
            dtypes_of[name] |= {dtype} if dtype.kind != "O" or frame[name].notna().any() else set()
    stacked = pd.concat([_with_dtypes(frame, dtypes_of) for frame in filled], ignore_index=True)
    stacked.attrs[READ_FROM] = tuple(key for frame in frames for key in frame.attrs[READ_FROM])
    dtypes = {name: str(dtype) for name, dtype in stacked.dtypes.items()}
    stacked.attrs["layout"] = replace(frames[0].attrs["layout"], rows=len(stacked), columns=dtypes, notes=notes)
    return stacked


def _with_dtypes(frame: pd.DataFrame, dtypes_of: dict[Hashable, set[Any]]) -> pd.DataFrame:
    """pandas would make objects of a column that one file has empty, and lose the words that NaNs stand for."""
    changes = {}
    for name, dtype in frame.dtypes.items():
        others = sorted(dtypes_of[name], key=lambda other: str(other) != "float64")
        if others and (dtype not in others or (dtype == "Int64" and others[0] == "float64")):
            changes[name] = {"int64": "Int64", "bool": "boolean"}.get(str(others[0]), others[0])
    return frame.astype(changes) if changes else frame


def _shortest(paths: Sequence[str]) -> Sequence[str | int]:
    names = list(map(os.path.basename, paths))
    return names if len(set(names)) == len(names) else paths


def _what_differs(paths: Sequence[str]) -> Sequence[str | int]:
    """North and south, of sales_north.csv and sales_south.csv."""
    pieces = [re.split("([/_ ])", os.path.splitext(path)[0]) for path in paths]
    start = len(os.path.commonprefix(pieces))  # noqa: RUF071 (pieces, not paths)
    end = len(os.path.commonprefix([own[start:][::-1] for own in pieces]))  # noqa: RUF071
    texts = ["".join(own[start : len(own) - end]) for own in pieces]
    return list(map(int, texts)) if all(map(str.isdecimal, texts)) else texts
