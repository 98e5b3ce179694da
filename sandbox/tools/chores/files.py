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

from .dates import Dated, date_in, orders_in
from .names import Name, as_name, as_on_disk, folded
from .places import now, place
from .statements import Statement, statement, unread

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
    def name(self) -> str:
        return as_name(super().name)

    @property
    def stem(self) -> str:
        return as_name(super().stem)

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
        """When it was taken, if it is a photo that says. Else a real date in its name, else its last change.

        Where the name has only a year, as in tax_2021.pdf, nothing but the year is to be relied on.
        """
        dated = self._dated()
        return dated.when if dated and (dated.has_month or dated.when.year != self.modified.year) else self.modified

    @property
    def date_with_month(self) -> datetime.datetime:
        """The same, but a year alone does not count."""
        return dated.when if (dated := self._dated()) and dated.has_month else self.modified

    @property
    def month(self) -> str:
        """Such as 2024-03."""
        return self.date_with_month.strftime("%Y-%m")

    @property
    def date_doubt(self) -> str:
        """What was guessed about the date in its name, if anything."""
        return dated.doubt if (dated := self._dated()) else ""

    def _dated(self) -> Dated | None:
        if self.is_image:
            from pictures import date_taken  # slow to import, and most chores meet no picture

            if taken := date_taken(str(self)):
                return Dated(taken)
        return date_in(self.name, _date_orders)

    @property
    def is_duplicate(self) -> bool:
        """Whether another listed file has the same bytes and is the one to keep: the first, of the shortest name.

        A link is no copy. Nor is an empty file, which may be a cloud's stub for anything.
        """
        return self in _copies()

    @property
    def is_old_version(self) -> bool:
        """Whether a listed file in its folder has the same name but for a higher version, as plan_v2 has."""
        return self not in _last_versions()

    def says(self, what: str, choices: Sequence[str] = ()) -> Statement:
        """What the model read in it before the script ran. The `choices` were put to the model then."""
        return statement(str(self), what)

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
        return part in Name(self)

    def endswith(self, endings: Any) -> bool:
        return Name(self).endswith(endings)


def all_files(
    folder: str = ".", skip: Sequence[str] = (), types: Sequence[str] = ("",), *, dated: bool = False
) -> list[File]:
    """Every file in the folder and below that has one of these endings, but for those in or under `skip`.

    With `dated`, only those that have a date in their name.
    """
    paths = sorted(walk(hidden={".git"}), key=_as_people_count)
    files = [File(path) for path in paths if folded(path).endswith(tuple(map(folded, types)))]
    top, left_out = _from_top(folder), list(map(_from_top, skip))
    files = [file for file in files if file.is_relative_to(top) and not any(map(file.is_relative_to, left_out))]
    _listed[:] = [file for file in files if not dated or date_in(file.name)]
    _date_orders.cache_clear()
    ever_listed.extend(_listed)
    return list(_listed)


def matching(*entries: str, skip: Sequence[str] = ()) -> list[File]:
    """The files that these stand for: a path, a `folder/`, `folder/*.jpg` or `*/name.txt`. Subfolders count."""

    def is_among(file: File, among: Sequence[str]) -> bool:
        parts = (entry.partition("*") for entry in among)
        return any(
            file.is_relative_to(as_on_disk(top or ".")) and f"/{file.name}".lower().endswith(end.lower())
            for top, _, end in parts
        )

    _listed[:] = [file for file in all_files() if is_among(file, entries) and not is_among(file, [*skip, *unread])]
    return list(_listed)


def all_folders(folder: str = ".", skip: Sequence[str] = ()) -> list[File]:
    """Every folder below, the deepest first, so that one which has just been emptied is seen as empty."""
    top, left_out = str(_from_top(folder)), list(map(_from_top, skip))
    folders = (File(parent) for parent, _, _ in os.walk(top, topdown=False) if parent != top)
    return [path for path in folders if ".git" not in path.parts and not any(map(path.is_relative_to, left_out))]


def _from_top(path: str) -> Path:
    return as_on_disk(os.path.relpath(path or "."))


@cache
def _date_orders() -> set[str]:
    return orders_in(file.name for file in ever_listed)


@cache
def _copies() -> set[File]:
    """Found once, since a script deletes them as it asks."""
    files = sorted(
        (file for file in _listed if file.exists() and file.size and not file.is_symlink()),
        key=lambda file: len(file.name),
    )
    first: dict[bytes, File] = {}
    return {file for file in files if first.setdefault(_digest(file), file) != file}


@cache
def _last_versions() -> set[File]:
    ordered = sorted(_listed, key=lambda file: [int(number) for number in re.findall(r"\d+", file.stem)])
    return set({(file.parent, folded(_VERSION.sub("", file.stem)), file.suffix): file for file in ordered}.values())


def _as_people_count(path: str) -> tuple[int, str]:
    """Shallow before deep, and part2 before part10."""
    return path.count("/"), re.sub(r"\d+", lambda number: number[0].zfill(20), folded(path))


def _digest(file: Path) -> bytes:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()
