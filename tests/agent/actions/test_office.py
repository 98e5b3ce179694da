"""Conditions and exceptions in work on documents, and values that come from their content."""

from email.message import EmailMessage

import docx
import openpyxl
import pypdf
import pytest

from tests.agent.actions.office_files import pdf, saved, steps, text_of, word
from tests.scripted import Body, read_as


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
    merge = steps({"do": "merge", "order": [{"file": "letter.pdf"}, {"file": "cv.pdf", "without_pages": "last"}]})
    guided("One all.pdf", read_as(reads=["*.pdf"], makes=["all.pdf"]), merge)
    assert [page.extract_text().strip() for page in pypdf.PdfReader(folder / "all.pdf").pages] == ["letter", "cv 1"]


@pytest.mark.parametrize(("where", "name"), [(["Paid", "!=", "YES"], "Bo"), (["Paid", "=", "yes"], "Ann")])
def test_only_some_rows_get_a_letter_from_a_template_that_the_contract_left_out(guided, files, folder, where, name):
    files({"t.csv": "Name,Paid\nAnn,yes\nBo,\n", "template.docx": word("Dear {Name}")})
    merge = steps({"do": "mail_merge", "where": where, "columns": {"Name": "Name"}, "named_by": "Name", "as": "docx"})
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
    values = '{"values": {"Shop": "Florist", "Qty": "7", "Sum": "7"}}'
    guided("Add this receipt", read_as(edits=["costs.xlsx"]), steps({"do": "add_row_for_each_document"}), values)
    assert rows_of(folder / "costs.xlsx")[-1] == ("Florist", 7, "=B4*3")


def test_a_second_change_that_is_read_as_a_question_joins_the_first(guided, costs, folder):
    parts = (
        {"task": "Drop Baker.", "edits": ["costs.xlsx"]},
        {"task": "Qty 9.", "answer": "number", "reads": ["costs.xlsx"]},
    )
    drop = {"do": "remove_rows", "where": ["Shop", "=", "Baker"]}
    guided("Both", read_as(*parts), steps(drop, {"do": "set_in_every_row", "column": "Qty", "value": 9}))
    assert [row[:2] for row in rows_of(folder / "costs.xlsx")] == [("Grocer", 9)]


def test_a_name_that_all_documents_have_is_asked_for_again_where_one_gave_it(guided, files, folder):
    sellers = ["Alder", "Birch", "Cedar", "Elm"]
    files({f"{at}.pdf": pdf(f"{seller} to Oak Studio") for at, seller in enumerate(sellers)})
    values = (f'{{"values": {{"seller": "{name}"}}}}' for name in ["Oak Studio", *sellers[1:], "Alder"])
    guided("Make t.xlsx", read_as(reads=["*.pdf"], makes=["t.xlsx"]), '{"columns": ["seller"]}', *values)
    assert rows_of(folder / "t.xlsx") == [(seller,) for seller in sellers]


@pytest.mark.parametrize(("where", "amounts"), [(["Shop", "=", "Grocer"], [2, 3]), ("all", [1.5, 3])])
def test_amounts_change_by_a_percentage_once(guided, costs, folder, where, amounts):
    change = {"do": "change_by_percent", "where": where, "except": None, "column": "Qty", "percent": -25}
    again = {"do": "set_in_every_row"} if where == "all" else {"do": "set_where", "where": where}
    guided("25% fewer", read_as(edits=["costs.xlsx"]), steps(change, again | {"column": "Qty", "value": "=[Qty]*0.75"}))
    assert [row[1] for row in rows_of(folder / "costs.xlsx")] == amounts


@pytest.mark.parametrize(("given", "formula"), [("=([Price]*[Qty])", "=A2*B2"), ("=[Price]+[Qty]", "=B2+A2")])
def test_a_formula_is_not_rewritten_to_the_same_in_another_order(guided, files, folder, given, formula):
    book = openpyxl.Workbook()
    for row in [("Qty", "Price", "Sum"), (2, 3, "=A2*B2")]:
        book.active.append(row)
    files({"stock.xlsx": saved(book.save)})
    change = {"do": "set_where", "where": ["Qty", "=", 2], "column": "Price", "value": 7}
    guided("Price 7", read_as(edits=["stock.xlsx"]), steps(change, change | {"column": "Sum", "value": given}))
    assert rows_of(folder / "stock.xlsx") == [(2, 7, formula)]


def test_a_row_is_moved_and_a_sheet_added(guided, costs, folder):
    move = {"do": "move_row", "where": ["Shop", "=", "Grocer"], "after": 0}
    guided("Both", read_as(edits=["costs.xlsx"]), steps(move, {"do": "add_empty_sheet", "name": "May"}))
    assert [row[0] for row in rows_of(folder / "costs.xlsx")] == ["Grocer", "Baker"]
    assert openpyxl.load_workbook(folder / "costs.xlsx").sheetnames == ["Sheet", "May"]


def test_a_names_short_form_is_replaced_with_it_and_what_is_unsure_is_told(guided, files, folder):
    files({"a.docx": word("Dr Ada Brook leads.", "Ask Dr Brook, or write to Ada Brook.", "Park in Brook Street.")})
    replace = steps({"do": "replace_text", "old": "Dr Ada Brook", "new": "Dr Kim Lowe"})
    ran = guided("Kim has taken over", read_as(edits=["a.docx"]), replace)
    expected = ["Dr Kim Lowe leads.", "Ask Dr Lowe, or write to Kim Lowe.", "Park in Brook Street."]
    assert text_of(folder / "a.docx") == expected
    assert "'in Brook Street'" in ran.notes


