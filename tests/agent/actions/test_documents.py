"""From a contract to a document, through the typed tools."""

import json

import openpyxl
import pypdf
import pytest
from PIL import Image

from tests.agent.actions.office_files import pdf, saved, steps, text_of, word
from tests.scripted import Body, accepts, read_as


@pytest.fixture
def orders(files):
    book = openpyxl.Workbook()
    rows = [("Item", "Status", "Qty"), ("Rope", "paid", 3), ("Tent", "cancelled", 1), ("Map", "paid", 4)]
    for row in [*rows, ("Total", None, "=SUM(C2:C4)")]:
        book.active.append(row)
    files({"orders.xlsx": saved(book.save)})


def test_rows_leave_a_workbook_and_its_total_follows(guided, orders, folder):
    removal = {"do": "remove_rows", "where": ["Status", "=", "cancelled"]}
    ran = guided("no cancelled ones", read_as(edits=["orders.xlsx"]), steps(removal))
    rows = list(openpyxl.load_workbook(folder / "orders.xlsx").active.values)
    assert rows[1:] == [("Rope", "paid", 3), ("Map", "paid", 4), ("Total", None, "=SUM(C2:C3)")]
    assert not accepts(ran.model.requests[0].grammar, steps(removal | {"where": ["State", "=", "x"]}))


def test_a_script_that_turns_formulas_into_values_is_thrown_away(guided, orders):
    script = Body(
        "import openpyxl\nb = openpyxl.load_workbook('orders.xlsx')\n"
        "b.active['C5'] = 8\nb.active['A2'] = 'x'\nb.save('orders.xlsx')"
    )
    result = guided(
        "x", read_as(edits=["orders.xlsx"]), steps({"do": "none_of_these"}), script, without={"attempts"}
    ).result
    assert (result.status, result.changes) == ("failed", []) and "formula" in result.answer


def test_a_number_is_replaced_across_runs_in_each_letter_that_has_it(guided, files, folder):
    files({"a.docx": word("Call 555| 01|00 today"), "b.docx": word("No number")})
    ran = guided(
        "new number", read_as(edits=["*.docx"]), steps({"do": "replace_text", "old": "555 0100", "new": "777"})
    )
    assert text_of(folder / "a.docx") == ["Call 777 today"] and [c.path for c in ran.result.changes] == ["a.docx"]


def test_a_document_is_translated_a_paragraph_at_a_time_and_keeps_one_that_lost_its_figure(guided, files, folder):
    files({"a.docx": word("Good day", "Pay 40 now")})
    reading, replies = read_as(reads=["a.docx"], makes=["de.docx"]), ('{"text": "Guten Tag"}', '{"text": "Zahlen"}')
    ran = guided("a.docx in German as de.docx", reading, steps({"do": "rewrite_each_paragraph"}), *replies)
    assert text_of(folder / "de.docx") == ["Guten Tag", "Pay 40 now"] and "left as it was" in ran.notes


def test_each_row_gets_its_letter(guided, files, folder):
    files({"t.docx": word("Dear {Na|me}"), "people.csv": "Who,Owes\nAda,1\nBo,2\n"})
    merge = steps({"do": "mail_merge", "where": "all", "columns": {"Name": "Who"}, "named_by": "Who", "as": "docx"})
    guided("letters", read_as(reads=["t.docx", "people.csv"], makes=["letters/"]), merge)
    assert text_of(folder / "letters/Bo.docx") == ["Dear Bo"]


def test_pdfs_are_merged_as_people_count_them(guided, files, folder):
    files({"p10.pdf": pdf("ten"), "p2.pdf": pdf("two", "three")})
    guided("one file, all.pdf", read_as(reads=["*.pdf"], makes=["all.pdf"]))
    assert [page.extract_text().strip() for page in pypdf.PdfReader(folder / "all.pdf").pages] == [
        "two",
        "three",
        "ten",
    ]


