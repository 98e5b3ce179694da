"""What is around the cells follows them, and what is not touched stays byte for byte."""

import re
from pathlib import Path

import openpyxl
import pytest
import workbooks as w
import xlsxwriter

from tests.tools.workbooks.samples import CANCELLED, cells, column, found, parts, repack, shop, simple

SHEET = "worksheets/sheet1.xml"


def test_changing_one_cell_keeps_every_other_part_and_cell():
    before = parts(shop())
    w.set_cell("shop.xlsx", "C4", "2024-03-06")
    after = parts("shop.xlsx")
    assert list(after) == list(before)
    assert [part for part in before if before[part] != after[part]] == [f"xl/{SHEET}"]
    old, new = (contents[f"xl/{SHEET}"].partition(b"?>")[2] for contents in (before, after))
    assert new == old.replace(b"<v>45356</v>", b"<v>45357</v>")


def test_removing_rows_takes_everything_along():
    w.remove_rows(shop(), CANCELLED)
    sheet = openpyxl.load_workbook("shop.xlsx")["Orders"]
    assert column("shop.xlsx", "F")[3:] == ["=D4*E4", "=D5*E5", "=D6*E6", "=SUM(F4:F6)"]
    assert column("shop.xlsx", "B", "Summary")[::2] == [
        "=Orders!F7",
        "=Orders!F5",
        '=SUMIF(Orders!B4:B6,"paid",Orders!F4:F6)',
    ]
    assert column("shop.xlsx", "B", "Summary", results=True) == [217.5, 110, 110, 14, 217.5]
    assert {c.coordinate: c.comment.text for c in sheet["A"] if c.comment} == {"A5": "Ask about gas"}
    assert found("shop.xlsx", "drawings/vmlDrawing1.vml", r"<x:Row>(\d+)") == ["4"]
    assert sheet["A6"].hyperlink.target == "https://example.com/torch"
    assert (sheet.auto_filter.ref, sheet.row_dimensions[5].height) == ("A3:F6", 30)
    assert found("shop.xlsx", SHEET, r' sqref="(\w+:\w+)"') == ["A4:F6", "B4:B6"]
    assert found("shop.xlsx", SHEET, "<formula>(.*?)<") == ["$F4&gt;$F$7/5"]
    assert found("shop.xlsx", "worksheets/sheet2.xml", "<xm:f>(.*?)<") == ["Orders!F4:F6"]
    assert found("shop.xlsx", "workbook.xml", r"Orders!(.*?)<") == ["$A$3:$F$6", "$F$4:$F$6", "$A$1:$N$26"]
    assert found("shop.xlsx", "charts/chart1.xml", "<c:[fv]>(.*?)<") == [
        *("Orders!$A$4:$A$6", "Rope", "Stove", "Torch"),
        *("Orders!$F$4:$F$6", "37.5", "110", "70"),
    ]
    assert sorted(found("shop.xlsx", "drawings/drawing1.xml", r"<xdr:from>.*?<xdr:row>(\d+)")) == ["1", "9", "9"]
    assert not any(b"Tent" in data or b"Torn" in data for data in parts("shop.xlsx").values())


def test_ranges_and_rules_grow_over_a_new_row():
    w.add_row(shop(), {"item": "Boots", "Qty": "2", "Price": "$80", "Date": "03/05/2024"})
    sheet = openpyxl.load_workbook("shop.xlsx")["Orders"]
    assert [str(cell.value) for cell in sheet[9]] == ["Boots", "None", "2024-05-03 00:00:00", "2", "80", "=D9*E9"]
    assert [cell.style_id for cell in sheet[9]] == [cell.style_id for cell in sheet[7]]
    assert (sheet["A10"].value, sheet["F10"].value, sheet.auto_filter.ref) == ("Total", "=SUM(F4:F9)", "A3:F9")
    assert found("shop.xlsx", SHEET, r' sqref="(\w+:\w+)"') == ["A4:F9", "B4:B9"]
    assert found("shop.xlsx", "charts/chart1.xml", "<c:f>(.*?)<") == ["Orders!$A$4:$A$9", "Orders!$F$4:$F$9"]
    assert column("shop.xlsx", "B", "Summary", results=True) == [653.5, 240, 110, 14, 217.5]