def test_a_list_and_a_table_in_the_middle_of_a_document_grow(guided, files, folder):
    minutes = docx.Document()
    for text, style in [("To do", "Heading 1"), ("Sweep", "List Number"), ("Next meeting", "Heading 1")]:
        minutes.add_paragraph(text, style)
    for cell, heading in zip(minutes.add_table(1, 2).rows[0].cells, ("Day", "Room"), strict=True):
        cell.text = heading
    files({"a.docx": saved(minutes.save)})
    item = {"do": "add", "under": "To do", "markdown": "Dust"}
    row = {"do": "put_row_in_table", "values": {"Day": "Mon", "Room": "2"}}
    guided("Both", read_as(edits=["a.docx"]), steps(item, row))
    now = docx.Document(folder / "a.docx")
    assert (now.paragraphs[2].text, now.paragraphs[2].style.name) == ("Dust", "List Number")
    assert [cell.text for cell in now.tables[0].rows[1].cells] == ["Mon", "2"]


def test_a_chart_that_the_reading_left_out_is_drawn_of_the_new_table(guided, costs, folder):
    query = Body("SELECT Shop, Qty FROM costs")
    chart = steps({"do": "chart", "kind": "bar", "x": "Shop", "y": ["Qty"]})
    reading = read_as(reads=["costs.xlsx"], makes=["q.csv"])
    guided("Make q.csv, and a graph", reading, '{"wants": "chart"}', query, chart, effort="low")
    assert (folder / "q.png").read_bytes().startswith(b"\x89PNG")


def test_a_folder_that_the_reading_left_out_gets_the_new_file(guided, costs, folder):
    looks = '{"wants": "folder"}', '{"folder": "out"}'
    reading = read_as(reads=["costs.xlsx"], makes=["q.csv"])
    guided("Make q.csv, under out", reading, *looks, Body("SELECT Shop FROM costs"), effort="low")
    assert (folder / "out/q.csv").read_text().split() == ["Shop", "Baker", "Grocer"]


@pytest.mark.parametrize(
    ("other", "is_told"),
    [("The notice goes from three months to six weeks.", True), ("Notice boards hang here.", False)],
)
def test_another_document_that_may_amend_an_answer_is_quoted(guided, files, other, is_told):
    files({"lease.txt": "The lease ends with three months notice.", "later.txt": f"About the lease. {other}"})
    said = '{"quote": "The lease ends with three months notice.", "answer": "three months"}'
    ran = guided("How much notice for the lease?", read_as(answer="text", reads=["*.txt"]), said, effort="low")
    assert (other in ran.notes) == is_told


def test_the_columns_tell_the_sheet_and_a_label_there_gets_no_second_row(guided, costs, folder):
    book = openpyxl.load_workbook(folder / "costs.xlsx")
    plan = book.create_sheet("Plan")
    for row in [("What", "EUR"), ("Limit", 10), ("Spent", 4)]:
        plan.append(row)
    book.save(folder / "costs.xlsx")
    copy = steps({"do": "add_row", "values": {"What": "Spent", "EUR": 80}})
    change = steps({"do": "add_row", "values": {"What": "Limit", "EUR": 80}})
    ran = guided("The limit is 80 now", read_as(edits=["costs.xlsx"]), copy, change)
    assert "is there already" in ran.told(1)
    assert list(openpyxl.load_workbook(folder / "costs.xlsx")["Plan"].values)[1:] == [("Limit", 80), ("Spent", 4)]


def test_steps_that_leave_out_a_figure_of_the_goal_give_way_to_those_that_have_it(guided, costs, folder):
    baker, grocer = (
        {"do": "set_where", "where": ["Shop", "=", shop], "column": "Qty", "value": count}
        for shop, count in (("Baker", 7), ("Grocer", 9))
    )
    guided("For 2024: Baker 7 and Grocer 9", read_as(edits=["costs.xlsx"]), steps(baker), steps(baker, grocer))
    assert [row[1] for row in rows_of(folder / "costs.xlsx")] == [7, 9]


def test_a_result_is_not_also_saved_over_the_table_that_it_comes_from(guided, files, folder):
    raw = "kind,n\n" + "a,1\nb,2\n" * 4
    files({"raw.csv": raw})
    means = "df = df.groupby('kind')['n'].agg(['mean', 'std']).reset_index()\ndf.to_csv('m.csv', index=False)"
    scripts = Body(means + "\ndf.to_csv('raw.csv', index=False)"), Body(means)
    reading = read_as(edits=["raw.csv"], makes=["m.csv"])
    guided("Means of raw.csv in m.csv", reading, '{"wants": "both"}', *scripts, effort="low")
    assert (folder / "raw.csv").read_text() == raw and (folder / "m.csv").exists()


def test_a_row_of_copied_values_after_the_real_steps_is_left_out(guided, costs, folder):
    change = {"do": "set_where", "where": ["Shop", "=", "Baker"], "column": "Qty", "value": 7}
    copy = {"do": "add_row", "values": {"Shop": "Baker", "Qty": 2}}
    assert "row is left out" in guided("Baker has 7 now", read_as(edits=["costs.xlsx"]), steps(change, copy)).notes
    assert [row[:2] for row in rows_of(folder / "costs.xlsx")] == [("Baker", 7), ("Grocer", 4)]
