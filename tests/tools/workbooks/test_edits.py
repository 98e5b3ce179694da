"""The edits, on tables as people lay them out."""

from datetime import datetime

import openpyxl
import pandas as pd
import pytest
import workbooks as w
import xlsxwriter
from tables import shape
from workbooks.writeback import KEEP, write_back

from tests.tools.workbooks.samples import CANCELLED, cells, column, found, shop, simple

BOOK = "book.xlsx"
PLAIN = [["k", "n"], ["a", 3], ["b", 1], ["c", 2]]


@pytest.mark.parametrize(
    ("where", "items"),
    [
        (5, ["Tent"]),
        ([4, "8"], ["Rope", "Torch"]),
        (("B", "!=", "PAID"), ["Tent", "Map"]),
        (("Price", ">=", "55"), ["Tent", "Stove"]),
        (("Date", "<", "2024-02-11"), ["Tent", "Torch"]),
        (("Item", "starts with", "t"), ["Tent", "Torch"]),
        (("Item", "not contains", "o"), ["Tent", "Map"]),
        (("Item", "in", ["map", "rope"]), ["Rope", "Map"]),
        ([CANCELLED, ("Amount", "<", 100)], ["Map"]),
        ({"Qty": 2}, ["Stove"]),
    ],
)
def test_rows_are_picked_as_people_say_it(where, items):
    w.set_where(shop(), "Status", "picked", where)
    assert [row[0] for row in cells("shop.xlsx") if row[1] == "picked"] == items


@pytest.mark.parametrize(
    ("held", "given", "stored"),
    [
        ([1, 2], "12.5", 12.5),
        ([1, 2], "1,234.50", 1234.5),
        ([1, 2], "n/a", "n/a"),
        ([1, 2], "1234567890123456789", "1234567890123456789"),
        (["A1", "B2"], "12", "12"),
        ([None, None], "007", "007"),
        ([None, None], "2024-03-01", datetime(2024, 3, 1)),
        ([datetime(2024, 1, 1)] * 2, "5 March 2024", datetime(2024, 3, 5)),
        ([True, False], "true", True),
        (["x", "y"], "=1+1", "=1+1"),
        (["x", "y"], " a <b> & ", " a <b> & "),
    ],
)
def test_a_value_takes_the_type_of_its_column(held, given, stored):
    simple([["k", "v"], ["a", held[0]], ["b", held[1]]])
    w.add_row(BOOK, {"k": "c", "v": given})
    assert cells(BOOK, results=True)[3] == ["c", stored]


def test_a_date_that_can_be_read_two_ways_is_refused():
    simple([["k", "day"], ["a", datetime(2024, 1, 1)]])
    with pytest.raises(w.WorkbookError, match="write it like 2024-02-01"):
        w.add_row(BOOK, ["b", "01/02/2024"])


@pytest.mark.parametrize(
    ("said", "written", "code"),
    [
        ("=[Amount]*0.2", "=F5*0.2", "$#,##0.00"),
        ("=qty*[@Price]", "=D5*E5", "$#,##0.00"),
        ("=D4*E4", "=D5*E5", "$#,##0.00"),
        ("=F8/F9", "=F5/F$9", "General"),
        ("=[Amount]/sum([Amount])", "=F5/SUM($F$4:$F$8)", "General"),
        ("=COUNTIF([Status],[Status])", "=COUNTIF($B$4:$B$8,B5)", "General"),
        ("=[Date]+30", "=C5+30", "dd/mm/yyyy"),
        ('=CONCAT([Item],"[x]")', '=_xlfn.CONCAT(A5,"[x]")', "General"),
    ],
)
def test_a_new_column_gets_its_formula_in_every_record(said, written, code):
    w.add_column(shop(), "New", said)
    cell = openpyxl.load_workbook("shop.xlsx").active["G5"]
    assert (cell.value, cell.number_format) == (written, code)
    assert None not in column("shop.xlsx", "G", results=True)[2:8]


def test_a_formula_over_its_own_column_is_worked_out_once():
    w.set_where(shop(), "Price", "=[Price]*1.1", CANCELLED)
    w.set_where("shop.xlsx", "Amount", "=[Amount]-1", 4)
    assert column("shop.xlsx", "E")[3:8] == [12.5, 264, 55, 9.9, 14]
    assert column("shop.xlsx", "F")[3] == "=(D4*E4)-1"
    assert column("shop.xlsx", "F", results=True)[-1] == pytest.approx(520.1)


def test_a_result_that_cannot_be_worked_out_is_dropped_with_those_that_depend_on_it(capsys):
    with xlsxwriter.Workbook(BOOK) as book:
        sheet = book.add_worksheet("Data")
        sheet.write_row("A1", [1, 2])
        for place, formula in {"A2": "=BESSELJ(A1,1)", "A3": "=A2+1", "B2": "=BESSELJ(B1,1)"}.items():
            sheet.write_formula(place, formula, None, 7)
    w.set_cell(BOOK, "A1", 5)
    assert cells(BOOK, results=True) == [[5, 2], [None, 7]]
    assert found(BOOK, "workbook.xml", "fullCalcOnLoad") and "Data!A2 and 1 other formula" in capsys.readouterr().out


