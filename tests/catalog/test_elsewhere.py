"""Stores laid out as LM Studio and the Hugging Face cache do. tests/engine/test_chat_server.py has a real Ollama's."""

import json

import pytest

from offline_agent import catalog
from offline_agent.errors import UserError
from tests.catalog.fakes import write_gguf


@pytest.fixture
def user(tmp_path, monkeypatch, models):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("HF_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


def put(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_gguf(path, **options)


def test_chat_models_of_other_programs_are_listed_and_used_where_they_lie(user, models):
    studio = put(user / "disk/maker/Tiny-GGUF/Tiny-Q4_K_M.gguf")
    put(user / "disk/maker/Tiny-GGUF/mmproj-Tiny.gguf")
    put(user / "disk/maker/Embed-GGUF/embed.gguf", template=None)
    (user / ".lmstudio").mkdir()
    (user / ".lmstudio/settings.json").write_text(json.dumps({"downloadsFolder": str(user / "disk")}))
    blob = put(user / ".cache/huggingface/hub/models--a--b/blobs/123")
    (snapshot := user / ".cache/huggingface/hub/models--a--b/snapshots/abc").mkdir(parents=True)
    (snapshot / "Other.Q8_0.gguf").symlink_to(blob)
    listed = {model.name: model.description for model in catalog.list_held()}
    assert listed == {"tiny-q4_k_m": "In LM Studio", "other.q8_0": "In the Hugging Face cache"}
    assert catalog.pull("Tiny-Q4_K_M").path == studio and not models.exists()
    with pytest.raises(UserError, match="did you mean tiny-q4_k_m"):
        catalog.resolve("tiny-q4")


def test_layers_that_share_a_cache_or_have_narrow_heads_need_less(user):
    sizes = {"attention.key_length": 32, "attention.value_length": 32}
    narrow = {"attention.key_length_swa": 16, "attention.value_length_swa": 16, "attention.shared_kv_layers": 1}
    keys = sizes | narrow | {"attention.sliding_window_pattern": [True, True, False, True]}
    assert catalog.resolve(str(put(user / "a.gguf", keys=keys))).header.kv_bytes_per_token == 2 * 4 * (32 + 32 + 64)
