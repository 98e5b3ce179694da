import re
import zipfile
from pathlib import Path

import docx
import pytest
import word
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from word.package import WordPackage
from word.text import pieces_of
from writing.files import WritingError

from tests.tools.writing.samples import add, bold, contract, field, lines, parts, run, saved

LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink"
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)


def test_a_name_is_replaced_in_every_kind_of_place_and_nothing_else_changes(capsys):
    before = parts(contract())
    assert word.replace("a.docx", "Maple Works", "Oak & Co") == 7
    after = parts("a.docx")
    assert capsys.readouterr().out == "Replaced 'Maple Works' with 'Oak & Co' 7 times in a.docx.\n"
    assert list(after) == list(before)
    changed = {name for name in after if after[name] != before[name]}
    assert changed == {f"word/{name}.xml" for name in ("document", "header1", "footer1", "footnotes")}
    assert not any(b"Map" in after[name] for name in changed)
    assert "Rent: paid to Oak & Co monthly. It is due on the first." in lines("a.docx")
    assert bold("a.docx") == ["Rent:"]


def sized_runs(pieces):
    """A file with no styles, in which each run has a size of its own. Quick to make."""
    package = WordPackage.blank("a.docx")
    add_to = "".join(run(piece, f'<w:sz w:val="{size}"/>') for size, piece in enumerate(pieces))
    main = package.parts[package.main].replace(b"<w:body/>", f"<w:body><w:p>{add_to}</w:p></w:body>".encode())
    Path("a.docx").write_bytes(WordPackage("a.docx", package.parts | {package.main: main}).to_bytes())


def characters_and_sizes():
    pieces = pieces_of(WordPackage.open("a.docx").body[0])
    return [(letter, int(piece.getparent()[0][0].values()[0])) for piece in pieces for letter in piece.text]


phrases = st.lists(st.sampled_from(["ab", "a", "b", "é", " ", " ", "-"]), min_size=1, max_size=3).map("".join)


@reusing_files
@given(st.data(), phrases, phrases | st.just(""))
def test_however_the_runs_are_split_replacing_gives_what_it_gives_in_plain_text(data, old, new):
    text = "x " + "".join(data.draw(st.lists(phrases | st.just(old), max_size=8)))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=8)))
    sized_runs([text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)])
    before = characters_and_sizes()
    pattern = re.compile(r"(?<!\w)" * old[0].isalnum() + re.escape(old) + r"(?!\w)" * old[-1].isalnum())
    expected, position = [], 0
    for match in pattern.finditer(text):
        sizes = {size for _, size in before[match.start() : match.end()]}
        expected += [(letter, {size}) for letter, size in before[position : match.start()]]
        expected += [(letter, sizes) for letter in new]
        position = match.end()
    expected += [(letter, {size}) for letter, size in before[position:]]

    assert word.replace("a.docx", old, new) == len(pattern.findall(text)) * (old != new)
    for (letter, size), (wanted, sizes) in zip(characters_and_sizes(), expected, strict=True):
        assert letter == wanted
        assert size in sizes


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("Ann, Anna and Joann", "Ann", "Sue", "Sue, Anna and Joann"),
        ("Dr\xa0O\u2019Neil said \u201cno\u201d", 'Dr O\'Neil said "no"', "X", "X"),
        ("Dr O'Neil", "O\u2019Neil", "Wu", "Dr Wu"),
        ("\u201cyes\u201d", "\u201c", "«", "«yes\u201d"),
        ("Jose\u0301 and Jose", "José", "Joe", "Joe and Jose"),
        ("Jose\u0301 and Jose", "Jose", "Joe", "Jose\u0301 and Joe"),
        ("Ver\xadtrag", "Vertrag", "Akte", "Akte"),
        ("500, 1,500, 500.50 and 500.00", "500", "600", "600, 1,500, 500.50 and 600.00"),
        ("on 15.03.2024.", "2024", "2025", "on 15.03.2025."),
        ("我们在北京工作", "北京", "上海", "我们在上海工作"),
        ("a (b) c", "(b)", r"\1 <x>", r"a \1 <x> c"),
        ("To: here", "here", "Ann\n1 Way\tB\0", "To: Ann\n1 Way\tB"),
    ],
)
def test_words_match_as_people_type_them(text, old, new, result):
    word.replace(saved(text), old, new)
    assert lines("a.docx") == [result]


