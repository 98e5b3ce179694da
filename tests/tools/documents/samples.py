"""Documents as other programs write them."""

import io
import os
import shutil
import subprocess
from pathlib import Path

import matplotlib
import pypdfium2
import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

FONT = "DejaVu"
pdfmetrics.registerFont(TTFont(FONT, Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")))
STYLE = ParagraphStyle("body", fontName=FONT, fontSize=10, leading=12, spaceAfter=8)


def drawn(path, *pages, size=(595, 842), **options):
    """A page is a list of (x, distance from the top, text). A negative x is where the text ends."""
    canvas = Canvas(path if isinstance(path, io.BytesIO) else str(path), pagesize=size, **options)
    for texts in pages:
        canvas.setFont(FONT, 10)
        for x, down, text in texts:
            (canvas.drawString if x >= 0 else canvas.drawRightString)(abs(x), size[1] - down, text)
        canvas.showPage()
    canvas.save()
    return path


def scanned(texts, size=(320, 110)):
    """A picture of such a page, at 200 dots to the inch."""
    with pypdfium2.PdfDocument(drawn(io.BytesIO(), texts, size=size).getvalue()) as document:
        return document[0].render(200 / 72).to_pil().convert("RGB")


def libreoffice(*arguments):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not installed.")
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    subprocess.run(["soffice", profile, "--headless", *arguments], check=True, capture_output=True)


def saved_by_libreoffice(name, kind):
    libreoffice("--convert-to", kind, name)
    return Path(name).with_suffix(f".{kind}")
