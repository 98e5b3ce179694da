import json

import pytest

from tests.docs.reference import root_command


def test_the_help_has_every_command_with_its_whole_sentence(program):
    shown = program("--help").out
    assert all(f"\n  {name} " in shown for name in root_command().commands)
    assert "..." not in shown.partition("\n")[2] and "Examples:" in shown


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["history"], "offline-agent runs"),
        (["help", "undo"], "offline-agent undo --help"),
        (["udno"], "undo"),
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
