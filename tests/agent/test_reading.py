"""How a goal becomes parts that are ready to be worked."""

import pytest

from offline_agent.agent import Person
from offline_agent.commands import Finish
from offline_agent.runs.events import Planned, Understood
from tests.agent.sales import ASKED, SALES, SQL_SUM, SUM, TOTAL
from tests.scripted import Body, ScriptedModel, accepts, read_as

DELETE = Body("delete(files)")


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


def test_files_whose_names_come_from_the_data_are_promised_by_their_ending(guided, files, folder):
    files({"t.csv": "shop,n\nA,1\nB,2\n"})
    script = Body("for shop, rows in df.groupby('shop'):\n    rows.to_csv(f'{shop}.csv', index=False)")
    guided("A file a shop, like A.csv", read_as(reads=["t.csv"], makes=["*.csv"]), script, effort="low")
    assert (folder / "B.csv").read_text() == "shop,n\nB,2\n"


def test_the_examples_make_way_for_a_long_goal(run, monkeypatch):
    def with_examples(self, messages):
        return sum(len(text) // 3 for one in messages for text in (one.text, *map("".join, one.examples)))

    monkeypatch.setattr(ScriptedModel, "count_tokens", with_examples)
    short, long = (run(goal, read_as(), Finish(answer="No.")) for goal in ("Well?", "Well, " * 900))
    assert short.model.readings[0].messages[0].examples and not long.model.readings[0].messages[0].examples
    assert long.result.answer == "No."


def test_all_files_of_one_name_go_and_none_that_only_ends_so(guided, files):
    doomed = ["Thumbs.db", "a/Thumbs.db", "b/thumbs.db", "c/Thumbs.db"]
    files(dict.fromkeys([*doomed, "a/MyThumbs.db", "b/data.db"], b"\0"))
    rules = '{"rules": [{"do": "delete", "which": "all", "files": ["*/Thumbs.db"]}]}'
    result = guided("Delete every Thumbs.db", read_as(deletes=["*/Thumbs.db"]), rules, effort="low").result
    assert sorted(change.path for change in result.changes) == doomed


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


@pytest.mark.parametrize(("heading", "header"), [("month", "shop,n,month"), ("shop,n", "shop,n")])
def test_merged_tables_gain_a_column_for_the_file_only_under_a_new_heading(guided, files, folder, heading, header):
    files({"sales/may.csv": "shop,n\nA,1\n", "sales/june.csv": "shop,n\nB,2\n"})
    origin, query = f'{{"needs_file_name": true, "heading": "{heading}"}}', Body("SELECT * FROM sales")
    guided("All into all.csv", read_as(makes=["all.csv"], reads=["sales/"]), origin, query, effort="low")
    assert (folder / "all.csv").read_text().split()[0] == header


def test_a_restatement_that_loses_a_quotation_gives_way_to_the_goal(guided):
    goal = 'Put "Hello, World" in hi.md'
    assert guided(goal, read_as(task="Greet.", makes=["hi.md"]), Body("Hello, World")).result.understood == goal


@pytest.mark.parametrize(("goal", "is_kept"), [("Lose the logs", False), ("Lose the logs of audit", True)])
def test_a_deletion_that_is_restated_with_a_folder_of_its_own_gives_way_to_the_goal(guided, files, goal, is_kept):
    files({"a.log": "a", "audit/b.log": "b"})
    restated = "Delete the logs in audit/"
    ran = guided(goal, read_as(task=restated, deletes=["*.log"]), DELETE)
    assert ran.result.understood == (restated if is_kept else goal)


def test_a_new_name_has_only_the_goals_words_before_it_and_any_ending(guided, files):
    files({"b.txt": "b"})
    grammar = guided('Save it as "Ulm, May plan.docx"', read_as(impossible="a reason")).model.readings[0].grammar
    names = "plan.docx", "Ulm, May plan.docx", "plan.pdf", "June plan.docx", "b.txt"
    assert [accepts(grammar, read_as(makes=[name]).text) for name in names] == [True, True, True, False, False]
