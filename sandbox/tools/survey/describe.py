"""What the model needs to know of a file: columns and values, a schema, a listing, or the lines that match."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from survey.fields import MOST_FIELDS, ROWS_READ, Field, field_of, fields, shown, told
from survey.folder import connect, decoded_start, kind_of, members, notes_on, pages_of, sample_paths, text_of
from survey.groups import Group
from survey.passages import best_lines
from survey.relevance import Words

_TABLES, _FILES_READ = 6, 12
_FIRST: Sequence[str | None] = (None,)
_WHOLE_TEXT, _LINE, _CELL = 1200, 400, 12
_LINES_MATCHED, _PAGE_START = 12, 50


@dataclass(frozen=True)
class Description:
    about: str
    loader: str = ""  # how a script should open it
    encoding: str = "utf-8"
    lines: str = ""  # of a log, a few as they stand
    as_table: str = ""  # of JSON with a single list of records, what a query sees
    matches: list[int] = field(default_factory=list)  # of a text, the lines that match the task, best first
    size: int = 0  # in characters. Of a table, an estimate.
    columns: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)  # the columns that `about` tells of
    label: str = ""  # a further column, for the file that each row is from
    preamble: list[str] = field(default_factory=list)  # further columns, from the lines above each file's table
    sheets: list[str] = field(default_factory=list)
    sheet_columns: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)  # the columns that a note is about
    placeholders: list[str] = field(default_factory=list)  # of a Word template
    lists: list[str] = field(default_factory=list)  # of a Word file, by name
    table_headings: list[list[str]] = field(default_factory=list)  # likewise
    form_fields: dict[str, list[str]] = field(default_factory=dict)  # of a PDF, with what each can be set to
    outline: str = ""  # of a PDF, how each page begins
    problem: str = ""  # why it cannot be read


def describe(group: Group, words: Words, asks: bool, label: str) -> Description:
    try:
        if group.kind == "table":
            description = _table(group.paths, words, asks, label)
        else:
            description = _DESCRIBERS.get(group.kind, _text)(group.paths, words)
    except Exception as error:
        return Description("cannot be read", problem=str(error)[:300] or type(error).__name__)
    return replace(description, about=description.about[:3000])


def _table(paths: list[str], words: Words, asks: bool, label: str) -> Description:
    import pandas as pd
    import tables

    first = tables.read_table(paths[0])
    layout, read_paths = first.attrs["layout"], paths[:_FILES_READ]
    notes = notes_on(paths[0]) if kind_of(paths[0]) in ("document", "picture") else []

    def read(path: str, sheet: str | None) -> pd.DataFrame:
        frame = first if path == paths[0] and sheet in (None, layout.sheet) else tables.read_table(path, sheet)
        own = frame.attrs["layout"].notes if "layout" in frame.attrs else []
        notes.extend(f"{path}: {note}" for note in own if "pass sheet=" not in note)  # that is for a script's author
        return frame

    sheets = sorted(layout.sheets, key=lambda sheet: -words.hits(sheet))[:_TABLES] if len(layout.sheets) > 1 else []
    frames = {sheet: pd.concat([read(path, sheet) for path in read_paths]) for sheet in sheets or _FIRST}
    alike = len(frames) > 1 and len({tuple(frame) for frame in frames.values()}) == 1
    if alike and asks:
        # Given a table for each month, the model answers from one of them. This one has a column for the sheet.
        frames = {tables.ALL_SHEETS: pd.concat([tables.read_table(path, tables.ALL_SHEETS) for path in read_paths])}
    frames = {sheet: frame for sheet, frame in frames.items() if len(frame.columns) > 1 or len(frames) == 1} or frames
    is_stacked = len(paths) > 1 and len(frames) == 1
    label = label if is_stacked and label not in first else ""
    preamble = [key for key in layout.fields if is_stacked and words.spells(key) and key not in first]
    if is_stacked:
        frames = {sheet: tables.read_tables(read_paths, sheet, label=label, fields=preamble) for sheet in frames}
        # What holds for all the files is said once, and comes after what is amiss in some of them.
        (stacked,) = frames.values()
        notes = sorted(stacked.attrs["layout"].notes, key=lambda note: note in layout.notes)
        notes = [note for note in notes if "pass sheet=" not in note]
    above = [f"{key}: {value[:48]}" for key, value in layout.fields.items() if words.hits(key) and not is_stacked]
    parts, described = [], []
    for sheet, frame in frames.items():
        title = f"sheet {shown(sheet)}, " if sheet and sheet != tables.ALL_SHEETS else ""
        # Told of blanks in a table that it is to copy or change, the model drops their rows unasked.
        about, own = _rows(frame, words, "NULL" * asks)
        parts.append(title + about)
        described += own
    if len(paths) == 1 and (code := _code_in_name(paths[0], words, parts)):
        parts.append(f"Every row is of {code}, so that needs no condition.")
    return Description(
        "\n".join([*parts, *(f"Above the table it says {line}" for line in above[:_TABLES])]),
        "table",
        size=_CELL * sum(frame.size for frame in frames.values()),
        columns=[str(name) for frame in frames.values() for name in frame],
        fields=described,
        label=label,
        preamble=preamble,
        sheets=[*filter(None, frames)],
        sheet_columns={sheet: [*map(str, frame)] for sheet, frame in frames.items() if sheet},
        notes=list(dict.fromkeys(notes)),
        guessed=[one.name for one in described if any(f"Column {one.name!r}" in note for note in notes)],
    )


def _code_in_name(path: str, words: Words, shown: list[str]) -> str:
    """Asked for order PO77 in PO77_items.csv, the model looks for a column to pick that by, and takes any."""
    stem = Path(path).stem
    codes = [word for word in re.findall(r"[^\W_]+", stem) if not (word.isalpha() or word.isdigit())]
    unseen = (code for code in codes if code.casefold() not in " ".join(shown).casefold())
    return "" if words.spells(stem) else next(filter(words.spells, unseen), "")


def _rows(frame: Any, words: Words, blank: str = "") -> tuple[str, list[Field]]:
    columns = {str(name): frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame}
    described = fields(columns, words, blank)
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
    encoding = decoded_start(paths[0]).encoding
    text = Path(paths[0]).read_text(encoding)
    try:
        value, loader = json.loads(text), "json"
    except ValueError:
        value, loader = [json.loads(line) for line in text.splitlines() if line.strip()], "jsonl"
    if len(paths) > 1 and loader == "json":
        each = [json.loads(Path(path).read_text(encoding)) for path in paths[:ROWS_READ]]
        are_lists = all(isinstance(one, list) for one in each)
        value, loader = ([item for one in each for item in one], "json_lists") if are_lists else (each, "json_files")
    leaves: dict[str, list[Any]] = defaultdict(list)
    _gather(value, "data", leaves)
    keys = list(leaves)[:MOST_FIELDS]
    lines = [f"- {where}: {field_of(where, leaves[where], words, 'None').told}" for where in keys]
    size = f"a list of {len(value)}" if isinstance(value, list) else "an object"
    outline = f"{size}, with\n" + "\n".join(lines)
    lists = {where.partition("[i]")[0] for where in leaves if "[i]" in where}
    is_flat = len(lists) == 1 and not any("[j][" in where or "[key]" in where for where in leaves)
    as_table = _as_table(paths, words) if is_flat and loader != "json_files" else ""
    return Description(outline, loader, encoding, as_table=as_table)


def _as_table(paths: list[str], words: Words) -> str:
    import tables

    try:
        frame = tables.read_tables(paths[:_FILES_READ])
    except tables.TableError:
        return ""
    return _rows(frame.map(lambda cell: str(cell) if isinstance(cell, list) else cell), words)[0]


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
    loader = "zip" if paths[0].lower().endswith(".zip") else "tar"
    return Description("an archive, with files like\n" + "\n".join(sample_paths(members(paths[0]), 10)), loader)


def _log(paths: list[str], words: Words) -> Description:
    """As lines for a script and, where its format is known, as a table for a query."""
    import pandas as pd
    import tables

    lines = [line for path in paths[:8] for line in text_of(path).splitlines()[:ROWS_READ] if line.strip()]
    if not lines:
        return Description("empty", "lines", lines="empty")
    unlike = list({re.sub(r"[\d.]+", "", line)[:40]: line for line in lines}.values())
    best = max(unlike, key=words.hits)
    others = {" ".join(re.findall(r"[A-Z][A-Za-z]{3,}", line)[:1]): line for line in unlike if line != best}
    sample = "lines like\n" + "\n".join(line[:160] for line in [best, *list(others.values())[:2]])
    with suppress(tables.TableError):
        frame = pd.concat([tables.read_log(path) for path in paths[:8]], ignore_index=True)
        about, described = _rows(frame, words)
        return Description(
            about, "log", decoded_start(paths[0]).encoding, sample, columns=list(frame), fields=described
        )
    return Description(sample, "lines", decoded_start(paths[0]).encoding, sample)


def _text(paths: list[str], words: Words) -> Description:
    """All of a short text. Of a long one, its start and the lines that match the task, with their neighbours."""
    text = "\n".join(page for _, page in pages_of(paths[0], strict=True)).replace("\r\n", "\n")
    lines, matches = text.split("\n"), best_lines(text, words, _LINES_MATCHED)
    kept = sorted({0, 1, *(near for at in matches[:3] for near in (at - 1, at, at + 1))} & set(range(len(lines))))
    excerpt = "\n".join("...\n" * (at > 0 and at - 1 not in kept) + lines[at][:_LINE] for at in kept)
    about = text.strip() if len(text) <= _WHOLE_TEXT else excerpt
    if kind_of(paths[0]) in ("document", "picture"):
        return _document(paths[0], Description(about, "document", size=len(text), notes=notes_on(paths[0])))
    decoded = decoded_start(paths[0])
    notes = [f"{paths[0]}: {decoded.note}"] * bool(decoded.note)
    return Description(about, "lines", decoded.encoding, matches=matches, size=len(text), notes=notes)


def _document(path: str, description: Description) -> Description:
    if path.lower().endswith(".docx"):
        import word

        lists, tables = word.lists(path)[:MOST_FIELDS], word.table_headings(path)[:_TABLES]
        return replace(description, placeholders=word.placeholders(path), lists=lists, table_headings=tables)
    if path.lower().endswith(".pdf"):
        import pdfs

        found = pdfs.fields(path)[:MOST_FIELDS]
        labels = [one.label for one in found]
        form = {one.label if one.label and labels.count(one.label) == 1 else one.name: one.options for one in found}
        starts = (f"{label}: {' '.join(text.split())[:_PAGE_START]}" for label, text in pages_of(path))
        return replace(description, form_fields=form, outline="\n".join(starts))
    return description


def _opaque(paths: list[str], words: Words) -> Description:
    return Description("not text")


_DESCRIBERS: dict[str, Callable[[list[str], Words], Description]] = {
    "database": _database,
    "json": _json,
    "archive": _archive,
    "log": _log,
    "picture": _opaque,
    "other": _opaque,
}
