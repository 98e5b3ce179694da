import json
from datetime import datetime
from pathlib import Path

import docx
import openpyxl
import pdfs
import pypdfium2
import pytest
import word
from conversion import convert, targets_for
from PIL import Image
from pypdf import PdfReader
from writing.files import WritingError

from tests.tools.writing.samples import contract, lines, numbered_pdf, page_texts, picture

PRICES = "| Item | Code | Price |\n|---|---|---|\n| Tea | 007 | 1.50 |\n| Jam | 012 | 2.25 |\n| Total | | 3.75 |"


def cells(path, sheet=0):
    return [list(row) for row in openpyxl.load_workbook(path).worksheets[sheet].values]


def test_a_text_file_is_not_read_as_markdown_and_a_markdown_file_is():
    Path("notes").mkdir()
    Path("notes/dot.png").write_bytes(picture())
    for name in ("a.txt", "a.md"):
        Path("notes", name).write_text("# One *two*\r\nZoë\r\n\r\n![](dot.png)", "utf-16")
        convert(f"notes/{name}", f"{name}.docx")
    assert lines("a.txt.docx") == ["# One *two*\nZoë", "![](dot.png)"]
    assert (lines("a.md.docx"), len(docx.Document("a.md.docx").inline_shapes)) == (["One two", "Zoë", ""], 1)


def test_a_word_file_keeps_its_words_emphasis_links_and_pictures_in_a_pdf_but_not_its_comments(capsys):
    document = docx.Document(contract())
    document.add_comment(document.paragraphs[0].runs, "Too harsh?", "Ann")
    document.save("a.docx")
    convert("a.docx", "a.pdf")
    (text,), page, fonts = page_texts("a.pdf"), PdfReader("a.pdf").pages[0], {}
    page.extract_text(visitor_text=lambda words, _, __, font, ___: fonts.update({words.strip(): font}))
    assert (text.count("Maple Works"), "2. Parking" in text, "harsh" in text) == (7, True, False)
    assert fonts["Rent:"]["/BaseFont"].endswith("Bold")
    assert (len(page.images), page.annotations[0].get_object()["/A"]["/URI"]) == (1, "https://maple.example/")
    assert "Not carried over: the layout, fonts and colours, comments" in capsys.readouterr().out


def test_a_workbook_is_printed_as_it_is_shown():
    book = openpyxl.Workbook()
    for row in (["Prices 2025"], [], ["Item", "Cost", "Price"], ["Tea", 9, 1.5], ["Jam", 9, 2], ["Total", 18, 3.5]):
        book.active.append(row)
    for (cell,) in book.active["C4:C6"]:
        cell.number_format = '"$"0.00'
    book.active.column_dimensions["B"].hidden = True
    book.create_sheet("Secret").append(["hidden", "too"])
    book["Secret"].sheet_state = "hidden"
    book.create_sheet("More").append(["Milk", "Eggs"])
    book.save("a.xlsx")
    convert("a.xlsx", "a.pdf")
    assert page_texts("a.pdf") == ["Sheet\nPrices 2025\nItem Price\nTea $1.50\nJam $2.00\nTotal $3.50\nMore\nMilk Eggs"]
    convert("a.xlsx", "a.docx", sheet="More")
    assert word.paragraphs("a.docx") == ["Milk", "Eggs"]


def test_a_wide_table_turns_the_page():
    Path("a.csv").write_text(",".join(f"Heading{n}" for n in range(12)) + "\n" + ",".join("1" * 12))
    convert("a.csv", "a.pdf")
    width, height = pypdfium2.PdfDocument("a.pdf")[0].get_size()
    assert width > height
    assert "Heading11" in page_texts("a.pdf")[0]


@pytest.mark.parametrize(("name", "create"), [("a.docx", word.create), ("a.pdf", pdfs.create)])
def test_a_documents_table_keeps_its_total_and_gets_numbers_in_a_workbook(name, create):
    create(name, f"Our prices\n\n{PRICES}")
    for target in ("b.csv", "b.xlsx", "b.md"):
        convert(name, target)
    assert Path("b.csv").read_text() == "Item,Code,Price\nTea,007,1.50\nJam,012,2.25\nTotal,,3.75\n"
    assert cells("b.xlsx")[1:] == [["Tea", "007", 1.5], ["Jam", "012", 2.25], ["Total", None, 3.75]]
    assert Path("b.md").read_text() == f"Our prices\n\n{PRICES.replace('| |', '|  |')}\n"


def test_several_tables_become_sheets_or_numbered_files():
    word.create("a.docx", f"{PRICES}\n\n| Who | Note |\n|---|---|\n| Ann | =1+1 |")
    convert("a.docx", "b.xlsx")
    convert("a.docx", "b.csv")
    assert openpyxl.load_workbook("b.xlsx")["Table 2"]["B2"].data_type == "s"
    assert Path("b-2.csv").read_text() == "Who,Note\nAnn,'=1+1\n"


def test_a_table_keeps_its_total_row_where_the_format_has_a_place_for_it(capsys):
    Path("a.csv").write_text("Tag;Ort;Betrag\n31.01.2024;Köln;1.250,50\n01.02.2024;Ulm;3,00\nSumme;;1.253,50\n")
    convert("a.csv", "a.xlsx")
    convert("a.csv", "a.json")
    assert cells("a.xlsx")[1::2] == [[datetime(2024, 1, 31), "Köln", 1250.5], ["Summe", None, 1253.5]]
    assert [record["Betrag"] for record in json.loads(Path("a.json").read_text())] == [1250.5, 3]
    assert "a.json. Not carried over: totals" in capsys.readouterr().out


def test_pictures_become_upright_pages():
    turned = Image.Exif()
    turned[0x112] = 6
    Path("a.jpg").write_bytes(picture((4000, 2000), "JPEG", exif=turned))
    Image.new("1", (50, 80)).save("b.tif", save_all=True, append_images=[Image.new("1", (50, 80))])
    convert("a.jpg", "a.pdf")
    assert pypdfium2.PdfDocument("a.pdf")[0].get_size() == pytest.approx((421, 842), abs=1)
    pdfs.merge(["a.pdf", "b.tif"], "all.pdf")
    assert [len(page.images) for page in PdfReader("all.pdf").pages] == [1, 1, 1]


def test_a_pdf_becomes_text_a_word_file_or_a_picture():
    numbered_pdf("a.pdf", 2)
    for target in ("a.txt", "a.docx", "a.png"):
        convert("a.pdf", target)
    convert("a-2.png", "b.webp")
    assert Path("a.txt").read_text() == "a sheet 1\n\na sheet 2\n"
    assert (word.paragraphs("a.docx"), Image.open("b.webp").format) == (["a sheet 1", "a sheet 2"], "WEBP")


@pytest.mark.parametrize(
    ("source", "target", "said"),
    [
        ("a.pptx", "a.pdf", "cannot be made into a.pdf here: choose from .docx, .txt"),
        ("a.doc", "a.pdf", "save it as docx"),
        ("a.csv", "a.png", "choose from .pdf, .docx"),
        ("b.pdf", "b.csv", "No table was found"),
        ("gone.csv", "a.pdf", "does not exist"),
    ],
)
def test_other_pairs_are_refused(source, target, said):
    numbered_pdf("b.pdf", 1)
    with pytest.raises(WritingError, match=said):
        convert(source, target)
    assert not Path(target).exists()


def test_the_formats_on_offer_are_known_without_opening_the_file():
    assert targets_for("Notes.MD") == [".pdf", ".docx"]
