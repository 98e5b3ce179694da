"""Word files and PDFs to work on, made by other libraries than the ones under test, and ways to look into them."""

import io
import zipfile
from pathlib import Path

import docx
import pypdfium2
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NAMESPACES = nsdecls("w", "r", "wp", "a") + (
    ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml"'
    ' xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, shown, look=""):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    code = "".join(
        f'<w:r><w:instrText xml:space="preserve">{half}</w:instrText></w:r>'
        for half in (instruction[:7], instruction[7:])
    )
    return begin + code + separate + run(shown, look) + end


def text_box(text):
    content = f"<w:txbxContent><w:p>{run(text)}</w:p></w:txbxContent>"
    return f"""<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:inline>
        <wp:extent cx="3000000" cy="500000"/><wp:docPr id="77" name="Box"/><a:graphic>
        <a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"><wps:wsp><wps:spPr>
        <a:xfrm><a:ext cx="3000000" cy="500000"/></a:xfrm><a:prstGeom prst="rect"/></wps:spPr>
        <wps:txbx>{content}</wps:txbx><wps:bodyPr/></wps:wsp></a:graphicData></a:graphic></wp:inline></w:drawing>
        </mc:Choice><mc:Fallback><w:pict><v:shape><v:textbox>{content}</v:textbox></v:shape></w:pict></mc:Fallback>
        </mc:AlternateContent></w:r>"""


def add(document, *contents):
    """A paragraph for each piece of XML, or of plain text."""
    for content in contents:
        inner = content if content.startswith("<w:") else run(content)
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {_NAMESPACES}>{inner}</w:p>"))


def saved(*contents, name="a.docx"):
    add(document := docx.Document(), *contents)
    document.save(name)
    return name


def picture(size=(60, 30), form="PNG", **options):
    Image.new("RGB", size, "teal").save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


def contract(name="a.docx"):
    """Has "Maple Works" once in each of seven kinds of place."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Maple Works Ltd"
    document.sections[0].footer.paragraphs[0].text = "© Maple Works"
    document.add_heading("Terms", 1)
    document.add_picture(io.BytesIO(picture()))
    link = document.part.relate_to("https://maple.example/", f"{_RELATION}/hyperlink", is_external=True)
    note = f'<w:footnote w:id="2"><w:p>{run("Maple Works may raise it.")}</w:p></w:footnote>'
    note = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    part = Part(PackURI("/word/footnotes.xml"), kind, note.encode(), document.part.package)
    document.part.relate_to(part, f"{_RELATION}/footnotes")
    add(
        document,
        run("Rent:", "<w:b/>")
        + run(" paid to Map")
        + run("le Works monthly.")
        + '<w:r><w:footnoteReference w:id="2"/></w:r>'
        + run(" It is due on the first."),
        run("See ") + f'<w:hyperlink r:id="{link}">{run("the Maple Works site")}</w:hyperlink>' + run(" for more."),
        text_box("Ask Maple Works"),
    )
    document.add_table(1, 2, "Light Grid").rows[0].cells[1].text = "Maple Works"
    document.add_paragraph("Keys", "List Number")
    document.add_paragraph("Parking", "List Number")
    document.save(name)
    return name


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def lines(path):
    return [paragraph.text for paragraph in docx.Document(path).paragraphs]


def bold(path):
    return [each.text for paragraph in docx.Document(path).paragraphs for each in paragraph.runs if each.bold]


def numbered_pdf(name, length, **options):
    """Each page says its name and number, and has a bookmark and a link to the last page."""
    canvas, stem = Canvas(name, pageCompression=0, **options), Path(name).stem
    canvas.setTitle(f"Title of {stem}")
    for number in range(1, length + 1):
        canvas.drawString(72, 700, f"{stem} sheet {number}")
        canvas.bookmarkPage(f"p{number}")
        canvas.addOutlineEntry(f"Part {number}", f"p{number}")
        canvas.linkAbsolute("", f"p{length}", (72, 690, 200, 720))
        canvas.showPage()
    canvas.save()
    return name


def form_pdf(name="form.pdf"):
    canvas = Canvas(name)
    form = canvas.acroForm
    form.textfield(name="full_name", tooltip="Your name", x=72, y=700, width=200, maxlen=20)
    form.checkbox(name="member", x=72, y=650)
    form.choice(name="country", options=[("Germany", "DE"), ("France", "FR")], value="FR", x=72, y=600)
    for place, size in enumerate(("Small", "Large")):
        form.radio(name="size", value=size, selected=not place, x=72 + 40 * place, y=550)
    canvas.showPage()
    canvas.drawString(72, 700, "Notes")
    canvas.save()
    return name


def page_texts(path):
    return [page.get_textpage().get_text_range().replace("\r\n", "\n") for page in pypdfium2.PdfDocument(str(path))]
