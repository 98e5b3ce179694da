import csv
import gzip
import io
import json
from contextlib import suppress
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from tables import TableError, read_table, write_table

PLAIN = "name,city,amount\nZoë,Köln,1250.5\nBob,Paris,3\nAnn,Rome,-20.25\n"
ROWS = [["Zoë", "Köln", 1250.5], ["Bob", "Paris", 3], ["Ann", "Rome", -20.25]]
GERMAN = (
    "Umsatz März;;;\r\n\r\nNr;Datum;Ort;Betrag\r\n"
    '001;31.01.2024;"Köln";1.250,50 €\r\n002;01.02.2024; köln ;3,00 €\r\n003;2024-02-05;Köln;20,25 €\r\n'
    "Summe;;;1.273,75 €\r\n"
)
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)


@pytest.fixture
def column(saved):
    """The values, dtype and notes of one column, in a file whose separator gives no hint."""

    def read(*cells, name="value"):
        path = saved(f"row\t{name}\n" + "".join(f"r{n}\t{cell}\n" for n, cell in enumerate(cells)))
        series = read_table(path)[name]
        return (
            [None if pd.isna(v) else v for v in series],
            str(series.dtype),
            " ".join(read_table(path).attrs["layout"].notes),
        )

    return read


@pytest.fixture
def book(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title, workbook.active["A1"] = "Cover", "Read me"
    sheet = workbook.create_sheet("Sales")
    for row in (["Sales report"], [], ["team", "day", "units"]):
        sheet.append(row)
    for team, day, units in (("A", 1, 5), (None, 2, 7), ("B", 3, 9)):
        sheet.append([team, datetime(2024, 1, day), units])
    sheet.append(["Total", None, "=SUM(C4:C6)"])
    sheet.merge_cells("A4:A5")
    sheet["C6"].font = Font(bold=True)
    workbook.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.replace(",", separator) for separator in (";", "\t", "|", " , ", "   ")),
        *(PLAIN.replace("\n", newline) for newline in ("\r\n", "\r", "\n\n", ",\n")),
        *(PLAIN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        PLAIN.replace(",", ";").replace(".", ","),
        "sep=:\n" + PLAIN.replace(",", ":"),
        "Report\n" + PLAIN,
        "Report, March\n" + PLAIN,
        "Account:,123,\nFrom:,2024-01-01,\n,,\n" + PLAIN,
        "# made by a tool, version 2, today\n" + PLAIN,
        "# made by a tool, today\n" + PLAIN.replace("Bob", "# a remark\nBob"),
        PLAIN.replace("Bob", "name,city,amount\nBob"),
        PLAIN.replace("Zoë", ",-,EUR\nZoë"),
        PLAIN.replace("Zoë", "Zoe\u0308"),
        "".join(f",{line}\n" for line in PLAIN.splitlines()),
        PLAIN + "Total,,1233.25\n",
        PLAIN + ",,1233.25\n",
        PLAIN.replace("Ann", "Subtotal,,1253.5\nAnn") + "Subtotal,,-20.25\nGrand total,,1233.25\n",
        PLAIN + "\nPrinted by the till\n",
        PLAIN + "(3 rows)\n",
        gzip.compress(PLAIN.encode(), mtime=0),
        json.dumps({"data": [dict(zip(["name", "city", "amount"], row, strict=True)) for row in ROWS]}),
        "\n".join(json.dumps(dict(zip(["name", "city", "amount"], row, strict=True))) for row in ROWS),
    ],
)
def test_one_table_however_it_is_saved_reads_alike_and_writes_back_untouched(saved, content):
    path = saved(content, "table.txt")
    before, frame = path.read_bytes(), read_table(path)
    assert (list(frame), frame.to_numpy().tolist()) == (["name", "city", "amount"], ROWS)
    write_table(frame, path)
    assert path.read_bytes() == before

    frame.loc[1, "amount"] = 4.75
    write_table(frame, path)
    assert read_table(path).equals(frame)


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("Ann,3\nBob,4\n", ["column1", "column2"], 2),
        ("a@example.com\nb@example.com\n", ["column1"], 2),
        ("rent,2000\nfood,300\n", ["column1", "column2"], 2),
        ("sample,10 min,20 min\nA,0.5,0.9\nB,0.4,0.7\n", ["sample", "10 min", "20 min"], 2),
        ("A,10 kg,20 kg\nB,4 kg,7 kg\n", ["column1", "column2", "column3"], 2),
        ("region,2022,2023\nNorth,5,6\n", ["region", "2022", "2023"], 1),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ("full name\nSmith, Ann\nDoe, Jo\n", ["full name"], 2),
        (",score\n0,5\n1,6\n", ["column1", "score"], 2),
        ("a,a,notes\n1,2,\n", ["a", "a_2", "notes"], 1),
        ("name,city\nAnn,Rome\nBob,\n", ["name", "city"], 2),
        ("name,phone,email\nAnn,,\nBob,,\nCy,5,c@example.com\n", ["name", "phone", "email"], 3),
        ("name,n\nAnn,pending\nBob,2\nCy,3\n", ["name", "n"], 3),
        ("name,n\nAnn,1\nBob,2\nTotal,9\n", ["name", "n"], 3),
        ('item,n\n"5 inch disk,1\nbolt,2\nnut,3\n', ["item", "n"], 3),
        ('item;note\na;"x, y\nz, w"\nb;"1, 2"\n', ["item", "note"], 2),
        ("When,What\nyear,amount\n2023,5\n2024,6\n", ["year", "amount"], 2),
        ("name,a,b\nAlice,pending,pending\nBob,1,2\nCy,3,4\n", ["name", "a", "b"], 3),
        ("a,b\n", ["a", "b"], 0),
        ("", [], 0),
    ],
)
def test_headers_are_told_from_data_and_no_record_is_lost(saved, content, names, rows):
    frame = read_table(saved(content))
    assert (list(frame), len(frame)) == (names, rows)


