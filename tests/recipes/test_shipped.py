import json
import os
from datetime import datetime

from PIL import ExifTags, Image


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_five_are_shipped(program):
    assert [row["shipped"] for row in program("recipe", "list", "--json").json] == [True] * 5


def test_merge_tables_keeps_each_spelling_and_skips_its_own_output(cook, files, folder):
    files({"a.csv": "Unit Price,item\n1.5,pen\n", "B.CSV": "item;unit_price\r\ncafé;2,25\r\n".encode("cp1252")})
    files({"merged.csv": "old\n1\n", "notes.md": "x"})
    answer = cook("merge-tables", "-y").json["answer"]
    assert "2 rows from 2 files are in merged.csv." in answer and "other kinds: notes.md" in answer
    merged = (folder / "merged.csv").read_text("cp1252")
    assert merged == 'source_file,item,unit_price\nB.CSV,café,"2,25"\na.csv,pen,1.5\n'
    assert cook("merge-tables", "-y", "-p", "tidy=yes").code == 0
    assert (folder / "merged.csv").read_text() == "source_file,item,unit_price\nB.CSV,café,2.25\na.csv,pen,1.5\n"


def test_sort_by_date_never_overwrites(cook, files, folder):
    files({"scan 2024-03-05.PDF": "", "x-20240401.txt": "new", "2024/04/x-20240401.txt": "old"})
    assert "x-20240401.txt stays" in cook("sort-by-date", "-y").json["answer"]
    assert names(folder) == ["2024/03/scan 2024-03-05.PDF", "2024/04/x-20240401.txt", "x-20240401.txt"]


def test_sort_by_date_takes_the_date_taken_then_a_real_date_in_the_name_then_the_files(cook, files, folder):
    files(dict.fromkeys(["IMG_2034.JPG", "wallpaper_1920x1080.png", "scan 15-03-2024.pdf", "tax_2021.pdf"], "x"))
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:07:04 10:00:00"
    Image.new("RGB", (1, 1)).save(folder / "copied 2023-01-01.jpg", exif=exif)
    for path in folder.iterdir():
        os.utime(path, (datetime(2022, 6, 15).timestamp(),) * 2)
    assert cook("sort-by-date", "-y").json["answer"] == "Moved 5 files."
    assert names(folder) == [
        "2019/07/copied 2023-01-01.jpg",
        "2022/06/IMG_2034.JPG",
        "2022/06/tax_2021.pdf",
        "2022/06/wallpaper_1920x1080.png",
        "2024/03/scan 15-03-2024.pdf",
    ]


def test_duplicates_deletes_only_when_asked(cook, files, folder):
    files({"a.txt": "one", "d/a copy.txt": "one", "b.txt": "two"})
    result = cook("duplicates", "-y").json
    assert result["answer"].startswith("a.txt = d/a copy.txt\n") and not result["changes"]
    assert cook("duplicates", "-y", "-p", "delete=yes").code == 0 and names(folder) == ["a.txt", "b.txt"]


def test_triage_puts_the_urgent_first_and_asks_nothing_about_an_empty_file(cook, files, folder, model):
    files({"1.txt": "A refund, please", "2.txt": "All is down".encode("utf-16"), "3.txt": ""})
    answers = [{"topic": "billing", "urgent": False}, {"topic": "fault", "urgent": True}]
    model.replies = [json.dumps({"answer": answer}) for answer in answers]
    assert cook("triage-tickets", "-y").code == 0 and model.requests[1].messages[1].text == "All is down"
    rows = [line.split(",")[:2] for line in (folder / "triage.csv").read_text().splitlines()[1:]]
    assert rows == [["2.txt", "fault"], ["1.txt", "billing"], ["3.txt", "no text"]]


def test_invoice_fields_flags_what_the_model_made_up(cook, files, folder, model):
    files({"a.txt": "ACME Ltd\nInvoice 0042 of 5 March 2026\nTotal: 118.00"})
    fields = {"supplier": "Acme Ltd", "number": "0042", "date": "5 March 2026", "total": "181.00"}
    model.replies = [json.dumps({"answer": fields})]
    assert cook("invoice-fields", "-y", "-p", "files=*.txt").code == 0
    assert (folder / "invoices.csv").read_text().endswith("a.txt,Acme Ltd,0042,5 March 2026,181.00,total\n")
