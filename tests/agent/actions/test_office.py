"""Conditions and exceptions in work on documents, and values that come from their content."""

from email.message import EmailMessage

import openpyxl
import pypdf
import pytest

from tests.agent.actions.office_files import pdf, saved, steps, text_of, word
from tests.scripted import read_as


@pytest.fixture
def costs(files):
    book = openpyxl.Workbook()
    for row in [("Shop", "Qty", "Sum"), ("Baker", 2, "=B2*3"), ("Grocer", 4, "=B3*3")]:
        book.active.append(row)
    files({"costs.xlsx": saved(book.save)})


def rows_of(path):
    return list(openpyxl.load_workbook(path).active.values)[1:]


def test_pdfs_are_merged_in_the_order_given_and_without_a_page(guided, files, folder):
    files({"cv.pdf": pdf("cv 1", "cv 2"), "letter.pdf": pdf("letter")})
    merge = steps({"do": "merge", "order": ["letter.pdf", "cv.pdf"], "leave_out": ["cv.pdf", "last"]})
    guided("One all.pdf", read_as(reads=["*.pdf"], makes=["all.pdf"]), merge)
    assert [page.extract_text().strip() for page in pypdf.PdfReader(folder / "all.pdf").pages] == ["letter", "cv 1"]


@pytest.mark.parametrize(("where", "name"), [(["Paid", "!=", "YES"], "Bo"), (["Paid", "=", "yes"], "Ann")])
def test_only_some_rows_get_a_letter_from_a_template_that_the_contract_left_out(guided, files, folder, where, name):
    files({"t.csv": "Name,Paid\nAnn,yes\nBo,\n", "template.docx": word("Dear {Name}")})
    merge = steps({"do": "mail_merge", "where": where, "columns": {"Name": "Name"}, "named_by": "Name"})
    guided("Letters from the template, in out", read_as(reads=["t.csv"], makes=["out/"]), merge)
    assert [text_of(path) for path in (folder / "out").iterdir()] == [[f"Dear {name}"]]


def test_an_attachment_that_is_not_wanted_is_not_saved(guided, files, folder):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", "Bill"
    for name in ("bill.txt", "logo.txt"):
        message.add_attachment(name, filename=name)
    files({"a.eml": message.as_bytes()})
    reading = read_as({"task": "Save all but the logos.", "reads": ["a.eml"], "makes": ["out/"]})
    verdicts = '{"attachments": {"bill.txt": "save", "logo.txt": "skip"}}'
    guided("Not the logos", reading, steps({"do": "save_attachments", "which": "all"}), verdicts)
    assert [path.name for path in (folder / "out").iterdir()] == ["bill.txt"]


def test_a_field_of_a_new_name_is_read_in_the_document_and_so_is_its_date(guided, files, folder):
    files({"s1.pdf": pdf("Waterworks, 4 November 2021")})
    rule = '{"rules": [{"do": "rename", "which": "all", "files": ["*.pdf"], "how": [{"name": "{date} {sender}"}]}]}'
    values = '{"values": {"sender": "Waterworks", "date": "4 November 2021"}}'
    guided("Better names", read_as(renames=["*.pdf"]), rule, values)
    assert (folder / "2021-11-04 Waterworks.pdf").exists()


def test_a_table_from_documents_gets_a_name_and_the_order_that_was_asked_for(guided, files, folder):
    files({"a.pdf": pdf("Due 3 May 2024"), "b.pdf": pdf("Due 9 April 2024")})
    values = (f'{{"values": {{"due": "{day} 2024"}}}}' for day in ("3 May", "9 April"))
    looks = '{"wants": "change"}', '{"wants": "table"}'
    headings = '{"columns": ["file", "due"], "sorted_by": "due"}'
    guided("An overview", read_as(edits=["*.pdf"]), *looks, headings, *values)
    assert [row[0] for row in rows_of(folder / "table.xlsx")] == ["b.pdf", "a.pdf"]


def test_a_row_whose_values_nobody_gave_is_not_added(guided, costs, folder):
    row = steps({"do": "add_row", "values": {"Shop": "Baker", "Qty": 4}})
    assert "no values for the new row" in guided("Add this receipt", read_as(edits=["costs.xlsx"]), row).result.answer
    assert len(rows_of(folder / "costs.xlsx")) == 2


def test_a_new_row_is_taken_from_the_only_other_file_and_keeps_the_columns_formula(guided, costs, files, folder):
    files({"slip.pdf": pdf("Florist, 7 roses")})
    row = steps({"do": "add_row", "values": {"Shop": "Florist", "Qty": 7, "Sum": "7 * 3 = 21"}})
    guided("Add this receipt", read_as(edits=["costs.xlsx"]), row)
    assert rows_of(folder / "costs.xlsx")[-1] == ("Florist", 7, "=B4*3")


def test_a_second_change_that_is_read_as_a_question_joins_the_first(guided, costs, folder):
    parts = (
        {"task": "Drop Baker.", "edits": ["costs.xlsx"]},
        {"task": "Qty 9.", "answer": "number", "reads": ["costs.xlsx"]},
    )
    drop = {"do": "remove_rows", "where": ["Shop", "=", "Baker"]}
    guided("Both", read_as(*parts), steps(drop, {"do": "set_in_every_row", "column": "Qty", "value": 9}))
    assert [row[:2] for row in rows_of(folder / "costs.xlsx")] == [("Grocer", 9)]
