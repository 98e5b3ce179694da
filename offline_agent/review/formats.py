"""What a file claims to be, by its name, and which reader in sandbox/tools/compare holds it to that."""

from typing import NamedTuple

from offline_agent.review.changes import Kind


class Format(NamedTuple):
    kind: Kind
    reader: str
    ending: str


_ENDINGS: dict[tuple[Kind, str], str] = {
    ("table", "delimited"): "csv tsv",
    ("workbook", "workbook"): "xlsx xlsm xltx xltm",
    ("workbook", "other_workbook"): "xls ods",
    ("document", "document"): "docx docm dotx odt",
    ("slides", "document"): "pptx pptm",
    ("pdf", "document"): "pdf",
    ("picture", "picture"): "png jpg jpeg gif bmp tif tiff webp",
    ("archive", "archive"): "zip tar tgz tar.gz tar.bz2 tar.xz",
    ("text", "plain"): "json jsonl ndjson ipynb svg",
}
_FORMATS = {ending: Format(*key, ending) for key, endings in _ENDINGS.items() for ending in endings.split()}
_SYNONYMS = {"jpeg": "jpg", "tiff": "tif", "tgz": "tar.gz"}


def format_of(path: str) -> Format | None:
    name, *endings = path.rpartition("/")[2].lower().split(".")
    if name.startswith("~$") or (not name and endings[:1] and endings[0].startswith("_")):
        return None  # Office's lock files, and the side files of macOS
    return _FORMATS.get(".".join(endings[-2:])) or _FORMATS.get("".join(endings[-1:]))


def claims_another(old: str, new: str) -> bool:
    """Whether a file's new name promises a binary format that its old one did not. Any text may be called csv."""
    before, after = format_of(old), format_of(new)
    if not after or after.kind in ("text", "table"):
        return False
    return not before or _SYNONYMS.get(before.ending, before.ending) != _SYNONYMS.get(after.ending, after.ending)