def test_two_records_change_places_and_a_column_is_emptied():
    simple([["k", "n", "twice"], ["a", 3, "=B2*2"], ["b", 1, "=B3*2"], ["c", 2, "=B4*2"]])
    w.swap_rows(BOOK, ("k", "=", "a"), ("k", "=", "c"))
    assert cells(BOOK, results=True)[1:] == [["c", 2, 4], ["b", 1, 2], ["a", 3, 6]]
    with pytest.raises(w.WorkbookError, match="picks 3 rows"):
        w.swap_rows(BOOK, ("n", ">", 1), ("k", "=", "b"))
    w.clear_column(BOOK, "n")
    assert column(BOOK, "B") == ["n", None, None, None]


def test_a_new_column_that_fails_in_every_row_is_refused():
    simple(PLAIN)
    with pytest.raises(w.WorkbookError, match="#VALUE! in every row"):
        w.add_column(BOOK, "ratio", "=[n]/[k]")
    assert cells(BOOK) == PLAIN


def test_a_running_balance_stays_one():
    simple([["k", "n", "sum"], ["a", 3, "=B2"], ["b", 1, "=C2+B3"], ["c", 2, "=C3+B4"], ["d", 5, "=C4+B5"]])
    w.sort_rows(BOOK, "n")
    w.remove_rows(BOOK, 2)
    w.add_row(BOOK, ["e", 10], after=2)
    assert column(BOOK, "C")[1:] == ["=B2", "=C2+B3", "=C3+B4", "=C4+B5"]
    assert column(BOOK, "C", results=True)[1:] == [2, 12, 15, 20]


def test_a_rate_beside_the_table_stays_in_place():
    simple([["k", "n", "tax"], ["a", 3, "=B2*$F$2", None, "Rate", 0.5], ["b", 1, "=B3*$F$2"], ["c", 2, "=B4*$F$2"]])
    w.remove_rows(BOOK, ("k", "=", "a"))
    assert cells(BOOK, results=True)[1:] == [["b", 1, 0.5, None, "Rate", 0.5], ["c", 2, 1, None, None, None]]


def test_a_column_after_an_empty_one_goes_with_its_records():
    simple([["k", "n", None, "note"], ["a", 3], ["b", 1, None, "late"], ["c", 2]])
    w.sort_rows(BOOK, "n")
    assert cells(BOOK)[1] == ["b", 1, None, "late"]


@pytest.mark.parametrize(
    ("closing", "after"),
    [
        (["Total", 6], ["Total", 9]),
        (["Total", "=B2+B3+B4"], ["Total", "=SUM(B2:B4)"]),
        (["Mean", "=AVERAGE(B2:B4)"], ["Mean", "=AVERAGE(B2:B4)"]),
    ],
)
def test_a_closing_row_stays_last_and_covers_the_data(closing, after):
    simple([*PLAIN, closing])
    w.add_row(BOOK, ["d", 4])
    w.remove_rows(BOOK, ("n", "=", 1))
    w.sort_rows(BOOK, "n", descending=True)
    assert cells(BOOK)[1:] == [["d", 4], ["a", 3], ["c", 2], after]


def test_records_stay_above_their_subtotal():
    groups = [["a", 3], ["b", 1], ["Subtotal", "=SUM(B2:B3)"], ["c", 2], ["d", 0.5], ["Subtotal", "=SUM(B5:B6)"]]
    simple([["k", "n"], *groups, ["Total", "=B4+B7"]])
    w.sort_rows(BOOK, "n")
    w.add_row(BOOK, ["e", 10], after=3)
    assert column(BOOK, "B", results=True)[1:] == [1, 3, 10, 14, 0.5, 2, 2.5, 16.5]
    with pytest.raises(w.WorkbookError, match="cross the subtotal in row 5"):
        w.move_row(BOOK, 2)


def test_a_second_table_below_is_not_mixed_in():
    simple([*PLAIN, [], ["city", "people"], ["Rome", 0]])
    w.sort_rows(BOOK, "n")
    w.add_totals(BOOK)
    w.add_column(BOOK, "new", 1, after="k")
    assert column(BOOK, "A") == ["k", "b", "c", "a", "Total", None, "city", "Rome"]
    assert column(BOOK, "B") == ["new", 1, 1, 1, None, None, "people", 0]


def test_a_table_can_be_emptied_and_filled_again():
    simple([*PLAIN, ["Total", "=SUM(B2:B4)"]])
    w.remove_rows(BOOK, ("n", ">", 0))
    assert cells(BOOK, results=True) == [["k", "n"], [None, None], ["Total", 0]]
    w.add_row(BOOK, ["z", 7])
    assert cells(BOOK, results=True) == [["k", "n"], ["z", 7], ["Total", 7]]


