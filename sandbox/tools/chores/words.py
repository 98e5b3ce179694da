"""One name for another, in the text of every file."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from decoding import decode
from survey.folder import kind_of, walk

from .moves import rename
from .names import as_on_disk


def replace_word(old: str, new: str, within: Sequence[str], skip: Sequence[str], spared: Sequence[str] = ()) -> None:
    """Replace `old` wherever it is not part of a longer word, but for the `spared` lines. Every other byte stays."""
    pattern = re.compile(r"(?<!\w)" * old[0].isalnum() + re.escape(old) + r"(?!\w)" * old[-1].isalnum())
    tops, left_out = list(map(as_on_disk, within)), list(map(as_on_disk, skip))
    for name in walk():
        path = Path(name)
        if not any(map(path.is_relative_to, tops)) or any(map(path.is_relative_to, left_out)) or path.is_symlink():
            continue
        if kind_of(name) in ("code", "config", "text"):
            saved = decode(path.read_bytes())
            pieces = saved.exact.splitlines(keepends=True) if spared else [saved.exact]
            text = "".join(piece if piece.strip() in spared else pattern.sub(lambda _: new, piece) for piece in pieces)
            if text != saved.exact:
                path.write_bytes(saved.encode(text))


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
