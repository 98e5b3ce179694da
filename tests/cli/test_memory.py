import io
import json
import sys

import pytest

from offline_agent.memory import open_store
from offline_agent.memory.models import DEFAULT_EMBEDDER, locate


@pytest.fixture
def memory(program, folder):
    return lambda *arguments: program("memory", *arguments, "-w", folder)


def test_a_fact_is_found_only_where_it_is_relevant_and_belongs(memory, program, tmp_path, monkeypatch):
    memory("add", "The staging database listens on port 6543.")
    assert "already" in memory("add", "the staging database listens on port 6543").err
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(b'staging port?\r\n\nhow is glue made\n" OR * NEAR(\n'))
    )
    (hit,), *silent = map(json.loads, memory("search", "-", "--json").out.splitlines())
    assert (hit["id"], hit["source"], silent) == (1, "user", [[], [], []]) and hit["score"] > 0.5
    assert program("memory", "search", "staging port?", "--json", "-w", tmp_path).json == []
    assert program("memory", "forget", 1, "-w", tmp_path).code == 2
    program("memory", "threshold", "fact", 1.5)
    dropped = memory("search", "staging port?", "--json", "--explain")
    assert dropped.json == [] and "threshold of 1.5" in dropped.err
    assert memory("forget", 1).code == 0 and memory("list", "--json").json == []


def test_documents_are_cited_and_travel_by_export(memory, program, folder, tmp_path):
    (folder / "pump.md").write_text("# Pump\n\nTighten the flange bolts to 45 Nm.\n\nDrain the housing before winter.")
    (folder / "photo.png").write_bytes(b"\x89PNG\0\0\0")
    indexed = memory("index", folder)
    assert indexed.code == 0 and "photo.png" in indexed.err
    (export := tmp_path / "export.jsonl").write_text(memory("export").out, encoding="utf-16")
    assert "2 new" in program("memory", "import", export, "--global").err
    assert "0 new" in program("memory", "import", export, "--global").err
    memory("forget", folder)
    (hit,) = memory("search", "torque of the flange bolts", "--json").json
    assert (hit["source"], hit["global"]) == (str(folder / "pump.md"), True)


@pytest.mark.parametrize("line", ['{"format": "offline-agent-memory", "version": 2}', "[1]", '{"text": " "}', "{"])
def test_a_bad_import_adds_nothing(memory, tmp_path, line):
    (tmp_path / "bad.jsonl").write_text(f'{{"text": "A good fact"}}\n{line}\n')
    assert memory("import", tmp_path / "bad.jsonl").code == 2
    assert memory("list", "--json").json == []


def test_a_missing_embedder_says_how_to_get_it(memory, monkeypatch, tmp_path):
    monkeypatch.setenv("OFFLINE_AGENT_MODELS", str(tmp_path / "none"))
    called = memory("search", "anything")
    assert called.code == 2 and "offline-agent setup" in called.err


def test_another_embedder_is_calibrated_and_embeds_everything_again(memory, program, tmp_path, monkeypatch):
    (other := tmp_path / "other").mkdir()
    for file in locate(DEFAULT_EMBEDDER).iterdir():
        if file.name != "model.safetensors":
            (other / file.name).symlink_to(file)
    (other / "model.safetensors").write_bytes((locate(DEFAULT_EMBEDDER) / "model.safetensors").read_bytes() + bytes(8))
    memory("add", "The gate code is 70358.")
    labelled = {"unrelated": ["Zip the videos"], "fact": [], "experience": [], "passage": []}
    for kind in ("fact", "experience", "passage"):
        labelled[kind] = [["The alarm code is 4471.", *["alarm code?"] * 10]]
    monkeypatch.setattr("tomllib.loads", lambda _: labelled)

    def embedders():
        with open_store("") as store:
            return store.db.execute("SELECT embedder FROM vectors").fetchall()

    before = embedders()
    shown = program("memory", "embedder", other).out.split()
    assert shown[1] == str(other) and float(shown[3]) > 0.7
    assert len(embedders()) == 1 and embedders() != before