@pytest.mark.parametrize(
    ("cells", "values", "dtype"),
    [
        (["1", ""], [1, None], "Int64"),
        (["1.234,5", "1.234"], [1234.5, 1234], "float64"),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567], "float64"),
        (["0.125", "1.234"], [0.125, 1.234], "float64"),
        (["1\xa0234", "1'000", "\u22125", "7-", "\uff11\uff12"], [1234, 1000, -5, -7, 12], "int64"),
        (["$1,200,000", "($5)", "-$3", "USD 4"], [1200000, -5, -3, 4], "int64"),
        (["1.5e3", "2E+02"], [1500, 200], "float64"),
        (["9007199254740993", ""], [9007199254740993, None], "Int64"),
        (["TRUE", "false"], [True, False], "bool"),
    ],
)
def test_numbers_are_read_in_any_spelling(column, cells, values, dtype):
    assert column(*cells) == (values, dtype, "")


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["NA", "None", "FR"],
        ["+4915112345678"],
        ["1" * 25],
        ["12E3"],
        ["1.2.10"],
        ["Ann", "ANN"],
    ],
)
def test_text_that_only_looks_like_something_else_stays_as_it_is(column, cells):
    assert column(*cells)[0] == cells


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["01/02/2024", "03/04/2024"], "'01/02/2024' could be 2024-02-01 or 2024-01-02"),
        (["13/02/2024", "02/13/2024", "01/02/2024"], "'01/02/2024' could be"),
        (["1.234", "5.678"], "'1.234' could be 1.234 or 1234"),
        (["$5", "€6"], "mixes $ and €"),
        (["1", "2", "about 3"], "also 'about 3'"),
    ],
)
def test_a_column_in_doubt_stays_text_with_a_note(column, cells, note):
    values, _, notes = column(*cells)
    assert values == cells
    assert "'value'" in notes and note in notes


def test_other_columns_settle_a_doubt(saved):
    frame = read_table(saved("a;b;c;d\n1.234;0,5;01/02/2024;25/02/2024\n"))
    assert (frame.a[0], frame.c[0]) == (1234, datetime(2024, 2, 1))
    assert read_table(saved("a,b,c\n1.234,01/02/2024,02/25/2024\n")).iloc[0, :2].tolist() == [
        1.234,
        datetime(2024, 1, 2),
    ]


