"""Pictures and documents whose content is wanted: a picture of text counts as a document, and either may be a table."""

from collections.abc import Sequence
from contextlib import suppress

import documents
from documents.content import DocumentTable

from survey.folder import document_at
from survey.groups import Group

_MOST_FILES = 4  # OCR takes seconds for each
_FEWEST_ROWS, _LEAST_SHARE, _LONGEST_CELLS = 4, 0.7, 40


def as_printed(groups: Sequence[Group]) -> list[Group]:
    printed = [path for group in groups if group.kind in ("picture", "document") for path in group.paths]
    if len(printed) > _MOST_FILES:
        return list(groups)
    found: list[Group] = []
    for group in groups:
        is_printed = group.paths[0] in printed
        found += [Group([path], "", _kind(path) or group.kind) for path in group.paths] if is_printed else [group]
    return found


def _kind(path: str) -> str:
    """Short cells under a full row of headings tell a table of records from a page that is merely laid out in one."""
    with suppress(documents.DocumentError):  # its description will say so
        document = document_at(path)
        tables = [block for page in document.pages for block in page.blocks if isinstance(block, DocumentTable)]
        rows = [row for table in tables for row in table.rows]
        size = sum(len(table.text) for table in tables)
        is_one = len({len(row) for row in rows}) == 1 and all(table.rows[0] == rows[0] for table in tables)
        if is_one and all(rows[0][1:]) and len(rows) >= _FEWEST_ROWS and size >= _LEAST_SHARE * len(document.text):
            return "table" if size <= _LONGEST_CELLS * len(rows) * len(rows[0]) else "document"
        return "document" * bool(document.text.strip())
    return ""
