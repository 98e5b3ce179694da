import io

import docx
import pptx
from pypdf import PdfWriter

from tests.review.samples import examine, lost, pdf, picture, saved, word, zipped

CONTRACT = [
    ["Rent is paid to Map", "le Works", " each month."],
    ["*Notice", ": write to Maple Works thirty days ahead."],
]


def rewritten(data, change):
    document = docx.Document(io.BytesIO(data))
    change(document)
    return saved(document)


def changes(finding):
    return [(one["change"], one["page"], one["before"], one["after"]) for one in finding["paragraphs"]]


def test_a_word_file_is_shown_by_paragraph_however_its_text_is_split():
    finding = examine("a.docx", word(*CONTRACT, "Signed"), word("Rent is paid to Oak each month.", CONTRACT[1]))
    assert changes(finding) == [
        ("changed", None, "Rent is paid to Maple Works each month.", "Rent is paid to Oak each month."),
        ("removed", None, "Signed", ""),
    ]
    assert (lost(finding), lost(finding, collateral=False)) == ([], ["paragraphs"])


def test_setting_a_paragraph_as_a_whole_loses_its_bold_or_spreads_it():
    old = word(["*Lease"], *CONTRACT)
    text = "Notice: write to Oak Studio thirty days ahead."
    for paragraph in (text, f"*{text}"):
        assert lost(examine("a.docx", old, word(["*Lease"], CONTRACT[0], paragraph))) == ["formatting"]
    assert lost(examine("a.docx", old, word(["*Lease"], CONTRACT[0], ["*Notice", text[6:]]))) == []


def test_a_document_made_plain_has_lost_its_formatting_unless_the_bold_words_went():
    old = word(["*Draft", " of the lease"], "Signed")
    assert lost(examine("a.docx", old, word("Draft of the lease", "Signed"))) == ["formatting"]
    assert lost(examine("a.docx", old, word("Copy of the lease", "Signed"))) == []


def test_making_words_bold_is_noted_and_loses_nothing():
    finding = examine("a.docx", word("Pay now please"), word(["Pay ", "*now", " please"]))
    assert (finding["losses"], finding["notes"]) == ([], ["formatting changed in 1 paragraph"])


def test_a_word_file_made_anew_from_its_text_loses_its_picture_and_header():
    def decorate(document):
        document.add_picture(io.BytesIO(picture()))
        document.sections[0].header.paragraphs[0].text = "Oak Studio"

    finding = examine("a.docx", rewritten(word("Dear Ann,"), decorate), word("Dear Bob,"))
    assert lost(finding) == ["headers or footers", "pictures"]


def test_a_pdf_is_shown_by_page_and_line():
    finding = examine("a.pdf", pdf("Cover", "Sum due\nPay 10 by May", "Terms"), pdf("Cover", "Sum due\nPay 20 by May"))
    assert changes(finding) == [("changed", 2, "Pay 10 by May", "Pay 20 by May"), ("removed", 3, "Terms", "")]
    assert (finding["pages_before"], finding["pages_after"], lost(finding, collateral=False)) == (3, 2, ["pages"])


def test_pages_that_are_moved_or_turned_are_not_lost_but_bookmarks_can_be():
    def written(writer):
        writer.write(buffer := io.BytesIO())
        return buffer.getvalue()

    old, new = PdfWriter(io.BytesIO(pdf("a", "b"))), PdfWriter()
    old.add_outline_item(title="Start", page_number=0)
    new.add_page(old.pages[1]).rotate(90)
    new.add_page(old.pages[0])
    finding = examine("a.pdf", written(old), written(new))
    assert finding["notes"] == ["pages reordered: 2, 1", "1 page turned (1)"]
    assert (changes(finding), lost(finding), lost(finding, collateral=False)) == ([], ["bookmarks"], [])


def test_a_slide_takes_its_picture_with_it():
    def deck(*titles):
        made = pptx.Presentation()
        for title in titles:
            slide = made.slides.add_slide(made.slide_layouts[5])
            slide.shapes.title.text = title
            slide.shapes.add_picture(io.BytesIO(picture()), 0, 0)
        return saved(made)

    finding = examine("a.pptx", deck("Plan", "Costs", "End"), deck("Plan", "End"))
    assert (lost(finding), lost(finding, collateral=False)) == ([], ["slides"])
    assert changes(finding) == [("removed", 2, "Costs", "")]


def test_pictures_are_shown_by_size_and_archives_by_member():
    finding = examine("a.png", picture((40, 30)), picture((20, 15)))
    assert (finding["pixels_before"], finding["pixels_after"]) == ((40, 30), (20, 15))
    finding = examine("a.zip", zipped({"a": "1", "b": "2", "c": "3"}), zipped({"a": "1", "b": "x", "d": "4"}))
    assert [(one["name"], one["change"]) for one in finding["members"]] == [
        ("c", "removed"),
        ("b", "changed"),
        ("d", "added"),
    ]


def test_another_picture_link_or_style_is_noted():
    def letter(size, address, style):
        document = docx.Document()
        document.add_paragraph("Reminder", style)
        document.add_picture(io.BytesIO(picture(size)))
        document.part.relate_to(address, docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        return saved(document)

    finding = examine("a.docx", letter((9, 9), "a.example", "Title"), letter((8, 8), "b.example", None))
    assert finding["notes"] == [
        "links changed: 'a.example' -> 'b.example'",
        "1 picture replaced",
        "style or alignment changed in 1 paragraph",
    ]
