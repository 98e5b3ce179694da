"""Pictures."""

import io
from typing import NamedTuple

from PIL import Image, UnidentifiedImageError

from .findings import Damaged, Finding, counted, loss, opening

_EXIF_DETAILS, _EXIF_TAKEN = 0x8769, 0x9003


class Picture(NamedTuple):
    pixels: tuple[int, int]
    frames: int
    dated: bool


def read(data: bytes, ending: str) -> Picture:
    Image.MAX_IMAGE_PIXELS = None  # the sandbox has a memory cap of its own
    with opening("a picture"):
        try:
            image = Image.open(io.BytesIO(data))
        except UnidentifiedImageError:
            raise Damaged("is not a picture: it only has the name of one") from None
        found = "JPEG" if image.format == "MPO" else image.format  # as phones save a photo with a second image
        if found != (named := Image.registered_extensions()[f".{ending}"]):
            raise Damaged(f"is a {found} picture with the name of a {named} one")
        frames = 1 if found == "JPEG" else getattr(image, "n_frames", 1)
        picture = Picture(image.size, frames, _EXIF_TAKEN in image.getexif().get_ifd(_EXIF_DETAILS))
        image.draft(None, (1, 1))  # a JPEG is still read to its end, at a fraction of the work
        image.load()
    return picture


def compare(before: Picture | None, after: Picture) -> Finding:
    losses = []
    if before and after.frames < before.frames:
        losses.append(loss("frames", f"lost {counted(before.frames - after.frames, 'frames')}", collateral=True))
    if before and before.dated and not after.dated:
        losses.append(loss("metadata", "lost the date that it was taken", collateral=False))
    return {"pixels_before": before and before.pixels, "pixels_after": after.pixels, "losses": losses}
