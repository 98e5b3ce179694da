"""What the model needs to know of a file: columns and values, a schema, a listing, or the lines that match."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from survey.folder import connect, encoding_of, members, sample_paths, text_of
from survey.relevance import Group, Words

_COLUMNS, _CATEGORIES, _EXAMPLES, _TABLES = 24, 8, 2, 6
_ROWS_READ = 5000
_BY_FIELD = re.compile(r"\b(?:which|who|most|per|each|average|unique|distinct|different|total|slowest|status)\b", re.I)
_BY_VALUE = re.compile(
    r"\b(?:[1-5](?:\d\d|xx)s?|between|before|after|longer|slower|over|busiest|top|first|last|by \w+|\w+est)\b", re.I
)
_BY_LINE = re.compile(
    r"(?<!per )(?<!one )(?<!each )\blines?\b|\b(?:delete|remove|redact|mask|replace|merge|split)\b", re.I
)
_BY_TIME = re.compile(r"\b(?:latest|newest|recent\w*|earliest|oldest|last|running|cumulative)\b", re.I)
_QUESTION = re.compile(r"^(?:how|what|which|who|when|tell me)\b|^[^.]*\?$", re.I)
_FIRST: Sequence[str | None] = (None,)
_WHOLE_TEXT, _PASSAGE = 1200, 300


@dataclass(frozen=True)
class Description:
    about: str
    loader: str = ""  # how a script should open it
    encoding: str = "utf-8"
    passages: str = ""  # of a text, only what matches the goal
    columns: list[str] = field(default_factory=list)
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
    frames = {sheet: pd.concat([read(path, sheet) for path in paths[:12]]) for sheet in sheets or _FIRST}
    alike = len(frames) > 1 and len({tuple(frame) for frame in frames.values()}) == 1
    if alike and not any(map(words.hits, layout.sheets)) and _QUESTION.search(words.goal):
        # Given a table for each month, the model answers from one of them.
        frames = {tables.ALL_SHEETS: pd.concat([tables.read_table(path, tables.ALL_SHEETS) for path in paths[:12]])}
    frames = {sheet: frame for sheet, frame in frames.items() if len(frame.columns) > 1 or len(frames) == 1} or frames
    parts = []
    for sheet, frame in frames.items():
        title = f"sheet {_shown(sheet)}, " if sheet and sheet != tables.ALL_SHEETS else ""
        parts.append(f"{title}{_rows(frame, words)}")
    names = [str(name) for frame in frames.values() for name in frame]
    return Description("\n".join(parts), "table", columns=names, sheets=[*filter(None, frames)], notes=layout.notes)


def _rows(frame: Any, words: Words) -> str:
    columns = {str(name): frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame}
    return f"{len(frame)} rows, with the columns\n{_columns(columns, words)}"


def _database(paths: list[str], words: Words) -> Description:
    parts = []
    with closing(connect(paths[0])) as database:
        query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite_%'"
        names = sorted((name for (name,) in database.execute(query)), key=lambda name: -words.hits(name))
        for name in names[:_TABLES]:
            quoted = name.replace('"', '""')
            cursor = database.execute(f'SELECT * FROM "{quoted}" LIMIT {_ROWS_READ}')
            rows = cursor.fetchall()
            columns = {column[0]: [row[i] for row in rows] for i, column in enumerate(cursor.description)}
            parts.append(f"table {name}\n{_columns(columns, words, missing='NULL')}")
    return Description("SQLite\n" + "\n".join(parts), "database")


def _json(paths: list[str], words: Words) -> Description:
    encoding = encoding_of(paths[0])
    text = Path(paths[0]).read_text(encoding)
    try:
        value, loader = json.loads(text), "json"
    except ValueError:
        value, loader = [json.loads(line) for line in text.splitlines() if line.strip()], "jsonl"
    leaves: dict[str, list[Any]] = defaultdict(list)
    _gather(value, "data", leaves)
    lines = [f"- {where}: {_values(values, words, 'None')}" for where, values in list(leaves.items())[:_COLUMNS]]
    size = f"a list of {len(value)}" if isinstance(value, list) else "an object"
    return Description(f"{size}, with\n" + "\n".join(lines), loader, encoding)


def _gather(value: Any, where: str, leaves: dict[str, list[Any]]) -> None:
    index = "ijk"[min(2, len(re.findall(r"\[[ijk]\]", where)))]
    if isinstance(value, list):
        for item in value[:_ROWS_READ]:
            _gather(item, f"{where}[{index}]", leaves)
    elif isinstance(value, dict):
        for key, item in value.items():
            _gather(item, f"{where}[{'key' if len(value) > _COLUMNS else _shown(key)}]", leaves)
    else:
        leaves[where].append(value)


def _archive(paths: list[str], words: Words) -> Description:
    names = members(paths[0])
    loader = "zip" if paths[0].lower().endswith(".zip") else "tar"
    return Description("an archive, with files like\n" + "\n".join(sample_paths(names, words.own, 10)), loader)


def _log(paths: list[str], words: Words) -> Description:
    if (_BY_FIELD.search(words.goal) or _BY_VALUE.search(words.goal)) and not _BY_LINE.search(words.goal):
        import pandas as pd
        import tables

        with suppress(tables.TableError):
            frame = pd.concat([tables.read_log(path) for path in paths[:8]], ignore_index=True)
            return Description(_rows(frame, words), "log", columns=list(frame))
    lines = [line for path in paths[:8] for line in text_of(path).splitlines()[:_ROWS_READ] if line.strip()]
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


def _columns(columns: dict[str, list[Any]], words: Words, missing: str = "NaN") -> str:
    wanted = set(sorted(columns, key=lambda name: -words.hits(name))[:_COLUMNS])
    return "\n".join(
        f"- {_shown(name)}: {_values(columns[name], words, missing)}" for name in columns if name in wanted
    )


def _values(values: Sequence[Any], words: Words, missing: str) -> str:
    present = [value for value in values if value is not None]
    gaps = f", or {missing}" * (len(present) < len(values))
    if not present:
        return "empty"
    kind: Any = Counter(map(type, present)).most_common(1)[0][0]
    if kind is not str:
        same = [value for value in present if type(value) is kind]
        name = "datetime" if hasattr(same[0], "year") else kind.__name__
        span = f"{_shown(min(same))} to {_shown(max(same))}" if name == "datetime" else f"like {_shown(same[0])}"
        shuffled = name == "datetime" and _BY_TIME.search(words.goal) and same != sorted(same)
        return f"{name}, {span}{gaps}{', not sorted' * bool(shuffled)}"
    counts = Counter(present)
    if len(counts) <= _CATEGORIES and len(counts) < len(present):
        return f"one of {_listed(counts)}{gaps}"
    matching = sorted(list(counts)[:_ROWS_READ], key=lambda value: -words.hits(str(value)))
    count = max(_EXAMPLES, sum(bool(words.hits(str(value))) for value in matching[:3]))
    return f"text like {_listed(matching[:count])}{gaps}"


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(map(_shown, values))


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value if len(value) <= 48 else value[:48] + "...", ensure_ascii=False)
    return str(round(value, 4) if isinstance(value, float) else value).removesuffix(" 00:00:00")[:48]


_DESCRIBERS: dict[str, Callable[[list[str], Words], Description]] = {
    "table": _table,
    "database": _database,
    "json": _json,
    "archive": _archive,
    "log": _log,
}
