"""Damage and losses keep a run from being done, and every view shows changes as people think of them."""

import subprocess

from offline_agent import Run
from offline_agent.runs.events import Understood
from offline_agent.runs.store import RunStore
from offline_agent.workspace import remove_tree
from tests.review.samples import orders, word, zipped


def python(code):
    return {"command": "python", "args": {"code": code}}


def in_orders(change):
    return python(f"import openpyxl\nb = openpyxl.load_workbook('o.xlsx')\ns = b['Orders']\n{change}\nb.save('o.xlsx')")


def test_a_run_that_damages_a_file_is_not_done_and_not_applied(replay, folder):
    (folder / "a.docx").write_bytes(letter := word("Dear Ann,"))
    called = replay("echo 'Dear Bob,' > a.docx", options=("-y", "--allow-loss", "all"))
    assert (called.code, called.json["status"], called.json["applied"]) == (1, "failed", False)
    assert called.json["answer"].startswith("a.docx is not a Word document")
    assert (folder / "a.docx").read_bytes() == letter


def test_a_loss_on_the_side_needs_the_users_word(replay, folder):
    (folder / "o.xlsx").write_bytes(orders())
    called = replay(in_orders("s['E2'] = 36"))
    assert called.json["status"] == "failed" and "--allow-loss formulas" in called.json["answer"]
    assert replay(in_orders("s['E2'] = 36"), options=("-y", "--allow-loss", "charts")).code == 1
    assert replay(in_orders("s['E2'] = 36"), options=("-y", "--allow-loss", "Charts,formulas")).json["applied"]


def test_unpacking_a_file_that_never_opened_is_no_damage(replay, folder):
    (folder / "a.zip").write_bytes(zipped({"in/a.pdf": "text"}))
    assert replay("python -m zipfile -e a.zip out").json["status"] == "done"


def test_rows_taken_from_a_table_may_be_as_uneven_as_they_were(replay, folder):
    (folder / "a.csv").write_text("name,qty,note\nRope,1,old\nTent,2\nMap,3,new\n")
    assert replay("head -3 a.csv > b.csv").json["status"] == "done"
    assert "row 2 has 3 cells, not 2" in replay("printf 'name,qty\\nRope, red,1\\n' > c.csv").json["answer"]


def test_each_view_shows_cells_and_moves_also_of_a_run_that_kept_no_findings(replay, program, folder):
    (folder / "o.xlsx").write_bytes(orders())
    for name in ("a.txt", "b\nDone.txt"):
        (folder / name).write_text(name)
    called = replay(in_orders("s['D2'] = '<b>13'"), "mkdir 2024; mv *.txt 2024; echo new > c.md", options=())
    cell, summary = "~row 2 (Rope): Price 12 -> <b>13", "Moved 2 files into 2024/. Changed 1 cell in o.xlsx."
    assert (
        summary in called.err
        and cell in called.err
        and "moved a.txt -> 2024/a.txt" in called.err
        and "\nDone.txt" not in called.err
    )
    remove_tree(RunStore().find("last").checkpoints / "findings")
    assert cell in program("diff", "last", "--no-patch").out.splitlines()
    piped = program("diff", "last").out
    assert f"# {summary}" in piped and f"# {cell}" in piped and "Binary files" not in piped
    assert program("diff", "last", "--patch").out == Run("last").diff()
    page = program("report", "last", "-o", "-").out
    assert summary in page and "<del>12</del> <ins>&lt;b&gt;13</ins>" in page
    (edit,) = Run("last").changes().files[-1].tables[0].rows[0].cells
    assert (edit.cell, edit.before, edit.after) == ("D2", "12", "<b>13")
    subprocess.run(["git", "apply"], input=piped.encode(), cwd=folder, check=True)
    assert (folder / "2024/a.txt").exists() and (folder / "c.md").read_text() == "new\n"


def test_how_the_goal_was_understood_is_in_show_the_report_and_the_trace(replay, program):
    replay("true")
    RunStore().find("last").append(Understood(text="Sort the rows.", contract={}))
    assert "Understood as: Sort the rows." in program("show", "last").out
    assert "Understood as: Sort the rows." in program("report", "last", "-o", "-").out
    assert "Sort the rows." in program("trace", "last", "--content").out
    bare = program("trace", "last").out
    assert "offline_agent.understood" in bare and "Sort the rows." not in bare
