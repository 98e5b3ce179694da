"""Photos, for throwaway scripts: the date taken, and resizing and converting that keep what a photo knows of itself."""

import io
import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from documents import DocumentError
from documents.picture import flattened, open_picture, upright
from documents.reader import explaining
from PIL import ExifTags, Image

__all__ = ["convert", "date_taken", "resize"]

File = str | os.PathLike[str]
Size = int | str | tuple[int, int] | list[int]

_WRITTEN = {
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".png": "PNG",
    ".webp": "WEBP",
    ".avif": "AVIF",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".gif": "GIF",
    ".bmp": "BMP",
    ".pdf": "PDF",
}
_OPAQUE = ("JPEG", "BMP", "PDF")
_QUALITY = 92
_DATES = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized, ExifTags.Base.DateTime)
_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:(%)|[x\xd7] *(\d+))? *(?:px|pixels)?", re.IGNORECASE)
# These say how a TIFF's pixels are stored. In another file, or at another size, they would be untrue.
_STORAGE_TAGS = (*range(254, 267), 273, 277, 278, 279, 284, 317, 320, *range(322, 326), 338, 339, 347, 530, 34675)


def date_taken(path: File) -> datetime | None:
    """On the camera's clock. None for a picture that has no date, and for any other file."""
    Path(path).stat()  # A wrong name is an error.
    with suppress(DocumentError), explaining(Path(path)), open_picture(Path(path)) as image:
        exif = image.getexif()
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        for tag in _DATES:
            # A camera whose clock was never set writes zeros or spaces.
            with suppress(ValueError, TypeError, OverflowError):
                year, month, day, hour, minute, second, *_ = [*map(int, re.findall(r"\d+", tags.get(tag, ""))), 0, 0, 0]
                return datetime(year, month, day, hour, minute, second)
    return None


def resize(
    path: File, size: Size | None = None, to: File | None = None, *, width: int | None = None, height: int | None = None
) -> Path:
    """Shrinks a picture to fit `size`, in proportion: 800 (the longer side), "800x600", (800, 600) or "50%".

    `to` is a new file or a folder. Without it, the picture is replaced. One that fits already is left as it is.
    """
    # Scripts also write resize(path, 800, 600) and resize(path, "small/", 800).
    first: Any = size
    second: Any = to
    if isinstance(first, os.PathLike) or (isinstance(first, str) and not _SIZE.fullmatch(first.strip())):
        first, second = second, first
    elif isinstance(second, int):
        first, second = (first, second), None
    source = Path(path)
    target = source if second is None else _inside(second, source.name)
    return _save(source, target, _bounds(first, width, height))


def convert(path: File, to: File, folder: File | None = None) -> Path:
    """Saves a copy in another format. `to` is a format, such as "jpg", or the new file. The original stays."""
    source, suffix = Path(path), f".{os.fspath(to).lower().lstrip('.')}"
    is_format = suffix in _WRITTEN or not Path(to).suffix
    if is_format and suffix not in _WRITTEN:
        raise DocumentError(f"A picture cannot be saved as {os.fspath(to)!r}: choose jpg, png, webp, tiff or pdf.")
    target = source.with_suffix(suffix) if is_format else Path(to)
    return _save(source, target if folder is None else Path(folder, target.name), None)


def _inside(to: File, name: str) -> Path:
    is_folder = os.fspath(to).endswith("/") or Path(to).is_dir() or not Path(to).suffix
    return Path(to, name) if is_folder else Path(to)


def _bounds(size: Size | None, width: int | None, height: int | None) -> tuple[float, float, float]:
    """The greatest width, height and scale."""
    bounds = (float(width or "inf"), float(height or "inf"), 1.0)
    if isinstance(size, tuple | list) and len(size) == 2:
        bounds = (float(size[0] or "inf"), float(size[1] or "inf"), 1.0)
    elif isinstance(size, float) and size < 1:
        bounds = (*bounds[:2], size)
    elif found := _SIZE.fullmatch(str(size).strip()):
        number = float(found[1])
        bounds = (*bounds[:2], number / 100) if found[2] else (number, float(found[3] or number), 1.0)
    elif size is not None or not (width or height):
        bounds = (0, 0, 0)
    if min(bounds) <= 0 or bounds[2] > 1:
        raise DocumentError(f"{size!r} is not a size to shrink to: give one such as 800, '800x600' or '50%'.")
    return bounds


