import json
import os
import zipfile

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_agent.errors import UserError
from offline_agent.folders import bundled
from offline_agent.memory import documents, index_documents, is_stale, library, open_store, parsing
from offline_agent.memory.documents import read_all
from offline_agent.memory.files import search_files
from offline_agent.memory.passages import gist, passages
from offline_agent.memory.transfer import export_lines
from tests.tools.documents.samples import drawn, scanned

TEXT = (
    "# Café\n\nThe crème is kept at 4 degrees.\n\n## Cleaning\n\n- Rinse the jug with water:\n\n```\n# rinse -a\n```\n"
)
MANUAL = [[(50, 50, "Drain the pump in winter.")], [(50, 50, "Bolts take 45 Nm.")]]


def index(root, sandbox="auto"):
    with open_store("/w") as store:
        done = index_documents(store, root, lambda *_: None, sandbox)
        return done, {entry.text: entry.id for entry in store.entries("passage")}


def pages():
    with open_store("/w") as store:
        return {entry.text: entry.page for entry in store.entries("passage")}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_text_as_people_save_it(folder, encoding, newline):
    (folder / "A.MD").write_text(TEXT, encoding=encoding, newline=newline)
    first, second = next(read_all([folder / "A.MD"], "auto", ocr=False)).passages
    assert first == "Café: The crème is kept at 4 degrees."
    assert second == "Café > Cleaning: - Rinse the jug with water:\n```\n# rinse -a\n```"
    assert gist(second) == "Café > Cleaning: Rinse the jug with water:"


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["word", "x" * 700, ". ", ":", "\n", "\n\n", "- ", "```", "`"])), st.booleans())
def test_passages_are_short_and_lose_no_kind_of_word(pieces, prose):
    found = passages("".join(pieces), prose=prose)
    assert all(len(passage) <= 600 and gist(passage) for passage in found)
    assert set("".join(pieces)) & set("wx") <= set("".join(found))


def test_the_host_sends_the_sandbox_all_that_it_can_read(monkeypatch):
    monkeypatch.syspath_prepend(bundled("sandbox") / "tools")
    import documents as readers

    assert (readers.SUFFIXES, readers.PICTURE_SUFFIXES) == (parsing.DOCUMENTS, parsing.PICTURES)


def test_documents_and_scans_are_read_in_the_sandbox_with_their_pages(folder, any_sandbox):
    (folder / "a.html").write_text("<h1>Parts</h1><table><tr><td>Seal<td>4,000 hours</table>")
    drawn(folder / "b.PDF", *MANUAL)
    letter = docx.Document()
    letter.add_heading("Leave")
    letter.add_paragraph("You get 28 days.")
    letter.save(folder / "c.docx")
    scanned([(15, 25, "The gate code is 4711.")], (160, 40)).save(folder / "d.png")
    done, _ = index(folder, any_sandbox)
    assert pages() == {
        "Parts: - Seal | 4,000 hours": "",
        "b: Drain the pump in winter.": "page 1",
        "b: Bolts take 45 Nm.": "page 2",
        "Leave: You get 28 days.": "",
        "d: The gate code is 4711.": "",
    }
    assert [(path.name, note[:12]) for path, note in done.notes] == [("d.png", "OCR was used")]
    with open_store("/w") as store:
        assert "page 2" in [json.loads(line).get("detail") for line in export_lines(store)]


def test_files_that_are_not_indexed_are_cited_with_their_page_too(folder, any_sandbox):
    hits = search_files({"docs/b.pdf": drawn(folder / "b.pdf", *MANUAL)}, "How many Nm do bolts take?", any_sandbox)
    assert [hit.entry.located(hit.entry.source) for hit in hits if hit.kept] == ["docs/b.pdf, page 2"]


def test_what_cannot_be_read_is_named_and_secrets_are_left_out(folder, any_sandbox):
    drawn(folder / "a locked.pdf", *MANUAL, encrypt="secret")
    (folder / "broken.docx").write_bytes(b"PK nonsense")
    (folder / "data.bin").write_bytes(bytes(range(256)))
    (folder / ".env").write_text("KEY=secret")
    (folder / "link.txt").symlink_to(folder / ".env")
    os.mkfifo(folder / "pipe.pdf")
    drawn(folder / "z.pdf", MANUAL[1])
    done, found = index(folder, any_sandbox)
    why = {path.name: reason for path, reason in done.skipped}
    assert list(found) == ["z: Bolts take 45 Nm."]
    assert set(why) == {"a locked.pdf", "broken.docx", "data.bin", "pipe.pdf"}
    assert why["a locked.pdf"] == "it is locked with a password: save a copy without one"


def test_a_file_that_meets_a_cap_stops_no_other(folder, any_sandbox, monkeypatch):
    spec = parsing.SandboxSpec
    monkeypatch.setattr(parsing, "SandboxSpec", lambda *given, **named: spec(*given, **named, memory=100 << 20))
    with zipfile.ZipFile(folder / "b.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<document><body>{'<p/>' * 3_000_000}</body></document>")
    for name in "ac":
        (folder / f"{name}.html").write_text("Bolts take 45 Nm.")
    done, found = index(folder, any_sandbox)
    assert done.skipped == [(folder / "b.docx", "it takes too much memory to read: split it")] and len(found) == 2


def test_without_a_sandbox_text_is_indexed_and_no_document_is_forgotten(folder, any_sandbox, monkeypatch):
    def refuse(*_, **__):
        raise UserError("bubblewrap is not installed: run `offline-agent setup`.")

    drawn(folder / "b.pdf", *MANUAL)
    before = index(folder, any_sandbox)[1]
    (folder / "b.pdf").touch()
    (folder / "c.txt").write_text("The gate code is 1111.")
    monkeypatch.setattr(documents, "open_parser", refuse)
    done, after = index(folder)
    assert after.keys() - before.keys() == {"c: The gate code is 1111."} and before.items() < after.items()
    assert "offline-agent setup" in dict(done.skipped)[folder / "b.pdf"]


def test_a_pdf_that_was_indexed_without_pages_gains_them_and_keeps_its_entries(folder, any_sandbox, monkeypatch):
    monkeypatch.setattr(library, "_TICK", 0)
    path = drawn(folder / "b.pdf", *MANUAL)
    status = path.stat()
    with open_store("/w") as store:
        # As version 0.1.0 stored it.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        store.set_document(str(path), stamp, {"b: Bolts take 45 Nm.": ""})
        (old,) = store.entries("passage")
        assert not is_stale(store, old)
    assert index(folder, any_sandbox)[1][old.text] == old.id and pages()[old.text] == "page 2"
    monkeypatch.setattr(documents, "open_parser", pytest.fail)
    assert index(folder)[0].unchanged == 1


def test_indexing_again_takes_in_changes_and_forgets_deleted_files(folder):
    for name in ("kept", "edited", "deleted"):
        (folder / f"{name}.txt").write_text("This paragraph stays as it is.\n\nThe gate code is 1111, they say.")
    before = index(folder)[1]
    (folder / "edited.txt").write_text("This paragraph stays as it is.\n\nThe gate code is 2222, they say.")
    (folder / "deleted.txt").unlink()
    done, after = index(folder)
    assert (done.read, done.unchanged, done.forgotten) == (1, 1, 1)
    assert after.items() - before.items() == {("edited: The gate code is 2222, they say.", 7)} and len(after) == 4
