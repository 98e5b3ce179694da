import base64
import io
import os

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from offline_agent.commands import Python, WriteFile
from offline_agent.web.pairs import Pair, worded
from tests.web.site import RefusedError


def carry_out(site, run, do, paths=(), all_but=True):
    checkpoint = site.call("runs/read", run=run)["checkpoint"]
    return site.call("review/carry_out", run=run, checkpoint=checkpoint, do=do, paths=paths, all_but=all_but)


def test_a_long_sheet_comes_a_page_at_a_time_with_its_changes_in_place(site, folder):
    (folder / "t.csv").write_text("id;name\n" + "".join(f"{n};item {n}\n" for n in range(2, 5001)))
    edit = "t = open('t.csv').read().replace('item 4450\\n', 'Łódź\\n').replace('4440;item 4440\\n', '')"
    run = site.run(Python(code=f"{edit}\nopen('t.csv', 'w').write(t.replace('\\n7;', '\\n0;new\\n7;'))"))
    changed = site.call("review/rows", run=run, path="t.csv", table=0, whole=False)
    assert [(row["change"], row["number"]) for row in changed["items"]] == [
        ("added", 7),
        ("removed", 4440),
        ("changed", 4450),
    ]
    page = site.call("review/rows", run=run, path="t.csv", table=0, whole=True, page=44)
    assert (page["total"], len(page["items"]), page["columns"]) == (5000, 101, ["id", "name"])
    assert [(row["cells"][0], row.get("change")) for row in page["items"][39:42]] == [
        ("4439", None),
        ("4440", "removed"),
        ("4441", None),
    ]
    assert [(row["cells"], row["was"]) for row in page["items"] if "was" in row] == [
        (["4450", "Łódź"], {"1": "item 4450"})
    ]


def test_many_changes_are_paged_and_any_of_them_can_be_left_out(site, folder):
    for number in range(120):
        (folder / f"{number:03}.jpeg").write_text(str(number))
    renaming = "import os\nfor name in os.listdir(): os.rename(name, name.replace('jpeg', 'jpg'))"
    run = site.run(Python(code=renaming), WriteFile(path="note.txt", content="x\n"))
    last = site.call("review/files", run=run, moved=True, page=2)
    assert (last["total"], len(last["items"]), last["items"][-1]["moved_from"]) == (120, 20, "119.jpeg")
    with pytest.raises(RefusedError, match="No file is ticked"):
        carry_out(site, run, "apply", all_but=False)
    with pytest.raises(RefusedError, match="has gone on"):
        site.call("review/carry_out", run=run, checkpoint="earlier", do="apply", paths=[], all_but=True)
    assert carry_out(site, run, "apply", ["007.jpg"]) == {}
    assert [path.name for path in folder.glob("*.jpeg")] == ["007.jpeg"]
    assert site.call("review/overview", run=run)["applied"] == 120
    assert site.call("review/ticked", run=run, paths=["note.txt"], all_but=True) == {"apply": 1, "undo": 119}
    assert carry_out(site, run, "undo") == {} and len(list(folder.glob("*.jpeg"))) == len(os.listdir(folder)) == 120


def test_names_are_listed_as_a_file_manager_lists_them(site, folder):
    names = ["scan 2.txt", "Scan 9.txt", "scan 10.txt"]
    run = site.run(*(WriteFile(path=name, content=name) for name in names))
    assert [file["path"] for file in site.call("review/files", run=run, moved=False)["items"]] == names
    carry_out(site, run, "apply")
    assert [file["name"] for file in site.call("folders/files", folder=site.folder)["items"]] == names
    assert not site.call("runs/history")["items"][0]["partly"]


def test_a_folder_that_is_only_indexed_is_not_where_a_new_tab_opens(site, folder):
    (folder / "manuals").mkdir()
    site.call("folders/choose", path=str(folder / "manuals"), to_work_in=False)
    assert site.call("work/state")["folder"] == site.folder


def test_among_very_many_changes_a_text_is_compared_when_it_is_opened(site, folder, monkeypatch):
    monkeypatch.setattr("offline_agent.web.reviewing._FEW_CHANGES", 0)
    (folder / "old.txt").write_text("one\n")
    edit = "import os\nos.rename('old.txt', 'new.txt')\nopen('new.txt', 'a').write('two\\n')"
    run = site.run(Python(code=edit), WriteFile(path="other.txt", content="x\n"))
    pairs = site.call("review/pairs", run=run, path="new.txt")["items"]
    assert [pair["sides"] for pair in pairs] == [[["one"], ["one"]], [None, ["two"]]]
    assert carry_out(site, run, "apply", ["new.txt"], all_but=False) == {} and os.listdir(folder) == ["new.txt"]


def test_each_kind_of_file_has_a_preview_and_a_broken_one_a_reason(site, folder):
    book = openpyxl.Workbook()
    book.create_sheet("Sums").append(["total", "=1+1"])
    book.save(folder / "book.XLSX")
    letter = docx.Document()
    letter.add_heading("Reminder")
    letter.save(folder / "letter.docx")
    red, blue = Image.new("RGB", (30, 20), "red"), Image.new("RGB", (30, 20), "blue")
    red.save(folder / "red.png")
    red.save(folder / "pages.pdf", save_all=True, append_images=[blue])
    (folder / "broken.xlsx").write_text("not a workbook")
    (folder / "page.svg").write_text("<svg/>")
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("one\r\ntwo\r\n", "utf-16", newline="")

    def preview(path, **place):
        return site.call("folders/preview", folder=site.folder, path=path, **place)

    def colour(picture):
        return [
            round(band / 255) for band in Image.open(io.BytesIO(base64.b64decode(picture["jpeg"]))).getpixel((9, 9))
        ]

    sums = preview("book.XLSX", sheet=1)
    assert (sums["sheets"], sums["items"]) == (["Sheet", "Sums"], [[1, ["total", ["", "=1+1"]]]])
    assert preview("letter.docx")["items"] == [{"text": "Reminder", "level": 1}]
    assert (colour(preview("red.png")), colour(preview("pages.pdf", page=1))) == ([1, 0, 0], [0, 0, 1])
    assert preview("broken.xlsx")["why"].startswith("It does not open")
    assert preview("page.svg")["items"] == ["<svg/>"]
    assert preview(site.call("folders/files", folder=site.folder)["items"][2]["name"])["items"] == ["one", "two"]


def test_text_is_paired_line_by_line_and_a_file_that_the_user_changed_is_marked(site, folder):
    (folder / "a.ini").write_text("host = a\nport = 8080\n")
    run = site.run(Python(code="open('a.ini', 'w').write('host = a\\nport = 9090\\nnew\\n')"))
    assert [pair["sides"] for pair in site.call("review/pairs", run=run, path="a.ini")["items"]] == [
        [["host = a"], ["host = a"]],
        [["port = ", "8080"], ["port = ", "9090"]],
        [None, ["new"]],
    ]
    assert not site.call("review/files", run=run, moved=False)["items"][0]["clashes"]
    (folder / "a.ini").write_text("mine")
    assert site.call("review/files", run=run, moved=False)["items"][0]["clashes"]


@given(st.text("ab ,é", min_size=1), st.text("ab ,é", min_size=1))
def test_the_pieces_spell_each_side_and_the_unmarked_ones_are_alike(before, after):
    first, second = worded(Pair(before, after))["sides"]
    assert ("".join(first), "".join(second), first[::2]) == (before, after, second[::2])
