import json

import pytest

from offline_agent.cli.help import EXAMPLES
from tests.docs.pages import calls, fault
from tests.docs.reference import root_command


def test_the_help_has_every_command_with_its_whole_sentence(program):
    shown = program("--help").out
    assert all(f"\n  {name} " in shown for name in root_command().commands)
    assert "..." not in shown.partition("\n")[2] and "Examples:" in shown


@pytest.mark.parametrize("name", ["models", "memory", "recipe", "bundle"])
def test_the_help_of_a_group_cuts_no_sentence_short(program, name):
    assert "..." not in program(name, "-h").out.partition("\n")[2]


def test_the_many_options_of_run_are_grouped_and_all_there(program):
    shown = program("run", "--help").out
    flags = [flag for one in root_command().commands["run"].params for flag in one.opts if flag.startswith("--")]
    assert all(flag in shown for flag in flags) and "\nBudgets:\n  --max-time" in shown


@pytest.mark.parametrize("command", EXAMPLES)
def test_examples_are_shown_and_are_calls_that_the_program_accepts(program, command):
    examples = program(*command.split(), "--help").out.partition("Examples:")[2].replace("\n  ", "\n    ")
    assert [fault(call) for call in calls(examples)] == [None] * len(EXAMPLES[command])


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["history"], "offline-agent runs"),
        (["help", "undo"], "offline-agent undo --help"),
        (["udno"], "offline-agent undo"),
        (["Sort", "my", "photos"], "offline-agent run"),
        (["models", "rm", "x"], "offline-agent models remove"),
        (["recipe", "show"], "save, run, list"),
        (["sort my photos"], "offline-agent run"),
    ],
)
def test_a_guessed_command_gets_a_suggestion(program, words, hint):
    called = program(*words)
    assert called.code == 2 and hint in called.err


def test_config_tells_where_each_setting_comes_from(program, home, monkeypatch):
    (home / "config.toml").write_text('threads = 2\nseed = 1\n[mcp.desk]\ncommand = "x"\nenv = { KEY = "secret" }')
    monkeypatch.setenv("OFFLINE_AGENT_SEED", "5")
    called = program("config", "--json")
    settings = json.loads(called.out)["settings"]
    assert settings["threads"] == {"value": 2, "source": str(home / "config.toml")}
    assert settings["seed"] == {"value": 5, "source": "OFFLINE_AGENT_SEED"}
    assert settings["max_time"] == {"value": "15m", "source": "default"} and "secret" not in called.out
