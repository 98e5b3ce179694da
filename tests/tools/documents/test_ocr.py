import pypdf
import pytest
from PIL import Image

from offline_agent.sandbox import SandboxSpec, open_sandbox
from tests.tools.documents.samples import drawn, scanned

LETTER = [
    (15, 25, "Müller & Söhne, Hauptstraße 5"),
    (15, 45, "Reçu du café à Genève, señor Núñez"),
    *[(15, 75, "Total due"), (-300, 75, "1,029.90")],
]
TEXT = "Müller & Söhne, Hauptstraße 5\nReçu du café à Genève, señor Núñez\nTotal due | 1,029.90"


@pytest.mark.parametrize("angle", [3, 90, 178])
def test_a_scan_is_read_with_its_accents_however_it_lay(documents, angle):
    scanned(LETTER).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save("a.jpg")
    document = documents.read("a.jpg")
    assert (document.text, document.notes) == (TEXT, ["OCR was used, so some letters and digits may be wrong."])


def test_only_the_scanned_pages_of_a_pdf_go_through_ocr_within_the_sandbox_s_caps(documents, folder, any_sandbox):
    scanned(LETTER, size=(595, 842)).save("scan.pdf", resolution=200)
    writer = pypdf.PdfWriter()
    writer.append(drawn("typed.pdf", [(50, 50, "Cover")]))
    writer.append("scan.pdf")
    writer.write("a.pdf")
    quick = documents.read("a.pdf", ocr=False)
    assert (quick.text, quick.notes) == ("Cover", ["Text in pictures on page 2 was not read, as that needs OCR."])
    code = "import sys; sys.path[0] = '/opt/agent'; import documents; d = documents.read('a.pdf'); print(d, *d.notes)"
    with open_sandbox(SandboxSpec(any_sandbox), folder) as sandbox:
        outcome = sandbox.run(["python", "-c", code], timeout=120)
    note = "OCR was used on page 2, so some letters and digits may be wrong."
    assert outcome.stdout == f"Cover\n\n{TEXT} {note}\n", outcome.stderr


def test_a_picture_without_text_is_empty(documents):
    Image.linear_gradient("L").resize((90, 60)).save("a.png")
    assert documents.read("a.png").text == ""
