import pytest

from offline_agent.commands import EditFile, Finish, Python, ReadFile, Shell, WriteFile
from offline_agent.recipes import load_recipe
from offline_agent.recipes.inputs import Inputs
from offline_agent.recipes.recitals import recites
from tests.scripted import Body, read_as


@pytest.fixture
def saved(program):
    def save():
        called = program("recipe", "save", "last", "mine", "--force")
        assert called.code == 0, called.err
        return list(load_recipe("mine").recipe.steps.values())

    return save


def test_a_saved_run_leaves_out_dead_ends_and_answers_from_new_files(run, files, saved, cook, model):
    files({"sales-03.csv": "shop,amount\nNorth,100\nSouth,18\n"})
    replies = (
        read_as(reads=["sales-03.csv"], answer="number"),
        Body("SELECT price FROM sales_03"),
        Body("SELECT SUM(amount) FROM sales_03"),
    )
    assert (
        run("What is the total amount in sales-03.csv?", *replies, loop="guided", effort="low").result.answer == "118"
    )
    [step] = saved()
    assert "price" not in step.python and "118" not in load_recipe("mine").text
    files({"April.csv": "shop;amount\r\nNorth;1,50\r\nSouth;2,25\r\n"})
    assert cook("mine", "-p", "file=april.csv").json["answer"] == "3.75" and not model.loads
    assert "There is no may.csv in the folder" in cook("mine", "-p", "file=may.csv").json["answer"]


def test_the_recorded_answer_of_a_replay_is_never_repeated(replay, files, saved, cook, program):
    files({"n.txt": "1\n"})
    replay("ls", "wc -l < n.txt", {"command": "finish", "args": {"answer": "There is 1 line."}})
    assert [step.shell for step in saved()] == ["wc -l < n.txt"]
    assert "--force" in program("recipe", "save", "last", "mine").err
    files({"n.txt": "1\n2\n"})
    assert cook("mine").json["answer"] == "2"
    assert "came from a recipe" in program("recipe", "save", "last", "again").err


@pytest.mark.parametrize(
    ("goal", "commands"),
    [
        ("Put the door code in code.txt", [WriteFile(path="code.txt", content="4711\n")]),
        ("Put the door code in code.txt", [Shell(line="echo 4711 > code.txt\n")]),
        ("What is the door code?", [ReadFile(path="notes.txt")]),
        ("What is the door code?", [Shell(line="cat notes.txt\n")]),
    ],
)
def test_what_the_model_took_from_the_old_data_becomes_a_goal(run, files, saved, goal, commands):
    files({"notes.txt": "The door code is 4711.\n"})
    assert run(goal, *commands, Finish(answer="4711")).result.status == "done"
    assert [step.goal for step in saved()] == [goal] and "4711" not in load_recipe("mine").text


def test_an_edit_in_the_users_own_words_stays_fixed(run, files, saved, cook, folder):
    files({"app.ini": "port = 8080\n"})
    run("Change the port to 9090 in app.ini", EditFile(path="app.ini", old="8080", new="9090"), Finish(answer="Done."))
    assert [step.command for step in saved()] == ["edit_file"]
    files({"app.ini": "host = b\nport = 8080\n"})
    assert cook("mine", "-y").code == 0 and (folder / "app.ini").read_text() == "host = b\nport = 9090\n"


def test_a_saved_run_keeps_its_exclusions_and_not_what_the_user_rolled_back(replay, files, saved, program, cook):
    files({"a.tmp": "", "keep/b.tmp": ""})
    replay("find . -name '*.tmp' -delete", "touch unwanted", options=["--exclude", "keep"])
    program("rollback", "last", "--to", "1")
    assert len(saved()) == 1 and cook("mine").json["changes"] == [{"path": "a.tmp", "change": "deleted"}]


def test_a_run_that_failed_is_no_recipe(replay, program):
    replay("false")
    assert "did not end done" in program("recipe", "save", "last", "mine").err


@pytest.mark.parametrize(
    ("script", "recited"),
    [
        (Python(code="df = read_table('a.csv')\ntotal = 18\nprint(f'{total} in all')"), True),
        (Python(code="print(len(open('a').read()) - 4711)"), True),
        (Python(code="open('out', 'w').write('Oslo')"), True),
        (Shell(line="cat > out <<E\nOslo\nE"), True),
        (Python(code="if 'x' in open('a').read():\n    print('yes')"), False),
        (Python(code="print(round(len(open('a').read()) / 1024, 2))"), False),
        (Shell(line='echo "$(wc -l < a)" > out'), False),
    ],
)
def test_a_script_that_only_recites_is_told_from_one_that_computes(script, recited):
    language, code = ("python", script.code) if isinstance(script, Python) else ("bash", script.line)
    assert recites(language, code, changes_files=False, goal="", seen="4711 1024 2") is recited


def test_a_list_of_files_becomes_a_pattern_unless_that_would_catch_the_output(files, folder):
    files(dict.fromkeys(["é-2026-01.csv", "é-2026-02.csv", "north.csv", "south.csv"], ""))
    inputs = Inputs(folder, {"all.csv"}, {"all.csv"}, "")
    code = "a = 'é', ['é-2026-01.csv', 'é-2026-02.csv']\nb = ['north.csv', 'south.csv']\nsave('all.csv')"
    assert inputs.opened_up(code) == code.replace("['é-2026-01.csv', 'é-2026-02.csv']", 'params["files"]')
    assert inputs.parameters["files"].default == "é-*.csv" and inputs.fixed_lists == [["north.csv", "south.csv"]]
