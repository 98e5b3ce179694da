import sqlite3
import zipfile
from contextlib import closing

import pytest

from offline_agent.agent import Person
from offline_agent.agent.paths import covers, gathered, narrowed, spelled_out, unknown_names
from offline_agent.commands import Finish
from offline_agent.runs.events import Planned, Understood
from tests.agent.sales import ASKED, SALES, SQL_SUM, SUM, TOTAL
from tests.scripted import Body, ScriptedModel, accepts, read_as

DELETE = Body("delete(files)")
FILES = ["Q1 report.docx", "a/notes.txt", "b/notes.txt", "Cafe\u0301.PDF", "data.csv"]


@pytest.mark.parametrize(
    ("goal", "named", "unknown"),
    [
        ('Merge "q1 report.docx" and café.pdf into all.pdf.', ["Q1 report.docx", "Cafe\u0301.PDF"], ["all.pdf"]),
        ("Lösche ./b/notes.txt!", ["b/notes.txt"], []),
        ("¿Qué dice notes.txt?", ["a/notes.txt", "b/notes.txt"], []),
        ("Point mydata.csv at db1.corp.com, e.g. for *.txt and version 2.4", [], ["mydata.csv"]),
    ],
)
def test_the_names_in_a_goal_are_matched_exactly(goal, named, unknown):
    assert (spelled_out(goal, FILES), unknown_names(goal, FILES)) == (named, unknown)


def test_an_entry_is_a_file_a_folder_or_an_ending():
    assert covers(["a/"], "a/b/c.txt") and covers(["a/*.jpg"], "a/b/C.JPG") and covers(["*"], "x")
    assert not covers(["a/", "a/*.jpg", "b.txt"], "ab/b.txt")


def test_the_grammar_holds_the_folders_own_files_and_the_goals_own_new_name(guided, files):
    files({"in/a.csv": "x\n1\n", "b.txt": "b"})
    grammar = guided("Copy the table in in to out.csv", read_as(impossible="a reason")).model.readings[0].grammar
    for part in (
        {"reads": ["in/*.csv", "b.txt"], "answer": "text"},
        {"makes": ["new/out.csv", "new/"], "keeps": ["in/"]},
    ):
        assert accepts(grammar, read_as(part).text)
    for part in (
        {"reads": ["c.txt"], "answer": "text"},
        {"reads": ["b.txt"]},
        {"makes": ["copy.csv"]},
        {"undo": True},
        {"follows": "b.txt"},
    ):
        assert not accepts(grammar, read_as(part).text)


def test_the_reading_sees_the_failing_check_and_is_logged(guided, files):
    files({"sales.csv": SALES})
    ran = guided("hm?", read_as(task="Mail it.", impossible="mail"), check="echo line 7 is off; false")
    assert "line 7 is off" in ran.model.readings[0].messages[1].text
    assert [event.text for event in ran.history.events if isinstance(event, Understood)] == ["Mail it."]
    assert (ran.result.status, ran.result.steps) == ("failed", 0) and "needs mail" in ran.result.answer


def test_the_fixed_prompt_has_nothing_of_the_users(guided, files):
    files({"sales.csv": SALES, "AGENTS.md": "Use euros."})
    ran = guided(TOTAL, ASKED, SQL_SUM, SUM, role="a clerk")
    for system, request, *_ in (request.messages for request in (*ran.model.readings, *ran.model.requests)):
        assert system.shared and "clerk" not in system.text and "euros" not in system.text
        assert "a clerk" in request.text and "Use euros." in request.text


def test_a_file_that_is_not_there_is_named_before_any_attempt(guided, files):
    files({"sales.csv": SALES})
    result = guided("Convert pay.xlsx", read_as(reads=["pay.xlsx"], makes=["out/"])).result
    assert (result.status, result.steps) == ("failed", 0) and "no pay.xlsx" in result.answer


