"""Short questions to the model about a reading that shows a sign of being wrong."""

import zipfile

import pytest

from tests.agent.sales import SALES, SQL_SUM, SUM, TOTAL
from tests.scripted import Body, read_as

DELETE = Body("delete(files)")


def test_a_question_that_was_read_as_an_edit_too_changes_nothing(guided, files, folder):
    files({"a.txt": "The door code is 4471.\n"})
    both, said = read_as(reads=["a.txt"], edits=["a.txt"]), '{"quote": "The door code is 4471.", "answer": "4471"}'
    result = guided("Find the door code", both, '{"wants": "tell"}', said, effort="low").result
    assert (result.status, result.changes) == ("done", []) and "4471" in result.answer


def test_a_question_whose_file_is_both_edited_and_kept_changes_nothing(guided, files):
    files({"sales.csv": SALES})
    both = read_as(answer="number", edits=["sales.csv"], keeps=["sales.csv"])
    result = guided(TOTAL, both, '{"wants": "tell"}', SQL_SUM, SUM).result
    assert (result.status, result.changes, result.evidence) == ("done", [], "agreed")


def test_a_change_that_also_wants_a_figure_is_not_taken_for_a_question(guided, files, folder):
    files({"t.csv": "shop,n\nA,1\nA,1\nB,2\n"})
    both = read_as(answer="number", reads=["t.csv"], edits=["t.csv"])
    script = Body("df = df.drop_duplicates()\ndf.to_csv('t.csv', index=False)\nprint(len(df))")
    result = guided("Drop the repeats, and say how many are left", both, '{"wants": "change"}', script).result
    assert result.answer == "2" and (folder / "t.csv").read_text() == "shop,n\nA,1\nB,2\n"


def test_files_that_would_be_made_over_those_that_are_read_may_be_a_move(guided, files, folder):
    files({"in/a.txt": "a"})
    reading = read_as(makes=["in/*.txt"], reads=["in/*.txt"])
    answers = (f'{{"wants": "{answer}"}}' for answer in ("change", "file", "move"))
    guided("Put x before each name", reading, *answers, Body("rename(files[0], 'xa.txt')"))
    assert [path.name for path in (folder / "in").iterdir()] == ["xa.txt"]


def test_a_deletion_beside_a_move_is_dropped_if_the_user_wants_none(guided, files, folder):
    files({"in/a.txt": "a", "in/b.txt": "b"})
    reading = read_as({"moves": ["in/"]}, {"deletes": ["in/"]})
    guided("The first one to old", reading, '{"wants": "keep"}', Body("move(files[0], 'old')"))
    assert (folder / "old/a.txt").exists() and (folder / "in/b.txt").exists()


@pytest.mark.parametrize(
    ("reading", "answer"), [({"edits": ["t.csv", "big.csv"]}, "both"), ({"moves": ["t.csv", "big.csv"]}, "inside")]
)
def test_rows_that_move_to_a_new_table_leave_the_old_one(guided, files, folder, reading, answer):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    half = "df[df.n > 1].to_csv('big.csv', index=False)"
    scripts = Body(half), Body(half + "\ndf[df.n <= 1].to_csv('t.csv', index=False)")
    ran = guided("Move those over 1 from t.csv to big.csv", read_as(**reading), f'{{"wants": "{answer}"}}', *scripts)
    assert "t.csv was to change too" in ran.told(-1)
    assert [(folder / name).read_text() for name in ("t.csv", "big.csv")] == ["shop,n\nA,1\n", "shop,n\nB,2\n"]


def test_settings_files_are_not_deleted_for_what_is_to_go_inside_them(typed, files, folder):
    files({"a.cfg": "cache = on\nport = 1\n"})
    edit = '{"command": "edit_lines", "path": "a.cfg", "edits": [{"remove": "cache = on"}]}'
    typed("No more caching anywhere", read_as(deletes=["*.cfg"]), '{"wants": "inside"}', edit)
    assert (folder / "a.cfg").read_text() == "port = 1\n"


def test_a_table_that_turns_out_to_be_only_read_is_not_renamed_either(guided, files):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    reading = read_as(edits=["t.csv"], renames=["t.csv"], makes=["big.csv"])
    replies = reading, '{"wants": "new file"}', Body("SELECT * FROM t WHERE n > 1")
    result = guided("Those over 1 in t.csv to big.csv", *replies, effort="low").result
    assert [change.path for change in result.changes] == ["big.csv"]


@pytest.mark.parametrize(("word", "deleted"), [("staging", 0), ("Server", 1)])
def test_nothing_is_deleted_in_another_folder_than_the_user_named(guided, files, word, deleted):
    files({"servers/a.log": "x"})
    replies = read_as(deletes=["servers/*.log"]), f'{{"folder": "{word}"}}', DELETE
    result = guided(f"Clear the logs in {word}", *replies, effort="low").result
    assert len(result.changes) == deleted and ("There is no staging" in result.answer) == (not deleted)


def test_a_file_that_is_to_be_sent_is_not_moved_instead(guided, files):
    files({"a.txt": "x"})
    result = guided("Get a.txt to her", read_as(moves=["a.txt"]), '{"wants": "send"}').result
    assert (result.status, result.changes) == ("failed", [])


def test_a_rename_may_be_about_the_words_inside(typed, files, folder):
    files({"terms.txt": "Maple Works pays.\n"})
    edit = '{"command": "replace_everywhere", "old": "Maple Works", "new": "Oak"}'
    typed("Maple Works is Oak now, see terms.txt", read_as(renames=["terms.txt"]), '{"wants": "inside"}', edit)
    assert (folder / "terms.txt").read_text() == "Oak pays.\n"


