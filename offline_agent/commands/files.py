"""The commands on single files. They act on the private copy while nothing runs in the sandbox."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from offline_agent.commands.base import Bench, Command, Observation
from offline_agent.commands.text import RefusedError, TextFile
from offline_agent.units import MIB, format_size
from offline_agent.workspace import OutsideWorkspace

_MAX_TEXT = 32 * MIB
_MAX_OUTPUT = 64_000
_MAX_LISTED = 200


class FileCommand(Command):
    path: str = Field(min_length=1)

    def run(self, bench: Bench) -> Observation:
        try:
            return Observation(True, self._act(bench.workspace.resolve(self.path), bench.encoding))
        except OutsideWorkspace:
            problem = "It is outside the folder."
        except OSError as error:
            problem = f"{error.strerror}."
        except (RefusedError, ValueError) as error:
            problem = str(error)
        return Observation(False, f"{self.path}: {problem}")

    def _act(self, target: Path, encoding: str | None) -> str:
        raise NotImplementedError


class ReadFile(FileCommand):
    """show text"""

    name = "read_file"
    from_line: int = Field(default=1, ge=1)

    def _act(self, target: Path, encoding: str | None) -> str:
        text = "\n".join(read_text(target, encoding).text.split("\n")[self.from_line - 1 :])
        return (
            text if len(text) <= _MAX_OUTPUT else f"{text[:_MAX_OUTPUT]}\n[{len(text) - _MAX_OUTPUT} more characters]"
        )


class WriteFile(FileCommand):
    """save a whole file"""

    name, body = "write_file", "content"
    content: str

    def _act(self, target: Path, encoding: str | None) -> str:
        existing = None
        if target.exists():
            _require_regular(target)
            with suppress(RefusedError):
                existing = read_text(target, encoding)
        data = existing.rewritten(self.content) if existing else self.content.encode()
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return ""


class EditFile(FileCommand):
    """replace text"""

    name = "edit_file"
    old: str = Field(min_length=1)
    new: str

    def _act(self, target: Path, encoding: str | None) -> str:
        target.write_bytes(read_text(target, encoding).replaced(self.old, self.new))
        return ""


class ListFiles(FileCommand):
    """list a folder"""

    name = "list_files"
    path: str = Field(default=".", min_length=1)

    def _act(self, target: Path, encoding: str | None) -> str:
        with os.scandir(target) as entries:
            names = sorted(entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries)
        more = [f"[{len(names) - _MAX_LISTED} more]"] * (len(names) > _MAX_LISTED)
        return "\n".join(names[:_MAX_LISTED] + more)


def read_text(target: Path, encoding: str | None = None) -> TextFile:
    if target.stat().st_size > _MAX_TEXT:
        raise RefusedError(f"It is larger than {format_size(_MAX_TEXT)}. Use python.")
    _require_regular(target)
    return TextFile.decode(target.read_bytes(), encoding)


def _require_regular(target: Path) -> None:
    # Opening a pipe that a command left behind would never return.
    if not target.is_file():
        raise RefusedError("It is not a file.")
