"""Workbooks to edit, and ways to look into them that share no code with the editor."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from PIL import Image

ORDERS = [
    ("Rope", "paid", datetime(2024, 3, 5), 3, 12.5),
    ("Tent", "cancelled", datetime(2024, 1, 20), 1, 240),
    ("Stove", "paid", datetime(2024, 2, 11), 2, 55),
    ("Map", "cancelled", datetime(2024, 4, 1), 4, 9),
    ("Torch", "paid", datetime(2024, 2, 2), 5, 14),
]
CANCELLED = ("status", "=", "Cancelled")


def simple(rows, name="book.xlsx", **sheets):
    """As openpyxl saves it: formulas have no results."""
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for title, lines in {"Data": rows, **sheets}.items():
        sheet = book[title] if title in book else book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(name)
    return name


def shop(name="shop.xlsx"):
    """A title in row 1, headings in row 3, five orders, a total in row 9, and one of everything that can break."""
    with xlsxwriter.Workbook(name) as book:
        sheet, summary = book.add_worksheet("Orders"), book.add_worksheet("Summary")
        head = book.add_format({"bold": True, "bg_color": "#203864", "font_color": "white"})
        money, day = book.add_format({"num_format": "$#,##0.00"}), book.add_format({"num_format": "dd/mm/yyyy"})
        sheet.merge_range("A1:F1", "Orders of spring", book.add_format({"font_size": 16, "align": "center"}))
        sheet.write_row("A3", ["Item", "Status", "Date", "Qty", "Price", "Amount"], head)
        for row, (item, status, date, quantity, price) in enumerate(ORDERS, 4):
            sheet.write_row(f"A{row}", [item, status])
            sheet.write(f"C{row}", date, day)
            sheet.write(f"D{row}", quantity)
            sheet.write(f"E{row}", price, money)
            sheet.write_formula(f"F{row}", f"=D{row}*E{row}", money, quantity * price)
        sheet.write("A9", "Total", head)
        sheet.write_formula("F9", "=SUM(F4:F8)", money, 493.5)
        sheet.set_column("C:C", 14)
        sheet.set_row(5, 30)
        sheet.write_comment("A6", "Ask about gas")
        sheet.write_comment("A5", "Torn")
        sheet.write_url("A8", "https://example.com/torch", string="Torch")
        sheet.autofilter("A3:F8")
        sheet.print_area("A1:N28")
        sheet.fit_to_pages(1, 1)
        sheet.data_validation("B4:B8", {"validate": "list", "source": ["paid", "cancelled"]})
        pink = book.add_format({"bg_color": "#FFC7CE"})
        sheet.conditional_format("A4:F8", {"type": "formula", "criteria": "=$F4>$F$9/5", "format": pink})
        chart = book.add_chart({"type": "column"})
        chart.add_series({"categories": "=Orders!$A$4:$A$8", "values": "=Orders!$F$4:$F$8"})
        sheet.insert_chart("B12", chart)
        sheet.insert_textbox("I2", "Checked by the auditor")
        Image.new("RGB", (40, 40), "green").save(picture := io.BytesIO(), "png")
        sheet.insert_image("K12", "logo.png", {"image_data": picture})
        book.define_name("Amounts", "=Orders!$F$4:$F$8")
        for row, (label, formula, result) in enumerate(
            [
                ("Turnover", "=Orders!F9", 493.5),
                ("Largest", "=MAX(Amounts)", 240),
                ("Stove", "=Orders!F6", 110),
                ("Price of a torch", '=VLOOKUP("Torch",Orders!A:F,5,FALSE)', 14),
                ("Paid", '=SUMIF(Orders!B4:B8,"paid",Orders!F4:F8)', 217.5),
            ]
        ):
            summary.write(row, 0, label)
            summary.write_formula(row, 1, formula, None, result)
        summary.add_sparkline("C1", {"range": "Orders!F4:F8"})
    return name


def cells(name, sheet=None, results=False):
    book = openpyxl.load_workbook(name, data_only=results)
    rows = [list(row) for row in (book[sheet] if sheet else book.worksheets[0]).iter_rows(values_only=True)]
    while rows and not any(cell is not None for cell in rows[-1]):
        rows.pop()
    return rows


def column(name, letter, sheet=None, results=False):
    return [row[ord(letter) - ord("A")] for row in cells(name, sheet, results)]


def parts(name):
    with zipfile.ZipFile(name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def found(name, part, pattern):
    return re.findall(pattern, parts(name)[f"xl/{part}"].decode(), re.DOTALL)


def repack(name, contents):
    with zipfile.ZipFile(name, "w") as archive:
        for part, data in contents.items():
            archive.writestr(part, data)


def recalculated(names):
    """Copies as LibreOffice saves them, once it has worked out every formula afresh."""
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not installed.")
    Path("bare").mkdir()
    for name in names:
        saved = re.compile(rb"(</f>|<f [^>]*/>)<v>[^<]*</v>")
        repack(f"bare/{name}", {part: saved.sub(rb"\1", data) for part, data in parts(name).items()})
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "judged"]
    subprocess.run([*command, *(f"bare/{name}" for name in names)], check=True, capture_output=True)
    return [f"judged/{name}" for name in names]
