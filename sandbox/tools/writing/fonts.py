"""The fonts of new PDFs and charts. matplotlib brings DejaVu, which has the Latin, Greek and Cyrillic alphabets."""

import importlib.util
import unicodedata
from pathlib import Path


def font_file(name: str) -> Path:
    """Found without importing matplotlib, which is slow to start."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"


def is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL") and character.isalpha()
