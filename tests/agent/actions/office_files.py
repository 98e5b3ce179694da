"""Small documents for tests, and the model's steps on them."""

import io
import json

import docx
from reportlab.pdfgen.canvas import Canvas


def steps(*calls):
    return json.dumps({"steps": calls})


def saved(save):
    save(data := io.BytesIO())
    return data.getvalue()


def word(*paragraphs):
    document = docx.Document()
    for runs in paragraphs:
        paragraph = document.add_paragraph()
        for run in runs.split("|"):
            paragraph.add_run(run)
    return saved(document.save)


def pdf(*pages):
    canvas = Canvas(data := io.BytesIO())
    for page in pages:
        canvas.drawString(72, 700, page)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def text_of(path):
    return [paragraph.text for paragraph in docx.Document(path).paragraphs]
