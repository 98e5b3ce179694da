import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_agent.agent.plan import Task, plan
from offline_agent.agent.wording import read

FILES = ["stock.csv", "Old Notes.txt", "app.ini", "raw/a.jpg", "keep/b.jpg"]


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("How many rows does stock.csv have?", {"asks": True, "changes": False}),
        ("what did we set the port to?", {"asks": True, "changes": False}),
        ("Which supplier did we email the most?", {"needs_network": False}),
        ("Can you sort Stock.CSV by price?", {"asks": False, "changes": True, "missing": ()}),
        ("What is the total? Write it to total.txt", {"asks": False, "outputs": ("total.txt",)}),
        ("Put the cheap items in cheap.csv", {"outputs": ("cheap.csv",), "missing": ()}),
        ("Convert prices.xlsx to out.csv", {"outputs": ("out.csv",), "missing": ("prices.xlsx",)}),
        ("Count the words in Old Notes.txt", {"asks": True, "missing": ()}),
        ("Split stock.csv by shop, into files like north.csv", {"outputs": ()}),
        ("Delete the jpg files, but don't touch the keep folder", {"may_delete": True, "ruled_out": ("keep",)}),
        ("Move the photos to done and do not delete anything", {"may_delete": False, "ruled_out": ()}),
        ("Set the port in app.ini. Don't change anything else in app.ini", {"ruled_out": ()}),
        ("Upload stock.csv to the shared drive", {"needs_network": True}),
        ("Write a script that can download a page", {"needs_network": False}),
        ("Make t.csv, columns shop and total, biggest first", {"columns": ("shop", "total")}),
        ("Sort stock.csv by the columns a and b into t.csv", {"columns": ()}),
        ("Set the log file to run.log in app.ini", {"outputs": (), "missing": ()}),
        ('Add the line "see notes.md" to app.ini, and mention Node.js', {"outputs": (), "missing": ()}),
        ("Create a function add in maths.py", {"outputs": ("maths.py",)}),
        ("Run the tests and tell me what fails", {"explores": True}),
        ("Zähle die Zeilen", {"asks": False, "changes": False}),
    ],
)
def test_what_a_task_says(task, expected):
    assert vars(read(task, FILES)).items() >= expected.items()


@pytest.mark.parametrize(
    ("goal", "parts"),
    [
        ("Sort a.csv by name and save it as b.csv", 1),
        ("In a.csv, drop the empty rows, add a total column, and write the result to b.csv", 1),
        ("Convert a.csv to a.json, then delete the .tmp files", 2),
        ("Please:\n1. set the version in a.py\n2. add a line to b.md\n3. delete c.txt", 3),
        ("Throw away *.tmp, stick the logs in old/, and add a line to b.md", 3),
        ("Unzip a.zip, then count the rows of its tables and write that to n.txt", 2),
        ("1) drop the empty rows of a.csv 2) sort it 3) save as b.csv 4) tell me how many were dropped", 1),
        ("Back up a.csv as b.csv, then give everyone a raise in a.csv", 2),
        ('Add "sort a.csv, then delete b.csv" to todo.txt', 1),
        ("The columns are:\n- name\n- price\nSave them as b.csv", 1),
    ],
)
def test_a_goal_is_split_only_where_its_parts_stand_alone(goal, parts):
    assert len(plan(goal)) == parts


@given(
    st.lists(
        st.sampled_from(["sort", "a.csv", "b.csv", "and", "then", ",", ".", "1.", "\n-", "it", "delete", "files"]),
        min_size=1,
    )
)
def test_no_file_that_a_goal_names_drops_out_of_the_plan(words):
    goal = " ".join(words)
    kept = " ".join(f"{task.background} {task.text}" for task in plan(goal))
    assert all(name in kept for name in ("a.csv", "b.csv") if name in goal)
    assert all(read(task.text, FILES) for task in plan(goal))


def test_each_new_file_is_a_part_of_its_own():
    assert len(plan("From stock.csv make low.csv, and write their names to names.txt", FILES)) == 2
    assert len(plan("Add the rows of app.ini to stock.csv and save it as all.csv", FILES)) == 1


def test_a_synonym_in_a_name_is_left_as_it_is():
    assert read("Tally stock.csv by item and save it as tally.csv, and the dupes as dupes.csv", FILES).outputs == (
        "tally.csv",
        "dupes.csv",
    )


@pytest.mark.parametrize(
    "goal",
    [
        "Clean up raw: delete the .tmp files, and move the .jpg files to pics/",
        "In the raw folder:\n- delete the .tmp files\n- move the .jpg files to pics/",
    ],
)
def test_a_folder_that_heads_a_list_holds_for_each_part(goal):
    assert [task.text for task in plan(goal, FILES)] == [
        "In raw/, delete the .tmp files",
        "In raw/, move the .jpg files to pics/",
    ]


def test_a_count_is_asked_of_the_part_that_did_the_work():
    first, _ = plan("Delete the .tmp files, then move the .jpg files to pics/. Tell me how many you deleted.", FILES)
    assert first.text == "Delete the .tmp files. Tell me how many you deleted."


@pytest.mark.parametrize(
    ("goal", "parts"),
    [
        (
            "Convert stock.csv to s.json and move the original to old/",
            ["Convert stock.csv to s.json", "move stock.csv to old/"],
        ),
        ("Add half(x) to a.py and mention it in the README", ["Add half(x) to a.py", "mention it in the README"]),
        (
            "I need two things: low.csv with the low stock, and the total value",
            ["Make low.csv with the low stock", "Tell me the total value"],
        ),
        ("Merge these files: stock.csv and app.ini", None),
        ("Compare stock.csv and app.ini and write the differences to d.csv", None),
    ],
)
def test_a_goal_is_split_where_the_sort_of_work_changes(goal, parts):
    assert [task.text for task in plan(goal, [*FILES, "a.py", "README.md"])] == (parts or [goal])


def test_a_part_is_told_as_much_of_the_earlier_ones_as_it_points_back_to():
    *done, last = map(Task, ["Delete a.tmp", "Add half(x) to a.py", "test it", "mention it in the README"])
    assert last.after(done).background.endswith("done: Add half(x) to a.py, and test it")
    assert done[1].after(done[:1]) == done[1]