def test_a_list_about_a_text_may_be_a_summary(guided, files):
    files({"report.txt": "Sales rose. Costs fell.\n"})
    reading = read_as(answer="list", reads=["report.txt"])
    assert guided("Two points", reading, '{"wants": "whole"}', Body("- Up\n- Down")).result.answer == "- Up\n- Down"


def test_a_table_that_a_document_is_made_from_is_only_read(guided, files, folder):
    files({"sales.csv": SALES})
    reading, query = read_as(edits=["sales.csv"], makes=["sum.docx"]), '{"steps": [{"do": "query_table"}]}'
    result = guided("The total sales, into sum.docx", reading, '{"wants": "new file"}', query, SQL_SUM).result
    assert [change.path for change in result.changes] == ["sum.docx"]
    assert b"1003.75" in zipfile.ZipFile(folder / "sum.docx").read("word/document.xml")


def test_a_file_in_place_of_something_to_be_sent_is_not_made(guided, files):
    files({"bill.txt": "12 euros\n"})
    result = guided("Send the bill", read_as(makes=["mail"], reads=["bill.txt"]), '{"wants": "send"}').result
    assert (result.status, result.changes) == ("failed", []) and "a network or a device" in result.answer


def test_a_question_about_sizes_opens_no_table(guided, files):
    files({"t.csv": "a,b\n1,2\n", "v.bin": bytes(99)})
    script = Body("print(max(files, key=lambda p: p.size))")
    reading = read_as(answer="name", reads=["t.csv", "v.bin"])
    assert guided("Which is largest?", reading, '{"wants": "files"}', script).result.answer == "v.bin"


def test_backups_that_are_read_as_edited_can_be_deleted(guided, files, folder):
    files({"old/1.bin": bytes(9), "old/2.bin": bytes(10)})
    guided("One is enough", read_as(edits=["old/*.bin"]), '{"wants": "delete"}', Body("delete(files[0])"))
    assert [path.name for path in (folder / "old").iterdir()] == ["2.bin"]


def test_a_file_that_is_read_as_edited_may_be_the_one_that_gets_the_new_name(guided, files, folder):
    files({"a.csv": "n\n1\n", "load.py": "open('a.csv')\n"})
    edit = '{"command": "replace_everywhere", "old": "a.csv", "new": "b.csv"}'
    replies = '{"wants": "move"}', edit, Body("rename(files[0], 'b.csv')")
    guided("Call a.csv b.csv, in load.py too", read_as(edits=["a.csv", "load.py"]), *replies)
    assert (folder / "b.csv").exists() and (folder / "load.py").read_text() == "open('b.csv')\n"


@pytest.mark.parametrize(("verdict", "left"), [("top", ["sub/b.log"]), ("any", [])])
def test_an_ending_may_be_meant_for_the_top_folder_alone(guided, files, folder, verdict, left):
    files({"a.log": "a", "sub/b.log": "b"})
    guided("Lose the logs", read_as(deletes=["*.log"]), f'{{"verdict": "{verdict}"}}', DELETE, effort="low")
    assert [str(path.relative_to(folder)) for path in folder.rglob("*.log")] == left


@pytest.mark.parametrize("entries", [["*.log", "old/"], ["old/*.log"]])
@pytest.mark.parametrize(("verdict", "gone"), [("spared", "a.log"), ("meant", "old/b.log")])
def test_a_folder_that_the_goal_speaks_of_may_be_the_one_to_spare(guided, files, entries, verdict, gone):
    files({"a.log": "a", "old/b.log": "b", "old/c.txt": "c"})
    replies = read_as(deletes=entries), f'{{"verdict": "{verdict}"}}', DELETE
    assert [change.path for change in guided("logs, old", *replies, effort="low").result.changes] == [gone]


@pytest.mark.parametrize(("verdict", "gone"), [("stays", ["a.tmp"]), ("deleted", ["a.tmp", "b.bak"])])
def test_a_further_deletion_is_dropped_unless_the_goal_asks_for_it(guided, files, verdict, gone):
    files({"a.tmp": "a", "b.bak": "b"})
    reading = read_as({"task": "One.", "deletes": ["*.tmp"]}, {"task": "Two.", "deletes": ["*.bak"]})
    result = guided("Lose the litter", reading, f'{{"verdict": "{verdict}"}}', DELETE, DELETE, effort="low").result
    assert [change.path for change in result.changes] == gone


def test_a_program_that_is_to_be_explained_is_not_edited(guided, files):
    files({"a.py": "def one():\n    return 1\n"})
    tell, told = '{"wants": "tell"}', '{"steps": [{"at": "one in a.py", "says": "Gives 1."}]}'
    result = guided("what does it do", read_as(edits=["a.py"]), tell, tell, told).result
    assert (result.answer, result.changes) == ("a.py:1 one: Gives 1.", [])


def test_pdfs_that_are_read_as_edited_may_only_be_filed(guided, files, folder):
    files({"bills/a.pdf": "a", "bills/b.pdf": "b"})
    rules = '{"rules": [{"do": "move", "which": "all", "files": ["bills/*.pdf"], "to": "paid"}]}'
    guided("bills are paid", read_as(edits=["bills/*.pdf"]), rules)
    assert sorted(path.name for path in (folder / "paid").iterdir()) == ["a.pdf", "b.pdf"]
