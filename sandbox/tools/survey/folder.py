"""The files of the folder: what kind each is, its text, and a telling sample of their names."""

import gzip
import json
import os
import re
import sqlite3
import tarfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Set
from contextlib import closing
from functools import cache
from itertools import zip_longest
from pathlib import Path

import documents
from decoding import Decoded, decode

_SKIPPED = {".git", ".hg", ".svn", ".venv", "venv", "node_modules", "__pycache__"}
_KINDS = {
    "table": ".csv .tsv .xlsx .xlsm .xls .ods .csv.gz .tsv.gz",
    "json": ".json .jsonl .ndjson",
    "database": ".db .sqlite .sqlite3",
    "archive": ".zip .tar .tgz .tar.gz .tar.bz2 .tar.xz",
    "log": ".log .log.gz .out",
    "code": ".py .js .ts .jsx .tsx .sh .c .h .cpp .go .rs .java .rb .php .sql .css .html makefile dockerfile",
    "config": ".ini .cfg .conf .toml .yaml .yml .env .properties .xml .gitignore requirements.txt",
    "document": ".pdf .docx .pptx .odt .rtf .eml .mbox",
    "picture": ".jpg .jpeg .png .gif .bmp .webp .heic .heif .tif .tiff",
}
_READ = 2_000_000
_SETTINGS_SIZE = 6000
_SERIES = 6
_SAMPLED = 11
_PAGES_SKIMMED, _ROWS_SKIMMED = 40, 5000


def walk(hidden: Set[str] = _SKIPPED) -> list[str]:
    paths = []
    for folder, folders, names in os.walk("."):
        folders[:] = sorted(set(folders) - hidden)
        paths += [os.path.normpath(os.path.join(folder, name)) for name in sorted(names)]
    return [path for path in paths if os.path.isfile(path)]


@cache
def kind_of(path: str) -> str:
    name = re.sub(r"(?<=\.log)\.\d+", "", path.lower())
    kind = next((kind for kind, endings in _KINDS.items() if name.endswith(tuple(endings.split()))), None)
    if kind == "json" and _is_settings(path):
        return "config"
    if kind:
        return kind
    text = _plain_text(path)
    if not text:
        return "other"
    lines = [line for line in text[:8000].splitlines()[:-1] if line.strip()]
    rows = lines[len(lines) // 2 :]  # an instrument writes its settings above the table
    if len(lines) >= 8 and any(_is_delimited(rows, separator) for separator in "\t;,|"):
        return "table"
    dated = sum(bool(re.search(r"\d\d:\d\d:\d\d", line[:60])) for line in lines)
    return "log" if dated >= max(8, len(lines) / 2) else "text"


@cache
def text_of(path: str) -> str:
    """The words in a file, of whatever kind. One that cannot be parsed has none."""
    try:
        return _extract(path)
    except Exception:
        return ""


def decoded_start(path: str) -> Decoded:
    return decode(_head(path))


def pages_of(path: str, *, strict: bool = False) -> list[tuple[str, str]]:
    """The label and the text of each page, scans included. Unless `strict`, a file that cannot be read has none."""
    if kind_of(path) not in ("document", "picture"):
        return [("", text_of(path))]
    try:
        return [(page.label, page.text) for page in document_at(path).pages]
    except documents.DocumentError:
        if strict:
            raise
        return []


def notes_on(document: str) -> list[str]:
    return [f"{document}: {note}" for note in document_at(document).notes]


@cache
def document_at(path: str) -> documents.Document:
    return documents.read(path)


def members(path: str) -> list[str]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return [name for name in archive.namelist() if not name.endswith("/")]
    with tarfile.open(path) as tar:
        return [member.name for member in tar if member.isfile()]


def connect(path: str) -> sqlite3.Connection:
    return sqlite3.connect(Path(path).resolve().as_uri() + "?mode=ro", uri=True)


def sample_paths(paths: list[str], limit: int = _SAMPLED) -> list[str]:
    """Some from each folder, file type and pattern of name."""
    alike: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        pattern = re.sub(r"[^\W\d_]+", "a", re.sub(r"\d", "0", Path(path).stem))
        alike[os.path.dirname(path), Path(path).suffix][pattern].append(path)
    groups = [_in_turn([[*same[:1], *same[:0:-1]] for same in patterns.values()]) for patterns in alike.values()]
    return sorted(_in_turn(groups)[:limit])


def _in_turn(groups: list[list[str]]) -> list[str]:
    return [path for row in zip_longest(*groups) for path in row if path]


def _extract(path: str) -> str:
    suffix, kind = Path(path).suffix.lower(), kind_of(path)
    if kind == "document":
        # Without OCR, since hundreds of files may be skimmed for a word.
        return "\n".join(page.text for page in documents.read(path, ocr=False, max_pages=_PAGES_SKIMMED).pages)
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        from python_calamine import CalamineWorkbook
        from writing.display import displayed

        book = CalamineWorkbook.from_path(path)
        rows = (row for name in book.sheet_names for row in book.get_sheet_by_name(name).to_python(nrows=_ROWS_SKIMMED))
        return "\n".join([*book.sheet_names, *(" | ".join(map(displayed, row)) for row in rows)])
    if kind == "database":
        with closing(connect(path)) as database:
            return "\n".join(sql for (sql,) in database.execute("SELECT sql FROM sqlite_master") if sql)
    if kind == "archive":
        return "\n".join(members(path))
    return "" if kind == "picture" else _plain_text(path)


def _head(path: str) -> bytes:
    try:
        with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
            return bytes(file.read(_READ) + file.readline(_READ))  # not cut inside a character
    except (OSError, EOFError):
        return b""


def _plain_text(path: str) -> str:
    decoded = decoded_start(path)
    return decoded.text.replace("\0", "") if decoded.is_text else ""


def _is_delimited(lines: list[str], separator: str) -> bool:
    counts = {line.count(separator) for line in lines}
    return len(counts) == 1 and counts != {0} and (separator != "," or ", " not in lines[0])


@cache
def _series(folder: str) -> Counter[str]:
    return Counter(map(_unnumbered, os.listdir(folder or ".")))


def _unnumbered(path: str) -> str:
    return re.sub(r"\d+", "0", os.path.basename(path))


def _is_settings(path: str) -> bool:
    """A small JSON object that holds no list of records, and is not one record of a numbered series."""
    if os.path.getsize(path) > _SETTINGS_SIZE or _series(os.path.dirname(path))[_unnumbered(path)] >= _SERIES:
        return False
    try:
        value = json.loads(_plain_text(path))
    except ValueError:
        return path.lower().endswith(".json") and "}\n{" not in _plain_text(path)
    lists = [item for item in value.values() if isinstance(item, list)] if isinstance(value, dict) else [value]
    return not any(isinstance(items, list) and len(items) > 2 and isinstance(items[0], dict) for items in lists)
