"""A file as the web app shows it: cells, paragraphs or a picture. Runs inside the sandbox.

The bytes come on stdin. The first line of stdout says what follows. Each further line is one row or block, so that the
host can turn pages without parsing the rest.
"""

import base64
import io
import json
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

Lines = Iterator[object]
_LONGEST_SIDE, _MOST_COLUMNS, _LONGEST_CELL = 1400, 256, 1000
# Reading formulas takes many times as long as reading values.
_LARGEST_WITH_FORMULAS = 1 << 20


def main() -> None:
    kind, ending, part = sys.argv[1], sys.argv[2], int(sys.argv[3])
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"file.{ending}")
        path.write_bytes(sys.stdin.buffer.read())
        try:
            lines = [json.dumps(line) for line in _READERS[kind](path, part)]
        except Exception as error:  # parsers fail in too many ways to list
            lines = [json.dumps({"problem": f"{type(error).__name__}: {error}".replace(str(path), "it")[:200]})]
    sys.stdout.write("\n".join(lines))


def _delimited(path: Path, _: int) -> Lines:
    from compare import delimited

    grid = delimited.read(path.read_bytes(), path.suffix[1:]).grid
    return _sheet([], grid.rows, grid.header)


def _workbook(path: Path, part: int) -> Lines:
    from compare import sheets
    from compare.matching import CellRows, Formula
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_path(path)
    values = book.get_sheet_by_index(part).to_python(skip_empty_area=False)
    rows: dict[int, list[Any]] = {at: [*map(sheets.spelled, row)] for at, row in enumerate(values)}
    if path.suffix not in (".xls", ".ods") and path.stat().st_size <= _LARGEST_WITH_FORMULAS:
        for at, cells in sheets.read(path.read_bytes()).sheets[part].grid.rows.items():
            row = rows.setdefault(at, [])
            row += [""] * (len(cells) - len(row))
            for column, cell in enumerate(cells):
                row[column] = [row[column], cell] if isinstance(cell, Formula) else row[column]
    grid = CellRows({at: row for at, row in sorted(rows.items()) if any(row)})
    return _sheet(book.sheet_names, grid.rows, grid.header)


def _sheet(names: list[str], rows: dict[int, Sequence[Any]], header: int) -> Lines:
    """A row is its number and its cells. A cell with a formula is its saved result and the formula."""

    def shown(row: Sequence[Any]) -> list[Any]:
        return [cell[:_LONGEST_CELL] for cell in row[:_MOST_COLUMNS]]

    names_row = shown(rows.get(header, ()))
    cut = len(rows.get(header, ())) - len(names_row)
    yield {"kind": "sheet", "sheets": names, "header": header + 1, "columns": names_row, "columns_left_out": cut}
    yield from ([at + 1, shown(row)] for at, row in rows.items())


def _document(path: Path, _: int) -> Lines:
    import documents
    from documents.content import Paragraph

    pages = documents.read(path, ocr=False).pages
    yield {"kind": "document"}
    for page in pages:
        yield from [{"label": page.label}] * bool(page.label)
        yield from map(vars, page.blocks or [Paragraph(page.text)])


def _pdf(path: Path, part: int) -> Lines:
    import pypdfium2

    pdf = pypdfium2.PdfDocument(path)
    pdf.init_forms()
    page = pdf[min(part, len(pdf) - 1)]
    yield _drawn(page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil(), len(pdf))


def _picture(path: Path, _: int) -> Lines:
    from documents.picture import flattened, open_picture, upright

    with open_picture(path) as image:
        image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
        yield _drawn(flattened(upright(image)), 1)


def _drawn(image: Any, pages: int) -> dict[str, object]:
    """Encoded afresh, so the browser never parses the user's own bytes."""
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.convert("RGB").save(encoded := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return {"kind": "picture", "jpeg": base64.b64encode(encoded.getvalue()).decode(), "total": pages, "size": 1}


_READERS = {"table": _delimited, "workbook": _workbook, "document": _document, "pdf": _pdf, "picture": _picture}

if __name__ == "__main__":
    main()
