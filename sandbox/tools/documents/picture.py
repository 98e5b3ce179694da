"""Opening pictures, and reading the text in them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps

from .content import FormatError, Page, Reading, page

# Pillow reads some other formats by starting a program.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "AVIF")
# At four bytes each, the sandbox's memory holds a picture of this size and two copies.
_MOST_PIXELS = 70_000_000
_TOO_LARGE = f"has more than {_MOST_PIXELS // 1_000_000} million pixels: make it smaller in a picture editor"


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    with open_picture(path) as image:
        # The frames of other formats are an animation or a preview.
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        for number in reading.numbers(count):
            reading.scans.append(number)
            label = f"page {number}" if count > 1 else ""
            if not reading.ocr:
                yield page(label, [])
                continue
            from .ocr import LONGEST_SIDE, recognise

            if number > 1:
                image.seek(number - 1)
            image.draft(None, (LONGEST_SIDE // 2, LONGEST_SIDE // 2))
            flat = flattened(upright(image))
            # A fax has half as many dots down the page as across it.
            across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
            if 0 < 1.5 * down < across < 3 * down:
                flat = flat.resize((flat.width, round(flat.height * across / down)))
            flat.thumbnail((LONGEST_SIDE, max(LONGEST_SIDE, 2 * flat.width)))
            yield page(label, recognise(flat))


@contextmanager
def open_picture(path: Path) -> Iterator[Image.Image]:
    """Its pixels are not decoded yet."""
    formats: tuple[str, ...] = _FORMATS
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        # By content, as phones also give the name .jpg to HEIC files.
        if file.read(8)[4:] == b"ftyp":
            import pi_heif

            pi_heif.register_heif_opener()
            formats += ("HEIF",)
        try:
            with Image.open(file, formats=formats) as image:
                yield image
        except Image.DecompressionBombError:
            raise FormatError(_TOO_LARGE) from None


def upright(image: Image.Image) -> Image.Image:
    """Decoded, and turned as its EXIF data says. That data then no longer asks for a turn."""
    if image.width * image.height > _MOST_PIXELS:
        raise FormatError(_TOO_LARGE)
    return ImageOps.exif_transpose(image)


def flattened(image: Image.Image) -> Image.Image:
    """In RGB of 8 bits, with white behind what was transparent."""
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 257)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    white, clear = Image.new("RGB", image.size, "white"), image.convert("RGBA")
    white.paste(clear, mask=clear)
    return white