def test_sorting_reads_numbers_in_text_and_puts_blanks_last():
    simple([["k", "n"], ["Zoe", "10"], ["Émile", None], ["adam", 9], ["Bo", "100"]])
    w.sort_rows(BOOK, "n", descending=True)
    assert column(BOOK, "A")[1:] == ["Bo", "Zoe", "adam", "Émile"]
    w.sort_rows(BOOK, "k")
    w.move_row(BOOK, ("k", "=", "zoe"), after=0)
    assert column(BOOK, "A")[1:] == ["Zoe", "adam", "Bo", "Émile"]


def test_totals_go_into_the_row_that_is_there():
    w.add_totals(shop(), ["Qty"])
    w.add_totals("shop.xlsx", "Price", "average")
    assert [row[::3] + row[4:] for row in cells("shop.xlsx")[8:]] == [
        ["Total", "=SUM(D4:D8)", None, "=SUM(F4:F8)"],
        ["Average", None, "=AVERAGE(E4:E8)", None],
    ]


def test_a_total_that_another_formula_would_count_is_refused():
    simple(PLAIN, Summary=[["=SUM(Data!B:B)"]])
    with pytest.raises(w.WorkbookError, match="Summary!A1 would count the new row"):
        w.add_totals(BOOK)


def test_replacing_keeps_fonts_and_other_words(capsys):
    with xlsxwriter.Workbook(BOOK) as book:
        sheet = book.add_worksheet("Data")
        sheet.write_rich_string("A1", "All pa", book.add_format({"bold": True}), "id today")
        sheet.write_column("A2", ["unpaid", "paid", '=COUNTIF(A2:A3,"paid")'])
    w.replace_text(BOOK, "paid", "=done")
    assert column(BOOK, "A", results=True) == ["All =done today", "unpaid", "=done", 0]
    bold = openpyxl.load_workbook(BOOK, rich_text=True).active["A1"].value[1]
    assert (bold.text, bold.font.b) == (" today", True)
    assert "still in the formula in Data!A4" in capsys.readouterr().out


def test_formatting_changes_only_what_is_asked():
    w.format_cells(shop(), where=CANCELLED, bold=True, fill="yellow")
    w.format_cells("shop.xlsx", "Qty", number_format='0.0 "kg"')
    sheet = openpyxl.load_workbook("shop.xlsx").active
    looks = [(cell.font.b, cell.fill.fgColor.rgb, cell.number_format) for cell in (sheet["E5"], sheet["D4"])]
    assert looks == [(True, "FFFFFF00", "$#,##0.00"), (False, "00000000", '0.0 "kg"')]


def test_a_frame_becomes_a_sheet():
    frame = pd.DataFrame({"k": ["a", "a"], "n": [1, None], "day": pd.to_datetime(["2024-03-01", None])})
    w.add_sheet(simple(PLAIN), "New", frame.groupby("k").max())
    assert cells(BOOK, "New") == [["k", "n", "day"], ["a", 1, datetime(2024, 3, 1)]]


def written_back(name, **changes):
    with open(name, "rb") as file:
        data = write_back(file.read(), name, "Orders", shape.find(cells(name, results=True)), **changes)
    with open(name, "wb") as file:
        file.write(data)


def test_a_changed_frame_is_written_back_with_its_formulas():
    written_back(
        shop(),
        headings=["Item", "Status", "Count", "Price", "Amount", "Note"],
        sources=[0, 1, 3, 4, 5, None],
        origins=[7, 5, 3, None, 5],
        rows=[
            [KEEP, KEEP, 10, KEEP, 140, "=A1"],
            [KEEP, KEEP, KEEP, KEEP, KEEP, None],
            [KEEP, KEEP, KEEP, KEEP, 30, None],
            ["Boots", "paid", 2, 80, None, None],
            [KEEP, KEEP, KEEP, KEEP, KEEP, "copy"],
        ],
    )
    assert cells("shop.xlsx")[2:] == [
        ["Item", "Status", "Count", "Price", "Amount", "Note"],
        ["Torch", "paid", 10, 14, "=C4*D4", "=A1"],
        ["Stove", "paid", 2, 55, "=C5*D5", None],
        ["Rope", "paid", 3, 12.5, 30, None],
        ["Boots", "paid", 2, 80, "=C7*D7", None],
        ["Stove", "paid", 2, 55, "=C8*D8", "copy"],
        ["Total", None, None, None, "=SUM(E4:E8)", None],
    ]
    assert cells("shop.xlsx", results=True)[3][5] == "=A1"
    assert column("shop.xlsx", "B", "Summary", results=True) == [550, 160, 110, 14, 550]


def test_records_that_are_all_new_still_take_after_the_old_ones():
    simple([], Orders=[["k", "n", "twice"], ["a", 1, "=B2*2"], ["b", 2, "=B3*2"], ["Total", None, "=SUM(C2:C3)"]])
    w.remove_sheet(BOOK, "Data")
    written_back(BOOK, headings=["n", "k", "twice"], sources=[0, 1, 2], origins=[None], rows=[["z", 5, None]])
    assert cells(BOOK) == [["n", "k", "twice"], ["z", 5, "=B2*2"], ["Total", None, "=SUM(C2:C2)"]]
