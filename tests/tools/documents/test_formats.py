import os
import random
import zipfile
from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.tools.documents.samples import drawn, saved_by_libreoffice

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
# What python-docx cannot make, in the one-file format of LibreOffice.
REPORT = """<?xml version="1.0" encoding="UTF-8"?>
<office:document office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text" {namespaces}
 xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"
 xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0">
<office:automatic-styles><style:page-layout style:name="L"/></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="L">
<style:header><text:p>Acme Ltd</text:p></style:header><style:footer><text:p>Tel. 555</text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>
<text:tracked-changes><text:changed-region text:id="c"><text:deletion><office:change-info>
<dc:creator>A</dc:creator><dc:date>2025-01-01T00:00:00</dc:date></office:change-info><text:p>never </text:p>
</text:deletion></text:changed-region></text:tracked-changes>
<text:h text:outline-level="1">Terms</text:h>
<text:p>We <text:change text:change-id="c"/>pay in Łódź.<text:note text:note-class="footnote">\
<text:note-citation>1</text:note-citation><text:note-body><text:p>In euros.</text:p></text:note-body></text:note>\
<draw:frame text:anchor-type="paragraph" svg:width="4cm"><draw:text-box><text:p>Urgent</text:p></draw:text-box>\
</draw:frame></text:p>
<table:table><table:table-column table:number-columns-repeated="3"/>
<table:table-row><table:table-cell table:number-columns-spanned="2"><text:p>Item</text:p></table:table-cell>
<table:covered-table-cell/><table:table-cell><text:p>Price</text:p></table:table-cell></table:table-row>
<table:table-row><table:table-cell><text:p>Seal</text:p></table:table-cell><table:table-cell><text:p>red</text:p>
</table:table-cell><table:table-cell><text:p>4.50</text:p></table:table-cell></table:table-row></table:table>
<text:p>The end</text:p></office:text></office:body></office:document>""".format(
    namespaces=" ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "text", "table")
    )
)


@pytest.mark.parametrize("kind", ["docx", "odt"])
def test_all_parts_of_a_text_are_read_in_order_without_what_was_deleted(documents, kind):
    Path("a.fodt").write_text(REPORT)
    document = documents.read(saved_by_libreoffice("a.fodt", kind))
    lines = document.text.splitlines()
    lines.remove("[1] In euros.")
    assert lines[:4] == ["Acme Ltd", "Terms", "We pay in Łódź.[1]", "Urgent"]
    assert lines[4:] == ["Item |  | Price", "Seal | red | 4.50", "The end", "Tel. 555"]
    assert document.notes == ["It has tracked changes, and is read as if they were accepted."]
    assert documents.tables(f"a.{kind}") == [[["Item", "", "Price"], ["Seal", "red", "4.50"]]]


def test_word_s_split_runs_headings_and_automatic_numbers(documents):
    letter = docx.Document()
    levels = [("upperRoman", "%1."), ("lowerLetter", "%1(%2)")]
    rule = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="{4 - 3 * n}"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (style, text) in enumerate(levels)
    )
    numbering = letter.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {WORD} w:abstractNumId="90">{rule}</w:abstractNum>'))
    listing = numbering.add_num(90).numId
    letter.add_heading("Leave", 2)
    letter.add_paragraph("You get 2").add_run("8 days.").bold = True
    letter.add_paragraph().add_run("Hidden").font.hidden = True
    for depth, text in [(0, "Pay"), (1, "Rate"), (1, "Day"), (0, "Notice"), (1, "Length")]:
        item = letter.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
        item.get_or_add_ilvl().val, item.get_or_add_numId().val = depth, listing
    letter.add_paragraph("Sign it", "List Bullet")
    letter.save("a.docx")
    assert documents.read("a.docx").pages[0].markdown.split("\n\n") == [
        *["## Leave", "You get 28 days."],
        *["IV. Pay", "IV(a) Rate", "IV(b) Day", "V. Notice", "V(a) Length", "- Sign it"],
    ]


