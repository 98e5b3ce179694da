"""Finding the user's documents, and reading their passages."""

import math
import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from offline_agent.decoding import NotTextError, decode
from offline_agent.errors import UserError
from offline_agent.memory.parsing import DOCUMENTS, LONGEST_WAIT, PICTURES, Parser, open_parser
from offline_agent.memory.passages import passages
from offline_agent.sandbox import Kind
from offline_agent.units import MIB, format_size

MAX_FILE, MAX_TEXT = 100 * MIB, 5 * MIB
_BATCH_BYTES, _BATCH_FILES = 16 * MIB, 200
_PROSE = {"", ".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", *DOCUMENTS, *PICTURES}
_NOT_DOCUMENTS = {"node_modules", "__pycache__", "site-packages"}


@dataclass(frozen=True)
class Contents:
    path: Path
    passages: dict[str, str] = field(default_factory=dict)
    """The text of each, and the label of the first page that has it."""
    notes: Sequence[str] = ()
    fault: str = ""
    """Why it could not be read, to go after the file's name."""
    was_tried: bool = True
    """False when the fault is the sandbox's, and says nothing about the file."""


class _UnreadableError(Exception):
    """The message is the fault."""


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


def needs_parsing(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENTS | PICTURES


def read_all(paths: Sequence[Path], sandbox: Kind, *, ocr: bool, seconds: float = math.inf) -> Iterator[Contents]:
    """Plain text first, which needs no sandbox, and pictures last. Those that there is no time for are left out."""
    deadline = time.monotonic() + seconds
    for path in paths:
        if not needs_parsing(path) and time.monotonic() < deadline:
            yield _plain(path)
    waiting = deque(
        path for kind in (DOCUMENTS, PICTURES if ocr else ()) for path in paths if path.suffix.lower() in kind
    )
    if not waiting or time.monotonic() >= deadline:
        return
    with ExitStack() as stack:
        try:
            parser = stack.enter_context(open_parser(sandbox, ocr=ocr))
        except UserError as error:
            fault = f"it is read only in a sandbox. {str(error).removesuffix('.')}"
            yield from (Contents(path, fault=fault, was_tried=False) for path in waiting)
        else:
            yield from _parsed(waiting, parser, deadline)


def _plain(path: Path) -> Contents:
    try:
        return _contents(path, [("", decode(_read(path, MAX_TEXT)).text)])
    except _UnreadableError as error:
        return Contents(path, fault=str(error))
    except NotTextError:
        return Contents(path, fault="it is neither text nor a document that can be read")


def _parsed(waiting: deque[Path], parser: Parser, deadline: float) -> Iterator[Contents]:
    batch: list[tuple[Path, bytes]] = []
    while (waiting or batch) and (left := deadline - time.monotonic()) > 0:
        while waiting and len(batch) < _BATCH_FILES and sum(len(data) for _, data in batch) < _BATCH_BYTES:
            path = waiting.popleft()
            try:
                batch.append((path, _read(path, MAX_FILE)))
            except _UnreadableError as error:
                yield Contents(path, fault=str(error))
        files = [(path.suffix.lower(), data) for path, data in batch]
        for parsed in parser.parse(files, min(left, LONGEST_WAIT)) if files else ():
            path, _ = batch.pop(0)
            yield (
                Contents(path, fault=f"it {parsed.fault}")
                if parsed.fault
                else _contents(path, parsed.pages, parsed.notes)
            )


def _contents(path: Path, pages: Sequence[tuple[str, str]], notes: Sequence[str] = ()) -> Contents:
    suffix = path.suffix.lower()
    title = (path.stem if suffix in _PROSE else path.name).encode(errors="replace").decode()
    found: dict[str, str] = {}
    for label, text in pages:
        for passage in passages(text, prose=suffix in _PROSE, title=title):
            found.setdefault(passage, label)
    # Most pictures are expected to have none.
    return Contents(path, found, notes if found else ["No text was found in it."] * (suffix in DOCUMENTS))


def _read(path: Path, limit: int) -> bytes:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise _UnreadableError("it is not a regular file")
            if status.st_size > limit:
                raise _UnreadableError(f"it is larger than {format_size(limit)}")
            return file.read(limit)
    except OSError as error:
        raise _UnreadableError(_why(error)) from error


def _why(error: OSError) -> str:
    return f"it cannot be read ({error.strerror})"