def test_sorting_moves_comments_and_links_and_leaves_the_summary_as_it_was():
    w.sort_rows(shop(), "Amount", descending=True)
    sheet = openpyxl.load_workbook("shop.xlsx")["Orders"]
    assert column("shop.xlsx", "A")[3:] == ["Tent", "Stove", "Torch", "Rope", "Map", "Total"]
    assert (sheet["A4"].comment.text, sheet["A5"].comment.text) == ("Torn", "Ask about gas")
    assert sheet["A6"].hyperlink and found("shop.xlsx", SHEET, "<formula>(.*?)<") == ["$F4&gt;$F$9/5"]
    assert column("shop.xlsx", "B", "Summary", results=True) == [493.5, 240, 110, 14, 217.5]


def test_a_column_in_the_middle_renumbers_lookups_and_widens_the_title():
    w.add_column(shop(), "Note", "new", after="Status")
    sheet = openpyxl.load_workbook("shop.xlsx")["Orders"]
    assert column("shop.xlsx", "B", "Summary")[3] == '=VLOOKUP("Torch",Orders!A:G,6,FALSE)'
    assert (str(sheet.merged_cells), sheet["G4"].value, sheet["C3"].font.b) == ("A1:G1", "=E4*F4", True)
    assert round(sheet.column_dimensions["D"].width) == 15
    assert found("shop.xlsx", SHEET, r' sqref="(\w+:\w+)"') == ["A4:G8", "B4:B8"]
    assert found("shop.xlsx", SHEET, "<formula>(.*?)<") == ["$G4&gt;$G$9/5"]


def test_the_title_and_the_totals_label_outlive_their_column():
    simple([["Stock"], [], ["Code", "Name", "Qty"], [1, "a", 5], [2, "b", 6], ["Total", None, "=SUM(C4:C5)"]])
    w.remove_column("book.xlsx", "code")
    assert cells("book.xlsx") == [
        ["Stock", None],
        [None] * 2,
        ["Name", "Qty"],
        ["a", 5],
        ["b", 6],
        ["Total", "=SUM(B4:B5)"],
    ]


def test_renaming_a_sheet_reaches_formulas_names_charts_and_sparklines():
    w.rename_sheet(shop(), "Ann's orders", "orders")
    assert not any(b"Orders!" in data for data in parts("shop.xlsx").values())
    assert column("shop.xlsx", "B", "Summary")[0] == "='Ann''s orders'!F9"
    assert found("shop.xlsx", "charts/chart1.xml", "<c:f>(.*?)!") == ["'Ann''s orders'"] * 2


def test_removing_a_sheet_takes_its_parts_and_names():
    w.add_sheet(shop(), "Plan", [{"Step": "=1+1", "Days": 2}])
    w.remove_sheet("shop.xlsx", "Summary")
    w.remove_sheet("shop.xlsx", "Orders")
    assert cells("shop.xlsx", results=True) == [["Step", "Days"], ["=1+1", 2]]
    assert not any(b"Amounts" in data or b"Rope" in data for data in parts("shop.xlsx").values())
    assert not [part for part in parts("shop.xlsx") if re.search("chart|drawing|media|comments", part)]
    assert b"chart" not in parts("shop.xlsx")["[Content_Types].xml"]


@pytest.fixture
def named_table():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        columns = [
            {"header": "Item", "total_string": "All"},
            {"header": "Net", "total_function": "sum"},
            {"header": "Gross", "formula": "=[@Net]*2"},
        ]
        data = [["a", 1], ["b", 2], ["c", 3]]
        sheet.add_table("A1:C5", {"name": "Sales", "data": data, "columns": columns, "total_row": True})
        book.add_worksheet("Sum").write("A1", "=SUM(Sales[Gross])")
    return "t.xlsx"