def test_slides_are_in_the_order_shown_with_tables_charts_and_notes(documents):
    deck = pptx.Presentation()
    figures, welcome = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (5, 1))
    welcome.shapes.title.text, welcome.placeholders[1].text = "Welcome", "First\nSecond"
    welcome.notes_slide.notes_text_frame.text = "Smile"
    figures.shapes.title.text = "Figures"
    for cell, text in zip(figures.shapes.add_table(1, 2, 0, 0, 9, 9).table.iter_cells(), ["Staff", "12"], strict=True):
        cell.text = text
    data = CategoryChartData()
    data.categories = ["Q1", "Q2"]
    data.add_series("Sales", (3, 4.5))
    figures.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data)
    deck.slides._sldIdLst.append(deck.slides._sldIdLst[0])
    deck.save("a.pptx")
    assert [(page.label, page.text) for page in documents.read("a.pptx").pages] == [
        ("slide 1", "Welcome\nFirst\nSecond\nNotes: Smile"),
        ("slide 2", "Figures\nStaff | 12\n | Sales\nQ1 | 3\nQ2 | 4.5"),
    ]


def test_html_reads_as_it_is_shown(documents):
    page = """<meta charset=koi8-r><title>Бюджет</title><script>x()</script><nav>Home</nav><h1>Бюджет</h1>
    <table><tr><td><p>Dear <b>Ann</b>,<br>hello<!-- no --> there<div style="display: none">Preview</div>
    <table><tr><th rowspan=2>Seal<td>4,000 hours &amp; up<tr><td>red</table></table>
    <ol start=3><li><p>Drain<li>Rinse</ol><pre>a\n  b</pre>"""
    Path("a.htm").write_bytes(page.encode("koi8-r"))
    assert documents.read("a.htm").text.splitlines() == [
        *["Бюджет", "Dear Ann,", "hello there", "Seal | 4,000 hours & up", " | red"],
        *["3. Drain", "4. Rinse", "a", "  b"],
    ]


def test_rtf_is_known_by_its_content(documents):
    Path("a.doc").write_text(r"{\rtf1\ansi\ansicpg1250 \'a3\'f3d\'9f \b open\b0\par\trowd Seal\cell 4.50\cell\row}")
    assert documents.read("a.doc").text == "Łódź open\nSeal | 4.50"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_any_other_file_is_plain_text(documents, encoding, newline):
    text = "The crème brûlée is served at the café.\n\n  It is kept cold.\n"
    Path("notes").write_text(text, encoding, newline=newline)
    assert documents.read("notes").text == text


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.docx", b"Dear {name}", "is damaged, or is not what its name says"),
        ("a.pdf", b"%PDF-1.7\n1 0 obj", "is damaged"),
        ("a.png", b"text", "is damaged"),
        ("a.pdf", b"", "is empty"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "is locked with a password"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as docx"),
        ("a.bin", bytes(range(256)), "is neither text nor a document"),
        ("a.eml", b"Just a note", "is not mail"),
        ("a\nb.pdf", b"", "is empty"),
    ],
)
def test_what_cannot_be_read_gets_one_sentence(documents, name, content, said):
    Path(name).write_bytes(content)
    with pytest.raises(documents.DocumentError, match=rf"\A'?a.*{said}.*\.\Z"):
        documents.read(name)


def test_what_is_missing_endless_or_too_large_is_refused_before_it_is_read(documents):
    os.mkfifo("pipe.txt")
    with open("huge.txt", "wb") as file:
        file.truncate(33 << 20)
    with zipfile.ZipFile("huge.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * (49 << 20))
    causes = {"no.pdf": "does not exist", "pipe.txt": "not a file", "huge.txt": "32 MiB", "huge.docx": "48 MiB"}
    for name, said in causes.items():
        with pytest.raises(documents.DocumentError, match=said):
            documents.read(name)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_a_file_that_is_cut_off_is_never_taken_for_a_shorter_one(documents, name):
    letter = docx.Document()
    letter.add_paragraph("The whole text")
    letter.save("a.docx")
    drawn("a.pdf", [(50, 50, "The whole text")])
    whole, refused = Path(name).read_bytes(), 0
    for length in random.Random(0).sample(range(len(whole)), 25):
        Path(name).write_bytes(whole[:length])
        try:
            assert documents.read(name).text == "The whole text"
        except documents.DocumentError:
            refused += 1
    assert refused