def test_dates_in_several_spellings_become_datetimes(column):
    spellings = [
        "2024-03-15",
        "15.3.2024",
        "3/15/2024",
        "15 März 2024",
        "Fri, Mar 15th, 2024 12:00 AM",
        "45366",
    ]
    assert column(*spellings, name="Due date") == ([datetime(2024, 3, 15)] * 6, "datetime64[us]", "")
    moments, _, notes = column("2024-03-15T12:00:00Z", "2024-03-15 14:00+02:00")
    assert moments[0] == moments[1] and "UTC" in notes


def test_describe_gives_the_dialect_and_says_what_was_changed(saved):
    path = saved(GERMAN, encoding="cp1252")
    layout = read_table(path).attrs["layout"]
    assert (layout.separator, layout.encoding, layout.newline) == (";", "cp1252", "\r\n")
    assert (layout.decimal, layout.title_rows, layout.rows) == (",", 2, 3)
    assert "cp1252" in layout.notes[0] and "total in row 7" in layout.notes[2]
    assert "'köln' reads as 'Köln'" in layout.notes[3]
    assert set(read_table(path).Ort) == {"Köln"}


def test_a_changed_cell_follows_its_column_and_the_total_is_taken_again(saved):
    path = saved(GERMAN, encoding="cp1252")
    frame = read_table(path)
    frame.loc[1, ["Betrag", "Datum"]] = [2000.1, datetime(2024, 3, 4)]
    write_table(frame, path)
    expected = GERMAN.replace("3,00", "2.000,10").replace("01.02.", "04.03.").replace("1.273,75", "3.270,85")
    assert path.read_bytes() == expected.encode("cp1252")


def test_spellings_follow_their_rows_through_sorting_renaming_and_new_columns(saved):
    path = saved('id,price\n1,"2.50"\n2,2.5\n3,10.000')
    frame = read_table(path).iloc[::-1].reset_index(drop=True).rename(columns={"price": "cost"})
    write_table(frame.assign(note=["a,b", None, "c"]), path)
    assert path.read_text() == 'id,cost,note\n3,10.000,"a,b"\n2,2.5,\n1,"2.50",c'


def test_spellings_can_be_tidied_on_request(saved):
    path = saved("name;day\n Ann ;31.01.2024\n")
    write_table(read_table(path), path, keep_spelling=False)
    assert path.read_text() == "name;day\nAnn;2024-01-31\n"


def test_text_that_the_code_page_cannot_hold_is_not_lost(saved):
    path = saved(PLAIN, encoding="cp1252")
    frame = read_table(path).replace("Rome", "東京")
    write_table(frame, path)
    assert read_table(path).equals(frame)


def test_json_keeps_its_wrapper_nesting_and_spelling(saved):
    text = '{\n  "v": 1.0,\n  "items": [\n    {"p": 1.50, "u": {"n": "a"}},\n    {"p": 2.00, "t": [1]}\n  ]\n}\n'
    path = saved(text, "t.json")
    frame = read_table(path)
    frame.loc[0, "u.n"] = "b"
    write_table(frame, path)
    assert path.read_text() == text.replace('"a"', '"b"')


def test_a_workbook_is_read_from_its_first_table_with_merged_labels_filled_in(book):
    assert read_table(book)[["team", "units"]].to_numpy().tolist() == [["A", 5], ["A", 7], ["B", 9]]
    assert read_table(book).attrs["layout"].sheets == ["Cover", "Sales"]
    with pytest.raises(TableError, match=r"no sheet 'x'.*Sales"):
        read_table(book, "x")


def test_a_workbook_keeps_its_other_sheets_styles_and_sum(book):
    write_table(read_table(book, "sales").query("units > 5"), book)
    workbook = openpyxl.load_workbook(book)
    assert workbook["Cover"]["A1"].value == "Read me"
    rows = [(row[0], row[2]) for row in workbook["Sales"].values if any(row)]
    assert rows == [("Sales report", None), ("team", "units"), ("A", 7), ("B", 9), ("Total", "=SUM(C4:C5)")]
    assert workbook["Sales"]["C5"].font.bold


