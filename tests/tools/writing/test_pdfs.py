import re
from pathlib import Path

import pdfs
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pdfs.ranges import page_indexes, spelled
from PIL import Image, ImageChops
from pypdf import PdfReader, PdfWriter
from pypdf.constants import UserAccessPermissions
from pypdf.generic import NameObject, TextStringObject
from writing.files import WritingError

from tests.tools.writing.samples import form_pdf, numbered_pdf, page_texts


def bookmarks(path):
    def flat(items):
        return [each for item in items for each in (flat(item) if isinstance(item, list) else [item])]

    reader = PdfReader(path)
    return [(item.title, reader.get_destination_page_number(item) + 1) for item in flat(reader.outline)]


def values(path):
    return {field.name: field.value for field in pdfs.fields(path)}


def changed(path, change):
    change(writer := PdfWriter(clone_from=path))
    writer.write(path)
    return path


def test_six_files_are_merged_in_order_with_their_bookmarks(capsys):
    pdfs.merge([numbered_pdf(f"{name}.pdf", 2) for name in "fedcba"], "out/all.pdf")
    assert page_texts("out/all.pdf") == [f"{name} sheet {number}" for name in "fedcba" for number in (1, 2)]
    assert bookmarks("out/all.pdf")[3:6] == [("e", 3), ("Part 1", 3), ("Part 2", 4)]
    assert capsys.readouterr().out == "Merged 6 PDFs into out/all.pdf: 12 pages.\n"


def test_links_to_places_with_the_same_name_stay_within_their_own_file():
    def link_by_name(writer):
        writer.add_named_destination("end", 1)
        writer.pages[0].annotations[0].get_object()[NameObject("/Dest")] = TextStringObject("end")

    pdfs.merge([changed(numbered_pdf(name, 2), link_by_name) for name in ("a.pdf", "b.pdf")], "all.pdf")
    merged = PdfReader("all.pdf")
    assert merged.pages[2].annotations[0]["/Dest"][0] == merged.pages[3].indirect_reference


def test_two_copies_of_a_form_keep_their_own_values():
    for name in ("Ann", "Bo"):
        pdfs.fill(form_pdf(f"{name}.pdf"), {"full_name": name})
    pdfs.merge(["Ann.pdf", "Bo.pdf"], "all.pdf")
    fields = PdfReader("all.pdf").get_fields()
    assert (fields["full_name"].value, fields["file2.full_name"].value) == ("Ann", "Bo")
    pdfs.fill("all.pdf", {"full_name": "Cy"})
    assert [value for name, value in values("all.pdf").items() if name.endswith("name")] == ["Cy", "Bo"]


@pytest.mark.parametrize(
    ("pages", "numbers"),
    [
        ("1-3, 7", [1, 2, 3, 7]),
        ("last", [8]),
        ("Pages 2 to 3 and the last page", [2, 3, 8]),
        ("7-", [7, 8]),
        ("3\u20131; 2", [3, 2, 1]),
        ("last 2", [7, 8]),
        ("even", [2, 4, 6, 8]),
        (5, [5]),
        ([4, "last"], [4, 8]),
    ],
)
def test_pages_as_people_write_them(pages, numbers):
    pdfs.extract(numbered_pdf("a.pdf", 8), pages, "b.pdf")
    assert page_texts("b.pdf") == [f"a sheet {number}" for number in numbers]


@given(st.lists(st.integers(0, 11), min_size=1, unique=True))
def test_the_pages_in_a_printed_line_read_back_the_same(indexes):
    assert page_indexes(spelled(indexes), 12, "a.pdf") == indexes


@pytest.mark.parametrize("pages", ["0", "4", "2-9999999999", "last 5", "-1", "1.5", "two", "", "1-3"])
def test_pages_that_cannot_be_removed_are_refused(pages):
    before = Path(numbered_pdf("a.pdf", 3)).read_bytes()
    with pytest.raises(WritingError, match=": "):
        pdfs.remove_pages("a.pdf", pages)
    assert Path("a.pdf").read_bytes() == before


def test_a_removed_page_is_gone_from_the_file_and_the_rest_stays():
    changed(numbered_pdf("a.pdf", 3), lambda writer: writer.add_attachment("data.xml", b"<a/>"))
    assert b"a sheet 3" in Path("a.pdf").read_bytes()
    pdfs.remove_pages("a.pdf", "last")
    after = PdfReader("a.pdf")
    assert b"a sheet 3" not in Path("a.pdf").read_bytes()
    assert bookmarks("a.pdf") == [("Part 1", 1), ("Part 2", 2)]
    assert (after.metadata.title, after.attachments["data.xml"]) == ("Title of a", [b"<a/>"])


def test_split_numbers_its_files_so_that_they_sort():
    assert pdfs.split(numbered_pdf("a.pdf", 10))[::9] == ["a-01.pdf", "a-10.pdf"]
    written = pdfs.split("a.pdf", "parts", every=4)
    assert [page_texts(path)[-1] for path in written] == ["a sheet 4", "a sheet 8", "a sheet 10"]


