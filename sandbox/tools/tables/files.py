"""Getting at a table's bytes: in a plain file, a gzipped one, or an archive."""

import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .source import TableError

_MAX_MIB = 32  # Every cell is a Python object, and a command has 1 GiB.


def plain_name(path: Path) -> str:
    return re.sub(r"(?i)\.gz$", "", path.name)


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def read_bytes(path: Path) -> bytes:
    try:
        with _opened(path) as file:
            data: bytes = file.read((_MAX_MIB << 20) + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError) as error:
        raise TableError(f"{path.name} is cut off or damaged ({error}).") from error
    if len(data) > _MAX_MIB << 20:
        raise TableError(f"{path.name} holds over {_MAX_MIB} MiB: use pandas.read_csv with chunksize=100000.")
    return data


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