def test_a_named_table_agrees_with_its_cells(named_table):
    w.add_row(named_table, ["d", 4])
    w.rename_column(named_table, "Net", "Net [#1]")
    w.add_column(named_table, "Tax", "=[Gross]/10", after="Item")
    w.move_column(named_table, "Gross", after=0)
    w.add_totals(named_table, "Tax")
    table = openpyxl.load_workbook(named_table).active.tables["Sales"]
    assert (table.ref, table.autoFilter.ref) == ("A1:D6", "A1:D5")
    assert table.column_names == cells(named_table)[0] == ["Gross", "Item", "Tax", "Net [#1]"]
    assert [c.calculatedColumnFormula.attr_text for c in table.tableColumns[::2]] == [
        "[[#This Row],[Net '['#1']]]*2",
        "A2/10",
    ]
    assert cells(named_table, results=True)[4:] == [[8, "d", 0.8, 4], [None, "All", 2, 10]]
    assert cells(named_table, "Sum", results=True) == [[20]]
    with pytest.raises(w.WorkbookError, match=r"Sum!A1 uses Sales\[Gross\]|C2 uses A2"):
        w.remove_column(named_table, "Gross")


def test_shared_formulas_survive_the_loss_of_the_cell_that_stores_them():
    contents = parts(simple([["n", "twice"], *([n, f"=A{n + 1}*2"] for n in (1, 2, 3))]))
    sheet = contents[f"xl/{SHEET}"].replace(b"<f>A2*2", b'<f t="shared" ref="B2:B4" si="0">A2*2')
    repack("book.xlsx", contents | {f"xl/{SHEET}": re.sub(rb"<f>.*?</f>", b'<f t="shared" si="0"/>', sheet)})
    w.set_cell("book.xlsx", "A4", 5)
    assert len(found("book.xlsx", SHEET, 't="shared"')) == 3
    w.remove_rows("book.xlsx", 2)
    assert cells("book.xlsx")[1:] == [[2, "=A2*2"], [5, "=A3*2"]]
    assert column("book.xlsx", "B", results=True)[1:] == [4, 10]


def test_an_array_formula_follows_whole_or_not_at_all():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, line in enumerate([["k", "n", "twice"], ["a", 3], ["b", 1], ["c", 2]]):
            sheet.write_row(row, 0, line)
        sheet.write_array_formula("C2:C4", "{=B2:B4*2}")
    w.add_column("a.xlsx", "first", after=0)
    assert found("a.xlsx", SHEET, "<f .*?</f>") == ['<f t="array" ref="D2:D4">C2:C4*2</f>']
    for edit in (lambda: w.sort_rows("a.xlsx", "n"), lambda: w.set_cell("a.xlsx", "D3", 1)):
        with pytest.raises(w.WorkbookError, match="array formula in"):
            edit()


