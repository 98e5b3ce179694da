"""Files as the page shows them. Only plain text is read here: the sandbox parses the rest, with preview.py."""

import hashlib
import json
import os
import stat
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offline_agent.decoding import NotTextError, decode
from offline_agent.errors import UserError
from offline_agent.folders import mountable_dir
from offline_agent.sandbox import SandboxSpec, open_sandbox
from offline_agent.sandbox.contract import AGENT_TOOLS
from offline_agent.units import MIB, format_size
from offline_agent.web.paging import page_of
from offline_agent.web.recent import Recent

_MAX_SIZE, _MAX_TEXT, _SECONDS = 64 * MIB, 8 * MIB, 60
PAGE, _LONGEST_LINE = 100, 2000
# HTML and SVG are missing on purpose: they are shown as their text.
_ENDINGS = {
    "table": "csv tsv",
    "workbook": "xlsx xlsm xltx xls ods",
    "document": "docx docm dotx pptx odt odp rtf eml",
    "pdf": "pdf",
    "picture": "png jpg jpeg gif bmp tif tiff webp heic heif avif",
}
_KINDS = {ending: kind for kind, endings in _ENDINGS.items() for ending in endings.split()}


@dataclass(frozen=True)
class PreviewSource:
    name: str
    size: int
    identity: str  # the same only for the same bytes
    read: Callable[[], bytes]


@dataclass(frozen=True)
class _Read:
    head: dict[str, Any]
    lines: list[str]  # each is JSON


def source_at(path: Path) -> PreviewSource:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UserError(f"{path.name} is not an ordinary file, so there is nothing to show.")
    identity = hashlib.sha256(os.fsencode(f"{path} {status.st_size} {status.st_ctime_ns}")).hexdigest()
    return PreviewSource(path.name, status.st_size, identity, path.read_bytes)


class Previews:
    def __init__(self, sandbox: SandboxSpec) -> None:
        self._sandbox = sandbox
        self._recent: Recent[_Read] = Recent(6)

    def page(self, source: PreviewSource, sheet: int, page: int) -> dict[str, Any]:
        found = self._read(source, sheet, page)
        return page_of(found.lines, page, PAGE, json.loads) | found.head

    def page_with_row(self, source: PreviewSource, sheet: int, number: float) -> int:
        """A sheet may skip rows, so a row's number does not tell its page."""
        lines = self._read(source, sheet, 0).lines
        return max(0, min(bisect_left(lines, number, key=lambda line: json.loads(line)[0]), len(lines) - 1)) // PAGE

    def _read(self, source: PreviewSource, sheet: int, page: int) -> _Read:
        ending = source.name.rpartition(".")[2].lower()
        kind = _KINDS.get(ending, "text")
        if not source.size or source.size > (limit := _MAX_TEXT if kind == "text" else _MAX_SIZE):
            return _Read(_unshown(f"It is larger than {format_size(limit)}" if source.size else "It is empty"), [])
        part = page if kind == "pdf" else sheet

        def read() -> _Read:
            return _text(source.read()) if kind == "text" else self._in_sandbox(source.read(), kind, ending, part)

        return self._recent.get((source.identity, ending, part), read)

    def _in_sandbox(self, data: bytes, kind: str, ending: str, part: int) -> _Read:
        argv = ["python", f"{AGENT_TOOLS}/preview.py", kind, ending, str(part)]
        # In the home folder, which every Docker can mount.
        with mountable_dir() as empty, open_sandbox(self._sandbox, empty) as sandbox:
            outcome = sandbox.run(argv, stdin=data, timeout=_SECONDS, max_output=4 * _MAX_SIZE)
        if outcome.exit_code:
            why = f"met the sandbox's {outcome.limit} limit" if outcome.limit else "failed"
            raise UserError(f"Reading this file {why}: open it in its own program.")
        first, *lines = outcome.stdout.split("\n")
        head = json.loads(first)
        return _Read(_unshown(f"It does not open ({head['problem']})") if "problem" in head else head, lines)


def _text(data: bytes) -> _Read:
    try:
        lines = decode(data).text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    except NotTextError:
        return _Read(_unshown("It is not text, a table, a document or a picture"), [])
    return _Read({"kind": "text"}, [json.dumps(clipped(line)) for line in lines])


def clipped(text: str, longest: int = _LONGEST_LINE) -> str:
    return text if len(text) <= longest else f"{text[:longest]} [{len(text) - longest:,} more characters]"


def _unshown(why: str) -> dict[str, Any]:
    return {"kind": "none", "why": f"{why}."}
