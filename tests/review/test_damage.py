import io

import pptx
import pytest
from pypdf import PdfWriter

from tests.review.samples import examine, orders, pdf, picture, saved, unzipped, word, zipped


def slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Plan"
    return saved(deck)


SOUND = {
    "a.docx": lambda: word("Dear Ann,"),
    "a.xlsx": orders,
    "a.pptx": slides,
    "a.pdf": lambda: pdf("one", "two"),
    "a.png": picture,
    "A.JPG": lambda: picture((400, 300), "JPEG"),
    "a.zip": lambda: zipped({"a.txt": "text " * 50}),
    "a.json": lambda: b'{"a": [1, 2, 3]}',
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_file_opens_and_one_that_is_cut_off_empty_or_plain_text_does_not(name):
    data = SOUND[name]()
    assert "damage" not in examine(name, None, data)
    for bad in (data[: len(data) * 2 // 3], b"", b"Dear Ann, this is only text.\n"):
        assert examine(name, data, bad)["damage"] and examine(name, None, bad)["damage"]


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx", "a.zip"])
def test_two_bytes_overwritten_in_a_zip_are_damage(name):
    data = SOUND[name]()
    at = data.index(b"PK\x01\x02") - 4  # in the last member's data
    assert "does not open" in examine(name, data, data[:at] + b"zz" + data[at + 2 :])["damage"]


def test_an_office_file_needs_well_formed_parts_and_all_that_they_link_to():
    data = word("Smith and Sons")
    parts, main = unzipped(data), "word/document.xml"
    assert (
        "not well-formed"
        in examine("a.docx", data, zipped(parts | {main: parts[main].replace(b"and", b"&")}))["damage"]
    )
    del parts["word/styles.xml"]
    assert examine("a.docx", zipped(parts), b"text")["damage"]
    assert "word/styles.xml is missing" in examine("a.docx", data, zipped(parts))["damage"]


def test_a_link_to_a_missing_part_that_holds_no_content_is_no_damage():
    parts = unzipped(word("Dear Ann,"))
    del parts["word/webSettings.xml"]
    assert "damage" not in examine("a.docx", None, zipped(parts))


def test_a_file_of_another_format_under_the_name_is_damage():
    assert examine("a.docx", None, orders())["damage"]
    assert examine("a.jpg", None, picture())["damage"] == "is a PNG picture with the name of a JPEG one"


def test_pdfs_are_not_merged_by_joining_their_bytes_but_may_be_updated_at_their_end():
    assert "3 PDF files end to end" in examine("a.pdf", None, pdf("a") + pdf("b") + pdf("c"))["damage"]
    writer = PdfWriter(io.BytesIO(pdf("a")), incremental=True)
    writer.add_metadata({"/Title": "A"})
    writer.write(buffer := io.BytesIO())
    assert buffer.getvalue().count(b"%%EOF") == 2 and "damage" not in examine("a.pdf", None, buffer.getvalue())


def test_a_file_that_did_not_open_before_is_not_held_against_the_change():
    assert examine("tsconfig.json", b'// strict\n{"a": 1}', b'// strict\n{"a": 2}') == {}


def test_json_has_no_nan():
    assert "NaN" in examine("a.json", None, b'{"mean": NaN}')["damage"]


@pytest.mark.parametrize(
    "text",
    [
        "name,city\nAnn,Rome\nSmith, Bob,Oslo\n",
        "name,city\nSmith, Ann,Rome\nSmith, Bob,Oslo\n",
        "name;qty;price\nRope;1;2,50\nTent;3\n",
        "name,city\nSmith, Ann,Rome\n",
        'name,city,zip\n"Ann,Rome,1\nBob,Oslo,2\n',
    ],
)
def test_uneven_rows_are_damage(text):
    assert "uneven rows" in examine("a.csv", None, text.encode())["damage"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        'name,city\n"Smith, Ann","Rome\nItaly"\n',
        "Sales 2024\n\nname;price\nRope;2,50\nTent;3\n\nExported today\n",
        "sep=;\nname;price\nRope;2,50\n",
        "sep=,\nname,qty,price\nRope,1,2\n",
        "Operator,Ann\nDate,today\n\nwell,od,flag\nA1,0.3,\n",
        "# made by hand, twice, badly\nname,qty\nRope,1\n",
        'name, city\nAnn, "Rome, Italy"\n',
        "price\n2,50\n3\n4\n",
        "name,qty\r\r\nRope,1\r\r\nTent,2\r\r\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_tables_as_people_save_them_are_sound(text, encoding):
    assert "damage" not in examine("a.csv", None, text.encode(encoding))
