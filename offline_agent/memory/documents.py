"""Finding the user's documents, and reading their passages."""

import codecs
import os
import re
import stat
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from offline_agent.memory.passages import passages
from offline_agent.units import GIB, MIB, format_size

MAX_FILE, MAX_TEXT = 100 * MIB, 5 * MIB
_PARSER_MEMORY, _PARSER_SECONDS = GIB, 60
_PARSED = {".pdf": "pdf", ".docx": "docx", ".html": "html", ".htm": "html", ".xhtml": "html"}
_PROSE = {"", ".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", *_PARSED}
_NOT_DOCUMENTS = {"node_modules", "__pycache__", "site-packages"}
# UTF-32 comes first, because its mark starts like that of UTF-16.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


class UnreadableError(Exception):
    """The message says why, after the file's name."""


def is_document(path: str) -> bool:
    """Not what is hidden, which is where keys and `.env` files lie, nor what a tool has installed."""
    return not any(name.startswith((".", "~$")) or name in _NOT_DOCUMENTS for name in path.split("/"))


def walk(root: Path, unreadable: Callable[[Path, str], None]) -> Iterator[Path]:
    """Links are left out, since they can lead anywhere."""
    if not root.is_dir():
        yield root
        return
    for parent, folders, names in os.walk(root, onerror=lambda error: unreadable(Path(error.filename), _why(error))):
        folders[:] = sorted(filter(is_document, folders))
        paths = (Path(parent, name) for name in sorted(filter(is_document, names)))
        yield from (path for path in paths if not path.is_symlink())


def read_passages(path: Path, seconds: float = _PARSER_SECONDS) -> list[str]:
    suffix = path.suffix.lower()
    kind = _PARSED.get(suffix)
    data = _read(path, MAX_FILE if kind else MAX_TEXT)
    if kind == "html":
        declared = re.search(rb"charset=[\"']?([\w-]+)", data[:2048])
        data = decode(data, declared[1].decode() if declared else "cp1252").encode()
    text = _parse(kind, data, seconds) if kind else decode(data)
    if kind in ("pdf", "docx") and not text.strip():
        raise UnreadableError("it has no text, and may be a scan: run OCR on it")
    title = path.stem if suffix in _PROSE else path.name
    return passages(text, prose=suffix in _PROSE, title=title.encode(errors="replace").decode())


def decode(data: bytes, legacy: str = "cp1252") -> str:
    marked = next((encoding for marks, encoding in _MARKS if data.startswith(marks)), None)
    for encoding in [marked] if marked else ["utf-8-sig", legacy, "latin-1"]:
        with suppress(ValueError, LookupError):
            text = data.decode(encoding)
            if len(re.findall(r"[\x00-\x08\x0e-\x19]", text[:4096])) <= len(text[:4096]) / 100:
                return text
    raise UnreadableError("it is not text, HTML, PDF or docx")


def _read(path: Path, limit: int) -> bytes:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("it is not a regular file")
            if status.st_size > limit:
                raise UnreadableError(f"it is larger than {format_size(limit)}")
            return file.read(limit)
    except OSError as error:
        raise UnreadableError(_why(error)) from error


def _parse(kind: str, data: bytes, seconds: float) -> str:
    caps = map(str, (_PARSER_MEMORY, _PARSER_SECONDS, MAX_TEXT))
    argv = [sys.executable, "-P", str(Path(__file__).with_name("extract.py")), kind, *caps]
    try:
        done = subprocess.run(argv, input=data, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"reading it takes more than {seconds:.0f} s") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnreadableError(said or "reading it takes too much time or memory")
    return done.stdout.decode()


def _why(error: OSError) -> str:
    return f"it cannot be read ({error.strerror})"
