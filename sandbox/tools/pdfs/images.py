"""From pages to pictures."""

import io
from pathlib import Path

from writing.files import Pathlike, counted, first_and_last, read_source, require_suffix, save_as, save_beside

from .opening import drawable

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
_DPI = 150
_MAX_SIDE = 6000  # In pixels. A poster is drawn coarser, or it would not fit in memory.


def to_pictures(path: Pathlike, target: Pathlike) -> list[str]:
    """Draw each page at 150 dpi, and return the paths.

    `target` is a .png, .jpg or .webp file, which is numbered as page-01.png if there are several, or a folder.
    """
    name = Path(target)
    if name.is_dir() or not name.suffix:
        name = name / f"{Path(path).stem}.png"
    require_suffix(name, *FORMATS)
    document, written, taken = drawable(path, read_source(path)), [], set[str]()
    document.init_forms()  # Otherwise what was filled in is not drawn.
    for number, page in enumerate(document, 1):
        scale = min(_DPI / 72, _MAX_SIDE / max(page.get_size()))
        picture, buffer = page.render(scale=scale).to_pil(), io.BytesIO()
        picture.save(buffer, FORMATS[name.suffix.lower()], dpi=(scale * 72, scale * 72), quality=90)
        page.close()
        if len(document) == 1:
            print(f"Drew the page of {path} as {save_as(name, buffer.getvalue())}.")
            return [str(name)]
        numbered = name.with_stem(f"{name.stem}-{number:0{len(str(len(document)))}}")
        written.append(save_beside(numbered, buffer.getvalue(), taken))
    print(f"Drew {counted(len(written), 'page')} of {path}: {first_and_last(written)}.")
    return list(map(str, written))
