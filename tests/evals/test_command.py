import json

import pytest
from typer.testing import CliRunner

from offline_agent.agent import MECHANISMS
from offline_agent.cli.main import build
from offline_agent.errors import UserError


def evaluate(*arguments):
    return CliRunner().invoke(build(), ["eval", "--model", "smollm2-135m", *arguments], catch_exceptions=False)


def test_an_ablation_runs_the_real_agent_under_the_caps_and_resumes(tmp_path, home):
    (tmp_path / "six.toml").write_text('version = 1\ngoal = "What is 6 times 7?"\nanswer_has = [42]')
    arguments = [str(tmp_path), "--without", MECHANISMS[0], "--max-tokens", "1", "--threads", "1", "--json"]
    first = evaluate(*arguments)
    contenders = json.loads(first.stdout)["contenders"]
    assert [each["label"] for each in contenders] == ["full", f"without {MECHANISMS[0]}"]
    assert [each["tasks"][0]["status"] for each in contenders] == ["budget", "budget"]
    assert not list(home.glob("runs/*"))

    again = evaluate(*arguments)
    assert (again.exit_code, again.stdout) == (0, first.stdout)
    assert "2 of these results are from earlier" in again.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--without", "luck"], "no mechanism 'luck'"),
        (["--effort", "heroic"], "no effort 'heroic'"),
        (["--model", "absent"], "no model named 'absent'"),
        (["--wording", "rhymed"], "no wording 'rhymed'"),
        (["--wording", "casual", "--only", "lookalike"], "None of these tasks has `casual`"),
        (["--part", "held-out"], "no held-out tasks"),
        (["--max-time", "soon"], "not a duration"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_task_runs(home, arguments, message):
    with pytest.raises(UserError, match=message):
        evaluate(*arguments)
    assert not (home / "evals.jsonl").exists()
