"""Reading a column as text: trimmed, and with one spelling for each category."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any, SupportsIndex

import numpy as np
import pandas as pd

from . import numerals
from .misfits import ColumnReading, Distinct, as_text, shown

_VERBATIM = {"id", "key", "token", "password", "hash", "path", "file", "filename", "url", "sku", "symbol"}
_FORMULA = re.compile(r"[\t\r ]*(?:=.|@.*\(|[-+].*(?:[^\W\d]|[+*^=]))", re.DOTALL)
# Arrow, where it is installed, would keep the characters and lose the class.
_STRINGS = pd.StringDtype("python", na_value=np.nan)


class AsRead(str):
    """Text that the reader may have tidied. What a script makes of it, as by `lower`, is a plain str.

    So the writer can tell a cell that was only carried along, and gets its own spelling back, from one that the
    script meant to tidy, although the two are equal.
    """

    __slots__ = ()

    def __str__(self) -> str:
        return self

    def strip(self, chars: str | None = None, /) -> str:
        return Trimmed(self) if chars is None else super().strip(chars)

    def replace(self, old: str, new: str, count: SupportsIndex = -1, /) -> str:
        return super().replace(old, new, count) if old in self or old.isspace() else self


class Trimmed(AsRead):
    """It gets its own spelling back, without the padding."""

    __slots__ = ()


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would compute this cell of a CSV file."""
    return bool(_FORMULA.match(text)) and not numerals.parse(text.strip())


def read_texts(column: Distinct, spellings: list[Any]) -> ColumnReading:
    texts = [None if cell is None else _text(cell) for cell in column.cells]
    notes = [] if _VERBATIM.intersection(column.words) else _unify(texts, column)
    if any(text is not None and text != spelling for text, spelling in zip(texts, spellings, strict=True)):
        texts = [text and AsRead(text) for text in texts]
    return ColumnReading(pd.Series(texts, dtype=_STRINGS if any(texts) else object), notes)


def _text(cell: Any) -> str:
    text = as_text(cell)
    return text[1:] if text[0] == "'" and is_formula(text[1:]) else text


def _unify(texts: list[str | None], column: Distinct) -> list[str]:
    """Give each category its commonest spelling, if the column is one of categories."""
    texts[:] = [text and unicodedata.normalize("NFC", text) for text in texts]
    filled = int(column.counts[[text is not None for text in texts]].sum())
    if filled <= 2 or len({hash(_folded(text)) for text in texts if text}) > 0.7 * filled:
        return []
    groups: dict[str, list[int]] = defaultdict(list)
    for at, text in enumerate(texts):
        if text:
            groups[_folded(text)].append(at)
    notes: list[str] = []
    for group in (group for group in groups.values() if len({texts[at] for at in group}) > 1):
        counts: Counter[str] = Counter()
        for at in group:
            counts[texts[at] or ""] += int(column.counts[at])
        usual, other, *_ = sorted(counts, key=lambda text: (-counts[text], text.isupper(), text.islower()))
        notes = notes or [f"is unified in spelling: {shown(other)} reads as {shown(usual)}"]
        for at in group:
            texts[at] = usual
    return notes


def _folded(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return " ".join(folded.split()).removesuffix(".")
