"""What the reader makes of untidy tables, and what it says about it."""

import os
import shutil
import subprocess
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from tables import TableError, read_table, read_tables, write_table

PLATE = "Instrument: Reader 2\nDate:,{}\nOperator: {}\nWavelength,450 nm\n\nWell,Sample,OD\n{}"


def values(series):
    return [None if pd.isna(value) else value for value in series]


def notes(frame):
    return " ".join(frame.attrs["layout"].notes)


@pytest.mark.parametrize(
    ("name", "cells", "expected", "note"),
    [
        ("price", ["$3.459", "$3.299"], [3.459, 3.299], "'$3.459' reads as 3.459"),
        ("price", ["£1,200", "£35"], [1200, 35], "reads as 1200"),
        ("price", ["1.200 €", "35 €"], [1200, 35], "reads as 1200"),
        ("price", ["1,659 €", "1,70 €"], [1.659, 1.7], ""),
        ("Sales to date", ["25000", "41000"], [25000, 41000], ""),
        ("date", ["20240131", "20240201"], [datetime(2024, 1, 31), datetime(2024, 2, 1)], ""),
        ("host", ["192.168.100.101", "172.116.200.250"], None, ""),
        ("born", ["15/03/55", "20/04/01"], [datetime(1955, 3, 15), datetime(2001, 4, 20)], "leaves the century out"),
        ("logged", ["24-01-15", "24-02-20"], None, "could be 2024-01-15 or 2015-01-24"),
        ("account", ["4000.10", "4000.1"], None, ""),
        ("ledger", ["4000.10", "4000.1", "5100.2"], None, "would be one number"),
        ("item", ["1.1", "1.9", "1.10"], None, "would be one number"),
        ("account balance", ["2.50", "2.5", "10"], [2.5, 2.5, 10], "read as one number"),
        ("OD", ["0.5", "OVRFLW", "0.25", "<0.05"], [0.5, None, 0.25, None], "'OVRFLW' (row 3), '<0.05' (row 5)"),
        ("qty", ["1", "n/a", "pending", "3"], [1, None, None, 3], "2 cells read as blank"),
        ("paid", ["2024-01-31", "open", "2024-02-01"], [datetime(2024, 1, 31), None, datetime(2024, 2, 1)], "'open'"),
        ("seat", ["12", "13", "14", "15", "14B"], None, "also '14B'"),
        ("height", ["109 m", "65 m", "\u2013"], [109, 65, None], "is in m"),
        ("weight", ["2 kg", "500 g"], None, "mixes g and kg"),
        ("place", ["1st", "22nd"], [1, 22], "1st reads as 1"),
        ("crowd", ["1,204,000[1]", "980†", "12*"], [1204000, 980, 12], "footnote marks"),
        ("rank", ["1.", "2."], [1, 2], ""),
    ],
)
def test_a_column_is_computable_where_that_is_safe_and_keeps_its_cells(saved, name, cells, expected, note):
    path = saved(f"row\t{name}\n" + "".join(f"r{n}\t{cell}\n" for n, cell in enumerate(cells)), "a.tsv")
    frame = read_table(path)
    assert values(frame[name]) == (expected or cells)
    assert note in notes(frame) and bool(note) == bool(notes(frame))
    write_table(frame, path.with_name("copy.tsv"))
    assert path.with_name("copy.tsv").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    "rows",
    [
        "Soap,1,1.50\nColgate Total,1,3.20\nRice,2,2.00",
        "Soap,1,1.50\nRice,2,2.00\nColgate Total,3,3.50",
        "Shell,1,40\nBP,1,30\nTotal,2,55",
        "Soap,1,1.50\nTotal Care,1,1.50\nRice,2,2.00",
        "Soap,1,1.50\n# 2 pencil,3,\nRice,2,2.00",
        "Soap,1,1.50\nRice,2,2.00\n# 2 pencil,,",
        "# 2 pencil,3,\nSoap,1,1.50\nRice,2,2.00",
        "Soap,1,1.50\nRice,2,2.00\n\nTea,,",
    ],
)
def test_a_record_that_resembles_something_else_is_kept(saved, rows):
    path = saved(f"product,qty,price\n{rows}\n")
    frame = read_table(path)
    assert len(frame) == 3
    write_table(frame.sort_values("product"), path)
    assert sorted(path.read_text().splitlines()[1:]) == sorted(rows.splitlines())


