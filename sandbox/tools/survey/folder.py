"""The files of the folder: what kind each is, its text, and a telling sample of their names."""

import gzip
import html
import json
import logging
import os
import re
import sqlite3
import tarfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Set
from contextlib import closing
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path

_SKIPPED = {".git", ".hg", ".svn", ".venv", "venv", "node_modules", "__pycache__"}
_KINDS = {
    "table": ".csv .tsv .xlsx .xlsm .csv.gz .tsv.gz",
    "json": ".json .jsonl .ndjson",
    "database": ".db .sqlite .sqlite3",
    "archive": ".zip .tar .tgz .tar.gz .tar.bz2 .tar.xz",
    "log": ".log .log.gz .out",
    "code": ".py .js .ts .jsx .tsx .sh .c .h .cpp .go .rs .java .rb .php .sql .css .html makefile dockerfile",
    "config": ".ini .cfg .conf .toml .yaml .yml .env .properties .xml .gitignore requirements.txt",
    "document": ".pdf .docx",
}
_READ = 2_000_000
_SETTINGS_SIZE = 6000
_SERIES = 6
_SAMPLED = 11
_STRAY_NULS = 0.02  # up to this share, they are padding in a text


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
    if len(lines) >= 8 and any(_is_delimited(lines[2:], separator) for separator in "\t;,|"):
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


def encoding_of(path: str) -> str:
    return _encoding(_head(path))


def members(path: str) -> list[str]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return [name for name in archive.namelist() if not name.endswith("/")]
    with tarfile.open(path) as tar:
        return [member.name for member in tar if member.isfile()]


def connect(path: str) -> sqlite3.Connection:
    return sqlite3.connect(Path(path).resolve().as_uri() + "?mode=ro", uri=True)


def sample_paths(paths: list[str], words: set[str], limit: int = _SAMPLED) -> list[str]:
    """Some from each folder, file type and pattern of name, those that match the words first."""
    alike: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        pattern = re.sub(r"[^\W\d_]+", "a", re.sub(r"\d", "0", Path(path).stem))
        alike[os.path.dirname(path), Path(path).suffix][pattern].append(path)
    groups = [_in_turn([[*same[:1], *same[:0:-1]] for same in patterns.values()]) for patterns in alike.values()]
    groups.sort(key=lambda group: -sum(word in group[0].lower() for word in words))
    return sorted(_in_turn(groups)[:limit])


def _in_turn(groups: list[list[str]]) -> list[str]:
    return [path for row in zip_longest(*groups) for path in row if path]


def _extract(path: str) -> str:
    suffix, kind = Path(path).suffix.lower(), kind_of(path)
    if suffix == ".pdf":
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        return "\n".join(page.extract_text() for page in islice(PdfReader(path).pages, 40))
    if suffix in (".docx", ".xlsx", ".xlsm"):
        wanted = re.compile(r"word/document|xl/sharedStrings|xl/workbook\.xml|xl/worksheets/sheet\d\.xml")
        with zipfile.ZipFile(path) as package:
            xml = b"".join(package.open(name).read(_READ) for name in package.namelist() if wanted.match(name))
        text = re.sub(r"</(w:p|si|is|c)>", "\n", xml.decode(errors="replace"))
        text = re.sub(r'<sheet [^>]*?name="([^"]*)"[^>]*>', r"\1\n", text)
        return html.unescape(re.sub(r"<[^>]*>", "", text))
    if kind == "database":
        with closing(connect(path)) as database:
            return "\n".join(sql for (sql,) in database.execute("SELECT sql FROM sqlite_master") if sql)
    return "\n".join(members(path)) if kind == "archive" else _plain_text(path)


def _head(path: str) -> bytes:
    try:
        with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
            return bytes(file.read(_READ))
    except (OSError, EOFError):
        return b""


def _encoding(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    try:
        data.decode()
    except UnicodeDecodeError as error:
        if error.start < _READ - 4:
            return "cp1252"
    return "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8"


def _plain_text(path: str) -> str:
    data = _head(path)
    text = data.decode(_encoding(data), errors="replace")
    if text.count("\0") < len(text) * _STRAY_NULS:
        text = text.replace("\0", "")
    return "" if re.search("[\x00-\x08\x0e-\x1a]", text[:4000]) else text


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
