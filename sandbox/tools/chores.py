"""Chores on files, for throwaway scripts: they make the folders that they need, and never overwrite."""

import atexit
import datetime
import gzip
import hashlib
import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PosixPath
from typing import Any

from survey.folder import encoding_of, kind_of, members, text_of, walk

_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-_. ]?(0[1-9]|1[0-2])(?:[-_. ]?(0[1-9]|[12]\d|3[01]))?)?(?!\d)")
_IMAGES = ".jpg .jpeg .png .gif .bmp .webp .heic .heif .tif .tiff .svg .avif .raw .dng .cr2 .nef"
_OF_TEXT = {"lower", "upper", "startswith", "rsplit", "partition", "rpartition", "removeprefix", "removesuffix"}
_listed: list["File"] = []
_ever_listed: list["File"] = []
_zipped: dict[Path, Path] = {}
_went: dict[Path, Path] = {}
_copies: set["File"] | None = None
_top: Path | None = None
_home = Path()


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
        global _copies
        if _copies is None:
            files = sorted((file for file in _listed if file.exists()), key=lambda file: len(file.name))
            first: dict[bytes, File] = {}
            _copies = {file for file in files if first.setdefault(_digest(file), file) != file}
        return self in _copies

    def rename(self, target: Any) -> "File":
        """A bare name stays in this file's folder."""
        return _place(self, Path(target) if os.sep in str(target) else _now(self).with_name(str(target)))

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


def all_files(folder: str = ".", skip: Sequence[str] = (), types: Sequence[str] = ("",)) -> list[File]:
    """Every file in the folder and below that has one of these endings, but for those in or under `skip`."""
    paths = sorted(walk(hidden={".git"}), key=_as_people_count)
    files = [File(path) for path in paths if path.lower().endswith(tuple(types))]
    _listed[:] = [file for file in files if file.is_relative_to(folder) and not any(map(file.is_relative_to, skip))]
    _ever_listed.extend(_listed)
    return list(_listed)


def all_folders(folder: str = ".", skip: Sequence[str] = ()) -> list[File]:
    """Every folder below, the deepest first, so that one which has just been emptied is seen as empty."""
    folders = (File(parent) for parent, _, _ in os.walk(folder, topdown=False) if parent != folder)
    return [path for path in folders if ".git" not in path.parts and not any(map(path.is_relative_to, skip))]


def rename(file: str | Path, name: str | Path) -> File:
    """A name that was built from the stem alone gets the extension back, in the case that the stem now has."""
    old, new = Path(file), str(name)
    if not re.search(r"\.[A-Za-z][A-Za-z0-9]{0,5}$", new):
        new += old.suffix.lower() if new.islower() and not old.name.islower() else old.suffix
    return File(file).rename(new)


def rename_by(files: Sequence[File], case: str, edits: Sequence[tuple[str, str]], only: str) -> None:
    """`case` is a method of str, and `only` a pattern. Each edit is a pattern, and a format that takes its groups."""
    for file in files:
        name = getattr(file.name, case)() if case else file.name
        for pattern, form in edits:
            name = re.sub(pattern, lambda found, form=form: form.format(*found.groups()), name)
        if name != file.name and re.search(only, file.name, re.IGNORECASE):
            file.rename(name)


def keep_subfolders(top: str = ".") -> None:
    """From now on, what is moved or copied keeps its path below this folder."""
    global _top
    _top = Path(top)


def stay_inside(folder: str) -> None:
    """From now on, a new folder that a file is moved to is made in this one."""
    global _home
    _home = Path(folder)


def move(file: str | Path, folder: str | Path) -> File:
    target = _inside(Path(folder), _now(Path(file)))
    return _place(Path(file), target if target.is_relative_to(_home) or target.parent.is_dir() else _home / target)


def copy(file: str | Path, folder: str | Path) -> File:
    target = _vacant(_inside(Path(folder), Path(file)))
    return File(shutil.copytree(file, target) if Path(file).is_dir() else shutil.copy2(file, target))


def delete(*files: str | Path | list[File]) -> None:
    for file in (Path(one) for given in files for one in (given if isinstance(given, list) else [given])):
        shutil.rmtree(file) if file.is_dir() and not file.is_symlink() else file.unlink()


def delete_empty_folders(folder: str = ".", skip: Sequence[str] = ()) -> None:
    for path in all_folders(folder, skip):
        if path.is_empty:
            path.rmdir()


def add_to_zip(file: str | Path, archive: str | Path) -> None:
    """Or to a tar or gzip file, by its name."""
    Path(archive).parent.mkdir(parents=True, exist_ok=True)
    name = str(archive).lower()
    if name.endswith((".tar", ".tgz", ".tar.gz")):
        _tar(str(archive)).add(file)
    elif name.endswith(".gz"):
        with open(file, "rb") as plain, gzip.GzipFile(_vacant(Path(archive)), "wb", mtime=0) as packed:
            shutil.copyfileobj(plain, packed)
    else:
        with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED, strict_timestamps=False) as opened:
            opened.write(file)
    _zipped[Path(file)] = Path(archive)


