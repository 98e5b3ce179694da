"""Office goals with an exception or a further wish, which a reading tends to lose."""

import io
from email.message import EmailMessage

import openpyxl
import pypdf
import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.agent.actions.office_files import pdf, saved, steps, word
from tests.scripted import Body, read_as

RISE = {"do": "change_by_percent", "where": ["Shop", "=", "Baker"], "except": None}
BY_HALF = {"column": "Price", "percent": 50}


@pytest.fixture
def stock(files, folder):
    book = openpyxl.Workbook()
    for row in [("Item", "Shop", "Price"), ("Rye loaf", "Baker", 8), ("Buns, iced", "Baker", 4), ("Tea", "Grocer", 6)]:
        book.active.append(row)
    files({"stock.xlsx": saved(book.save)})
    return lambda sheet="Sheet": list(openpyxl.load_workbook(folder / "stock.xlsx")[sheet].values)[1:]


@pytest.mark.parametrize(("goal", "prices"), [("Baker +50%, but not buns", [12, 4, 6]), ("Baker +50%", [12, 6, 6])])
def test_an_exception_holds_only_if_the_goal_has_it(guided, stock, goal, prices):
    guided(goal, read_as(edits=["stock.xlsx"]), steps(RISE | {"except": ["Item", "buns"]} | BY_HALF))
    assert [row[2] for row in stock()] == prices


def test_an_exception_that_fits_no_row_is_a_fault(guided, stock):
    wrong, right = (steps(RISE | {"except": [column, "buns"]} | BY_HALF) for column in ("Shop", "Item"))
    ran = guided("Baker +50%, but not buns", read_as(edits=["stock.xlsx"]), wrong, right)
    assert "No row of Sheet has Shop contains 'buns'" in ran.told(1)
    assert [row[2] for row in stock()] == [12, 4, 6]


def test_a_price_that_was_only_seen_as_a_sample_is_not_written(guided, stock):
    back = {"do": "set_where", "where": ["Item", "contains", "Buns"], "column": "Price", "value": "8"}
    ran = guided("Baker +50%", read_as(edits=["stock.xlsx"]), steps(RISE | BY_HALF, back), steps(RISE | BY_HALF))
    assert "does not give the value 8" in ran.told(1)


@pytest.mark.parametrize(
    "first", [{"edits": ["stock.xlsx"], "makes": ["*.xlsx"]}, {"reads": ["stock.xlsx"], "makes": ["tab"]}]
)
def test_a_summary_goes_on_a_new_sheet_and_is_drawn_from_there(guided, stock, folder, first):
    parts = first, {"task": "Draw.", "reads": ["*.xlsx"], "makes": ["*.png"]}
    sheet = steps({"do": "add_sheet_with_summary", "name": "Means"})
    query = Body("SELECT Shop, AVG(Price) AS Mean FROM stock GROUP BY Shop")
    chart = steps({"do": "chart", "kind": "bar", "x": "Shop", "y": ["Mean"]})
    guided("Means on a sheet, and a graph", read_as(*parts), sheet, query, chart)
    assert (stock("Means"), len(stock())) == ([("Baker", 6), ("Grocer", 6)], 3)
    assert sorted(path.name for path in folder.iterdir()) == ["stock.png", "stock.xlsx"]


def test_a_new_file_with_no_ending_may_be_a_chart(guided, stock, folder):
    chart = steps({"do": "chart", "kind": "bar", "x": "Item", "y": ["Price"]})
    looks = '{"wants": "file"}', '{"wants": "chart"}'
    guided("Show the prices of stock.xlsx", read_as(reads=["stock.xlsx"], makes=["plot"]), *looks, chart)
    assert (folder / "plot.png").exists()


def test_letters_that_were_read_as_a_change_to_the_table_become_pdfs_for_all_but_one(guided, files, folder):
    table = "Name,Paid\nAnn Cole,no\nBo Lund,no\nCy Roe,yes\n"
    files({"t.csv": table, "letter.docx": word("Dear {Name}")})
    rows = {"do": "mail_merge", "where": ["Paid", "=", "no"], "except": ["Name", "Lund"]}
    merge = steps(rows | {"columns": {"Name": "Name"}, "named_by": "Name", "as": "pdf"})
    looks = '{"wants": "change"}', '{"wants": "documents"}'
    guided("Letters as PDFs, not for Lund", read_as(edits=["t.csv"]), *looks, merge)
    (letter,) = (folder / "letter").iterdir()
    assert pypdf.PdfReader(letter).pages[0].extract_text().strip() == "Dear Ann Cole"
    assert (folder / "t.csv").read_text() == table


