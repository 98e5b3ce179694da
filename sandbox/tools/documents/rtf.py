"""Rich Text Format."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from striprtf.striprtf import rtf_to_text

from .content import Block, FormatError, Page, Reading, page, paragraph, table


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    source = path.read_text("cp1252", "replace")
    if not source.lstrip().startswith("{\\rtf"):
        raise FormatError("is not RTF: give it the name of its real format")
    halves: str = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond U+FFFF is written as two, as in UTF-16.
    text = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    blocks: list[Block] = []
    # The library ends each cell with a bar.
    for is_table, run in groupby(text.splitlines(), lambda line: line.endswith("|")):
        lines = list(run)
        blocks += [table(line[:-1].split("|") for line in lines)] if is_table else map(paragraph, lines)
    for _ in reading.numbers(1):
        yield page("", blocks)
