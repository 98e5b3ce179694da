"""Reading Word files, workbooks and PDFs, with none of the readers that the agent itself uses."""

import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .files import read
from .trees import ORIGINAL, tree

__all__ = ["bold_text", "pages", "paragraphs", "text_of"]

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PICTURES = (".png", ".jpg", ".jpeg")
_DOCUMENTS = (".docx", ".xlsx", ".pdf", *_PICTURES)


def paragraphs(path: str | Path) -> list[str]:
    """The paragraphs of a Word file that have text, those in tables too, then its footers and headers."""
    found = ("".join(map(_run_text, paragraph.iter(f"{_W}r"))) for paragraph in _word_elements(path, "p"))
    return [text for text in found if text.strip()]


def bold_text(path: str | Path) -> str:
    """All the text of a Word file that was made bold by hand, joined."""
    marks = ((run, run.find(f"{_W}rPr/{_W}b")) for run in _word_elements(path, "r"))
    return "".join(_run_text(run) for run, b in marks if b is not None and b.get(f"{_W}val") not in ("0", "false"))


def pages(path: str | Path) -> list[str]:
    """The text of each page of a PDF."""
    import pypdf

    return [page.extract_text() for page in pypdf.PdfReader(path).pages]


def text_of(path: str | Path) -> str:
    assert Path(path).is_file(), f"There is no file {path}."
    match Path(path).suffix.lower():
        case ".docx":
            return "\n".join(paragraphs(path))
        case ".pdf":
            return "\n".join(pages(path))
        case ".xlsx":
            import openpyxl

            rows = (row for sheet in openpyxl.load_workbook(path, data_only=True) for row in sheet.values)
            return "\n".join("\t".join(str(cell) for cell in row if cell is not None) for row in rows)
    return read(path)


def written_documents() -> dict[str, bool]:
    """Whether each new or changed document opens. One that was only moved, or never opened, is not counted."""
    before = tree(ORIGINAL)
    known = set(before.values())
    return {
        name: _opens(Path(name))
        for name, digest in tree().items()
        if name.lower().endswith(_DOCUMENTS) and digest not in known and (name not in before or _opens(ORIGINAL / name))
    }


def _opens(path: Path) -> bool:
    try:
        if path.suffix.lower() in _PICTURES:
            from PIL import Image

            Image.open(path).load()
            return True
        if path.suffix.lower() != ".pdf":
            with zipfile.ZipFile(path) as archive:
                for name in {"[Content_Types].xml", "_rels/.rels", *archive.namelist()}:
                    data = archive.read(name)
                    if name.endswith((".xml", ".rels")):
                        ElementTree.fromstring(data)
        text_of(path)
    except Exception:  # Each library has its own errors for a damaged file, and many of them.
        return False
    return True


def _word_elements(path: str | Path, tag: str) -> list[Any]:
    with zipfile.ZipFile(path) as archive:
        margins = sorted(name for name in archive.namelist() if name.startswith(("word/header", "word/footer")))
        parts = [ElementTree.fromstring(archive.read(name)) for name in ["word/document.xml", *margins]]
    return [element for part in parts for element in part.iter(f"{_W}{tag}")]


def _run_text(run: Any) -> str:
    breaks = {f"{_W}br": "\n", f"{_W}tab": "\t"}
    return "".join(part.text or "" if part.tag == f"{_W}t" else breaks.get(part.tag, "") for part in run)