def test_turns_add_up():
    pdfs.rotate(numbered_pdf("a.pdf", 3), -90)
    pdfs.rotate("a.pdf", 180, "2")
    assert [page.rotation for page in PdfReader("a.pdf").pages] == [270, 90, 270]
    assert len(bookmarks("a.pdf")) == 3
    with pytest.raises(WritingError, match="give 90"):
        pdfs.rotate("a.pdf", 45)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: None, "does not exist"),
        (lambda: Path("b.pdf").write_text("text"), "is damaged"),
        (lambda: Path("b.pdf").write_bytes(Path("a.pdf").read_bytes()[:300]), "is damaged"),
        (lambda: numbered_pdf("b.pdf", 1, encrypt="secret"), "is locked with a password"),
        (
            lambda: changed(
                numbered_pdf("b.pdf", 1), lambda w: w.encrypt("", "owner", permissions_flag=UserAccessPermissions.PRINT)
            ),
            "is protected against such changes",
        ),
    ],
)
def test_a_file_that_cannot_be_used_is_named(make, said):
    numbered_pdf("a.pdf", 1)
    make()
    with pytest.raises(WritingError, match=f"^b.pdf {said}"):
        pdfs.merge(["a.pdf", "b.pdf"], "all.pdf")
    assert not Path("all.pdf").exists()


def test_encryption_is_never_lost_in_silence(capsys):
    changed(numbered_pdf("a.pdf", 2), lambda writer: writer.encrypt("", "owner"))
    with pytest.raises(WritingError, match="is encrypted"):
        pdfs.rotate("a.pdf", 90)
    pdfs.extract("a.pdf", 2, "b.pdf")
    assert page_texts("b.pdf") == ["a sheet 2"]
    assert "Not carried over: the encryption." in capsys.readouterr().out


def test_a_form_is_filled_by_names_and_labels_and_shows_it():
    assert [(field.name, field.kind, field.value, field.options) for field in pdfs.fields(form_pdf())] == [
        ("full_name", "text", "", []),
        ("member", "checkbox", "no", ["yes", "no"]),
        ("country", "choice", "France", ["Germany", "France"]),
        ("size", "choice", "Small", ["Small", "Large"]),
    ]
    pdfs.fill("form.pdf", {"Your name": "Zoë Müller", "Member": True, "country": "germany", "size": "large"}, "b.pdf")
    stored = {name: field.value for name, field in PdfReader("b.pdf").get_fields().items()}
    assert stored == {"full_name": "Zoë Müller", "member": "/Yes", "country": "DE", "size": "/Large"}
    assert values("form.pdf")["full_name"] == ""
    empty, filled = (Image.open(pdfs.to_pictures(name, "pictures")[0]) for name in ("form.pdf", "b.pdf"))
    for bottom in (700, 650, 600, 550):
        area = [round(points * 150 / 72) for points in (72, 842 - bottom - 36, 272, 842 - bottom)]
        assert ImageChops.difference(empty.crop(area), filled.crop(area)).getbbox()


def test_letters_that_the_forms_font_lacks_are_still_drawn():
    pdfs.fill(form_pdf(), {"full_name": "Иван Łódź"})
    document = pypdfium2.PdfDocument("form.pdf")
    document.init_forms()
    document[0].flatten()
    document.save("flat.pdf")
    assert "Иван Łódź" in page_texts("flat.pdf")[0]


@pytest.mark.parametrize(
    ("given_values", "said"),
    [
        ({"age": 3}, "no one field 'age': choose from full_name, member"),
        ({"country": "Peru"}, "give one of .'Germany', 'France'"),
        ({"member": "maybe"}, "cannot be 'maybe'"),
        ({"full_name": "x" * 21}, "holds 20 characters"),
    ],
)
def test_a_value_that_the_form_cannot_hold_is_refused(given_values, said):
    with pytest.raises(WritingError, match=said):
        pdfs.fill(form_pdf(), given_values)


def test_a_new_pdf_has_its_text_in_any_of_several_scripts():
    text = "Łódź, Иван, αβγ €5 <b> & 東京です 한국\nsecond line"
    pdfs.create("a.pdf", f"# Title\n{text}\n\n### Steps\n3. three\n7. seven")
    assert page_texts("a.pdf") == [f"Title\n{text}\nSteps\n3. three\n7. seven"]
    assert bookmarks("a.pdf") == [("Title", 1), ("Steps", 1)]


@pytest.mark.parametrize("text", ["שלום", "नमस्ते"])
def test_a_script_that_would_come_out_wrong_is_refused(text):
    with pytest.raises(WritingError, match=r"make a \.docx file instead"):
        pdfs.create("a.pdf", text)


def test_a_long_table_wraps_and_repeats_its_header_and_loses_nothing():
    rows = [f"| R{number} | {'word ' * (3000 if number == 9 else 30)} |" for number in range(200)]
    pdfs.create("a.pdf", "\n".join(["| Key | Remark |", "|---|---|", *rows]))
    pages = page_texts("a.pdf")
    assert len(pages) > 3
    assert all("Key Remark" in page for page in pages)
    assert " ".join(pages).split().count("word") == 3000 + 199 * 30
    assert re.findall(r"R(\d+)", " ".join(pages)) == list(map(str, range(200)))


def test_pictures_are_numbered_only_if_there_are_several():
    assert pdfs.to_pictures(numbered_pdf("a.pdf", 1), "a.jpg") == ["a.jpg"]
    assert pdfs.to_pictures(numbered_pdf("b.pdf", 2), "out/page.png") == ["out/page-1.png", "out/page-2.png"]
    assert (Image.open("a.jpg").format, Image.open("out/page-2.png").size) == ("JPEG", (1241, 1754))
