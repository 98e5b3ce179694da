import io
from datetime import datetime

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName

from tests.review.samples import ORDERS, edited, examine, lost, orders, workbook, zipped

PAID = [row for row in ORDERS if row[1] == "paid"]


def compared(old, new):
    return examine("a.xlsx", old, new)


def test_rows_removed_with_every_formula_following_read_as_just_that():
    finding = compared(orders(), orders(PAID))
    (table,) = finding["tables"]
    assert [(row["change"], row["before"], row["values"][0]) for row in table["rows"]] == [
        ("removed", 3, "Tent"),
        ("removed", 5, "Map"),
    ]
    assert (lost(finding), lost(finding, collateral=False)) == ([], ["rows"])


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*ORDERS, ("Axe", "paid", 7, 30)]), min_size=1, max_size=6))
def test_any_choice_and_order_of_rows_with_right_formulas_loses_nothing_on_the_side(rows):
    assert lost(compared(orders(), orders(rows))) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda book: book["Orders"].delete_rows(3),
        lambda book: book["Orders"].insert_rows(2),
        lambda book: book["Orders"].insert_cols(2),
        lambda book: book["Orders"].delete_cols(2),
        lambda book: book["Orders"].delete_cols(4),
        lambda book: book["Orders"].delete_rows(6),
        lambda book: book.remove(book["Orders"]),
        lambda book: setattr(book["Orders"], "title", "Sales"),
    ],
)
def test_cells_that_move_without_the_formulas_that_point_at_them_are_caught(change):
    assert lost(compared(orders(), edited(orders(), change))) == ["references"]


def test_only_the_other_sheet_left_behind_is_caught_and_named():
    stale = edited(orders(PAID), lambda book: book["Summary"].cell(1, 2, "=Orders!E6"))
    (loss,) = (loss for loss in compared(orders(), stale)["losses"] if loss["collateral"])
    assert "Summary!B1 =Orders!E6" in loss["sentence"]


def test_rows_sorted_with_their_formulas_as_text_are_caught():
    def swap(book):
        for first, second in zip(book["Orders"][2], book["Orders"][4], strict=True):
            first.value, second.value = second.value, first.value

    assert lost(compared(orders(), edited(orders(), swap))) == ["references"]


def test_a_running_total_may_be_sorted_but_a_total_row_may_not():
    def ledger(amounts):
        return workbook(S=[["Sum", "So far"], *([one, f"=SUM(A$2:A{at})"] for at, one in enumerate(amounts, 2))])

    assert lost(compared(ledger([30, 10, 20]), ledger([10, 20, 30]))) == []
    rows = [["Item", "Sum"], ["Zinc", 1], ["Axe", 2], ["Total", "=SUM(B2:B3)"]]
    assert lost(compared(workbook(S=rows), workbook(S=[rows[0], *sorted(rows[1:])]))) == ["references"]


def test_a_formula_that_is_edited_on_purpose_is_a_changed_cell():
    finding = compared(orders(), edited(orders(), lambda book: book["Orders"].cell(6, 5, "=SUM(E2:E4)")))
    assert finding["losses"] == []
    assert finding["tables"][0]["rows"][0]["cells"] == [
        {"cell": "E6", "column": "Amount", "position": 4, "before": "=SUM(E2:E5)", "after": "=SUM(E2:E4)"}
    ]


def test_a_setting_that_formulas_read_can_be_changed():
    old, new = (workbook(Rate=[[rate]], Sums=[["Net", "Tax"], [10, "=A2*Rate!$A$1"]]) for rate in (0.2, 0.25))
    finding = compared(old, new)
    assert finding["losses"] == [] and finding["tables"][0]["cells_changed"] == 1


def test_text_in_a_formula_is_no_reference():
    rows = [["Code", "Note"], ["x", None], ["y", '="see A3"&LOG10(100)']]
    assert lost(compared(workbook(S=rows), workbook(S=[rows[0], rows[2]]))) == []


def test_a_sheet_or_comments_that_are_removed_and_nothing_else_may_have_been_asked_for():
    assert lost(compared(orders(), edited(orders(), lambda book: book.remove(book["Summary"])))) == []
    noted = edited(orders(), lambda book: setattr(book["Orders"]["A2"], "comment", Comment("Ask", "Ann")))
    assert lost(compared(noted, orders()), collateral=False) == ["comments"]
    assert lost(compared(noted, orders([("Cord", *ORDERS[0][1:]), *ORDERS[1:]]))) == ["comments"]


def test_a_trip_through_pandas_loses_the_formulas_and_the_other_sheet():
    frame = pd.read_excel(io.BytesIO(orders()), engine="openpyxl")
    frame["Amount"] = frame["Qty"] * frame["Price"]
    frame[frame["Status"] == "paid"].to_excel(buffer := io.BytesIO(), index=False)
    finding = compared(orders(), buffer.getvalue())
    assert (lost(finding), lost(finding, collateral=False)) == (["formulas", "sheets"], ["rows"])


