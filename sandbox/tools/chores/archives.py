"""Packing and unpacking."""

import atexit
import gzip
import shutil
import tarfile
import tempfile
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path

from survey.folder import members

from .files import ever_listed
from .moves import delete
from .names import arriving, as_on_disk, shown
from .places import now, vacant

_zipped: dict[Path, Path] = {}


def add_to_zip(file: str | Path, archive: str | Path) -> None:
    """Or to a tar or gzip file, by its name. A folder goes in with all that it holds."""
    file, archive = now(Path(file)), as_on_disk(archive)
    archive.parent.mkdir(parents=True, exist_ok=True)
    name = str(archive).lower()
    if name.endswith((".tar", ".tgz", ".tar.gz")):
        _tar(str(archive)).add(file)
    elif name.endswith(".gz"):
        with open(file, "rb") as plain, gzip.GzipFile(vacant(Path(archive)), "wb", mtime=0) as packed:
            shutil.copyfileobj(plain, packed)
    else:
        within = sorted(file.rglob("*")) if file.is_dir() else []
        with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED, strict_timestamps=False) as opened:
            for path in (file, *within):
                if path.resolve() != archive.resolve() and _zipped.get(path) != archive:
                    opened.write(path)
                    _zipped[path] = archive
        return
    _zipped[file] = archive


def gzip_file(file: str | Path) -> None:
    add_to_zip(file, f"{file}.gz")
    delete(file)


def delete_zipped() -> None:
    """Delete the files that `add_to_zip` has put in a zip file which is still there."""
    delete(*(file for file, archive in _zipped.items() if file.is_file() and archive.exists()))


def unpack(archive: str | Path, folder: str | Path) -> None:
    source = now(Path(archive))
    if twice := [
        name for name, times in Counter(members(str(source))).items() if times > 1 and zipfile.is_zipfile(source)
    ]:
        raise FileExistsError(f"{shown(source)} holds two files named {shown(twice[0])}, and one would be lost")
    # Beside the files, so that each can be renamed into its place under the rules for a name that is taken.
    with tempfile.TemporaryDirectory(dir=".") as spare:
        shutil.unpack_archive(source, spare, "zip" if zipfile.is_zipfile(source) else "tar")
        for path in sorted(Path(spare).rglob("*")):
            name = path.relative_to(spare)
            if path.is_dir() and not path.is_symlink():
                as_on_disk(Path(folder, name)).mkdir(parents=True, exist_ok=True)
            else:
                target = vacant(Path(folder, name), source / name)
                with arriving(target):
                    shutil.move(path, target)


def require_zipped() -> None:
    """Fail if a listed file is gone and no zip file holds one of its name."""
    held = {file.name for file, archive in _zipped.items() if archive.exists()}
    for archive in Path().rglob("*.zip"):
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as opened:
                held |= {Path(name).name for name in opened.namelist()}
    for file in ever_listed:
        if not file.exists() and file.name not in held:
            raise ValueError(f"{shown(file)} was deleted, and is not in the zip file")


@cache
def _tar(path: str) -> tarfile.TarFile:
    """Open until the script ends, because a compressed one cannot be added to."""
    opened = tarfile.open(vacant(Path(path)), "w" if path.lower().endswith(".tar") else "w:gz")  # noqa: SIM115
    atexit.register(opened.close)
    return opened