def test_a_pivot_tables_source_grows_and_macros_are_kept(capsys):
    contents = parts(simple([["k", "n"], ["a", 1], ["b", 2]], "p.xlsm"))
    link = '<Relationship Id="{0}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{0}" '
    links = (
        link.format("pivotCacheDefinition") + 'Target="cache.xml"/>' + link.format("vbaProject") + 'Target="v.bin"/>'
    )
    contents["xl/_rels/workbook.xml.rels"] = contents["xl/_rels/workbook.xml.rels"].replace(
        b"</", links.encode() + b"</"
    )
    contents["xl/v.bin"] = bytes(range(256))
    contents["xl/cache.xml"] = (
        '<pivotCacheDefinition><cacheSource><worksheetSource ref="A1:B3" sheet="Data"/></cacheSource>'
        '<cacheFields><cacheField name="k"/><cacheField name="n"/></cacheFields></pivotCacheDefinition>'
    )
    repack("p.xlsm", contents)
    w.add_row("p.xlsm", ["c", 3])
    assert found("p.xlsm", "cache.xml", 'refreshOnLoad="1".*ref="(.*?)"') == ["A1:B4"]
    assert parts("p.xlsm")["xl/v.bin"] == bytes(range(256))
    assert re.search("macros.*pivot table", capsys.readouterr().out)
    for edit in (lambda: w.remove_column("p.xlsm", "n"), lambda: w.rename_column("p.xlsm", "n", "m")):
        with pytest.raises(w.WorkbookError, match="pivot table"):
            edit()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda p: w.remove_column(p, "Price"), "Orders!F4 uses E4, which would be removed"),
        (lambda p: w.remove_rows(p, ("Item", "=", "Stove")), "Summary!B3 uses Orders!F6, which would be removed"),
        (lambda p: w.move_column(p, "Item"), "first column, where it searches"),
        (lambda p: w.remove_sheet(p, "Orders"), "Summary!B1 needs the sheet Orders"),
        (lambda p: w.set_cell(p, "B1", "x"), "merged cells A1:F1"),
        (lambda p: w.set_cell(p, "D4", "=F9"), "its own result"),
        (lambda p: w.set_cell(p, "G4", "=SUMME(D4;E4)"), "SUMME is not a function"),
        (lambda p: w.set_cell(p, "G4", "=SUM(D4,"), "is not a formula"),
        (lambda p: w.set_cell(p, "Price", 1), "not a cell such as B4"),
        (lambda p: w.set_cell(p, "A1", 1, sheet="Sales"), "no sheet 'Sales': it has 'Orders', 'Summary'"),
        (lambda p: w.add_column(p, "VAT", "=[Net]*0.2"), "no column 'Net': it has 'Item', 'Status', 'Date'"),
        (lambda p: w.add_column(p, "qty", 1), "already has a column"),
        (lambda p: w.add_column(p, "N", [1, 2]), "5 rows of data, not 2"),
        (lambda p: w.remove_rows(p, ("Status", "=", "void")), "that column has 'paid', 'cancelled'"),
        (lambda p: w.remove_rows(p, 9), "its data are in rows 4 to 8"),
        (lambda p: w.remove_rows(p, ("Qty", ">", "many")), "holds numbers"),
        (lambda p: w.remove_rows(p, ("Qty", "~", 1)), "not a comparison"),
        (lambda p: w.set_where(p, "Item", "=[Item]*2"), "gives #VALUE!"),
        (lambda p: w.add_totals(p, "Item"), "holds text"),
        (lambda p: w.add_sheet(p, "a/b"), "cannot be called"),
        (lambda p: w.rename_sheet(p, "SUMMARY"), "already has a sheet"),
        (lambda p: w.replace_text(p, "rope", "Cord"), "it has 'Rope'"),
        (lambda p: w.format_cells(p, "Qty", number_format="currency"), "not a number format"),
    ],
)
def test_a_refused_edit_names_the_cause_and_leaves_the_file(edit, message):
    before = Path(shop()).read_bytes()
    with pytest.raises(w.WorkbookError, match=re.escape(message)):
        edit("shop.xlsx")
    assert Path("shop.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ('=INDIRECT("Data!B3")', "spells out Data!B3"),
        ("=SUM(Data!B2:B3)", "rows would no longer be together"),
        ("=SUM(Data:Other!B2)", "not on the other sheets"),
    ],
)
def test_a_reference_that_cannot_follow_stops_a_sort(formula, message):
    simple([["k", "n"], ["a", 3], ["b", 1], ["c", 2]], Other=[[1]], Third=[[formula]])
    with pytest.raises(w.WorkbookError, match=message):
        w.sort_rows("book.xlsx", "n")


def test_a_protected_sheet_is_left_alone():
    book = openpyxl.load_workbook(simple([["k", "n"], ["a", 3], ["b", 1]]))
    book.active.protection.sheet = True
    book.active["B2"].protection = openpyxl.styles.Protection(locked=False)
    book.save("book.xlsx")
    w.set_cell("book.xlsx", "B2", 4)
    assert column("book.xlsx", "B") == ["n", 4, 1]
    for edit in (lambda: w.set_cell("book.xlsx", "B3", 4), lambda: w.sort_rows("book.xlsx", "n")):
        with pytest.raises(w.WorkbookError, match="unprotect"):
            edit()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda name: Path(name).write_bytes(b"\xd0\xcf\x11\xe0"), "old or password-protected"),
        (lambda name: Path(name).write_text("a,b\n"), "not an xlsx workbook"),
        (lambda name: Path(name).write_bytes(Path(name).read_bytes()[:900]), "damaged"),
        (lambda name: repack(name, parts(name) | {f"xl/{SHEET}": "<worksheet>"}), "damaged in xl/worksheets"),
        (lambda name: repack(name, parts(name) | {f"xl/{SHEET}": b" " * (17 << 20)}), "over 16 MiB"),
        (lambda name: Path(name).rename("other.xlsx"), "there is other.xlsx"),
    ],
)
def test_a_file_that_cannot_be_edited_gets_one_sentence(spoil, message):
    spoil(simple([["k"], [1]]))
    with pytest.raises(w.WorkbookError, match=message):
        w.set_cell("book.xlsx", "A2", 2)