def test_a_formula_follows_its_column(book):
    write_table(read_table(book).drop(columns="day"), book)
    assert openpyxl.load_workbook(book)["Sales"]["B7"].value == "=SUM(B4:B6)"


def test_a_workbook_that_was_not_read_is_never_replaced(book):
    frame, before = pd.DataFrame({"n": [1]}), book.read_bytes()
    with pytest.raises(TableError, match="say which"):
        write_table(frame, book)
    assert book.read_bytes() == before
    write_table(frame, book, "Summary")
    assert read_table(book, "Summary").equals(frame) and len(read_table(book, "Sales")) == 3


def test_an_excel_table_grows_with_its_cells(tmp_path):
    path, workbook = tmp_path / "t.xlsx", openpyxl.Workbook()
    for row in (["a", "b"], ["x", 1]):
        workbook.active.append(row)
    workbook.active.add_table(Table(displayName="T", ref="A1:B2"))
    workbook.save(path)
    write_table(pd.concat([read_table(path)] * 2).assign(c=1), path)
    table = openpyxl.load_workbook(path).active.tables["T"]
    assert (table.ref, table.column_names) == ("A1:C3", ["a", "b", "c"])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "xlsx", "json", "jsonl"])
def test_a_new_file_reads_back_the_same(saved, tmp_path, suffix):
    frame = read_table(saved('id,day,n,x,text\n01,2024-01-31,1,0.5,=1+1\n02,,,2,"a,""b"""\n'))
    write_table(frame, tmp_path / "new" / f"t.{suffix}")
    assert read_table(tmp_path / "new" / f"t.{suffix}").equals(frame)


def test_only_a_named_index_is_written(tmp_path):
    frame, path = pd.DataFrame({"k": ["a", "a"], "v": [0.1, 0.2]}, index=[7, 9]), tmp_path / "t.csv"
    write_table(frame, path)
    assert path.read_text() == "k,v\na,0.1\na,0.2\n"
    write_table(frame.groupby("k").v.sum(), path)
    assert path.read_text() == "k,v\na,0.3\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"\xd0\xcf\x11\xe0", "saved as xlsx"),
        (gzip.compress(PLAIN.encode())[:-9], "cut off"),
        (gzip.compress(b"a" * (33 << 20), 1), "over 32 MiB"),
        ('{"a": 1}', "json.load"),
        ('[{"a": 1},', "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_what_is_not_a_table_is_refused_with_a_way_forward(saved, content, message):
    with pytest.raises(TableError, match=message):
        read_table(saved(content))


@reusing_files
@given(st.lists(st.text('ab ,;\t|"\n\r', max_size=8).map("x{}y".format), min_size=1, unique=True), st.data())
def test_any_quoted_text_survives_an_edit_to_its_neighbour(saved, texts, data):
    def spelled(numbers):
        buffer = io.StringIO()
        rows = [["n", "text"], *zip(numbers, texts, strict=True)]
        csv.writer(buffer, delimiter=separator).writerows(rows)
        return buffer.getvalue().encode()

    separator = data.draw(st.sampled_from(",;\t|"))
    path = saved(spelled([1] * len(texts)))
    frame = read_table(path)
    assert frame.shape == (len(texts), 2)
    write_table(frame.assign(n=2), path)
    assert path.read_bytes() == spelled([2] * len(texts))


@reusing_files
@given(st.lists(st.sampled_from([*',,,;\n\n\n\r" -#a1', "2.5", "Total", "1/2/24", "$", "é"])).map("".join))
def test_no_text_crashes_the_reader_or_the_writer(saved, content):
    path = saved(content, "t.txt")
    with suppress(TableError):
        frame = read_table(path)
        write_table(frame.iloc[::-1].assign(added=1), path)
        assert "1" in path.read_text() or not len(frame)
