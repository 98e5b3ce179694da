"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from .findings import Damaged, Finding, counted, loss
from .grids import EMPTY, Matched
from .matching import CellRows
from .plain import text_of

_SEPARATORS = "\t;|,"  # the less likely inside a value, the earlier
_NO_SEPARATOR = "\0"
_SAMPLE_ROWS = 200
_LINE_ENDS = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}


@dataclass(frozen=True)
class DelimitedFile:
    grid: CellRows
    data: bytes
    encoding: str
    separator: str
    line_end: str
    unknown_letters: int
    uneven: list[str]  # what is wrong with each row that does not fit its header


def read(data: bytes, ending: str) -> DelimitedFile:
    decoded = text_of(data)
    return _parsed(decoded.text, data, decoded.encoding)


def _parsed(text: str, data: bytes, encoding: str) -> DelimitedFile:
    csv.field_size_limit(len(text) + 1)
    shared: dict[str, str] = {}  # most cells repeat, and one copy of each halves the memory
    try:
        separator = _separator(text)
        rows = [tuple(map(shared.setdefault, row, row)) for row in _reader(text, separator)]
        # People who type a table put a space between the comma and an opening quote.
        uneven = _uneven(rows) and _uneven(_reader(text, separator, skip_spaces=True))
    except csv.Error as error:
        raise Damaged(f"does not open as a table ({error})") from error
    grid = CellRows({at: row for at, row in enumerate(rows) if any(row)})
    line_end = _LINE_ENDS[end[0]] if (end := re.search(r"\r\n|\r|\n", text)) else ""
    return DelimitedFile(grid, data, encoding, separator, line_end, text.count("\ufffd"), uneven)


def compare(before: DelimitedFile | None, after: DelimitedFile) -> Finding:
    if before and before.encoding != after.encoding and "utf" not in before.encoding + after.encoding:
        # With fewer rows to go by, another code page may be guessed for the same bytes.
        after = _parsed(after.data.decode(before.encoding, "replace"), after.data, before.encoding)
    matched = Matched(before.grid if before else EMPTY, after.grid)
    finding: Finding = {
        "tables": [matched.change() | {"change": "modified" if before else "added"}],
        "losses": list(matched.losses()),
        "notes": list(_unseen(before, after)) if before else [],
    }
    if before and after.unknown_letters and not before.unknown_letters:
        sentence = f"has \ufffd in place of {counted(after.unknown_letters, 'letters')}, as if read in a wrong encoding"
        finding["losses"].append(loss("letters", sentence, collateral=True))
    # A file that came with uneven rows may keep them, and get more like them.
    if after.uneven and not (before and before.uneven):
        finding["damage"] = f"has uneven rows: {after.uneven[0]}"
    return finding


def _unseen(old: DelimitedFile, new: DelimitedFile) -> Iterator[str]:
    """The changes that no cell shows. A program that imports the file may depend on each of them."""
    if old.encoding != new.encoding and not (
        new.encoding == "utf-8" and new.data.isascii() and "utf" not in old.encoding
    ):
        yield f"encoding {old.encoding} -> {new.encoding}"
    if old.separator != new.separator and _NO_SEPARATOR not in (old.separator, new.separator):
        yield f"separator {old.separator!r} -> {new.separator!r}"
    if old.line_end and new.line_end and old.line_end != new.line_end:
        yield f"line ends {old.line_end} -> {new.line_end}"


def _reader(text: str, separator: str, *, skip_spaces: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=skip_spaces)


def _separator(text: str) -> str:
    """The one that splits the first row and the most rows alike; failing that, most rows."""
    sample = text[: 1 << 18]

    def fit(separator: str) -> int:
        widths = [len(row) for row in islice(_reader(sample, separator), _SAMPLE_ROWS) if row]
        alike = max(Counter(width for width in widths if width > 1).values(), default=0)
        return 2 * alike + (widths[0] > 1) if alike and (widths[0] > 1 or 2 * alike > len(widths)) else 0

    best = max(_SEPARATORS, key=fit)
    return best if fit(best) else _NO_SEPARATOR


def _uneven(rows: Iterable[Sequence[str]]) -> list[str]:
    """Empty lines part a file into blocks, such as a preamble and a table. Titles and comments are not rows."""
    found, width = [], 0
    for filled, numbered in groupby(enumerate(rows, 1), lambda pair: any(pair[1])):
        block = [(number, len(row)) for number, row in numbered if filled and not row[0].startswith(("#", "sep="))]
        start = next((at for at, (_, cells) in enumerate(block) if cells > 1), len(block))
        if not (block := block[start:]):
            continue
        if len(block) == 1 and block[0][1] <= width:
            continue  # a footer
        width = block[0][1] if len(block) > 1 or not width else width
        found += [
            f"row {number} has {counted(cells, 'cells')}, not {width}" for number, cells in block if cells != width
        ]
    return found
