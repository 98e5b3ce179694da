"""Which format can become which, and by whose tools. Each is imported when needed, as all together take a second."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import documents
from writing.blocks import Block, Prose, StyledText, Tabular
from writing.files import Pathlike, WritingError, not_carried, same_file, save_as

_TEXTS = (".txt", ".text", ".log", ".md", ".markdown")
_TABLES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")
_READ_ONLY_TABLES = (".xlsm", ".xls", ".ods", ".ndjson")
_SLIDES = (".pptx", ".pptm", ".ppsx", ".odp")
_PAGE_PICTURES = (".png", ".jpg", ".jpeg", ".webp")
_Converter = Callable[[Path, Path, str | None], None]


def convert(source: Pathlike, target: Pathlike, sheet: str | None = None) -> None:
    """Write `source` in the format of `target`'s suffix, and say what was not carried over. The source stays.

    `sheet` chooses among a workbook's sheets.
    """
    source, target = Path(source), Path(target)
    converters = _converters(source.suffix.lower())
    if not converters:
        raise WritingError(
            f"{source} is in a format that cannot be converted here: save it as docx, xlsx or PDF first."
        )
    if target.suffix.lower() not in converters:
        raise WritingError(f"{source} cannot be made into {target.name} here: choose from {', '.join(converters)}.")
    if same_file(source, target) or not os.path.isfile(source):
        raise WritingError(
            f"{source} {'would be replaced' if source.is_file() else 'does not exist'}: check the names."
        )
    converters[target.suffix.lower()](source, target, sheet)


def targets_for(source: Pathlike) -> list[str]:
    """The suffixes that a file of this name can be converted to."""
    return list(_converters(Path(source).suffix.lower()))


def _converters(suffix: str) -> dict[str, _Converter]:
    composed: dict[str, _Converter] = dict.fromkeys((".pdf", ".docx"), _compose)
    read: dict[str, _Converter] = {".docx": _compose, **dict.fromkeys((".txt", ".md"), _write_text)}
    read |= dict.fromkeys((".csv", ".tsv", ".xlsx"), _write_found_tables)
    if suffix in _TEXTS:
        offered = composed | (dict.fromkeys(_TABLES, _write_table) if suffix == ".txt" else {})
    elif suffix in _TABLES + _READ_ONLY_TABLES:
        offered = composed | dict.fromkeys(_TABLES, _write_table)
    elif suffix in documents.PICTURE_SUFFIXES:
        offered = (
            dict.fromkeys((".pdf", *_PAGE_PICTURES, ".avif", ".bmp", ".gif", ".tif", ".tiff"), _write_picture) | read
        )
    elif suffix == ".pdf":
        offered = read | dict.fromkeys(_PAGE_PICTURES, _draw_pages)
    elif suffix in documents.SUFFIXES:
        offered = read if suffix in _SLIDES else composed | read  # Without their layout, slides are no longer slides.
    else:
        offered = {}
    return {target: converter for target, converter in offered.items() if target != suffix}


def _done(source: Path, written: str, losses: list[str], notes: list[str]) -> None:
    print(" ".join([f"Converted {source} to {written}.{not_carried(losses)}", *notes]))


def _compose(source: Path, target: Path, sheet: str | None) -> None:
    from . import content

    suffix = source.suffix.lower()
    if suffix in _TEXTS:
        found = content.of_text(source)
    elif suffix in _TABLES + _READ_ONLY_TABLES:
        found = content.of_table(source, sheet)
    else:
        found = content.of_document(source)
    _done(source, _typeset(target, found.blocks), found.losses, found.notes)


def save_rows_as_document(target: Path, columns: list[str], rows: list[list[str]]) -> None:
    """One column gives a line for each row, and several give a table."""
    if not rows:
        raise WritingError(f"There are no rows to write to {target}.")
    lines: list[Block] = [Prose([StyledText(row[0])]) for row in rows]
    print(f"Wrote {_typeset(target, [Tabular.of_texts([columns, *rows])] if columns[1:] else lines)}.")


def _typeset(target: Path, blocks: list[Block]) -> str:
    if target.suffix.lower() == ".pdf":
        from pdfs.typesetting import pdf_from

        return save_as(target, pdf_from(blocks))
    from word.additions import docx_from

    return save_as(target, docx_from(blocks))


def _write_text(source: Path, target: Path, _: str | None) -> None:
    from . import content

    document = content.read_whole(source)
    text = content.as_markdown(document) if target.suffix.lower() == ".md" else content.as_text(document)
    _done(source, save_as(target, f"{text}\n".encode()), ["formatting", "pictures"], document.notes)


def _write_table(source: Path, target: Path, sheet: str | None) -> None:
    from . import sheets

    _done(source, *sheets.from_table(source, target, sheet))


def _write_found_tables(source: Path, target: Path, _: str | None) -> None:
    from . import sheets

    _done(source, *sheets.from_document(source, target))


def _write_picture(source: Path, target: Path, _: str | None) -> None:
    if target.suffix.lower() == ".pdf":
        from pdfs.opening import pdf_of_picture

        _done(source, save_as(target, pdf_of_picture(source)), [], [])
        return
    import pictures

    with tempfile.TemporaryDirectory() as folder:
        data = pictures.convert(source, Path(folder, target.name)).read_bytes()
    _done(source, save_as(target, data), [], [])


def _draw_pages(source: Path, target: Path, _: str | None) -> None:
    from pdfs.images import to_pictures

    to_pictures(source, target)
