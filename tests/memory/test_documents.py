import os
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_agent.memory import documents, index_documents, open_store
from offline_agent.memory.documents import UnreadableError, read_passages
from offline_agent.memory.passages import gist, passages

TEXT = (
    "# Café\n\nThe crème is kept at 4 degrees.\n\n## Cleaning\n\n- Rinse the jug with water:\n\n```\n# rinse -a\n```\n"
)
WORD = '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body>{}</body></document>'


def pdf(content):
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF".encode()


def docx(path, xml):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", xml)
    return path


def index(root):
    with open_store("/w") as store:
        return index_documents(store, root, lambda *_: None), {
            entry.text: entry.id for entry in store.entries("passage")
        }


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_text_as_people_save_it(folder, encoding, newline):
    (folder / "A.MD").write_text(TEXT, encoding=encoding, newline=newline)
    first, second = read_passages(folder / "A.MD")
    assert first == "Café: The crème is kept at 4 degrees."
    assert second == "Café > Cleaning: - Rinse the jug with water:\n```\n# rinse -a\n```"
    assert gist(second) == "Café > Cleaning: Rinse the jug with water:"


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["word", "x" * 700, ". ", ":", "\n", "\n\n", "- ", "```", "`"])), st.booleans())
def test_passages_are_short_and_lose_no_kind_of_word(pieces, prose):
    found = passages("".join(pieces), prose=prose)
    assert all(len(passage) <= 600 and gist(passage) for passage in found)
    assert set("".join(pieces)) & set("wx") <= set("".join(found))


def test_html_pdf_and_docx(folder):
    page = "<meta charset=koi8-r><script>x()</script><h1>Бюджет</h1><table><tr><td>Seal<td>4,000 hours &amp; up</table>"
    (folder / "a.html").write_bytes(page.encode("koi8-r"))
    (folder / "b.pdf").write_bytes(pdf("BT /F 9 Tf (Bolts take 45 Nm.) Tj ET"))
    heading = '<p><pPr><pStyle xmlns:w="{}" w:val="Heading1"/></pPr><r><t>Leave</t></r></p>'.format(WORD.split('"')[1])
    docx(folder / "c.docx", WORD.format(f"{heading}<p><r><t>You get 2</t></r><r><t>8 days.</t></r></p>"))
    assert list(index(folder)[1]) == [
        "Бюджет: Seal | 4,000 hours & up",
        "b: Bolts take 45 Nm.",
        "Leave: You get 28 days.",
    ]


def test_what_cannot_be_read_is_named_and_secrets_are_left_out(folder):
    (folder / "scan.pdf").write_bytes(pdf("0 0 m 9 9 l S"))
    (folder / "broken.docx").write_bytes(b"PK nonsense")
    (folder / "photo.jpg").write_bytes(bytes(range(256)))
    (folder / ".env").write_text("KEY=secret")
    (folder / "link.txt").symlink_to(folder / ".env")
    os.mkfifo(folder / "pipe.txt")
    done, found = index(folder)
    why = {path.name: reason for path, reason in done.skipped}
    assert found == {} and set(why) == {"scan.pdf", "broken.docx", "photo.jpg", "pipe.txt"} and "OCR" in why["scan.pdf"]


def test_a_parser_is_stopped_at_its_caps(folder, monkeypatch):
    bomb = docx(folder / "bomb.docx", WORD.format("<p/>" * 2_000_000))
    with pytest.raises(UnreadableError, match="takes more than"):
        read_passages(bomb, seconds=0.1)
    monkeypatch.setattr(documents, "_PARSER_MEMORY", 100 << 20)
    with pytest.raises(UnreadableError, match=r"memory|not a readable"):
        read_passages(bomb)


def test_indexing_again_takes_in_changes_and_forgets_deleted_files(folder):
    for name in ("kept", "edited", "deleted"):
        (folder / f"{name}.txt").write_text("This paragraph stays as it is.\n\nThe gate code is 1111, they say.")
    before = index(folder)[1]
    (folder / "edited.txt").write_text("This paragraph stays as it is.\n\nThe gate code is 2222, they say.")
    (folder / "deleted.txt").unlink()
    done, after = index(folder)
    assert (done.read, done.unchanged, done.forgotten) == (1, 1, 1)
    assert after.items() - before.items() == {("edited: The gate code is 2222, they say.", 7)} and len(after) == 4