def test_documents_fill_a_table_and_a_value_that_is_not_in_its_source_is_flagged(guided, files, folder):
    files({"1.pdf": pdf("Invoice A7, total 12.50"), "2.pdf": pdf("Invoice B8, total 30.00"), "3.pdf": b"%PDF-1.4 cut"})
    given = ("1", "12.50"), ("A7", "99"), ("B8", "31.00"), ("B8", "31.00")  # only what is not there is asked again
    values = [json.dumps({"values": {"number": n, "total": t}}) for n, t in given]
    ran = guided("into t.xlsx", read_as(reads=["*.pdf"], makes=["t.xlsx"]), '{"columns": ["number", "total"]}', *values)
    assert list(openpyxl.load_workbook(folder / "t.xlsx").active.values)[1:] == [("A7", 12.5), ("B8", 31)]
    assert "Check 2.pdf (page 1): its total, 31.00" in ran.notes and "3.pdf is left out" in ran.notes
    assert "Check 1.pdf" not in ran.notes


def test_a_summary_reads_every_piece_of_a_long_text(guided, files):
    files({"report.txt": "".join(f"Finding {n} holds for every site that was visited.\n" for n in range(150))})
    pieces = [json.dumps({"notes": f"note {n}"}) for n in "abc"]
    ran = guided("the gist?", read_as(reads=["report.txt"], answer="summary"), *pieces, Body("All is well."))
    read = "".join(map(ran.told, range(3)))
    assert all(f"Finding {n} " in read for n in range(150)) and "note a\nnote b\nnote c" in ran.told(3)
    assert ran.result.answer == "All is well." and "1350 words" in ran.notes


def test_a_new_word_file_is_set_from_markdown(guided, folder):
    guided("a note in n.docx", read_as(makes=["n.docx"]), Body("# Notice\n\nClosed on Monday."))
    assert text_of(folder / "n.docx") == ["Notice", "Closed on Monday."]


def test_a_table_is_charted(guided, orders, folder):
    chart = steps({"do": "chart", "kind": "bar", "x": "Item", "y": ["Qty"]})
    guided("c.png please", read_as(reads=["orders.xlsx"], makes=["c.png"]), chart)
    assert Image.open(folder / "c.png").width > 300


def test_an_explanation_of_code_gets_its_files_and_lines_from_the_harness(guided, files):
    files({"app.py": "import os\n\n\ndef main():\n    save()\n\n\ndef save():\n    pass\n"})
    told = json.dumps(
        {"steps": [{"at": "main in app.py", "says": "Starts."}, {"at": "save in app.py", "says": "Saves."}]}
    )
    answer = guided("how does it save?", read_as(reads=["app.py"], answer="summary"), told).result.answer
    assert answer == "app.py:4 main: Starts.\napp.py:8 save: Saves."


def test_the_headings_of_a_new_table_are_the_users_words(guided, files, folder):
    files({"1.pdf": pdf("Invoice A7, total 12.50"), "2.pdf": pdf("Invoice B8, total 30.00")})
    columns = ["Invoice Number", "Total"]
    values = [
        json.dumps({"values": dict(zip(columns, row, strict=True))}) for row in (("A7", "12.50"), ("B8", "30.00"))
    ]
    reading = read_as(reads=["*.pdf"], makes=["t.csv"])
    guided("number and sum of each in t.csv", reading, json.dumps({"columns": columns}), *values)
    assert (folder / "t.csv").read_text().splitlines()[0] == "number,Total"


def test_a_cell_is_set_only_by_an_address_that_the_user_gave(guided, folder):
    book = openpyxl.Workbook()
    for row in [("item", "price"), ("tea", 3), ("milk", 4)]:
        book.active.append(row)
    book.save(folder / "a.xlsx")
    given, guessed = (json.dumps({"steps": [{"do": "set_cell", "cell": at, "value": 5}]}) for at in ("B3", "B2"))
    ran = guided("b3 is 5 now", read_as(edits=["a.xlsx"]), given)
    assert openpyxl.load_workbook(folder / "a.xlsx").active["B3"].value == 5
    assert not accepts(ran.model.requests[0].grammar, guessed)


def test_one_document_is_added_to_the_end_of_another(guided, files, folder):
    files({"rules.docx": word("No dogs."), "notice.docx": word("We open at 9.")})
    call = {"do": "append_file", "source": "rules.docx", "to": "notice.docx"}
    result = guided("Add the rules to the notice", read_as(edits=["rules.docx", "notice.docx"]), steps(call)).result
    assert [change.path for change in result.changes] == ["notice.docx"]
    assert text_of(folder / "notice.docx") == ["We open at 9.", "No dogs."]