@pytest.mark.filterwarnings("ignore:Sparkline")
def test_what_openpyxl_drops_when_one_cell_is_changed_is_named():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet("S")
        sheet.write_row(0, 0, [1, 2, 3])
        sheet.insert_textbox("E5", "Draft")
        sheet.add_sparkline("D1", {"range": "S!A1:C1"})
    new = edited(buffer.getvalue(), lambda book: book["S"].cell(1, 2, 5))
    assert lost(compared(buffer.getvalue(), new)) == ["sparklines", "text boxes"]


def test_formatting_that_is_added_is_noted_and_formatting_that_is_lost_is_a_loss():
    def embolden(book):
        for cell in book["Orders"][1]:
            cell.font = Font(bold=True)

    bold = edited(orders(), embolden)
    assert compared(orders(), bold)["notes"][0].startswith("formatting changed in 5 cells")
    assert (lost(compared(orders(), bold)), lost(compared(bold, orders()))) == ([], ["formatting"])


def test_a_number_that_became_text_is_a_changed_cell():
    (table,) = compared(orders(), edited(orders(), lambda book: book["Orders"].cell(2, 3, "3")))["tables"]
    assert [(cell["before"], cell["after"]) for cell in table["rows"][0]["cells"]] == [("3", "3 (as text)")]


def furnish(book):
    sheet = book["Orders"]
    sheet["A2"].comment, sheet["A3"].hyperlink = Comment("Late", "Ann"), "https://a.example"
    sheet["F2"], sheet.freeze_panes = datetime(2024, 3, 5), "A2"
    book.defined_names["Price"] = DefinedName("Price", attr_text="Orders!$D$2")


@pytest.mark.parametrize(
    ("thing", "setting", "value", "note"),
    [
        (lambda sheet: sheet.row_dimensions[3], "hidden", True, "1 row of the sheet Orders hidden (3)"),
        (lambda sheet: sheet.column_dimensions["D"], "hidden", True, "1 column of the sheet Orders hidden (D)"),
        (lambda sheet: sheet.parent["Summary"], "sheet_state", "hidden", "the sheet Summary is now hidden"),
        (lambda sheet: sheet.protection, "sheet", True, "the sheet Orders is now protected"),
        (lambda sheet: sheet, "freeze_panes", None, "no longer frozen"),
        (lambda sheet: sheet["A2"].comment, "text", "Early", "'Late' -> 'Early'"),
        (lambda sheet: sheet["A3"], "hyperlink", "https://b.example", "-> 'https://b.example'"),
        (lambda sheet: sheet["F2"], "number_format", "dd/mm/yy", "(F2 dd/mm/yy)"),
        (lambda sheet: sheet.parent.defined_names["Price"], "attr_text", "Orders!$D$3", "$D$2 -> Orders!$D$3"),
    ],
)
def test_a_change_that_no_cell_shows_is_noted(thing, setting, value, note):
    old = edited(orders(), furnish)
    finding = compared(old, edited(old, lambda book: setattr(thing(book["Orders"]), setting, value)))
    (told,) = finding["notes"]
    assert note in told and not finding["tables"] and not finding["losses"]


def ods(amounts, total):
    """A column of amounts, an empty row, and a total with a formula unless that is empty."""

    def cell(value, formula=""):
        formula = formula and f'table:formula="of:={formula}"'
        return f'<table:table-cell {formula} office:value-type="float" office:value="{value}"/>'

    rows = [
        *map(cell, amounts),
        "<table:table-cell/>",
        '<table:table-cell table:number-columns-repeated="2"/>' + cell(9, total),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    sheet = f'<table:table table:name="Data">{body}</table:table>'
    content = f"<office:document-content {spaces}>{sheet}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def test_the_formulas_of_an_ods_file_are_compared():
    old = ods([2, 3, 4], "SUM([.A1:.A3])+[$Data.A3]")
    frozen = examine("a.ods", old, ods([2, 3, 4], ""))
    (cell,) = frozen["tables"][0]["rows"][0]["cells"]
    assert (lost(frozen), cell["cell"], cell["before"]) == (["formulas"], "C5", "=SUM(A1:A3)+Data!A3")
    assert lost(examine("a.ods", old, ods([2, 4], "SUM([.A1:.A2])+[$Data.A2]"))) == []
    assert lost(examine("a.ods", old, ods([2, 4], "SUM([.A1:.A2])+[$Data.A3]"))) == ["references"]


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_an_xlsx_file_under_another_ending_is_damaged_unless_it_was_one(ending):
    assert "an xlsx workbook with the name" in examine(f"a.{ending}", None, orders())["damage"]
    assert "damage" not in examine(f"a.{ending}", orders(), orders(PAID))