@pytest.mark.parametrize(
    "rows",
    [
        "Total,3,6.50\nSoap,1,1.50\nRice,2,5.00",
        "Soap,1,1.50\nRice,2,5.00\nTOTAL:,3,3.25",
        "Soap,1,1.50\nRice,2,5.00\nTotal for May,3,6.50",
        "Soap,1,1.50\nSoap Total,1,1.50\nRice,2,5.00\nRice Total,2,5.00\nGrand Total,3,6.50",
    ],
)
def test_totals_are_set_aside_with_a_note(saved, rows):
    frame = read_table(saved(f"product,qty,price\n{rows}\n"))
    assert frame["product"].tolist() == ["Soap", "Rice"] and "Left out the total" in notes(frame)


def test_a_total_above_the_records_stays_there_and_is_taken_again(saved):
    path = saved("item,n\nTotal,60\na,10\nb,20\nc,30\n")
    write_table(read_table(path).query("n > 10").iloc[::-1], path)
    assert path.read_text() == "item,n\nTotal,50\nc,30\nb,20\n"


def test_sorting_in_place_loses_no_comment_and_refuses_to_scatter_subtotals(saved):
    path = saved("item,n\nb,1\n# checked\na,2\n")
    write_table(read_table(path).sort_values("item"), path)
    assert path.read_text() == "item,n\na,2\n# checked\nb,1\n"
    path = saved("item,n\nb,1\nc,2\nSubtotal,3\na,4\nSubtotal,4\n")
    with pytest.raises(TableError, match="subtotals"):
        write_table(read_table(path).sort_values("item"), path)


