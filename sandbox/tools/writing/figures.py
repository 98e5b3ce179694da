"""Pictures, made ready for a Word file or a PDF."""

import io
import tempfile
from pathlib import Path

from documents.reader import explaining

from .blocks import Figure


def figures_in(path: Path) -> list[Figure]:
    """One, or one for each page of a TIFF. An upright PNG or JPEG keeps its bytes."""
    from documents.picture import (  # Most documents have no picture, and need no Pillow.
        flattened,
        open_picture,
        upright,
    )
    from PIL import ExifTags

    figures = []
    with explaining(path), open_picture(path) as image:
        for frame in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
            image.seek(frame)
            is_photo = image.format in ("JPEG", "MPO", "HEIF", "AVIF")
            is_ready = image.format in ("JPEG", "PNG") and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            shown, buffer = upright(image), io.BytesIO()
            if is_ready and not image.mode.startswith("I"):
                buffer.write(path.read_bytes())
            else:
                flattened(shown).save(buffer, "JPEG" if is_photo else "PNG", quality=92)
            across, down = (72 / float(dots if dots > 30 else 96) for dots in image.info.get("dpi", (0, 0)))
            figures.append(
                Figure(buffer.getvalue(), "jpeg" if is_photo else "png", shown.width * across, shown.height * down)
            )
    return figures


def figure_of(data: bytes) -> Figure:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return figures_in(Path(file.name))[0]