def test_words_that_stay_keep_their_own_look():
    word.replace(saved(run("Notice", "<w:b/>") + run(": write soon")), "Notice: write", "Notice: call")
    assert (lines("a.docx"), bold("a.docx")) == (["Notice: call soon"], ["Notice"])


def test_deleted_text_is_skipped_and_a_bound_control_keeps_the_new_text():
    gone = '<w:del w:id="1" w:author="A"><w:r><w:delText>old </w:delText></w:r></w:del>'
    control = (
        f'<w:sdt><w:sdtPr><w:dataBinding w:xpath="/a"/></w:sdtPr><w:sdtContent>{run("Works")}</w:sdtContent></w:sdt>'
    )
    assert word.replace(saved(run("Maple ") + gone + control), "Maple Works", "Maple Ltd") == 1
    xml = parts("a.docx")["word/document.xml"]
    assert word.paragraphs("a.docx") == ["Maple Ltd"]
    assert b"old </w:delText>" in xml
    assert b"dataBinding" not in xml


def test_a_link_that_shows_its_address_leads_to_the_new_one():
    document = docx.Document()
    link = document.part.relate_to("mailto:ann@old.example", LINK, is_external=True)
    shown = run("ann@old.example")
    add(
        document,
        f'<w:hyperlink r:id="{link}">{shown}</w:hyperlink>',
        field('HYPERLINK "https://old.example/a"', "old.example"),
    )
    document.save("a.docx")
    assert word.replace("a.docx", "old.example", "new.example") == 2
    assert docx.Document("a.docx").paragraphs[0].hyperlinks[0].url == "mailto:ann@new.example"
    assert b'HYPERLINK "https://new.example/a"' in parts("a.docx")["word/document.xml"]


def test_with_no_match_the_file_is_not_written_and_a_near_miss_is_named(capsys):
    before = Path(saved("MAPLE WORKS")).read_bytes()
    assert word.replace("a.docx", "Maple Works", "Oak") == 0
    assert Path("a.docx").read_bytes() == before
    assert "the spelling 'MAPLE WORKS'" in capsys.readouterr().out


def _repacked(change):
    content = change(parts(saved("Maple")))
    with zipfile.ZipFile("a.docx", "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def _locked(content):
    lock = b'<w:documentProtection w:edit="readOnly" w:enforcement="1"/></w:settings>'
    return content | {"word/settings.xml": content["word/settings.xml"].replace(b"</w:settings>", lock)}


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: None, "does not exist"),
        (lambda: Path("a.docx").write_text("Maple"), "is damaged, or is not a Word file"),
        (lambda: Path("a.docx").write_bytes(Path(saved("Maple")).read_bytes()[:9000]), "is damaged"),
        (lambda: Path("a.docx").write_bytes(b"\xd0\xcf\x11\xe0"), "has a password"),
        (lambda: _repacked(lambda content: content | {"word/document.xml": b"<a>"}), "is damaged"),
        (lambda: _repacked(lambda content: {"notes.txt": b""}), "not an ordinary Word document"),
        (lambda: _repacked(lambda content: content | {"_xmlsignatures/sig1.xml": b""}), "is signed"),
        (lambda: _repacked(_locked), "is locked for editing"),
        (lambda: Path(saved("Maple")).chmod(0o444), "is read-only"),
    ],
)
def test_a_file_that_cannot_be_changed_is_refused_and_left_alone(make, said):
    make()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(WritingError, match=f"^a.docx .*{said}.*: .*\\.$"):
        word.replace("a.docx", "Maple", "Oak")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_paragraph_is_removed_with_its_footnote():
    before = lines(contract())
    word.remove_paragraph("a.docx", "PAID to maple works")
    assert lines("a.docx") == [line for line in before if not line.startswith("Rent")]
    assert b"may raise it" not in parts("a.docx")["word/footnotes.xml"]