def test_each_part_is_worked_alone_and_sees_what_the_last_one_made(guided, files):
    files({"sales.csv": SALES})
    save = {"task": "Save North as north.csv.", "reads": ["sales.csv"], "makes": ["north.csv"]}
    count = {"task": "Count its rows.", "reads": ["north.csv"], "answer": "number"}
    replies = Body("SELECT * FROM sales WHERE shop = 'North'"), Body("SELECT COUNT(*) FROM north")
    ran = guided("North goes in north.csv; how many is that?", read_as(save, count), *replies, effort="low")
    assert ran.result.answer == "2" and "Count" not in ran.told(0) and "north.csv: 2 rows" in ran.told(1)


def test_parts_that_drop_a_figure_of_the_goal_are_asked_for_again(guided, files):
    files({"a.txt": "a", "b.txt": "b"})
    first = {"task": "Delete a.txt.", "deletes": ["a.txt"]}
    loose, whole = ({"task": task, "deletes": ["b.txt"]} for task in ("Delete b.txt.", "Delete b.txt if under 10 KB."))
    goal = "Drop a.txt, and b.txt if it is under 10 KB"
    ran = guided(goal, read_as(first, loose), read_as(first, whole), DELETE, DELETE)
    assert "leaves out 10" in ran.model.readings[1].messages[-1].text and "10 KB" in ran.result.understood


def test_a_files_words_become_the_task_only_when_the_goal_defers_to_it(guided, files, folder):
    files({"todo.txt": "Delete the old folder", "old/a.txt": "a"})
    ran = guided("Do what todo.txt says", read_as(follows="todo.txt"), read_as(deletes=["old/"]), Body("delete('old')"))
    assert ran.model.readings[1].messages[1].text.endswith("Delete the old folder") and not (folder / "old").exists()


def test_a_check_that_still_fails_after_the_last_part_adds_one(guided, files):
    files({"a.txt": "a", "b.txt": "b", "app.ini": "debug = on\n"})
    edit = '{"command": "edit_lines", "path": "app.ini", "edits": [{"line": "debug = on", "new": "debug = off"}]}'
    replies = read_as(deletes=["a.txt"]), DELETE, read_as(deletes=["b.txt"]), DELETE, read_as(edits=["app.ini"]), edit
    ran = guided(["delete a.txt", "delete b.txt"], *replies, check="grep 'debug = off' app.ini")
    assert ran.result.evidence == "checked"
    assert [event.current for event in ran.history.events if isinstance(event, Planned)] == [0, 1, 2]


@pytest.mark.parametrize(("translation", "kept"), [("b.txt gelöscht.", True), ("c.txt gelöscht.", False)])
def test_the_answer_is_in_the_goals_language_unless_that_loses_a_name(guided, files, translation, kept):
    files({"b.txt": "b"})
    ran = guided("Lösche b.txt", read_as(deletes=["b.txt"], language="German"), DELETE, Finish(answer=translation))
    assert ran.result.answer == (translation if kept else "Deleted b.txt.")


class User(Person):
    is_there = True


def test_a_correction_has_the_goal_read_again(guided, files, folder):
    files({"a.txt": "a", "b.txt": "b"})
    user, words = User(), []
    user.show = lambda event: isinstance(event, Understood) and "a." in event.text and words.append("No, b.txt")
    user.correction = lambda: words.pop() if words else ""
    first, second = (read_as(task=f"Move {name}.", moves=[name], makes=["old/"]) for name in ("a.txt", "b.txt"))
    move = Body("move(files[0], 'old')")
    ran = guided("Put a.txt away", first, move, second, move, person=user)
    assert ran.result.understood == "Move b.txt." and (folder / "old/b.txt").exists() and (folder / "a.txt").exists()


def test_when_two_readings_delete_different_files_the_user_is_asked(guided, files, folder):
    files({"a.log": "a", "sub/b.log": "b"})
    user, asked = User(), []
    user.answers = lambda question: asked.append(question) or "Only sub"
    everywhere, below = read_as(task="Delete all.", deletes=["*.log"]), read_as(task="Delete sub.", deletes=["sub/"])
    guided("Lose the logs", everywhere, below, below, DELETE, person=user)
    assert "1. Delete all.\n2. Delete sub." in asked[0] and [path.name for path in folder.rglob("*.log")] == ["a.log"]


