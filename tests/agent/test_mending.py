"""Slips in a reading that the facts settle, with no further question."""

import sqlite3
from contextlib import closing

from tests.agent.sales import SALES
from tests.scripted import Body, accepts, read_as

DELETE, SUM = Body("delete(files)"), Body("SELECT SUM(n) FROM t")


def test_a_new_name_among_the_copies_is_a_file_to_make(guided, files, folder):
    files({"a.txt": "a"})
    ran = guided("Copy a.txt to b.txt", read_as(copies=["a.txt", "b.txt"]), Body("copy(files[0], 'b.txt')"))
    assert ran.result.status == "done" and (folder / "b.txt").read_text() == "a"


def test_two_edits_to_one_file_are_one_job(typed, files, folder):
    files({"a.ini": "port = 1\nhost = a\n"})
    parts = read_as({"task": "Set the port.", "edits": ["a.ini"]}, {"task": "Set the host.", "edits": ["a.ini"]})
    edits = '[{"line": "port = 1", "new": "port = 2"}, {"line": "host = a", "new": "host = b"}]'
    ran = typed("Another port and host", parts, f'{{"command": "edit_lines", "path": "a.ini", "edits": {edits}}}')
    assert ran.result.understood == "Set the port. Set the host."
    assert (folder / "a.ini").read_text() == "port = 2\nhost = b\n"


def test_a_chart_that_names_no_source_is_drawn_from_the_folders_table(guided, files, folder):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    guided("A chart as n.png", read_as(makes=["n.png"]), '{"steps": [{"do": "chart", "kind": "bar", "x": "shop"}]}')
    assert (folder / "n.png").read_bytes().startswith(b"\x89PNG")


def test_a_goal_about_one_ending_edits_no_file_of_another(typed, files, folder):
    files({"a.ini": "wait = 30\n", "notes.md": "wait = 30\n"})
    reply = '{"command": "replace_everywhere", "old": "30", "new": "60"}'
    result = typed("Wait 60 in the ini files", read_as(task="Wait 60.", edits=["a.ini", "notes.md"]), reply).result
    assert [change.path for change in result.changes] == ["a.ini"]


def test_a_part_that_says_a_piece_of_the_first_again_is_joined_to_it(guided, files, folder):
    files({"a.log": "a"})
    whole = {"task": "Zip the logs, and delete them.", "makes": ["old.zip"]}
    reading = read_as(whole, {"task": "Delete them.", "deletes": ["*.log"]})
    ran = guided("Zip as old.zip", reading, Body("add_to_zip(files[0], 'old.zip')\ndelete(files)"))
    assert ran.result.understood == whole["task"] and [path.name for path in folder.iterdir()] == ["old.zip"]
    turned = '{"language": "English", "parts": [{"task": "a", "answer": "none", "deletes": ["*"], "edits": ["*"]}]}'
    assert accepts(ran.model.readings[0].grammar, turned)


def test_a_table_that_is_listed_as_edited_beside_a_new_file_is_only_read(guided, files, folder):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    reading, query = read_as(edits=["t.csv", "big.csv"]), Body("SELECT * FROM t WHERE n > 1")
    result = guided("Those over 1 to big.csv", reading, query, effort="low").result
    assert [change.path for change in result.changes] == ["big.csv"]


def test_a_database_that_moves_to_a_text_format_is_converted_and_stays(guided, folder):
    with closing(sqlite3.connect(folder / "t.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (7)")
    ran = guided("Move t.db to t.csv", read_as(moves=["t.db", "t.csv"]), Body("SELECT * FROM t"), effort="low")
    assert [change.path for change in ran.result.changes] == ["t.csv"]
    assert (folder / "t.csv").read_text().split() == ["n", "7"]


def test_the_endings_inside_a_folder_do_not_reach_outside_it(guided, files):
    files({"tmp/a.part": "x", "tmp/b.cache": "x", "mine.cache": "x"})
    result = guided("Empty tmp", read_as(deletes=["*.part", "*.cache"]), DELETE, effort="low").result
    assert [change.path for change in result.changes] == ["tmp/a.part", "tmp/b.cache"]


def test_a_full_list_of_guessed_files_stands_for_all_and_gets_no_sequel(guided, files):
    files({"a.txt": "", "b.md": "x", "c.csv": "x", "d.ini": "x", "e/f.log": "", "e/g.png": "x"})
    reading = read_as({"deletes": ["a.txt", "b.md", "c.csv", "d.ini"]}, {"task": "Delete it.", "deletes": ["e/g.png"]})
    rules = '{"rules": [{"do": "delete", "which": "empty", "files": ["*"]}]}'
    result = guided("Those with nothing inside can go", reading, rules, effort="low").result
    assert [change.path for change in result.changes] == ["a.txt", "e/f.log"]


def test_a_file_is_renamed_after_the_link_to_it_is_edited(typed, files, folder):
    files({"index.md": "See old.md\n", "old.md": "Rules\n"})
    edit = '{"command": "edit_lines", "path": "index.md", "edits": [{"line": "See old.md", "new": "See new.md"}]}'
    reading = read_as(renames=["old.md", "new.md"], edits=["index.md"])
    typed("Call old.md new.md, in index.md too", reading, edit, Body("rename(files[0], 'new.md')"))
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "index.md": "See new.md\n",
        "new.md": "Rules\n",
    }