def _save(source: Path, target: Path, bounds: tuple[float, float, float] | None) -> Path:
    if not (kind := _WRITTEN.get(target.suffix.lower())):
        raise DocumentError(f"{target} cannot be written in that format: save it as jpg, png, webp or tiff.")
    is_in_place = target.resolve() == source.resolve()
    if os.path.lexists(target) and not is_in_place:
        raise FileExistsError(f"{target} exists, and would be overwritten")
    with explaining(source), open_picture(source) as image:
        size, frames = _fitted(image, bounds), getattr(image, "n_frames", 1)
        # A phone's JPEG or HEIC has further frames only as previews and maps of depth.
        has_frames = frames > 1 and image.format not in ("MPO", "HEIF")
        is_same = size is None and kind == ("JPEG" if image.format == "MPO" else image.format)
        data = source.read_bytes() if is_same or has_frames else _encoded(image, size, kind)
    if has_frames and not is_same:
        raise DocumentError(f"{source} has {frames} frames or pages, and all but one would be lost: split it first.")
    if not (is_same and is_in_place):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    return target


def _fitted(image: Image.Image, bounds: tuple[float, float, float] | None) -> tuple[int, int] | None:
    """The new size as the picture is seen, or None if it stays."""
    if bounds is None:
        return None
    # Pillow has already turned the size of a TIFF.
    is_turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    width, height = (image.height, image.width) if is_turned else image.size
    scale = min(bounds[0] / width, bounds[1] / height, bounds[2])
    return (max(1, round(width * scale)), max(1, round(height * scale))) if scale < 1 else None


def _encoded(image: Image.Image, size: tuple[int, int] | None, kind: str) -> bytes:
    if size:
        image.draft(None, (max(size), max(size)))
    exif = image.getexif()
    details = exif.get_ifd(ExifTags.IFD.Exif)
    exif.get_ifd(ExifTags.IFD.GPSInfo)  # Read now, while the file is open.
    new = _in_a_mode_for(upright(image), kind, is_resized=bool(size))
    if size:
        new = new.resize(size, Image.Resampling.LANCZOS)
    for tag in (ExifTags.Base.Orientation, *_STORAGE_TAGS):
        exif.pop(tag, None)
    if ExifTags.Base.ExifImageWidth in details:
        details[ExifTags.Base.ExifImageWidth], details[ExifTags.Base.ExifImageHeight] = new.size
    kept = {name: new.info[name] for name in ("icc_profile", "xmp", "dpi") if new.info.get(name)}
    options: dict[str, Any] = {"exif": exif.tobytes()} if exif else {}
    if kind in ("JPEG", "WEBP", "AVIF"):
        options["quality"] = _QUALITY
    file = io.BytesIO()
    new.save(file, kind, **kept, **options)
    return file.getvalue()


def _in_a_mode_for(image: Image.Image, kind: str, *, is_resized: bool) -> Image.Image:
    info = dict(image.info)
    if image.mode == "CMYK" and kind not in ("JPEG", "TIFF", "PDF"):
        # The profile is one for inks, so it is applied and not carried over.
        if profile := info.pop("icc_profile", None):
            from PIL import ImageCms

            screen = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), screen, outputMode="RGB") or image
        image = image.convert("RGB")
    elif (kind in _OPAQUE and (image.mode not in ("L", "RGB", "CMYK") or image.has_transparency_data)) or (
        image.mode.startswith("I;16") and kind not in ("PNG", "TIFF")
    ):
        is_grey = image.mode.startswith(("1", "L", "I"))
        image = flattened(image).convert("L" if is_grey else "RGB")
    elif is_resized and (image.mode in ("1", "P") or "transparency" in info):
        # Resized in a palette, edges come out jagged.
        image = image.convert("RGBA" if image.has_transparency_data else "L" if image.mode == "1" else "RGB")
    else:
        return image
    info.pop("transparency", None)
    image.info = info
    return image