def test_mail_gives_both_its_attachments_and_a_list(guided, files, folder):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Bill"
    message.add_attachment("12", filename="bill.txt")
    files({"a.eml": message.as_bytes(), "b.eml": message.as_bytes()})
    saving, values = steps({"do": "save_attachments", "which": "all"}), ['{"values": {"subject": "Bill"}}'] * 2
    reading = read_as(reads=["*.eml"], makes=["out/", "list.xlsx"])
    guided("Both, with list.xlsx", reading, saving, '{"columns": ["subject"]}', *values)
    assert (folder / "out/bill.txt").exists() and (folder / "list.xlsx").exists()


def test_the_model_sees_how_each_page_begins_and_the_user_which_was_left_out(guided, files):
    files({"a.pdf": pdf("Results", "Internal notes"), "cover.pdf": pdf("Cover")})
    merge = steps({"do": "merge", "order": [{"file": "cover.pdf"}, {"file": "a.pdf", "without_pages": "2"}]})
    ran = guided("One all.pdf", read_as(reads=["*.pdf"], makes=["all.pdf"]), merge)
    assert "page 2: Internal notes" in ran.told(0)
    assert "Left out of a.pdf: page 2." in ran.history.steps[1].output


def test_a_box_of_a_form_is_ticked_by_its_label_and_no_text_is_made_up(guided, files, folder):
    canvas = Canvas(data := io.BytesIO())
    canvas.drawString(50, 750, "Request for leave")
    canvas.acroForm.checkbox(name="c1", tooltip="Annual leave", x=50, y=700)
    canvas.acroForm.textfield(name="t1", tooltip="Approved by", x=50, y=650)
    canvas.save()
    files({"form.pdf": data.getvalue()})
    fill = steps({"do": "fill", "values": {"Annual leave": "yes", "Approved by": "The manager"}})
    guided("Annual leave", read_as(edits=["form.pdf"]), fill)
    assert [field.value for field in pypdf.PdfReader(folder / "form.pdf").get_fields().values()] == ["/Yes", ""]


def test_a_scan_that_is_there_is_not_asked_for(guided, files, folder):
    files({"s1.pdf": pdf("Waterworks")})
    readings = read_as(impossible="the scan"), read_as(reads=["s1.pdf"], makes=["s1.txt"])
    guided("Type up this scan", *readings, steps({"do": "convert"}))
    assert (folder / "s1.txt").read_text().strip() == "Waterworks"


def test_a_question_about_a_pdf_is_told_of_a_word_file_that_may_amend_it(guided, files):
    files({"deal.pdf": pdf("The notice is three months."), "later.docx": word("From July the notice is six months.")})
    said = '{"quote": "The notice is three months.", "answer": "three months"}'
    ran = guided("How much notice?", read_as(answer="text", reads=["deal.pdf"]), said, effort="low")
    assert "six months" in ran.notes


@pytest.mark.parametrize("condition", ["Note <> 'spoilt'", "\"Note\" NOT IN ('Spoilt')"])
def test_rows_with_no_note_are_among_all_but_the_spoilt(guided, files, condition):
    files({"mass.csv": "Mass (g),Note\n2,\n4,again\n90,Spoilt\n"})
    query = Body(f"SELECT AVG(Mass) FROM mass WHERE {condition}")
    assert guided("Mean?", read_as(answer="number", reads=["mass.csv"]), query, effort="low").result.answer == "3.0"


def test_texts_that_a_query_adds_up_are_joined(guided, files):
    files({"t.csv": "First,Last\nAnn,Cole\n"})
    query = Body("SELECT First + ' ' + Last FROM t")
    assert guided("Who?", read_as(answer="name", reads=["t.csv"]), query, effort="low").result.answer == "Ann Cole"
