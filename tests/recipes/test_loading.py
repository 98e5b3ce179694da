import codecs
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_agent.errors import UserError
from offline_agent.recipes import load_recipe, templates, writing
from offline_agent.recipes.loading import SHIPPED, parse
from offline_agent.recipes.parameters import matching
from offline_agent.recipes.running import bound

A = 'version = 1\n[steps.a]\nshell = "true"\n'
ASK = 'version = 1\n[steps.a]\nask = "What?"\ninput = "x"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (A + 'need = ["b"]', "line 4, steps.a.need: unknown key: did you mean needs?"),
        (A + 'needs = ["b"]', "line 4, steps.a.needs: there is no step 'b'"),
        (
            A + 'needs = ["b"]\n[steps.b]\nshell = "x"\nneeds = ["a"]',
            "line 4, steps.a.needs: this is a cycle (a needs b",
        ),
        (
            A + "[steps.b]\npython = '''\nwhen = 1\n'''\nwhen = 'params.x'",
            "line 8, steps.b.when: there is no parameter",
        ),
        (A + "[steps.b]\npython = 'print(steps[\"a\"])'", "line 5, steps.b.python: it uses the step 'a': add"),
        (A + "[steps.b]\nshell = 'echo $params_month'", "there is no parameter 'month'"),
        (A + "[steps.b]\nshell = 'echo {{ params.x }}'", "gets its values as data"),
        (A + "[steps.b]\npython = 'print('", "steps.b.python: this is not Python"),
        (A + 'when = "1 +"', "line 4, steps.a.when: this cannot be read"),
        (A + 'when = "item"', "there is no item here"),
        (A + 'goal = "x"', "line 2, steps.a: give it exactly one of"),
        (A + 'check = "x"', "line 4, steps.a.check: only a step with goal"),
        (A + 'for_each = { file = "*" }', "line 4, steps.a.for_each.file: unknown key: did you mean files?"),
        (A + '[parameters.n]\ntype = "integer"\ndefault = "many"', "line 6, parameters.n.default: give a whole number"),
        (A + "[parameters.N]", "parameters.N: name it with lower-case"),
        (ASK, "a question needs the JSON schema"),
        (ASK + 'schema = { type = "text" }', "line 5, steps.a.schema: answers cannot be held to this"),
        (ASK + 'schema = { type = "boolean" }\nmodel = "http://127.0.0.1:1"', "cannot name a server"),
        (
            ASK + 'schema = { type = "boolean" }\nmax_time = "soon"',
            "line 6, steps.a.max_time: 'soon' is not a duration",
        ),
        ('version = 1\n[[steps]]\nshell = "x"', "as [steps.NAME]"),
        (A.replace("1", "2") + "novelty = 1", "from a newer offline-agent"),
        (A.replace("version = 1", ""), "start the file with version = 1"),
        (A + "[steps.a]", "line 4"),
    ],
)
def test_a_mistake_is_refused_with_its_place(text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        parse(Path("r.toml"), text)


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (b"", "utf-16"), (b"", "cp1252")])
def test_a_recipe_saved_on_windows_is_the_same_recipe(tmp_path, mark, encoding):
    text = "version = 1\n[steps.a]\nshell = '''\necho é\necho b\n'''\n"
    (tmp_path / "r.toml").write_bytes(mark + text.replace("\n", "\r\n").encode(encoding))
    assert load_recipe(tmp_path / "r.toml").recipe.steps["a"].shell == "echo é\necho b\n"


def test_parameters_are_typed_and_a_missing_one_is_refused_with_its_place():
    types = {"n": "integer", "x": "number", "on": "boolean", "day": "date", "file": "path"}
    file = parse(Path("r.toml"), A + "".join(f'[parameters.{name}]\ntype = "{kind}"\n' for name, kind in types.items()))
    good = {"n": "3", "x": "1.5", "on": "No", "day": "2026-01-31", "file": "./a/b.csv"}
    assert bound(file, good) == {"n": 3, "x": 1.5, "on": False, "day": "2026-01-31", "file": "a/b.csv"}
    for name, value in {"n": "3.5", "x": "1,5", "on": "2", "day": "01/02/2026", "file": "a/../../b", "m": "1"}.items():
        with pytest.raises(UserError, match=f"parameter '?{name}"):
            bound(file, good | {name: value})
    with pytest.raises(UserError, match=r"line 4, parameters\.n: this parameter is missing: give it with -p n="):
        bound(file, {})


def test_patterns_ignore_case_hidden_files_and_other_folders():
    paths = ["a.CSV", "d/b.csv", "d/e/c.csv", ".x.csv", "~$a.csv", "[1].csv"]
    assert matching("*.csv", paths) == ["a.CSV", "[1].csv"]
    assert matching("d/**/*.csv", paths) == ["d/b.csv", "d/e/c.csv"]


@pytest.mark.parametrize("expression", ["params.__class__.__mro__", "'a' * 10", "9 ** 9", "params.absent"])
def test_a_condition_cannot_leave_its_values_or_fill_the_memory(expression):
    with pytest.raises(templates.EvaluationError):
        templates.evaluate(expression, {"params": {}})


@settings(max_examples=60)
@given(st.text("ab \n\r\t\"'\\{}%#é\x1b", min_size=1).filter(str.strip))
def test_any_text_survives_being_saved_and_mended(text):
    steps = {"a": {"shell": text}, "b": {"goal": templates.escaped(text)}}
    saved = writing.recipe_text("Mine.", {"version": 1}, {}, steps)
    recipe = parse(Path("r.toml"), saved).recipe
    assert (recipe.steps["a"].shell, templates.render(recipe.steps["b"].goal, {})) == (text, text)
    mended = parse(Path("r.toml"), writing.with_script(saved, "a", "shell", f"x{text}"))
    assert mended.recipe.steps["a"].shell == f"x{text}" and mended.text.startswith("# Mine.")


@settings(max_examples=60)
@given(st.data())
def test_a_damaged_recipe_is_read_or_refused_but_never_a_crash(data):
    lines = data.draw(st.sampled_from(sorted(SHIPPED.iterdir()))).read_text().split("\n")
    place = data.draw(st.sampled_from([n for n, line in enumerate(lines) if re.match(r"[\w.]+ = [^']*$", line)]))
    value = data.draw(st.sampled_from(["1", "[]", "[[1]]", "{}", '""', '"{{"', "{ type = 1 }", "2026-01-01"]))
    lines[place] = f"{lines[place].partition(' = ')[0]} = {value}"
    with suppress(UserError):
        assert parse(Path("r.toml"), "\n".join(lines)).recipe.steps
