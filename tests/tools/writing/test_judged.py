"""What the writers make, as LibreOffice sees it, and when it is made twice in the real sandbox."""

import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import word
from conversion import convert

from offline_agent.sandbox import SandboxSpec, open_sandbox
from offline_agent.sandbox.contract import AGENT_TOOLS
from tests.docs.pages import blocks
from tests.docs.reference import ROOT
from tests.sandbox.commands import python
from tests.tools.documents.samples import libreoffice
from tests.tools.writing.samples import contract, page_texts, parts, saved

LISTS = (
    "# Plan\n1. One\n   1. Inner\n2. Two\n   1. Again\n\nThen\n\n7. Seven\n\n- Dot\n\n| A | B |\n|---|---|\n| x | y |"
)
SHOWN = "Plan 1. One 1. Inner 2. Two 1. Again Then 7. Seven • Dot A B x y"


def without_styles(name):
    """As some programs write a document: nothing but its body."""
    content = parts(saved("Bare", name=name))
    with zipfile.ZipFile(name, "w") as archive:
        for part in ("[Content_Types].xml", "_rels/.rels", "word/document.xml"):
            archive.writestr(part, content[part])
    return name


def test_libreoffice_shows_what_was_meant():
    word.create("new.docx", LISTS)
    word.append(without_styles("bare.docx"), LISTS)
    word.replace(contract("edited.docx"), "Maple Works", "Oak Studio")
    word.insert_after("edited.docx", "Keys", "Bins")
    word.append("edited.docx", LISTS)
    texts = word.paragraphs(contract("reworded.docx"))
    word.rewrite("reworded.docx", {index: text.upper() for index, text in enumerate(texts)})
    word.remove_paragraph(contract("shorter.docx"), "Rent")
    book = openpyxl.Workbook()
    values = {"#,##0.00": -1234.565, "0.0%": 0.0755, "00000": 42, "0.00E+00": 12345, '"$"#,##0_);("$"#,##0)': -5}
    values |= {"dddd d mmm yy": datetime(2025, 3, 9), "h:mm AM/PM": datetime(2025, 3, 9, 0, 7)}
    book.active.append(["Format", "Value"])
    book.active.column_dimensions["B"].width = 30
    for number, (form, value) in enumerate(values.items(), 2):
        book.active.append([f"F{number}", value])
        book.active.cell(number, 2).number_format = form
    book.active.oddHeader.center.text = book.active.oddFooter.center.text = " "
    book.save("formats.xlsx")
    convert("formats.xlsx", "ours.pdf")

    libreoffice("--convert-to", "pdf", "formats.xlsx", *Path().glob("*.docx"))

    seen = {path.stem: " ".join(" ".join(page_texts(path)).split()) for path in Path().glob("*.pdf")}
    assert (seen["new"], seen["bare"]) == (SHOWN, f"Bare {SHOWN}")
    assert (seen["edited"].count("Oak Studio"), "Maple" in seen["edited"]) == (7, False)
    assert f"1. Keys 2. Bins 3. Parking {SHOWN}" in seen["edited"]
    assert seen["reworded"].count("MAPLE WORKS") == 7
    assert (seen["shorter"].count("Maple Works"), "raise" in seen["shorter"]) == (5, False)
    assert seen["ours"] == seen["formats"]


def test_the_example_in_the_docs_gives_the_same_bytes_each_time(any_sandbox, tmp_path):
    page = (ROOT / "docs" / "documents.md").read_text()
    (example,) = (code for code in blocks(page, "python") if "mail_merge" in code)
    example += """
convert("members.xlsx", "members.pdf")
convert("invoices/INV-20417.pdf", "items.xlsx")
chart("members.xlsx", "desks.svg", "scatter", "Desks", "Rate", fit=True)
pdfs.rotate("to print/invoices.pdf", 90)
pdfs.split("to print/invoices.pdf")
"""
    results = []
    for name in ("first", "second"):
        folder = shutil.copytree(ROOT / "examples" / "office", tmp_path / name)
        with open_sandbox(SandboxSpec(any_sandbox), folder) as sandbox:
            ran = python(sandbox, f"import sys; sys.path.append('{AGENT_TOOLS}')\n{example}")
        assert (ran.exit_code, ran.stderr, len(ran.stdout.splitlines())) == (0, "", 11)
        results.append({path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")})
    assert [path for path, data in results[0].items() if data != results[1][path]] == []
    (letter,) = page_texts(folder / "to print" / "Foxhollow.pdf")
    assert "renews on 1 September 2025" in letter
    assert "3 £235.00 £705.00" in letter
    assert " ".join(letter.split()).count("0113 496 0900") == 2
