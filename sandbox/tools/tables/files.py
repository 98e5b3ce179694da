"""Getting at a table's bytes: in a plain file, a gzipped one, an archive, a document or a picture."""

import csv
import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

import documents

from .source import TableError

_MAX_MIB = 32  # Every cell is a Python object, and a command has 1 GiB.
_DOCUMENTS = {".pdf", ".docx", ".odt", ".pptx", *documents.PICTURE_SUFFIXES}


def plain_name(path: Path) -> str:
    return re.sub(r"(?i)\.gz$", "", path.name)


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def is_document(path: Path) -> bool:
    return path.suffix.lower() in _DOCUMENTS


def read_bytes(path: Path) -> bytes:
    if is_document(path):
        return _longest_table(path, path.stat().st_mtime_ns)
    try:
        with _opened(path) as file:
            data: bytes = file.read((_MAX_MIB << 20) + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError) as error:
        raise TableError(f"{path.name} is cut off or damaged ({error}).") from error
    if len(data) > _MAX_MIB << 20:
        raise TableError(f"{path.name} holds over {_MAX_MIB} MiB: use pandas.read_csv with chunksize=100000.")
    return data


@lru_cache(maxsize=8)  # OCR takes seconds
def _longest_table(path: Path, _modified: int) -> bytes:
    """As tab-separated text."""
    if not (found := documents.tables(path)):
        raise TableError(f"{path.name} is not a table, and has none inside: read its words with text_of.")
    text = io.StringIO()
    longest = max(found, key=len)
    csv.writer(text, "excel-tab").writerows(longest)
    return text.getvalue().encode("utf-8-sig")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A path may go on into an archive, as in export.zip/2024/sales.csv."""
    archive = next((parent for parent in path.parents if parent.is_file()), None)
    if archive is None:
        with gzip.open(path) if is_gzip(path) else path.open("rb") as file:
            yield file
    elif zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as opened, opened.open(str(path.relative_to(archive))) as member:
            yield member
    else:
        with tarfile.open(archive) as tar:
            found = (tar.extractfile(member) for member in tar if archive / member.name == path)
            if (inside := next(found, None)) is None:
                raise FileNotFoundError(path)
            yield inside