def gzip_file(file: str | Path) -> None:
    add_to_zip(file, f"{file}.gz")
    delete(file)


def delete_zipped() -> None:
    """Delete the files that `add_to_zip` has put in a zip file which is still there."""
    delete(*(file for file, archive in _zipped.items() if file.is_file() and archive.exists()))


def unpack(archive: str | Path, folder: str | Path) -> None:
    for name in members(str(archive)):
        _vacant(Path(folder, name))
    shutil.unpack_archive(archive, folder, "zip" if zipfile.is_zipfile(archive) else "tar")


def require_zipped() -> None:
    """Fail if a listed file is gone and no zip file holds one of its name."""
    held = {file.name for file, archive in _zipped.items() if archive.exists()}
    for archive in Path().rglob("*.zip"):
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as opened:
                held |= {Path(name).name for name in opened.namelist()}
    for file in _ever_listed:
        if not file.exists() and file.name not in held:
            raise ValueError(f"{file} was deleted, and is not in the zip file")


def replace_word(old: str, new: str, within: Sequence[str], skip: Sequence[str]) -> None:
    """Replace `old` wherever it is not part of a longer word, and keep every other byte."""
    pattern = re.compile(r"(?<!\w)" * old[0].isalnum() + re.escape(old) + r"(?!\w)" * old[-1].isalnum())
    for name in walk():
        path = Path(name)
        if not any(map(path.is_relative_to, within)) or any(map(path.is_relative_to, skip)) or path.is_symlink():
            continue
        if kind_of(name) in ("code", "config", "text"):
            encoding = encoding_of(name)
            text, count = pattern.subn(lambda _: new, path.read_bytes().decode(encoding, "surrogateescape"))
            if count:
                path.write_bytes(text.encode(encoding, "surrogateescape"))


def rename_module(file: str, name: str) -> None:
    """Rename a Python file or package, and its name in the imports of the others."""
    old, new = re.escape(Path(file).stem), Path(name).stem
    rename(file, name)
    from_it = re.compile(rf"^([ \t]*from [\w.]*?)\b{old}\b(?=[\w.]* import\b)", re.MULTILINE)
    whole = re.compile(rf"^([ \t]*(?:from (?!(?:[\w.]*\.)?{new}\b)\S+ )?import (?:[\w., ]*[ .])?){old}\b", re.M)
    for path in (Path(path) for path in walk() if path.endswith(".py") and not os.path.islink(path)):
        before = path.read_bytes().decode(errors="surrogateescape")
        text, count = whole.subn(rf"\g<1>{new}", from_it.sub(rf"\g<1>{new}", before))
        if count:
            text = re.sub(rf"(?<![\w/\"']){old}(?=\.(?!py\b)\w)", new, text)
        if text != before:
            path.write_bytes(text.encode(errors="surrogateescape"))


@cache
def _tar(path: str) -> tarfile.TarFile:
    """Open until the script ends, because a compressed one cannot be added to."""
    opened = tarfile.open(_vacant(Path(path)), "w" if path.lower().endswith(".tar") else "w:gz")  # noqa: SIM115
    atexit.register(opened.close)
    return opened


def _as_people_count(path: str) -> tuple[int, str]:
    """Shallow before deep, and part2 before part10."""
    return path.count("/"), re.sub(r"\d+", lambda number: number[0].zfill(20), path)


def _inside(folder: Path, file: Path) -> Path:
    """A model passes the whole new path about as often as the folder, and means pdf/ by .pdf/."""
    if file.suffix and folder.name.lower() == file.suffix.lower():
        return folder.with_name(folder.name[1:]) / file.name
    is_path = f"{folder.name}.".startswith(f"{file.name}.") or (
        file.suffix and folder.suffix.lower() == file.suffix.lower()
    )
    if is_path and not folder.is_dir():
        return folder
    below = file.parent.relative_to(_top).parts if _top and file.is_relative_to(_top) else ()
    return folder.joinpath(*(() if folder.parts[-len(below) :] == below else below), file.name)


def _now(file: Path) -> Path:
    """A script that renames a file and then moves it still calls it by its old name."""
    return file if os.path.lexists(file) else _went.get(file, file)


def _place(file: Path, target: Path) -> File:
    if target.resolve() != _now(file).resolve():
        os.rename(_now(file), _vacant(target))
        _went[file] = target
    return File(target)


def _vacant(target: Path) -> Path:
    if os.path.lexists(target):
        raise FileExistsError(f"{target} exists, and would be overwritten")
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _digest(file: Path) -> bytes:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()
