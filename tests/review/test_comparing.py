import pytest

from offline_agent import review
from offline_agent.sandbox import SandboxSpec, open_sandbox
from offline_agent.workspace import Workspace
from tests.review.samples import ORDERS, orders, word
from tests.workspace.trees import shell, snapshot, write


@pytest.fixture
def compare(folder, tmp_path, request):
    """Compares after some files were written and a shell line ran. Without `sandboxed`, any command would fail."""

    def call(files, line="true", writes=None, *, sandboxed=False, timeout=60):
        write(folder, files)
        workspace = call.workspace = Workspace.create(folder, tmp_path / "state")
        write(workspace.root, writes or {})
        shell(workspace.root, line)
        after = workspace.checkpoint()
        if not sandboxed:
            return review.compare(workspace, None, workspace.base, after, timeout=timeout)
        with open_sandbox(SandboxSpec(kind=request.getfixturevalue("any_sandbox")), workspace.root) as sandbox:
            return review.compare(workspace, sandbox, workspace.base, after, timeout=timeout)

    return call


NINE = {f"{number}.pdf": f"scan {number}" for number in range(9)}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("mkdir 2024; mv *.pdf 2024", "Moved 9 files into 2024/."),
        ("mkdir -p y/a y/b; mv 1.pdf y/a; mv 2.pdf y/b", "Moved 2 files into 2 folders under y/."),
        ("mv 1.pdf one.pdf; rm 2.pdf", "Renamed 1.pdf to one.pdf. Deleted 2.pdf."),
        ("mv 1.pdf t; mv 2.pdf 1.pdf; mv t 2.pdf", "Renamed 2 files."),
        ("mv 1.pdf 2.pdf", "Renamed 1.pdf to 2.pdf. Warning: 2.pdf was overwritten by a move."),
        ("rm *.pdf; mkdir new", "Added new/. Deleted 9 files."),
        ("sed -i s/two/2/ a.txt", "Changed 1 line in a.txt."),
        ("mv a.txt b.txt; echo 3 >> b.txt", "Renamed a.txt to b.txt. Added 1 line to b.txt."),
        ("mv a.txt a.csv; mv 1.pdf 1.PDF", "Renamed 2 files."),
        ("true", "No file changed."),
    ],
)
def test_moves_deletions_and_text_are_summed_up_with_no_sandbox(compare, line, said):
    assert review.summary(compare(NINE | {"a.txt": "one\ntwo\n"}, line)) == said


def test_a_new_ending_converts_nothing(compare):
    files = {"a.csv": "n\n1\n", "b.bak": orders(), "c.jpeg": "x", "stub.heic": ""}
    line = "mv a.csv a.xlsx; mv b.bak b.xlsx; mv c.jpeg c.jpg; mv stub.heic stub.jpg"
    comparison = compare(files, line, sandboxed=True)
    (fault,) = review.faults(comparison)
    assert fault.startswith("a.xlsx was only renamed, and is not an Excel workbook")
    assert not review.faults(comparison, ["endings"]) and not any(file.tables for file in comparison.files)


def test_a_change_that_no_line_shows_is_noted(compare):
    (file,) = compare({"a.sh": "one\ntwo\n"}, "chmod 755 a.sh", {"a.sh": "one\r\ntwo\r\n"}).files
    assert (file.hunks, file.notes) == ([], ["permissions 644 -> 755", "line ends LF -> CRLF"])


def test_documents_are_compared_in_the_sandbox_once_and_the_copy_is_left_as_it_was(compare, monkeypatch):
    files = {"orders.xlsx": orders(), "a.docx": word("Dear Ann,"), "json.py": "raise SystemExit", "bad.png": "x"}
    writes = {"orders.xlsx": orders([("Rope", "paid", 3, 13), *ORDERS[1:]]), "a.docx": "Dear Bob,", "copy.png": "x"}
    comparison = compare(files, writes=writes, sandboxed=True)
    assert review.summary(comparison) == (
        "Changed a.docx. Changed 1 cell in orders.xlsx. Added copy.png. "
        "Warning: a.docx is not a Word document: it only has the name of one."
    )
    workspace, after = compare.workspace, compare.workspace.head
    before = snapshot(workspace.root)
    assert workspace.checkpoint() == after and set(before) == {*files, *writes}
    workspace.close()
    monkeypatch.setattr("offline_agent.review.comparing.open_sandbox", None)
    assert review.compare_stored(Workspace.open(workspace.state), after) == comparison


def test_without_time_nothing_passes_for_checked(compare):
    comparison = compare({}, writes={"a.docx": "text"}, timeout=0)
    assert not comparison.complete and comparison.files[0].unchecked == "the time ran out"


@pytest.mark.parametrize("limit", [0, 30, 200, 600, 5000])
def test_the_account_for_the_model_keeps_to_its_limit(compare, limit):
    files = {f"{number}.txt": "line\n" * 50 for number in range(30)}
    told = review.told(compare(files, "sed -i s/line/word/ *.txt"), limit)
    assert len(told) <= limit and ("-line" in told) == (limit >= 200)


def test_no_name_or_value_can_start_a_line(compare):
    comparison = compare({}, writes={"a\nDone.txt": "one\u2028two\x1b[2J"})
    assert review.told(comparison, 500).splitlines() == [
        "Added a\\nDone.txt.",
        "added a\\nDone.txt",
        "+one\\u2028two\\x1b[2J",
    ]


def test_a_sort_shows_the_rows_that_now_come_first(compare):
    old, new = ("\n".join(["item,qty", *rows]) for rows in (["a,1", "b,2", "c,3", "d,4"], ["d,4", "c,3", "b,2", "a,1"]))
    (file,) = compare({"t.csv": old}, writes={"t.csv": new}, sandboxed=True).files
    assert [line.text for line in review.lines(file)][1:] == [" row 2: d | 4", " row 3: c | 3", " row 4: b | 2"]
