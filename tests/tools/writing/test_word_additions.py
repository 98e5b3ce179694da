from pathlib import Path

import docx
import pytest
import word
from documents import DocumentError
from docx.shared import Pt
from writing.files import WritingError

from tests.tools.writing.samples import bold, contract, lines, parts, picture, run, saved


def styled(path):
    return [(paragraph.style.name, paragraph.text) for paragraph in docx.Document(path).paragraphs if paragraph.text]


def test_markdown_becomes_words_own_structures(capsys):
    Path("chart.png").write_bytes(picture((3000, 1000)))
    word.create(
        "out/a.docx",
        "# Plan\nSales **rose**, see [this](https://a.example/?a=1&b=2).\n- one\n  - two\n\n![Sales](chart.png)\n\n"
        "| Item | Price |\n|---|---|\n| Tea<br>green | 1.50 |\n| a \\| b |",
    )
    made = docx.Document("out/a.docx")
    assert capsys.readouterr().out == "Wrote out/a.docx: 4 paragraphs, 1 table, 1 picture.\n"
    assert styled("out/a.docx") == [
        ("Heading 1", "Plan"),
        ("Normal", "Sales rose, see this."),
        ("List Paragraph", "one"),
        ("List Paragraph", "two"),
    ]
    assert (bold("out/a.docx"), made.paragraphs[1].hyperlinks[0].url) == (["rose"], "https://a.example/?a=1&b=2")
    cells = [[cell.text for cell in row.cells] for row in made.tables[0].rows]
    assert cells == [["Item", "Price"], ["Tea\ngreen", "1.50"], ["a | b", ""]]
    page = made.sections[0]
    assert made.inline_shapes[0].width == pytest.approx(page.page_width - page.left_margin - page.right_margin, 0.001)


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee\n1 High St\nLeeds",
        "Dear <<Name>>, 2 * 3 * 4 < 25 & so_on_",
        "[Name]: Ann",
        "#1 in sales",
        "Łódź 北京 שלום",
    ],
)
def test_plain_text_comes_out_as_it_was_typed(text):
    word.create("a.docx", f"{text}\r\n\r\n    Yours")
    assert lines("a.docx") == [text, "Yours"]


@pytest.mark.parametrize(
    ("name", "markdown", "said"),
    [
        ("a.txt", "Hello", "end it in .docx"),
        ("a.docx", "| a |\n|---|\n| 1 | 2 |", "more cells than the header"),
        ("a.docx", "![x](gone.png)", "gone.png does not exist"),
    ],
)
def test_what_would_be_lost_is_refused(name, markdown, said):
    with pytest.raises(DocumentError, match=said):
        word.create(name, markdown)
    assert not Path(name).exists()


def test_added_text_looks_like_the_documents_own():
    document = docx.Document()
    document.styles["Heading 2"].element.styleId = "berschrift2"
    document.add_paragraph().add_run("A TITLE").bold = True
    body = document.add_paragraph()
    body.paragraph_format.space_after = Pt(20)
    body.add_run("Most of the text is set in Georgia.").font.name = "Georgia"
    document.add_table(1, 1, "Light Grid")
    document.save("a.docx")
    before = parts("a.docx")
    word.append("a.docx", "## More\nNew text\n\n| a |\n|---|\n| 1 |")
    after = docx.Document("a.docx")
    heading, new = after.paragraphs[2:4]
    assert (heading.style.style_id, new.text) == ("berschrift2", "New text")
    assert (new.runs[0].font.name, new.runs[0].bold, new.paragraph_format.space_after) == ("Georgia", None, Pt(20))
    assert after.tables[1].style.name == "Light Grid"
    assert [name for name, data in parts("a.docx").items() if data != before[name]] == ["word/document.xml"]


def test_items_continue_the_list_that_is_there():
    word.append(contract(), "1. Pets\n\nSigned")
    word.insert_after("a.docx", "keys", "Bins")
    assert styled("a.docx")[-5:] == [
        *(("List Number", item) for item in ("Keys", "Bins", "Parking", "Pets")),
        ("Normal", "Signed"),
    ]


def test_text_after_a_heading_is_no_heading_and_stays_in_its_section():
    saved(f'<w:pPr><w:pStyle w:val="Heading1"/><w:sectPr/></w:pPr>{run("Costs")}', "Costs rose.")
    word.insert_after("a.docx", "Costs", "In euros.")
    assert styled("a.docx") == [("Heading 1", "Costs"), ("Normal", "In euros."), ("Normal", "Costs rose.")]
    assert [each.text for each in docx.Document("a.docx").sections[0].iter_inner_content()] == ["Costs", "In euros."]


def test_new_text_goes_before_empty_paragraphs_at_the_end():
    word.append(saved("One", "", ""), "Two")
    assert lines("a.docx") == ["One", "Two", "", ""]


def test_a_place_that_is_there_twice_is_refused():
    with pytest.raises(WritingError, match=r"2 paragraphs of a\.docx say 'Notes'"):
        word.insert_after(saved("Notes", "Notes"), "Notes", "New")


def test_an_item_joins_its_list_below_the_sub_items_and_at_the_first_depth():
    word.create("a.docx", "Bring:\n\n1. tea\n   - green\n\nBring:\n\n- a cup\n\nThanks")
    assert word.lists("a.docx") == ["Bring:", "Bring: (2)"]
    word.add_to_list("a.docx", "Bring:", "milk")
    first, _, added = (each._p.pPr.numPr for each in docx.Document("a.docx").paragraphs[1:4])
    assert lines("a.docx")[:5] == ["Bring:", "tea", "green", "milk", "Bring:"]
    assert (added.numId.val, added.ilvl.val) == (first.numId.val, first.ilvl.val)
    with pytest.raises(WritingError, match="no list under 'Take'"):
        word.add_to_list("a.docx", "Take", "milk")


def test_a_row_joins_the_table_with_its_headings_and_is_no_header():
    word.create("a.docx", "| Day | Room |\n|---|---|\n\n| Item | Price |\n|---|---|\n| Tea | 2 |")
    word.add_row("a.docx", {"Room": 4})
    first, second = docx.Document("a.docx").tables
    assert ([cell.text for cell in first.rows[1].cells], len(second.rows)) == (["", "4"], 2)
    assert not first.rows[1]._tr.xpath(".//w:tblHeader | .//w:b")
    with pytest.raises(WritingError, match="0 tables"):
        word.add_row("a.docx", {"Day": 1, "Price": 2})