def test_removing_keeps_what_the_document_needs():
    section = f"<w:pPr><w:sectPr/></w:pPr>{run('Draft')}"
    marked = f'<w:bookmarkStart w:id="1" w:name="a"/>{run("Draft")}'
    add(document := docx.Document(), section, marked, run("Draft rules") + '<w:bookmarkEnd w:id="1"/>')
    document.add_table(1, 1).cell(0, 0).text = "Draft"
    document.save("a.docx")
    word.remove_paragraph("a.docx", "Draft")
    after = docx.Document("a.docx")
    assert (lines("a.docx"), len(after.sections)) == (["", "Draft rules"], 2)
    assert [paragraph.text for paragraph in after.tables[0].cell(0, 0).paragraphs] == [""]
    assert b"bookmarkStart" in parts("a.docx")["word/document.xml"]


@pytest.mark.parametrize(("text", "said"), [("Maple", "7 paragraphs"), ("Birch", "No paragraph"), (" ", "No words")])
def test_a_paragraph_that_is_not_named_clearly_is_not_removed(text, said):
    with pytest.raises(WritingError, match=said):
        word.remove_paragraph(contract(), text)


def test_a_translation_keeps_labels_links_footnotes_and_pictures(capsys):
    before, texts = parts(contract()), word.paragraphs("a.docx")
    german = {
        "Terms": "Bedingungen",
        "Rent: paid to Maple Works monthly. It is due on the first.": "Miete: an Maple Works. Fällig am Ersten.",
        "See the Maple Works site for more.": "Mehr steht auf der Seite von uns.",
        "Ask Maple Works": "Fragen Sie uns",
        "Maple Works may raise it.": "Sie kann steigen.",
    }
    word.rewrite("a.docx", {texts.index(old): new for old, new in german.items()}, "de/b.docx")
    assert parts("a.docx") == before
    assert word.paragraphs("de/b.docx") == [german.get(text, text) for text in texts]
    after, xml = docx.Document("de/b.docx"), parts("de/b.docx")["word/document.xml"].decode()
    assert (after.paragraphs[0].style.name, bold("de/b.docx")) == ("Heading 1", ["Miete:"])
    assert [link.url for link in after.paragraphs[3].hyperlinks] == ["https://maple.example/"]
    assert xml.index("Works.") < xml.index("footnoteReference") < xml.index("Fällig")
    assert (xml.count("Fragen Sie uns"), xml.count("<pic:pic")) == (2, 1)
    assert "links were put on the nearest words in 1 passage" in capsys.readouterr().out


def test_emphasis_and_fields_follow_their_words_and_a_loss_is_told(capsys):
    strong = run("30 June", "<w:b/>") + run(" to ") + run("Acme", "<w:b/>")
    saved(run("Please pay all of it by ") + strong + run(", see page ") + field("PAGEREF a", "4"))
    word.rewrite("a.docx", {0: "Seite 4: Acme erwartet alles bis zum 30. Juni"})
    assert (lines("a.docx"), bold("a.docx")) == (["Seite 4: Acme erwartet alles bis zum 30. Juni"], ["Acme"])
    assert parts("a.docx")["word/document.xml"].count(b"<w:fldChar") == 3
    assert "emphasis was dropped from 1 passage" in capsys.readouterr().out


@reusing_files
@given(st.lists(phrases, min_size=1, max_size=5), st.lists(phrases, max_size=6).map("".join))
def test_a_rewritten_paragraph_says_exactly_the_new_text(pieces, new):
    sized_runs(["x", *pieces])
    word.rewrite("a.docx", {0: new})
    assert "".join(letter for letter, _ in characters_and_sizes()) == new


def test_an_index_past_the_end_is_refused():
    with pytest.raises(WritingError, match="has no paragraph 1: use an index from 0 to 0"):
        word.rewrite(saved("One"), {1: "Two"})