def test_a_reading_that_keeps_all_that_it_deletes_is_asked_for_again(typed, files, folder):
    files({"notes/a.txt": "call 555\n"})
    odd, edit = read_as(deletes=["notes/*.txt"], keeps=["notes/"]), read_as(edits=["notes/*.txt"])
    ran = typed("555 is 777 in the notes", odd, edit, '{"command": "replace_everywhere", "old": "555", "new": "777"}')
    assert "both keeps and deletes" in ran.model.readings[1].messages[-1].text
    assert (folder / "notes/a.txt").read_text() == "call 777\n"


def test_a_reading_that_deletes_and_drops_a_figure_is_asked_for_again(typed, files, folder):
    files({"notes/a.txt": "call 555\n"})
    odd, edit = read_as(task="Remove 555.", deletes=["notes/*.txt"]), read_as(edits=["notes/*.txt"])
    ran = typed("555 is dead, use 777", odd, edit, '{"command": "replace_everywhere", "old": "555", "new": "777"}')
    assert "leaves out 777" in ran.model.readings[1].messages[-1].text
    assert (folder / "notes/a.txt").read_text() == "call 777\n"


def test_a_new_name_among_the_copies_is_a_file_to_make(guided, files, folder):
    files({"a.txt": "a"})
    ran = guided("Copy a.txt to b.txt", read_as(copies=["a.txt", "b.txt"]), Body("copy(files[0], 'b.txt')"))
    assert ran.result.status == "done" and (folder / "b.txt").read_text() == "a"


@pytest.mark.parametrize(("name", "example"), [("a.txt", "receipts/"), ("a.csv", "club.db"), ("a.py", "board.py")])
def test_the_examples_suit_the_files_in_the_folder(guided, files, name, example):
    files({name: "# tea\n"})
    ran = guided("Lose it", read_as(deletes=[name]), DELETE)
    assert any(example in request for request, _ in ran.model.readings[0].messages[0].examples)


def test_a_restatement_that_loses_a_figure_gives_way_to_the_goal(typed, files):
    files({"notes/a.txt": "call 555\n"})
    lossy = read_as(task="Remove 555.", edits=["notes/a.txt"], keeps=["notes/"], makes=["Number"])
    goal = "555 is dead in the notes, use 777"
    ran = typed(goal, lossy, '{"command": "replace_everywhere", "old": "555", "new": "777"}')
    assert (ran.result.status, ran.result.understood) == ("done", goal)


def test_folders_that_would_stay_empty_are_queried_and_then_made_as_they_are_filled(guided, files, folder):
    files({"pics/a.jpg": "a"})
    empty, fill = {"task": "Make pics/2024.", "makes": ["pics/2024/"]}, {"task": "Fill it.", "moves": ["pics/"]}
    ran = guided(
        "pics needs a folder a year", read_as(empty), read_as(empty, fill), Body("move(files[0], 'pics/2024')")
    )
    assert "would stay empty" in ran.model.readings[1].messages[-1].text
    assert ran.result.status == "done" and (folder / "pics/2024/a.jpg").exists()


def test_a_question_that_was_read_as_an_edit_too_changes_nothing(guided, files, folder):
    files({"a.txt": "The door code is 4471.\n"})
    both, said = read_as(reads=["a.txt"], edits=["a.txt"]), '{"quote": "The door code is 4471.", "answer": "4471"}'
    result = guided("Find the door code", both, '{"wants": "tell"}', said, effort="low").result
    assert (result.status, result.changes) == ("done", []) and "4471" in result.answer


def test_an_ending_beside_a_folder_means_that_folders_files_of_the_sort():
    assert narrowed(["*.txt", "a/"], FILES) == narrowed(["a/*.txt", "a/"], FILES) == ["a/*.txt"]
    for entries in (["*.csv", "a/"], ["a/"], ["data.csv", "a/"], ["*.txt", "a/", "b/"]):
        assert narrowed(entries, FILES) == entries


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