def test_a_file_that_is_called_without_its_ending_is_listed_and_not_widened_to_its_like(guided, files, folder):
    files({f"{name}.csv": "a,n\nx,1\n" for name in ("bonus", "costs", "old_prices", "rent", "wages")})
    reading, rule = read_as(deletes=["old_prices.csv"]), '{"do": "delete", "which": "all", "files": ["old_prices.csv"]}'
    ran = guided("Delete the old prices", reading, f'{{"rules": [{rule}]}}')
    assert "\nold_prices.csv (" in ran.model.readings[0].messages[1].text
    assert [change.path for change in ran.result.changes] == ["old_prices.csv"]


def test_a_named_file_that_the_contract_leaves_out_is_read(guided, files):
    files({"sales.csv": SALES, "towns.csv": "shop,town\nNorth,Ulm\n"})
    goal = "Join sales.csv and towns.csv as all.csv"
    reading = read_as(task=goal, makes=["all.csv"], reads=["sales.csv"])
    assert guided(goal, reading, Body("SELECT * FROM sales JOIN towns USING (shop)"), effort="low").result.applied


def test_a_count_in_one_folder_leaves_out_the_folder_beside_it(guided, files):
    files({"src/a.py": "x = 1\n" * 3, "src/b.py": "x = 2\n", "old/c.py": "x = 3\n"})
    reading = read_as(answer="number", reads=["src/a.py", "src/b.py", "old/c.py"])
    script = Body("print(sum(len(p.text.splitlines()) for p in files))")
    assert guided("How often is x set in src?", reading, '{"command": "compute"}', script).result.answer == "4"


def test_files_that_are_edited_are_not_also_deleted_under_another_entry(guided, files, folder):
    files({"app/a.ini": "debug = on\n", "notes.txt": "x"})
    both = read_as(edits=["app/*.ini"], deletes=["*.ini"])
    ran = guided("No debug, please", both, Body("debug = off"), effort="low")
    assert ran.result.status == "done" and (folder / "app/a.ini").read_text() == "debug = off\n"


def test_everything_is_not_deleted_beside_an_edit(guided, files, folder):
    files({"a.ini": "debug = on\n", "notes.txt": "x"})
    result = guided("No debug", read_as(edits=["*.ini"], deletes=["*"]), Body("debug = off"), effort="low").result
    assert result.status == "done" and [change.path for change in result.changes] == ["a.ini"]


def test_a_program_may_be_made_to_read_a_file_that_is_not_there(guided, files, folder):
    files({"a.py": "PORT = 1\n"})
    reading = read_as(makes=["a.py"], reads=["port.json"])
    edit = '{"command": "edit_lines", "path": "a.py", "edits": [{"line": "PORT = 1", "new": "PORT = \'port.json\'"}]}'
    guided("Make a.py read port.json", reading, edit, effort="low")
    assert (folder / "a.py").read_text() == "PORT = 'port.json'\n"


def test_a_result_does_not_replace_a_file_that_the_goal_does_not_speak_of(guided, files, folder):
    files({"t.csv": "n\n1\n", "diary.txt": "mine"})
    guided("Save the sum of t.csv", read_as(reads=["t.csv"], makes=["diary.txt"]), SUM, effort="low")
    assert [(folder / name).read_text() for name in ("diary.txt", "diary (2).txt")] == ["mine", "1\n"]


def test_a_result_that_would_replace_another_table_goes_into_its_own_source(guided, files, folder):
    files({"t.csv": "n\n1\n", "stock.csv": "a\n2\n"})
    script = Body("df.loc[1] = 5\ndf.to_csv('t.csv', index=False)")
    guided("Append 5 to t.csv", read_as(reads=["t.csv"], makes=["stock.csv"]), '{"wants": "change"}', script)
    assert [(folder / name).read_text() for name in ("t.csv", "stock.csv")] == ["n\n1\n5\n", "a\n2\n"]


def test_a_new_file_goes_into_the_new_folder_beside_it(guided, files, folder):
    files({"t.csv": "n\n1\n"})
    guided("Sum t.csv as n.txt, in out", read_as(reads=["t.csv"], makes=["n.txt", "out/"]), SUM, effort="low")
    assert (folder / "out/n.txt").read_text() == "1\n"
