"""Drawing a form field's text in our own font, as most forms have one with only the letters of Western Europe."""

import io
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject
from reportlab import platypus
from reportlab.pdfgen.canvas import Canvas
from writing.blocks import StyledText

from .lettering import Lettering, style

_INSET = 2


def draw_text(writer: PdfWriter, widget: Any, text: str) -> None:
    """Replace the picture that pypdf has made of the field. The text shrinks until it fits."""
    picture = widget["/AP"]["/N"]
    width, height = (float(length) for length in picture["/BBox"][2:])
    markup = Lettering(text, otherwise="fill in this field with a PDF viewer").markup([StyledText(text)])
    for size in range(10, 3, -1):
        paragraph = platypus.Paragraph(markup, style(size, leading=size * 1.15))
        if (needed := paragraph.wrap(width - 2 * _INSET, height)[1]) <= height:
            break
    canvas = Canvas(buffer := io.BytesIO(), (width, height), invariant=True)
    paragraph.drawOn(canvas, _INSET, height - needed - min((height - needed) / 2, size / 2))
    canvas.save()
    page: Any = PdfReader(buffer).pages[0]
    picture.set_data(page.get_contents().get_data())
    picture[NameObject("/Resources")] = page["/Resources"].clone(writer)
    writer.reset_translation(page.pdf)  # pypdf knows a reader by its id(), which the next may have too.