def test_two_edits_to_one_file_are_one_job(typed, files, folder):
    files({"a.ini": "port = 1\nhost = a\n"})
    parts = read_as({"task": "Set the port.", "edits": ["a.ini"]}, {"task": "Set the host.", "edits": ["a.ini"]})
    edits = '[{"line": "port = 1", "new": "port = 2"}, {"line": "host = a", "new": "host = b"}]'
    ran = typed("Another port and host", parts, f'{{"command": "edit_lines", "path": "a.ini", "edits": {edits}}}')
    assert ran.result.understood == "Set the port. Set the host."
    assert (folder / "a.ini").read_text() == "port = 2\nhost = b\n"


def test_files_whose_names_come_from_the_data_are_promised_by_their_ending(guided, files, folder):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    script = Body("for shop, rows in df.groupby('shop'):\n    rows.to_csv(f'{shop}.csv', index=False)")
    guided("A file a shop, like A.csv", read_as(reads=["t.csv"], makes=["*.csv"]), script, effort="low")
    assert (folder / "B.csv").read_text() == "shop,n\nB,2\n"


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


def test_a_chart_that_names_no_source_is_drawn_from_the_folders_table(guided, files, folder):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    guided("A chart as n.png", read_as(makes=["n.png"]), '{"steps": [{"do": "chart", "kind": "bar", "x": "shop"}]}')
    assert (folder / "n.png").read_bytes().startswith(b"\x89PNG")


def test_a_goal_about_one_ending_edits_no_file_of_another(typed, files, folder):
    files({"a.ini": "wait = 30\n", "notes.md": "wait = 30\n"})
    reply = '{"command": "replace_everywhere", "old": "30", "new": "60"}'
    result = typed("Wait 60 in the ini files", read_as(task="Wait 60.", edits=["a.ini", "notes.md"]), reply).result
    assert [change.path for change in result.changes] == ["a.ini"]


def test_endings_that_are_all_of_a_folder_stand_for_it():
    names = ["in/a.txt", "in/sub/b.md", "out/c.txt"]
    assert gathered(["in/*.txt", "in/*.md"], names) == ["in/"]
    assert gathered(["in/*.txt", "in/*.pdf"], names) == ["in/*.txt", "in/*.pdf"]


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


