from datetime import datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest
import word
from tables import read_table
from writing.display import displayed
from writing.files import WritingError

from tests.tools.writing.samples import bold, contract, field, lines, parts, run, saved


def table(text, encoding="utf-8"):
    Path("t.csv").write_text(text, encoding)
    return "t.csv"


def test_every_way_to_write_a_placeholder_is_filled(capsys):
    simple = f'<w:fldSimple w:instr=" MERGEFIELD Town \\* Upper \\b &quot;in &quot;">{run("«Town»")}</w:fldSimple>'
    saved(
        run("Dear {First") + run(" name}, {{ town }} [Town] &lt;&lt;TOWN&gt;&gt; «Town» [1] [sic] « mot »"),
        field(" MERGEFIELD First_name \\* MERGEFORMAT ", "«First_name»", "<w:b/>") + run(" lives ") + simple,
    )
    assert word.placeholders("a.docx") == ["First name", "town", "Town", "TOWN", "First_name"]
    written = word.mail_merge(
        "a.docx", table("First Name,Town\nAnn,Leeds\nBo & {Town},York\n"), "out/{first name}.docx"
    )
    assert written == ["out/Ann.docx", "out/Bo & {Town}.docx"]
    assert lines(written[1]) == ["Dear Bo & {Town}, York York York York [1] [sic] « mot »", "Bo & {Town} lives in YORK"]
    assert bold(written[0]) == ["Ann"]
    assert b"MERGEFIELD" not in parts(written[0])["word/document.xml"]
    assert capsys.readouterr().out == "Wrote 2 documents from a.docx: out/Ann.docx, out/Bo & {Town}.docx.\n"


def test_headers_tables_boxes_and_notes_are_filled_too():
    word.replace(contract(), "Maple Works", "{Firm}")
    (letter,) = word.mail_merge("a.docx", table("Firm,Town\nOak,York\n"), "letters")
    assert letter == "letters/a-1.docx"
    assert sum("Oak" in text for text in word.paragraphs(letter)) == 7
    assert not any(b"{Firm}" in data for data in parts(letter).values())


def test_a_workbooks_values_come_as_it_shows_them_and_its_total_gets_no_letter():
    book = openpyxl.Workbook()
    for row in (["Name", "No", "Due", "Owed", "Rate"], ["Ann", 7, datetime(2025, 3, 9), 1234.5, 0.075]):
        book.active.append(row)
    for row in (["Bo", 8, datetime(2025, 4, 1), 20, 0.1], ["Total", None, None, 1254.5]):
        book.active.append(row)
    for cell, shape in zip(book.active[2][1:], ("000", "d mmmm yyyy", '"£"#,##0.00', "0.0%"), strict=True):
        cell.number_format = shape
    book.save("t.xlsx")
    saved("{No} {Due} {Owed} {Rate}", field('MERGEFIELD Due \\@ "dd.MM.yy"', "«Due»"))
    assert word.mail_merge("a.docx", "t.xlsx", "{Name}") == ["Ann.docx", "Bo.docx"]
    assert lines("Ann.docx") == ["007 9 March 2025 £1,234.50 7.5%", "09.03.25"]


def test_a_text_tables_values_keep_their_spelling():
    table(
        "Kunden;;;\n\nName;PLZ;Datum;Betrag\nJürgen;01067;31.01.2024;1.250,50 €\nEva;80331;01.02.2024;3,00 €\n",
        "utf-16",
    )
    word.mail_merge(saved("{Name} {PLZ} {Datum} {Betrag}"), "t.csv", "{Name}.docx")
    assert lines("Jürgen.docx") == ["Jürgen 01067 31.01.2024 1.250,50 €"]


def test_some_rows_can_be_merged_with_other_columns_and_fixed_texts(capsys):
    frame = read_table(table("First,Last,Flat,Age\nAnn,Lee,,30\nBo,Wu,2b,12\n"))
    saved(run("{Name}") + "<w:r><w:br/><w:t>{Flat}</w:t><w:br/><w:t>York</w:t></w:r>", "{Line 2}", "{Date}")
    columns = {"name": "{First} {Last}", "Line 2": "flat"}
    written = word.mail_merge("a.docx", frame[frame.Age > 18], "{Name}.docx", columns, values={"Date": "1 May"})
    assert (written, lines(written[0])) == (["Ann Lee.docx"], ["Ann Lee\nYork", "1 May"])
    assert "Line 2 is empty in 1." in capsys.readouterr().out


def test_file_names_are_safe_and_never_replace_another_file():
    Path("out").mkdir()
    Path("out/Bo.docx").write_text("mine")
    names = ["Ann", "ANN", "../A/B: C?", "", "Bo", "con", "Dr. No", "é" * 300]
    table("Name,No\n" + "".join(f"{name},{number}\n" for number, name in enumerate(names)))
    written = word.mail_merge(saved("{No}"), "t.csv", "out/{Name}.docx")
    stems = ["Ann", "ANN (2)", "A-B- C", "row 4", "Bo (2)", "_con", "Dr. No", "é" * 100]
    assert written == [f"out/{stem}.docx" for stem in stems]
    assert Path("out/Bo.docx").read_text() == "mine"
    assert word.mail_merge("a.docx", "t.csv", "out/{Name}.docx") == written


@pytest.mark.parametrize(
    ("content", "pattern", "columns", "said"),
    [
        ("{Name} on [Date]", "{Name}.docx", None, "No column fills 'Date': .* one of Name, Town"),
        ("Dear [name], on [date]", "{Name}.docx", None, "No column fills 'date'"),
        ("{Name}", "{Firm}.docx", None, "No column fills 'Firm'"),
        ("{Name}", "{Name}.docx", {"Name": "Surname"}, "no column 'Surname'"),
        ("{Name}", "{Name}.txt", None, "end it in .docx"),
        ("Dear all", "{Name}.docx", None, "has no placeholders"),
        (field(" GREETINGLINE ", "«GreetingLine»"), "{Name}.docx", None, "only Word can work out"),
    ],
)
def test_nothing_is_written_unless_every_letter_would_be_right(content, pattern, columns, said):
    with pytest.raises(WritingError, match=said):
        word.mail_merge(saved(content), table("Name,Town\nAnn,York\nBo,Hull\n"), pattern, columns)
    assert sorted(path.name for path in Path().iterdir()) == ["a.docx", "t.csv"]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4915112345678.0, "General", "4915112345678"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (1234567, '0.0,,"M"', "1.2M"),
        (0.5, "#.##", ".5"),
        (0.00099996, "0.00E+00", "1.00E-03"),
        (1.5, "# ?/?", "1.5"),
        (datetime(2025, 3, 9, 14, 5), "[$-409]ddd, mmm d, yyyy h:mm AM/PM;@", "Sun, Mar 9, 2025 2:05 PM"),
        (datetime(2025, 3, 9), "dd\\.mm\\.yy", "09.03.25"),
        (time(9, 5, 7), "mm:ss", "05:07"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
    ],
)
def test_number_formats(value, number_format, text):
    assert displayed(value, number_format) == text