def test_a_row_of_totals_has_its_label_under_the_names_and_a_sorted_sheet_is_already_so(guided, files, folder):
    book = openpyxl.Workbook()
    for row in (["Item", "Cost"], ["pens", 2], ["ink", 4], ["desk", 6]):
        book.active.append(row)
    files({"costs.xlsx": saved(book.save)})
    reading, sort = read_as(edits=["costs.xlsx"]), steps({"do": "sort_rows", "by": "Cost", "descending": False})
    result = guided("Cheapest first", reading, *[sort] * 6).result
    assert (result.status, result.changes) == ("done", [])
    call = {"do": "add_row_of_totals", "columns": ["Item", "Cost"], "function": "average", "label": "Usual"}
    guided("The mean at the bottom", reading, steps(call))
    assert [*openpyxl.load_workbook(folder / "costs.xlsx", data_only=True).active.values][-1] == ("Usual", 4)


def test_a_workbook_that_a_step_does_not_suit_is_named(guided, orders, files):
    other = openpyxl.Workbook()
    for row in [("Town", "Guests"), ("Ulm", 4)]:
        other.active.append(row)
    files({"visits.xlsx": saved(other.save)})
    removal = {"do": "remove_rows", "where": ["Status", "=", "cancelled"]}
    ran = guided("no cancelled orders", read_as(edits=["*.xlsx"]), steps(removal))
    assert [change.path for change in ran.result.changes] == ["orders.xlsx"]
    assert "Left as before: visits.xlsx." in ran.notes


def test_a_summary_that_is_too_long_keeps_its_whole_lines(guided, files):
    files({"report.txt": "Sales rose. Costs fell.\n"})
    long = Body("Sales rose.\nCosts fell.\n" + "and so on " * 200)
    ran = guided("the gist?", read_as(reads=["report.txt"], answer="summary"), long)
    assert ran.result.answer.startswith("Sales rose.\nCosts fell.") and "cut short" in ran.notes


def test_a_letter_with_blanks_for_what_its_source_says_is_written_again(guided, files, folder):
    files({"order.txt": "Order 2087 is late.\n"})
    letters = Body("Order [order number] is late."), Body("Order 2087 is late. [Your name]")
    ran = guided("a letter in n.md", read_as(reads=["order.txt"], makes=["n.md"]), steps({"do": "write"}), *letters)
    assert "[order number]" in ran.told(-1) and "2087" in (folder / "n.md").read_text()


def test_a_workbook_with_no_rows_is_no_result(guided, orders, folder):
    reading, none = read_as(reads=["orders.xlsx"], makes=["big.xlsx"]), Body("SELECT * FROM orders WHERE Qty > 50")
    guided("The big ones in big.xlsx", reading, none, Body("df[df.Qty > 3].to_excel('big.xlsx')"), effort="low")
    assert "Map" in [*openpyxl.load_workbook(folder / "big.xlsx").active.values][1]


def test_steps_that_leave_out_a_figure_of_the_task_give_way_to_those_that_use_it(guided, orders, folder):
    rows = (steps({"do": "add_row", "values": {"Item": "Peg", "Qty": count}}) for count in (5, 5000))
    guided("Add 5,000 pegs to orders.xlsx", read_as(edits=["orders.xlsx"]), *rows)
    assert ("Peg", None, 5000) in openpyxl.load_workbook(folder / "orders.xlsx").active.values


def test_only_the_attempt_that_is_kept_has_its_remarks_shown(guided, orders, files):
    files({"prices.docx": word("Rope 3"), "terms.docx": word("Pay in 30 days")})
    attempts = (
        steps({"do": "replace_text", "old": "Rope", "new": "Cord"}),
        steps({"do": "add", "under": "the last line", "markdown": "Call 55501"}),
    )
    ran = guided("Add: Call 55501", read_as(edits=["*.docx"]), *attempts)
    assert ran.result.status == "done" and "Left as before" not in ran.notes