@pytest.mark.parametrize(
    "header",
    [
        ",2023,,2024,\nRegion,Q1,Q2,Q1,Q2",
        "Region,2023,,2024,\n,Q1,Q2,Q1,Q2",
        "Sales,,,,\n,,,,\nRegion,2023,2023,2024,2024\nRegion,Q1,Q2,Q1,Q2",
    ],
)
def test_a_header_of_two_rows_is_joined(saved, header):
    path = saved(f"{header}\nNorth,1,2,3,4\nSouth,5,6,7,8\n")
    frame = read_table(path)
    assert list(frame) == ["Region", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"] and len(frame) == 2
    write_table(frame.drop(columns="2023 Q1"), path)
    assert read_table(path).equals(frame.drop(columns="2023 Q1"))


def test_years_can_be_the_lower_row_of_a_merged_header(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Shop", "Sales", None, "Cost"], [None, 2023, 2024, 2023, 2024], ["A", 1, 2, 3, 4], ["B", 5, 6, 7, 8]):
        book.active.append(row)
    for area in ("A1:A2", "B1:C1", "D1:E1"):
        book.active.merge_cells(area)
    book.save(tmp_path / "a.xlsx")
    assert list(read_table(tmp_path / "a.xlsx")) == ["Shop", "Sales 2023", "Sales 2024", "Cost 2023", "Cost 2024"]


@pytest.mark.parametrize(
    ("above", "fields"),
    [
        ("Operator:,Ann\nStart:,12:30\n", {"Operator": "Ann", "Start": "12:30"}),
        ("# Operator: Roy, Ann\n# gain=3\n", {"Operator": "Roy, Ann", "gain": "3"}),
        ("Operator:,Ann,Plate:,007\n\n", {"Operator": "Ann", "Plate": "007"}),
        ("Report, March\n\n", {}),
        ("".join(f"Key {n},{n if n % 2 else 'on'}\n" for n in range(30)) + "\n", None),
    ],
)
def test_a_preamble_gives_its_fields(saved, above, fields):
    frame = read_table(saved(f"{above}Well,Sample,OD\nA1,x,0.5\nA2,y,0.25\n"))
    assert list(frame) == ["Well", "Sample", "OD"] and len(frame) == 2
    assert frame.attrs["layout"].fields == fields or (fields is None and len(frame.attrs["layout"].fields) == 30)


def test_instrument_files_become_one_table_with_their_fields_and_misfits(saved, tmp_path):
    paths = [
        saved(PLATE.format("03/04/2024", "Ann", "A1,x,0.50\nA2,y,OVRFLW\nA3,y,0.250\n"), "run1.csv"),
        saved(PLATE.format("04/04/2024", "Bo", "A1,x,OVRFLW\nA2,y,OVRFLW\nA3,x,1.500\n"), "run2.csv"),
    ]
    frame = read_tables(paths, label="file", fields=["date", "Operator"])
    assert frame.groupby("Sample").OD.mean().to_dict() == {"x": 1.0, "y": 0.25}
    assert "run2.csv: Column 'OD' holds numbers, and 2 cells read as blank: 'OVRFLW' (rows 7, 8)" in notes(frame)
    write_table(frame.iloc[[1, 5]], tmp_path / "all.csv")
    assert (tmp_path / "all.csv").read_text().splitlines() == [
        "Well,Sample,OD,file,date,Operator",
        "A2,y,OVRFLW,run1.csv,03/04/2024,Ann",
        "A3,x,1.500,run2.csv,04/04/2024,Bo",
    ]
    assert list(read_tables(paths, fields=True))[3:] == ["Instrument", "Date", "Operator", "Wavelength"]
    with pytest.raises(TableError, match="No file has a field 'Gain'"):
        read_tables(paths, fields=["Gain"])


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("N,Al,10.50 N,Bo,20.50 N,Total,31.00 S,Cy,1.00 S,Di,2.00 S,Total,3.00 W,Ed,9.00", "Row 4, 7 is kept"),
        ("N,Al,10.50 N,Bo,20.50 N,Cy,5.00 Jumla,x,36.00", "Row 5 is kept as a record, but is the sum"),
        ("N,Al,10.50 N,Bo,20.50 Total,,31.00 Average,,15.50", "Row 5 is kept as a record, but stands below"),
    ],
)
def test_a_row_that_may_be_counted_twice_stays_and_is_named(saved, rows, note):
    frame = read_table(saved("\n".join(["region,name,amount", *rows.split()])))
    assert note in notes(frame) and frame.region.iloc[-1] == rows.split()[-1].split(",")[0]


def test_a_workbooks_numbers_go_into_a_csv_as_it_shows_them_with_the_mark_of_the_others(saved, tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "gross"], ["Al", 33.3 * 1.2], ["Bo", 0.5]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    write_table(read_tables([tmp_path / "a.xlsx", saved("name;gross\nCy;3,10\n")]), tmp_path / "all.csv")
    assert (tmp_path / "all.csv").read_text().split() == ["name;gross", "Al;39,96", "Bo;0,5", "Cy;3,10"]


def test_one_file_settles_the_doubt_of_another(saved):
    paths = [saved("day,n\n01/02/2024,1\n", "a.csv"), saved("Day,n\n25/02/2024,2\n", "b.csv")]
    assert read_tables(paths).day.tolist() == [datetime(2024, 2, 1), datetime(2024, 2, 25)]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks_read_like_xlsx_and_are_never_overwritten(saved, tmp_path, suffix):
    if not shutil.which("soffice") and os.environ.get("CI") != "true":
        pytest.skip("LibreOffice is not installed")
    frame = read_table(saved("id,day,n,x\n007,2024-01-31,1,0.5\n008,2024-02-01,,2.25\n"))
    write_table(frame, tmp_path / "a.xlsx")
    profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", suffix, "a.xlsx"], cwd=tmp_path, check=True)
    other = read_table(tmp_path / f"a.{suffix}")
    assert other.equals(frame) and other.attrs["layout"].format == suffix
    with pytest.raises(TableError, match="only be read"):
        write_table(other.head(1), tmp_path / f"a.{suffix}")