def test_a_database_that_moves_to_a_text_format_is_converted_and_stays(guided, folder):
    with closing(sqlite3.connect(folder / "t.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (7)")
    ran = guided("Move t.db to t.csv", read_as(moves=["t.db", "t.csv"]), Body("SELECT * FROM t"), effort="low")
    assert [change.path for change in ran.result.changes] == ["t.csv"]
    assert (folder / "t.csv").read_text().split() == ["n", "7"]


def test_settings_files_are_not_deleted_for_what_is_to_go_inside_them(typed, files, folder):
    files({"a.cfg": "cache = on\nport = 1\n"})
    edit = '{"command": "edit_lines", "path": "a.cfg", "edits": [{"remove": "cache = on"}]}'
    typed("No more caching anywhere", read_as(deletes=["*.cfg"]), '{"wants": "inside"}', edit)
    assert (folder / "a.cfg").read_text() == "port = 1\n"


def test_the_endings_inside_a_folder_do_not_reach_outside_it(guided, files):
    files({"tmp/a.part": "x", "tmp/b.cache": "x", "mine.cache": "x"})
    result = guided("Empty tmp", read_as(deletes=["*.part", "*.cache"]), DELETE, effort="low").result
    assert [change.path for change in result.changes] == ["tmp/a.part", "tmp/b.cache"]


def test_the_examples_make_way_for_a_long_goal(run, monkeypatch):
    def with_examples(self, messages):
        return sum(len(text) // 3 for one in messages for text in (one.text, *map("".join, one.examples)))

    monkeypatch.setattr(ScriptedModel, "count_tokens", with_examples)
    short, long = (run(goal, read_as(), Finish(answer="No.")) for goal in ("Well?", "Well, " * 900))
    assert short.model.readings[0].messages[0].examples and not long.model.readings[0].messages[0].examples
    assert long.result.answer == "No."


def test_a_table_that_turns_out_to_be_only_read_is_not_renamed_either(guided, files):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    reading = read_as(edits=["t.csv"], renames=["t.csv"], makes=["big.csv"])
    replies = reading, '{"wants": "new file"}', Body("SELECT * FROM t WHERE n > 1")
    result = guided("Those over 1 in t.csv to big.csv", *replies, effort="low").result
    assert [change.path for change in result.changes] == ["big.csv"]


def test_a_full_list_of_guessed_files_stands_for_all_and_gets_no_sequel(guided, files):
    files({"a.txt": "", "b.md": "x", "c.csv": "x", "d.ini": "x", "e/f.log": "", "e/g.png": "x"})
    reading = read_as({"deletes": ["a.txt", "b.md", "c.csv", "d.ini"]}, {"task": "Delete it.", "deletes": ["e/g.png"]})
    rules = '{"rules": [{"do": "delete", "which": "empty", "files": ["*"]}]}'
    result = guided("Those with nothing inside can go", reading, rules, effort="low").result
    assert [change.path for change in result.changes] == ["a.txt", "e/f.log"]


def test_all_files_of_one_name_go_and_none_that_only_ends_so(guided, files):
    doomed = ["Thumbs.db", "a/Thumbs.db", "b/thumbs.db", "c/Thumbs.db"]
    files(dict.fromkeys([*doomed, "a/MyThumbs.db", "b/data.db"], b"\0"))
    rules = '{"rules": [{"do": "delete", "which": "all", "files": ["*/Thumbs.db"]}]}'
    result = guided("Delete every Thumbs.db", read_as(deletes=["*/Thumbs.db"]), rules, effort="low").result
    assert sorted(change.path for change in result.changes) == doomed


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


def test_a_new_name_that_no_key_has_is_queried(guided, files, folder):
    files({"songs/a.wav": bytes(range(99)), "songs/b.mp3": bytes(range(98))})
    first = read_as(task="List them in all.txt.", answer="list", lists=["songs/"])
    script = Body("open('all.txt', 'w').write(' '.join(p.name for p in files))")
    ran = guided("Their names in all.txt", first, read_as(makes=["all.txt"], reads=["songs/"]), script, effort="low")
    assert "No key has all.txt" in ran.model.readings[1].messages[-1].text
    assert (folder / "all.txt").read_text() == "a.wav b.mp3"


def test_a_question_that_is_restated_with_another_file_keeps_the_users_words(guided, files):
    files({"oven.txt": "It lasts 3 years.", "kettle.txt": "It lasts 7 years."})
    reading = read_as(task="How long does the oven last?", answer="text", reads=["oven.txt"])
    ran = guided("no idea about the kettle's years", reading, '{"quote": "It lasts 7 years.", "answer": "7"}')
    assert ran.told(0).endswith("Question: no idea about the kettle's years")
    assert "compute" not in ran.model.requests[0].grammar


def test_a_file_is_renamed_after_the_link_to_it_is_edited(typed, files, folder):
    files({"index.md": "See old.md\n", "old.md": "Rules\n"})
    edit = '{"command": "edit_lines", "path": "index.md", "edits": [{"line": "See old.md", "new": "See new.md"}]}'
    reading = read_as(renames=["old.md", "new.md"], edits=["index.md"])
    typed("Call old.md new.md, in index.md too", reading, edit, Body("rename(files[0], 'new.md')"))
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "index.md": "See new.md\n",
        "new.md": "Rules\n",
    }


@pytest.mark.parametrize(("heading", "header"), [("month", "shop,n,month"), ("shop,n", "shop,n")])
def test_merged_tables_gain_a_column_for_the_file_only_under_a_new_heading(guided, files, folder, heading, header):
    files({"sales/may.csv": "shop,n\nA,1\n", "sales/june.csv": "shop,n\nB,2\n"})
    origin, query = f'{{"needs_file_name": true, "heading": "{heading}"}}', Body("SELECT * FROM sales")
    guided("All into all.csv", read_as(makes=["all.csv"], reads=["sales/"]), origin, query, effort="low")
    assert (folder / "all.csv").read_text().split()[0] == header


def test_a_file_that_is_called_without_its_ending_is_listed_and_not_widened_to_its_like(guided, files, folder):
    files({f"{name}.csv": "a,n\nx,1\n" for name in ("bonus", "costs", "old_prices", "rent", "wages")})
    reading, rule = read_as(deletes=["old_prices.csv"]), '{"do": "delete", "which": "all", "files": ["old_prices.csv"]}'
    ran = guided("Delete the old prices", reading, f'{{"rules": [{rule}]}}')
    assert "\nold_prices.csv (" in ran.model.readings[0].messages[1].text
    assert [change.path for change in ran.result.changes] == ["old_prices.csv"]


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
    result = guided("The total, into sum.docx", reading, '{"wants": "new file"}', query, SQL_SUM).result
    assert [change.path for change in result.changes] == ["sum.docx"]
    assert b"1003.75" in zipfile.ZipFile(folder / "sum.docx").read("word/document.xml")


def test_a_named_file_that_the_contract_leaves_out_is_read(guided, files):
    files({"sales.csv": SALES, "towns.csv": "shop,town\nNorth,Ulm\n"})
    goal = "Join sales.csv and towns.csv as all.csv"
    reading = read_as(task=goal, makes=["all.csv"], reads=["sales.csv"])
    assert guided(goal, reading, Body("SELECT * FROM sales JOIN towns USING (shop)"), effort="low").result.applied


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


def test_a_count_in_one_folder_leaves_out_the_folder_beside_it(guided, files):
    files({"src/a.py": "x = 1\n" * 3, "src/b.py": "x = 2\n", "old/c.py": "x = 3\n"})
    reading = read_as(answer="number", reads=["src/a.py", "src/b.py", "old/c.py"])
    script = Body("print(sum(len(p.text.splitlines()) for p in files))")
    assert guided("How often is x set in src?", reading, '{"command": "compute"}', script).result.answer == "4"


def test_a_file_that_is_read_as_edited_may_be_the_one_that_gets_the_new_name(guided, files, folder):
    files({"a.csv": "n\n1\n", "load.py": "open('a.csv')\n"})
    edit = '{"command": "replace_everywhere", "old": "a.csv", "new": "b.csv"}'
    replies = '{"wants": "move"}', edit, Body("rename(files[0], 'b.csv')")
    guided("Call a.csv b.csv, in load.py too", read_as(edits=["a.csv", "load.py"]), *replies)
    assert (folder / "b.csv").exists() and (folder / "load.py").read_text() == "open('b.csv')\n"


def test_a_restatement_that_loses_a_quotation_gives_way_to_the_goal(guided):
    goal = 'Put "Hello, World" in hi.md'
    assert guided(goal, read_as(task="Greet.", makes=["hi.md"]), Body("Hello, World")).result.understood == goal


@pytest.mark.parametrize(("goal", "is_kept"), [("Lose the logs", False), ("Lose the logs of audit", True)])
def test_a_deletion_that_is_restated_with_a_folder_of_its_own_gives_way_to_the_goal(guided, files, goal, is_kept):
    files({"a.log": "a", "audit/b.log": "b"})
    restated = "Delete the logs in audit/"
    ran = guided(goal, read_as(task=restated, deletes=["*.log"]), DELETE)
    assert ran.result.understood == (restated if is_kept else goal)


def test_files_that_are_edited_are_not_also_deleted_under_another_entry(guided, files, folder):
    files({"app/a.ini": "debug = on\n", "notes.txt": "x"})
    both = read_as(edits=["app/*.ini"], deletes=["*.ini"])
    ran = guided("No debug, please", both, Body("debug = off"), effort="low")
    assert ran.result.status == "done" and (folder / "app/a.ini").read_text() == "debug = off\n"
