import json

import pytest
from rich.console import Console
from typer.testing import CliRunner

from offline_agent.cli import terminal
from offline_agent.cli.models import app, pull_with_progress
from offline_agent.engine import fit
from offline_agent.units import GIB
from tests.catalog.fakes import Hub, write_gguf


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFLINE_AGENT_MODELS", str(tmp_path / "models"))
    with Hub.serving(monkeypatch) as server:
        server.offer_gguf("qwen3-4b", write_gguf(tmp_path / "ready.gguf").read_bytes())
        yield server


def models(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def statuses():
    return {model["name"]: model["status"] for model in json.loads(models("list", "--json").stdout)}


def test_a_model_is_pulled_listed_and_removed(tmp_path):
    pulled = models("pull", "qwen3-4b")
    assert pulled.stdout == ""
    assert "Downloading" in pulled.stderr and "qwen3-4b is ready" in pulled.stderr
    assert statuses()["qwen3-4b"] == "ready"
    assert "Deleted qwen3-4b" in models("remove", "qwen3-4b").stderr
    assert statuses()["qwen3-4b"] == "not pulled"
    assert not list((tmp_path / "models").glob("*.gguf"))


def test_a_terminal_gets_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "err", Console(stderr=True, force_terminal=True, width=120))
    assert pull_with_progress("qwen3-4b").profile.context == 8192
    assert "━" in capsys.readouterr().err


def test_an_added_file_is_listed_as_text_and_kept_on_removal(tmp_path):
    path = write_gguf(tmp_path / "[red]\x1b.gguf")
    assert "[red]\\x1b.gguf as mine" in models("add", str(path), "--name", "Mine").stderr
    table = models("list").stdout
    assert "mine" in table and "\x1b" not in table
    assert "still at" in models("remove", "mine").stderr
    assert path.exists()


def test_the_list_says_why_a_model_is_unusable(tmp_path):
    models("add", str(write_gguf(tmp_path / "gone.gguf")))
    (tmp_path / "gone.gguf").unlink()
    assert statuses()["gone"] == "unusable"
    assert "is missing: restore it" in models("list").stderr


def test_the_list_shows_what_fits_the_free_memory(monkeypatch):
    monkeypatch.setattr(fit, "usable_memory", lambda: 2 * GIB)
    listed = {model["name"]: model for model in json.loads(models("list", "--json").stdout)}
    assert (listed["smollm2-1.7b"]["fits"], listed["smollm3-3b"]["fits"]) == (True, False)
    assert listed["smollm3-3b"]["memory"] > listed["smollm3-3b"]["size"]
    assert "needs 2." in models("list").stdout


def test_a_long_name_is_not_cut_from_the_list(tmp_path):
    name = "meta-llama-3.1-8b-instruct-abliterated-" + "z" * 40
    models("add", str(write_gguf(tmp_path / "a.gguf")), "--name", name)
    assert models("list").stdout.count("z") >= 40 and "…" not in models("list").stdout
