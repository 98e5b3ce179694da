"""Stores laid out as LM Studio and the Hugging Face cache do. tests/engine/test_chat_server.py has a real Ollama's."""

import json

import pytest

from offline_agent import catalog
from offline_agent.errors import UserError
from tests.catalog.fakes import write_gguf


@pytest.fixture
def user(tmp_path, monkeypatch, models):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("HF_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME", "OLLAMA_MODELS"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


def put(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_gguf(path, **options)


def test_chat_models_of_other_programs_are_listed_and_used_where_they_lie(user, models):
    studio = put(user / "disk/maker/Tiny-GGUF/Tiny-Q4_K_M.gguf")
    put(user / "disk/maker/Tiny-GGUF/mmproj-Tiny.gguf")
    put(user / "disk/maker/Embed-GGUF/embed.gguf", template=None, keys={"pooling_type": 1})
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


def put_in_ollama(user, name, **options):
    put(user / f".ollama/models/blobs/sha256-{name}", **options)
    (folder := user / f".ollama/models/manifests/registry.ollama.ai/library/{name}").mkdir(parents=True)
    weights = {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{name}"}
    (folder / "latest").write_text(json.dumps({"layers": [weights]}))


def test_a_file_that_only_ollama_can_run_is_listed_with_the_way_to_use_it(user):
    put_in_ollama(user, "plain", template=None)
    [listed] = catalog.list_held()
    assert listed.status == "unusable" and "--model 'http://localhost:11434#plain:latest'" in listed.problem
    with pytest.raises(UserError, match=r"Ollama's file for plain has no chat template.*11434#plain'"):
        catalog.resolve("plain")


def test_without_the_default_model_those_at_hand_are_named(user):
    put_in_ollama(user, "small")
    put_in_ollama(user, "large", rows=64)
    with pytest.raises(UserError, match=r"offline-agent setup.*--model can take large:latest, small:latest\.$"):
        catalog.resolve(None)


def test_another_programs_model_is_not_removed(user):
    put_in_ollama(user, "small")
    with pytest.raises(UserError, match="belongs to Ollama"):
        catalog.remove("small")
    assert catalog.resolve("small").path.exists()


@pytest.mark.parametrize("given", ["localhost:11434", "gpu-box:8080/v1", "127.0.0.1:11434#qwen3:4b"])
def test_an_address_without_its_scheme_is_taken_for_one(user, given):
    with pytest.raises(UserError, match=f"write http://{given}"):
        catalog.resolve(given)


def test_layers_that_share_a_cache_or_have_narrow_heads_need_less(user):
    sizes = {"attention.key_length": 32, "attention.value_length": 32}
    narrow = {"attention.key_length_swa": 16, "attention.value_length_swa": 16, "attention.shared_kv_layers": 1}
    keys = sizes | narrow | {"attention.sliding_window_pattern": [True, True, False, True]}
    assert catalog.resolve(str(put(user / "a.gguf", keys=keys))).header.kv_bytes_per_token == 2 * 4 * (32 + 32 + 64)
