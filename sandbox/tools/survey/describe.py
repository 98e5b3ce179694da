"""What the model needs to know of a file: columns and values, a schema, a listing, or the lines that match."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from survey.fields import MOST_FIELDS, ROWS_READ, Field, field_of, fields, shown, told
from survey.folder import connect, encoding_of, members, sample_paths, text_of
from survey.relevance import Group, Words, stems

_TABLES, _FILES_READ = 6, 12
_BY_FIELD = re.compile(r"\b(?:which|who|most|per|each|average|unique|distinct|different|total|slowest|status)\b", re.I)
_BY_VALUE = re.compile(
    r"\b(?:[1-5](?:\d\d|xx)s?|between|before|after|longer|slower|over|busiest|top|first|last|by \w+|\w+est)\b", re.I
)
_BY_LINE = re.compile(
    r"(?<!per )(?<!one )(?<!each )\blines?\b|\b(?:delete|remove|redact|mask|replace|merge|split)\b", re.I
)
_TO_A_TABLE = re.compile(r"\b(?:in|into|to|as) (?:an? |[\w/-]+\.)?(?:csv|xlsx|spreadsheet)\b", re.I)
_QUESTION = re.compile(r"^(?:how|what|which|who|when|tell me)\b|^[^.]*\?$", re.I)
_GATHERS = re.compile(r"\?|\b(?:how many|count|total|average|merge|combine|list|in(?:to)? (?:one|a single))\b", re.I)
_BY_FILE = re.compile(
    r"\b(?:file ?names?|name of (?:the|its|each) file|(?:which|per|source) file|c[ao]mes? from)\b", re.I
)
_NEW_COLUMN = re.compile(r"""\b(?:an?|new) ["']?(?!new|extra)(\w+)["']? column|\bcolumn (?:called|named) ["']?(\w+)""")
_PERIODS = {"day", "week", "month", "quarter", "year"}
_FIRST: Sequence[str | None] = (None,)
_WHOLE_TEXT, _PASSAGE = 1200, 300


@dataclass(frozen=True)
class Description:
    about: str
    loader: str = ""  # how a script should open it
    encoding: str = "utf-8"
    passages: str = ""  # of a text, only what matches the goal
    columns: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)  # the columns that `about` tells of
    label: str = ""  # a further column, for the file that each row is from
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def describe(group: Group, words: Words) -> Description:
    describer = _DESCRIBERS.get(group.kind, _text)
    try:
        description = describer(group.paths, words)
    except Exception as error:
        return Description(f"cannot be read: {str(error)[:120]}")
    return replace(description, about=description.about[:3000])


def _table(paths: list[str], words: Words) -> Description:
    import pandas as pd
    import tables

    first = tables.read_table(paths[0])
    layout = first.attrs["layout"]

    def read(path: str, sheet: str | None) -> pd.DataFrame:
        return first if path == paths[0] and sheet in (None, layout.sheet) else tables.read_table(path, sheet)

    sheets = sorted(layout.sheets, key=lambda sheet: -words.hits(sheet))[:_TABLES] if len(layout.sheets) > 1 else []
    if re.search(r"\b(?:sheet|tab)\b", words.goal, re.IGNORECASE):
        sheets = [sheet for sheet in sheets if sheet != "Sheet" and sheet.lower() in words.goal.lower()] or sheets
    frames = {sheet: pd.concat([read(path, sheet) for path in paths[:_FILES_READ]]) for sheet in sheets or _FIRST}
    alike = len(frames) > 1 and len({tuple(frame) for frame in frames.values()}) == 1
    if alike and not any(map(words.hits, layout.sheets)) and _QUESTION.search(words.goal):
        # Given a table for each month, the model answers from one of them.
        frames = {
            tables.ALL_SHEETS: pd.concat([tables.read_table(path, tables.ALL_SHEETS) for path in paths[:_FILES_READ]])
        }
    frames = {sheet: frame for sheet, frame in frames.items() if len(frame.columns) > 1 or len(frames) == 1} or frames
    label = _label(paths, first, words) if len(frames) == 1 else ""
    if label:
        frames = {sheet: tables.read_tables(paths[:_FILES_READ], sheet, label=label) for sheet in frames}
    parts, described = [], []
    for sheet, frame in frames.items():
        title = f"sheet {shown(sheet)}, " if sheet and sheet != tables.ALL_SHEETS else ""
        about, own = _rows(frame, words)
        parts.append(title + about)
        described += own
    return Description(
        "\n".join(parts),
        "table",
        columns=[str(name) for frame in frames.values() for name in frame],
        fields=described,
        label=label,
        sheets=[*filter(None, frames)],
        notes=layout.notes,
    )


def _label(paths: list[str], frame: Any, words: Words) -> str:
    """What the goal calls the file that a row is from, if it needs that and no column has it."""
    if _BY_FILE.search(words.goal):
        wanted = ["".join(names) for names in _NEW_COLUMN.findall(words.goal)] or ["file"]
    else:
        groups = re.findall(r"\b(?:which|per|each|by) ([a-z]+)", words.goal.lower())
        periods = _PERIODS if frame.select_dtypes("datetime").empty else set()
        wanted = [word for word in groups if word in periods or stems(word) & stems(os.path.dirname(paths[0]))]
    has = stems(" ".join(map(str, frame)))
    return next((word for word in wanted if len(paths) > 1 and not stems(word) & has), "")


def _rows(frame: Any, words: Words) -> tuple[str, list[Field]]:
    columns = {str(name): frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame}
    described = fields(columns, words, "NaN")
    return f"{len(frame)} rows, with the columns\n{told(described)}", described


def _database(paths: list[str], words: Words) -> Description:
    parts, described = [], []
    with closing(connect(paths[0])) as database:
        query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite_%'"
        names = sorted((name for (name,) in database.execute(query)), key=lambda name: -words.hits(name))
        for name in names[:_TABLES]:
            quoted = name.replace('"', '""')
            cursor = database.execute(f'SELECT * FROM "{quoted}" LIMIT {ROWS_READ}')
            rows = cursor.fetchall()
            columns = {column[0]: [row[i] for row in rows] for i, column in enumerate(cursor.description)}
            own = fields(columns, words, "NULL")
            parts.append(f"table {name}\n{told(own)}")
            described += own
    return Description("SQLite\n" + "\n".join(parts), "database", fields=described)


def _json(paths: list[str], words: Words) -> Description:
    encoding = encoding_of(paths[0])
    text = Path(paths[0]).read_text(encoding)
    try:
        value, loader = json.loads(text), "json"
    except ValueError:
        value, loader = [json.loads(line) for line in text.splitlines() if line.strip()], "jsonl"
    if len(paths) > 1 and loader == "json" and _GATHERS.search(words.goal):
        each = [json.loads(Path(path).read_text(encoding)) for path in paths[:ROWS_READ]]
        are_lists = all(isinstance(one, list) for one in each)
        value, loader = ([item for one in each for item in one], "json_lists") if are_lists else (each, "json_files")
    leaves: dict[str, list[Any]] = defaultdict(list)
    _gather(value, "data", leaves)
    keys = list(leaves)[:MOST_FIELDS]
    lines = [f"- {where}: {field_of(where, leaves[where], words, 'None').told}" for where in keys]
    size = f"a list of {len(value)}" if isinstance(value, list) else "an object"
    return Description(f"{size}, with\n" + "\n".join(lines), loader, encoding)


def _gather(value: Any, where: str, leaves: dict[str, list[Any]]) -> None:
    index = "ijk"[min(2, len(re.findall(r"\[[ijk]\]", where)))]
    if isinstance(value, list):
        for item in value[:ROWS_READ]:
            _gather(item, f"{where}[{index}]", leaves)
    elif isinstance(value, dict):
        for key, item in value.items():
            _gather(item, f"{where}[{'key' if len(value) > MOST_FIELDS else shown(key)}]", leaves)
    else:
        leaves[where].append(value)


def _archive(paths: list[str], words: Words) -> Description:
    names = members(paths[0])
    loader = "zip" if paths[0].lower().endswith(".zip") else "tar"
    return Description("an archive, with files like\n" + "\n".join(sample_paths(names, words.own, 10)), loader)


def _log(paths: list[str], words: Words) -> Description:
    by_field = (_BY_FIELD.search(words.goal) or _BY_VALUE.search(words.goal)) and not _BY_LINE.search(words.goal)
    if by_field or _TO_A_TABLE.search(words.goal):
        import pandas as pd
        import tables

        with suppress(tables.TableError):
            frame = pd.concat([tables.read_log(path) for path in paths[:8]], ignore_index=True)
            about, described = _rows(frame, words)
            return Description(about, "log", columns=list(frame), fields=described)
    lines = [line for path in paths[:8] for line in text_of(path).splitlines()[:ROWS_READ] if line.strip()]
    if not lines:
        return Description("empty", "lines")
    unlike = list({re.sub(r"[\d.]+", "", line)[:40]: line for line in lines}.values())
    best = max(unlike, key=words.hits)
    others = {" ".join(re.findall(r"[A-Z][A-Za-z]{3,}", line)[:1]): line for line in unlike if line != best}
    about = "lines like\n" + "\n".join(line[:160] for line in [best, *list(others.values())[:2]])
    if _BY_FIELD.search(words.goal):
        fields = ", ".join(f"[{position}] {field[:24]}" for position, field in enumerate(best.split()[:16]))
        about += f"\nline.split() gives {fields}"
    return Description(about, "lines", encoding_of(paths[0]))


def _text(paths: list[str], words: Words) -> Description:
    text = text_of(paths[0]).replace("\r\n", "\n").strip()
    loader = "" if paths[0].lower().endswith((".pdf", ".docx")) or not text else "lines"
    passages = text if len(text) <= _PASSAGE else _passages(text, words)
    return Description(text if len(text) <= _WHOLE_TEXT else passages, loader, encoding_of(paths[0]), passages)


def _passages(text: str, words: Words) -> str:
    """The first line, then the lines that match best with their neighbours, in their order."""
    pieces = [piece for piece in re.split(rf"\n|(?<=[.!?]) (?=[^\n]{{{_PASSAGE}}})", text) if piece.strip()]
    hits = [words.hits(piece) for piece in pieces]
    best = [i for i in sorted(range(len(pieces)), key=lambda i: -hits[i])[:3] if hits[i] > max(hits) / 2]
    kept = sorted({0, *(j for i in best or [1] for j in (i - 1, i, i + 1, i + 2) if 0 <= j < len(pieces))})
    return "\n".join(("" if i - 1 in kept or not i else "...\n") + pieces[i][: _PASSAGE * 2] for i in kept)


_DESCRIBERS: dict[str, Callable[[list[str], Words], Description]] = {
    "table": _table,
    "database": _database,
    "json": _json,
    "archive": _archive,
    "log": _log,
}
