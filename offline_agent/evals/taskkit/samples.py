"""Making the Word files, PDFs, scans and photos that a task starts with."""

import io
import random
from collections.abc import Sequence
from pathlib import Path

from .files import write

__all__ = ["write_pdf", "write_photo", "write_scan", "write_word"]


def write_word(path: str, blocks: Sequence[str | Sequence[Sequence[str]]], header: str = "", footer: str = "") -> None:
    """A block is a paragraph, or the rows of a table. `# ` begins a heading.

    In any text, `|` splits it into runs, as Word does while people edit, and a run that begins with `*` is bold.
    """
    import docx
    from docx.text.paragraph import Paragraph

    def fill(paragraph: Paragraph, text: str) -> None:
        for run in text.split("|"):
            paragraph.add_run(run.removeprefix("*")).bold = run.startswith("*") or None

    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            fill(
                document.add_heading() if block.startswith("# ") else document.add_paragraph(), block.removeprefix("# ")
            )
            continue
        table = document.add_table(0, len(block[0]), "Table Grid")
        for row in block:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                fill(cell.paragraphs[0], text)
    for margin, text in ((document.sections[0].header, header), (document.sections[0].footer, footer)):
        if text:
            fill(margin.paragraphs[0], text)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    document.save(path)


def write_pdf(path: str, pages: Sequence[str]) -> None:
    """A text for each page. Tabs set the parts of a line in columns, and `# ` begins a title."""
    write(path, _pdf(pages))


def write_scan(path: str, page: str) -> None:
    """A PDF that holds only a slightly crooked picture of the page."""
    import pypdfium2

    dpi = 200
    picture = pypdfium2.PdfDocument(_pdf([page]))[0].render(dpi / 72, grayscale=True).to_pil()
    data = io.BytesIO()
    picture.rotate(0.4, resample=2, fillcolor=255).save(data, "PDF", resolution=dpi)
    write(path, data.getvalue())


def write_photo(path: str, taken: str) -> None:
    """A JPEG whose EXIF says that it was taken on this ISO date."""
    from PIL import ExifTags, Image

    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Lumen"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken.replace('-', ':')} 14:05:09"
    data = io.BytesIO()
    Image.frombytes("RGB", (4, 3), random.randbytes(36)).resize((320, 240)).save(data, "JPEG", exif=exif)
    write(path, data.getvalue())


def _pdf(pages: Sequence[str]) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(io.BytesIO(), invariant=True)
    for page in pages:
        for number, line in enumerate(page.splitlines()):
            canvas.setFont(*(("Helvetica-Bold", 16) if line.startswith("# ") else ("Helvetica", 11)))
            for column, text in enumerate(line.removeprefix("# ").split("\t")):
                canvas.drawString(60 + 130 * column, 770 - 20 * number, text)
        canvas.showPage()
    return bytes(canvas.getpdfdata())
