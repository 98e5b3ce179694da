"""Small files of each format, as bytes, and the sandbox's comparison called in this process."""

import io
import sys
import zipfile

import docx
import openpyxl
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from offline_agent.folders import bundled
from offline_agent.review.formats import format_of

sys.path.insert(0, str(bundled("sandbox") / "tools"))
import compare

ORDERS = [("Rope", "paid", 3, 12), ("Tent", "off", 1, 240), ("Stove", "paid", 2, 55), ("Map", "off", 4, 9)]


def examine(name, old, new):
    form = format_of(name)
    return compare.examine(form.reader, form.ending, old, new)


def lost(finding, *, collateral=True):
    assert "damage" not in finding
    return sorted(loss["what"] for loss in finding["losses"] if loss["collateral"] == collateral)


def saved(thing, **options):
    thing.save(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def orders(rows=ORDERS):
    """With a formula in each row, a total, and another sheet that shows the total."""
    end = len(rows) + 1
    lines = [[*row, f"=C{at}*D{at}"] for at, row in enumerate(rows, 2)]
    total = ["Total", None, None, None, f"=SUM(E2:E{end})"]
    header = ["Item", "Status", "Qty", "Price", "Amount"]
    return workbook(Orders=[header, *lines, total], Summary=[["Turnover", f"=Orders!E{end + 1}"]])


def edited(data, change):
    """As a script does it, with openpyxl."""
    book = openpyxl.load_workbook(io.BytesIO(data))
    change(book)
    return saved(book)


def word(*paragraphs):
    """A paragraph is a text, or a list of pieces of which those that start with a star are bold."""
    document = docx.Document()
    for pieces in paragraphs:
        paragraph = document.add_paragraph()
        for piece in [pieces] if isinstance(pieces, str) else pieces:
            paragraph.add_run(piece.lstrip("*")).bold = piece.startswith("*") or None
    return saved(document)


def pdf(*pages):
    canvas = Canvas(buffer := io.BytesIO())
    for text in pages:
        for at, line in enumerate(text.split("\n")):
            canvas.drawString(72, 720 - 40 * at, line)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def picture(size=(40, 30), form="PNG"):
    return saved(Image.effect_mandelbrot(size, (-2, -1, 1, 1), 30), format=form)


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
