"""The files of the folder, as paths that know more."""

import datetime
import hashlib
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PosixPath
from typing import Any

from survey.folder import text_of, walk

from .places import now, place

_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-_. ]?(0[1-9]|1[0-2])(?:[-_. ]?(0[1-9]|[12]\d|3[01]))?)?(?!\d)")
_VERSION = re.compile(r"[-_ ]*(?:v|version|rev)[-_ ]?\d+(?:\.\d+)*$", re.IGNORECASE)
_IMAGES = ".jpg .jpeg .png .gif .bmp .webp .heic .heif .tif .tiff .svg .avif .raw .dng .cr2 .nef"
_OF_TEXT = {"lower", "upper", "startswith", "rsplit", "partition", "rpartition", "removeprefix", "removesuffix"}
_listed: list["File"] = []
ever_listed: list["File"] = []


class _Suffix(str):
    """To people, PHOTO.JPG is a .jpg file."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and self.lower() == other.lower()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.lower())


class File(PosixPath):
    """A path that also answers what a small model tends to ask of one."""

    @property
    def suffix(self) -> str:
        return _Suffix(super().suffix)

    @property
    def size(self) -> int:
        return self.stat().st_size

    @property
    def is_empty(self) -> bool:
        return not any(self.iterdir()) if self.is_dir() else not self.size

    @property
    def is_image(self) -> bool:
        return self.suffix.lower() in _IMAGES.split()

    @property
    def text(self) -> str:
        return text_of(str(self))

    @property
    def emails(self) -> list[str]:
        return re.findall(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", self.text)

    @property
    def urls(self) -> list[str]:
        return [url.rstrip(".,;:!?") for url in re.findall(r"""https?://[^\s<>"')\]]+""", self.text)]

    @property
    def modified(self) -> datetime.datetime:
        return datetime.datetime.fromtimestamp(self.stat().st_mtime)

    @property
    def age_in_days(self) -> float:
        return (datetime.datetime.now() - self.modified) / datetime.timedelta(days=1)

    @property
    def date(self) -> datetime.datetime:
        """The date in its name, or else the time of its last change."""
        found = max(_DATE.findall(self.name), key=lambda parts: len("".join(parts)), default=None)
        return datetime.datetime(*(int(part or 1) for part in found[:3])) if found else self.modified  # type: ignore[arg-type]

    @property
    def is_duplicate(self) -> bool:
        """Whether another listed file has the same bytes and is the one to keep: the first, of the shortest name."""
        return self in _copies()

    @property
    def is_old_version(self) -> bool:
        """Whether a listed file in its folder has the same name but for a higher version, as plan_v2 has."""
        return self not in _last_versions()

    def rename(self, target: Any) -> "File":
        """A bare name stays in this file's folder."""
        return File(place(self, Path(target) if os.sep in str(target) else now(self).with_name(str(target))))

    def split(self, *where: Any) -> list[str]:
        return (str(self) if where[:1] == ("/",) else self.name).split(*where)

    def __getattr__(self, method: str) -> Any:
        """A model treats a file as its name."""
        if method not in _OF_TEXT:
            raise AttributeError(f"A file has no attribute {method!r}")
        return getattr(self.name, method)

    def __contains__(self, part: str) -> bool:
        return part in str(self)

    def endswith(self, endings: Any) -> bool:
        return str(self).endswith(endings)


def all_files(
    folder: str = ".", skip: Sequence[str] = (), types: Sequence[str] = ("",), *, dated: bool = False
) -> list[File]:
    """Every file in the folder and below that has one of these endings, but for those in or under `skip`.

    With `dated`, only those that have a date in their name.
    """
    paths = sorted(walk(hidden={".git"}), key=_as_people_count)
    files = [File(path) for path in paths if path.lower().endswith(tuple(types))]
    files = [file for file in files if not dated or _DATE.search(file.name)]
    _listed[:] = [file for file in files if file.is_relative_to(folder) and not any(map(file.is_relative_to, skip))]
    ever_listed.extend(_listed)
    return list(_listed)


def all_folders(folder: str = ".", skip: Sequence[str] = ()) -> list[File]:
    """Every folder below, the deepest first, so that one which has just been emptied is seen as empty."""
    folders = (File(parent) for parent, _, _ in os.walk(folder, topdown=False) if parent != folder)
    return [path for path in folders if ".git" not in path.parts and not any(map(path.is_relative_to, skip))]


@cache
def _copies() -> set[File]:
    """Found once, since a script deletes them as it asks."""
    files = sorted((file for file in _listed if file.exists()), key=lambda file: len(file.name))
    first: dict[bytes, File] = {}
    return {file for file in files if first.setdefault(_digest(file), file) != file}


@cache
def _last_versions() -> set[File]:
    ordered = sorted(_listed, key=lambda file: [int(number) for number in re.findall(r"\d+", file.stem)])
    return set({(file.parent, _VERSION.sub("", file.stem), file.suffix): file for file in ordered}.values())


def _as_people_count(path: str) -> tuple[int, str]:
    """Shallow before deep, and part2 before part10."""
    return path.count("/"), re.sub(r"\d+", lambda number: number[0].zfill(20), path)


def _digest(file: Path) -> bytes:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()
