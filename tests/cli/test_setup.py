"""`setup`, `doctor` and `bench` for someone whose model is not the default one."""

from types import SimpleNamespace

import pytest

from offline_agent import doctor, engine, memory, sandbox
from offline_agent.agent import preparing
from tests.catalog.fakes import Hub, write_gguf


@pytest.fixture
def did(tmp_path, monkeypatch):
    """What `setup` made ready. The hub has no file, so a download fails."""
    done = []
    monkeypatch.setenv("OFFLINE_AGENT_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(sandbox, "install", lambda kind, **_: done.append(kind))
    monkeypatch.setattr(preparing, "prepare", lambda name, _: done.append(name))
    monkeypatch.setattr(memory, "fetch_models", lambda *_: None)
    with Hub.serving(monkeypatch):
        yield done


def test_setup_takes_the_model_and_the_sandbox_of_the_config(program, did, home, tmp_path):
    mine = write_gguf(tmp_path / "Mine.gguf")
    (home / "config.toml").write_text(f'model = "{mine}"\nsandbox = "bubblewrap"')
    called = program("setup")
    assert (called.code, did) == (0, ["bubblewrap", str(mine)]) and "Runs use" not in called.err


def test_setup_for_a_server_downloads_no_model_and_says_how_to_keep_it(program, did, monkeypatch):
    monkeypatch.setattr(engine, "served", lambda name, _: SimpleNamespace(name=name))
    called = program("setup", "--model", "http://gpu-box:8080")
    assert (called.code, did) == (0, ["auto"]) and 'model = "http://gpu-box:8080"' in called.err


def test_doctor_and_bench_try_the_model_that_runs_would_use(program, monkeypatch):
    tried = []
    monkeypatch.setenv("OFFLINE_AGENT_MODEL", "my-own")
    monkeypatch.setattr(doctor, "examine", lambda model: tried.append(model) or [])
    assert program("doctor").code == 0 and tried == ["my-own"]
    assert "no model named 'my-own'" in program("bench").err
