"""manifest.json: what a bundle holds, and what it needs of a machine."""

import dataclasses
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from offline_agent.bundle.target import Target
from offline_agent.errors import UserError
from offline_agent.units import MIB

VERSION = 1
MANIFEST, UNFINISHED = "manifest.json", "UNFINISHED"
WHEELS, MODELS, IMAGE, BWRAP = "wheels/", "models/", "sandbox/image.tar.gz", "sandbox/bwrap"


@dataclass(frozen=True)
class Item:
    path: str
    size: int
    sha256: str
    parts: tuple["Item", ...] = ()
    """The files that stand in its place, when it is split."""

    @property
    def stored(self) -> tuple["Item", ...]:
        return self.parts or (self,)

    def chunks(self, bundle: Path) -> Iterator[bytes]:
        for part in self.stored:
            with (bundle / part.path).open("rb") as file:
                while chunk := file.read(MIB):
                    yield chunk

    def is_at(self, path: Path) -> bool:
        return path.is_file() and path.stat().st_size == self.size and sha256(path) == self.sha256


@dataclass(frozen=True)
class Needs:
    system_version: str
    """The oldest glibc, or the oldest macOS."""
    libstdcxx: str | None
    """The GLIBCXX symbol version."""
    processor_features: tuple[str, ...]
    program_size: int
    """Bytes, once installed."""
    tools_size: int
    """Likewise for bubblewrap's Python tools."""


@dataclass(frozen=True)
class Manifest:
    release: str
    target: Target
    needs: Needs
    program: tuple[str, ...]
    """The wheels to install. The other wheels are bubblewrap's Python tools."""
    models: dict[str, str]
    """Each model's name, and its first file."""
    sandboxes: tuple[str, ...]
    files: tuple[Item, ...]

    def under(self, prefix: str) -> list[Item]:
        return [item for item in self.files if item.path.startswith(prefix)]

    def stored(self) -> list[Item]:
        return [part for item in self.files for part in item.stored]

    def to_json(self) -> str:
        return json.dumps({"version": VERSION} | dataclasses.asdict(self), indent=1) + "\n"


def read(bundle: Path) -> Manifest:
    path = bundle / MANIFEST
    try:
        keys = json.loads(path.read_bytes())
        if keys["version"] > VERSION:
            raise UserError(f"{bundle} is from a newer offline-agent: use its own `python3 install.py --verify`.")
        manifest = Manifest(
            release=keys["release"],
            target=Target(**keys["target"]),
            needs=Needs(**keys["needs"] | {"processor_features": tuple(keys["needs"]["processor_features"])}),
            program=tuple(keys["program"]),
            models=dict(keys["models"]),
            sandboxes=tuple(keys["sandboxes"]),
            files=tuple(map(_item, keys["files"])),
        )
        if not {*manifest.program, *manifest.models.values()} <= {item.path for item in manifest.files}:
            raise ValueError("a file without a sum")
    except (FileNotFoundError, NotADirectoryError) as error:
        if (bundle / UNFINISHED).exists():
            raise UserError(f"{bundle} is unfinished: run the same `bundle create` again to resume.") from error
        raise UserError(f"{path} is missing: give the folder that `offline-agent bundle create` made.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check its permissions.") from error
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise UserError(f"{path} is damaged: copy it again.") from error
    return manifest


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_inside(path: str) -> bool:
    """Whether a path from a list stays within the folder that it is joined to."""
    return "\0" not in path and not {"", ".", ".."} & set(path.split("/"))


def _item(keys: dict[str, Any]) -> Item:
    if not is_inside(keys["path"]):
        raise ValueError("a path outside the bundle")
    return Item(keys["path"], int(keys["size"]), str(keys["sha256"]), tuple(map(_item, keys["parts"])))
