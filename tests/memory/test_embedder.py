import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from offline_agent.errors import UserError
from offline_agent.memory import fetch_models
from offline_agent.memory.embedder import Encoders, SentenceTransformers
from offline_agent.memory.models import DEFAULT_EMBEDDER, locate

SEARCH = """
import sys
from offline_agent import memory
import offline_agent.agent
assert "faiss" not in sys.modules
memory.probe()
assert "faiss" in sys.modules and "torch" not in sys.modules
"""


def test_the_vectors_are_those_of_sentence_transformers():
    texts = ["How do I rotate the logs?", "Größe: 12 m², 東京", "long " * 300 + "tail", "x"]
    with closing(Encoders(DEFAULT_EMBEDDER)) as ours, closing(SentenceTransformers(locate(DEFAULT_EMBEDDER))) as theirs:
        assert np.abs(ours.embed(texts) - theirs.means(texts)).max() < 1e-3


def test_a_run_imports_faiss_only_to_search_and_torch_never():
    subprocess.run([sys.executable, "-c", SEARCH], check=True)


def test_models_that_are_there_are_not_asked_for(monkeypatch):
    monkeypatch.setattr("offline_agent.catalog.hub.find", lambda *_: pytest.fail("it asked the hub"))
    assert [model.licence for model in fetch_models(lambda *_: None)] == ["Apache-2.0"] * 2


def test_a_damaged_model_is_named(folder):
    for file in locate(DEFAULT_EMBEDDER).iterdir():
        (folder / file.name).symlink_to(file)
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match="is damaged"):
        Encoders(str(folder)).embed(["a text"])
