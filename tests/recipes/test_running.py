import json
import subprocess
import sys

from offline_agent.commands import Finish, Python, Shell, WriteFile
from tests.scripted import Body

TRICKY = "a'b\"; touch owned $(touch owned) `touch owned` {{ 7 * 7 }}\n"
TOPIC = """
[steps.topic]
for_each = { rows = "tickets.csv" }
ask = "What is it about?"
schema = { enum = ["money", "fault"] }
"""
SUM = "[steps.sum]  # my comment\npython = '''\nimport json\nprint(sum(json.load(open('a.json'))['amount']))\n'''\n"
MENDED = Python(code="import json\nprint(sum(json.load(open('a.json'))['value']))\n")


def test_values_reach_scripts_as_data_and_steps_wait_for_what_they_need(cook, folder, program, model):
    recipe = """
    [parameters.text]
    [steps.last]
    needs = ["first"]
    shell = 'printf %s "$params_text" > out.txt; echo "$steps_first"; echo noise >&2'
    [steps.first]
    python = 'import sys; print(len(params["text"])); print("careful", file=sys.stderr)'
    """
    result = cook(recipe, "-y", "-p", f"text={TRICKY}").json
    assert (result["status"], result["answer"], result["applied"]) == ("done", str(len(TRICKY)), True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"out.txt": TRICKY}
    assert not model.loads
    assert program("show", "last").code == program("undo", "last").code == 0 and not list(folder.iterdir())


def test_conditions_skip_items_steps_and_whatever_needs_those(cook, files):
    files({"a.TXT": "", "b.txt": "", "skip.txt": ""})
    recipe = """
    [steps.each]
    for_each = { files = "*.txt" }
    when = "item.name != 'skip.txt'"
    shell = 'echo "saw $item_name"'
    [steps.many]
    needs = ["each"]
    when = "steps.each | length > 2"
    shell = "touch many"
    [steps.after]
    needs = ["many"]
    shell = "touch after"
    """
    result = cook(recipe).json
    assert (result["answer"], result["changes"]) == ("a.TXT: saw a.TXT\nb.txt: saw b.txt", [])


def test_a_failing_step_is_named_and_nothing_is_applied(cook, folder):
    called = cook('[steps.a]\nshell = "touch a"\n[steps.b]\nfor_each = { of = "[1, 0]" }\npython = "1 / item"', "-y")
    assert called.code == 1 and called.json["answer"].startswith("The step b failed: at item 2: ")
    assert not list(folder.iterdir()) and "--repair" in called.err


def test_the_recipes_check_is_evidence_and_a_gate(cook):
    recipe = 'check = "test -f made"\n[steps.a]\ncommand = "write_file"\nargs = { path = "made", content = "x" }'
    assert cook(recipe).json["evidence"] == "checked"
    assert cook(recipe, "--check", "false").json["status"] == "failed"


def test_a_mistake_is_refused_before_anything_runs(cook, home):
    called = cook('[steps.a]\nshell = "true"\n[steps.b]\ncommand = "fly"')
    assert called.code == 2 and "line 5, steps.b.command: 'fly' is not one of" in called.err
    assert not list(home.glob("runs/*-*"))


def test_questions_about_rows_share_their_opening_and_one_model(cook, files, model):
    files({"tickets.csv": "Tickets\r\n\r\nid;text\r\n1;Rückgeld\r\n2;It broke\r\n".encode("cp1252")})
    model.replies = ['{"answer": "money"}', '{"answer": "fault"}']
    assert cook(TOPIC + 'model = "tiny"').json["answer"] == "row 1: money\nrow 2: fault"
    first, second = (request.messages for request in model.requests)
    assert first[0] == second[0] and first[1].text == "id: 1\ntext: Rückgeld" and model.loads == ["tiny"]


def test_a_text_too_long_for_the_context_is_refused_and_not_cut(cook):
    recipe = f'[steps.a]\nask = "Is it long?"\nschema = {{ type = "boolean" }}\ninput = "{"word " * 3000}"'
    assert "does not fit the model's context" in cook(recipe).json["answer"]


def test_a_goal_has_its_own_check_and_budget(cook, model, folder):
    goal = '[parameters.name]\n[steps.a]\ngoal = "Create {{ params.name }}"\ncheck = "test -f b.txt"\n'
    model.replies = [WriteFile(path="b.txt", content="b\n"), Finish(answer="Made.")]
    result = cook(goal, "-p", "name=b.txt", "--no-memory").json
    assert (result["status"], result["evidence"]) == ("done", "checked")
    assert "Create b.txt" in model.requests[0].messages[-1].text
    model.replies = [Shell(line="touch c\n")]
    called = cook(goal + "max_steps = 1", "-p", "name=b.txt", "--no-memory")
    assert called.code == 3 and called.json["steps"] == 1


def test_repair_mends_the_step_shows_the_change_and_saves_it_only_with_a_yes(cook, files, model, tmp_path):
    files({"a.json": '{"value": [1, 2]}'})
    model.replies = [Body("print(3)"), MENDED]  # the first only recites
    called = cook(SUM, "--repair")
    assert called.json["answer"] == "3" and f"+{MENDED.code.splitlines()[1]}" in called.err
    assert "KeyError: 'amount'" in model.requests[0].messages[-1].text and not model.replies
    assert "amount" in (tmp_path / "recipe.toml").read_text()

    model.replies = [MENDED]
    assert cook(SUM, "--repair", "-y").code == 0
    assert (tmp_path / "recipe.toml").read_text() == "version = 1\n" + SUM.replace("amount", "value")
    assert "amount" in (tmp_path / "recipe.toml.bak").read_text()


def test_a_repair_cannot_fix_todays_values_in_the_script(cook, files, model, tmp_path):
    files({"a.json": '{"value": [1, 2]}'})
    recipe = '[parameters.file]\ndefault = "a.json"\n' + SUM.replace("'a.json'", "params['file']")
    wanted = MENDED.code.replace("'a.json'", "params['file']")
    model.replies = [MENDED, Python(code="params = {'file': 'a.json'}\n" + wanted)]
    assert cook(recipe, "--repair", "-y").json["answer"] == "3"
    assert (tmp_path / "recipe.toml").read_text() == "version = 1\n" + recipe.replace("amount", "value")


def test_a_recipe_of_scripts_imports_nothing_heavy(folder, tmp_path, any_sandbox):
    (tmp_path / "r.toml").write_text('version = 1\n[steps.a]\nshell = "echo hi"')
    arguments = ["recipe", "run", tmp_path / "r.toml", "-w", folder, "--sandbox", any_sandbox, "--json"]
    ran = subprocess.run([sys.executable, "-Ximporttime", "-m", "offline_agent", *arguments], capture_output=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.decode().split("\n")}
    assert json.loads(ran.stdout)["answer"] == "hi" and "pydantic" in imported
    assert not imported & {"llama_cpp", "llguidance", "numpy", "torch", "faiss", "distributed", "tomlkit"}
