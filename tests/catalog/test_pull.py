import hashlib
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import gguf
import numpy as np
import pytest
import safetensors.numpy

from offline_agent import catalog
from offline_agent.catalog.entries import entries
from offline_agent.errors import UserError
from offline_agent.units import MIB
from tests.catalog.fakes import write_gguf

NAME = "smollm2-135m"


@pytest.fixture
def content(tmp_path, hub):
    """A little over 3 MiB, on offer as the ready GGUF."""
    content = write_gguf(tmp_path / "ready.gguf", rows=6144).read_bytes()
    hub.offer_gguf(NAME, content)
    return content


def offer_originals(hub, **changes):
    config = {
        "architectures": ["LlamaForCausalLM"],
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
        "max_position_embeddings": 128,
        "rms_norm_eps": 1e-5,
        "vocab_size": 3,
    }
    steps = [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}]
    shards = {"model.embed_tokens.weight": "a.safetensors", "lm_head.weight": "b.safetensors"}
    documents = {
        "config.json": config | changes,
        "tokenizer.json": {
            "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
            "added_tokens": [],
            "pre_tokenizer": {"pretokenizers": steps},
        },
        "tokenizer_config.json": {"chat_template": "{{ messages }}"},
        "model.safetensors.index.json": {"weight_map": shards},
    }
    for name, document in documents.items():
        hub.offer(entries()[NAME].original, name, json.dumps(document).encode())
    for tensor, name in shards.items():
        hub.offer(entries()[NAME].original, name, safetensors.numpy.save({tensor: np.ones((3, 32), "f2")}))


def pull_and_interrupt(stage, after=0):
    def progress(current, done, total):
        if current.startswith(stage) and done >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        catalog.pull(NAME, progress)


def kept(models):
    return sorted(path.name for path in models.iterdir() if path.suffix != ".lock")


def test_a_pull_reports_progress_sends_the_token_and_records_the_checksum(hub, content, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret\n")
    reports = []
    assert catalog.pull(NAME, lambda *report: reports.append(report)).path.read_bytes() == content
    assert reports[-1][1:] == (len(content), len(content))
    assert set(hub.tokens) == {"Bearer secret"}
    assert [m.sha256 for m in catalog.list_models() if m.name == NAME] == [hashlib.sha256(content).hexdigest()]


def test_a_model_that_is_present_needs_no_hub_and_no_writing(hub, content, models):
    first = catalog.pull(NAME)
    hub.files.clear()
    (models / f".{NAME}.lock").unlink()
    assert catalog.pull(NAME) == first
    assert not list(models.glob(".*"))


@pytest.mark.parametrize(("ranges", "start"), [(True, MIB), (False, 0)])
def test_an_interrupted_pull_resumes_where_the_server_allows(hub, content, ranges, start):
    pull_and_interrupt("Downloading", after=2 * MIB)
    with pytest.raises(UserError, match="models pull"):
        catalog.resolve(NAME)
    hub.honours_ranges = ranges
    assert catalog.pull(NAME).path.read_bytes() == content
    assert hub.downloads[-1][1] == start


def test_a_file_that_changed_on_the_hub_is_not_spliced_onto_the_old_part(hub, content, tmp_path):
    pull_and_interrupt("Downloading", after=MIB)
    newer = write_gguf(tmp_path / "newer.gguf", rows=6144, fill=2).read_bytes()
    hub.offer_gguf(NAME, newer)
    assert catalog.pull(NAME).path.read_bytes() == newer


def test_a_connection_that_keeps_dropping_is_picked_up_again(hub, content):
    hub.drop_after = MIB
    assert catalog.pull(NAME).path.read_bytes() == content
    assert [start for _, start in hub.downloads] == [0, MIB, 2 * MIB, 3 * MIB]


def test_a_download_that_gets_nowhere_gives_up(hub, content):
    hub.drop_after = 0
    with pytest.raises(UserError, match="again to resume"):
        catalog.pull(NAME)


@pytest.mark.parametrize(
    ("described", "message"),
    [
        ({"checksum": "f" * 64}, "checksum"),
        ({"size": 1 << 60}, "needs .* free some space"),
        ({}, "not a GGUF"),
    ],
)
def test_a_refused_pull_leaves_nothing_behind(hub, models, described, message):
    hub.offer_gguf(NAME, b"<html>", **described)
    with pytest.raises(UserError, match=message):
        catalog.pull(NAME)
    assert kept(models) == []
    assert bool(hub.downloads) == ("size" not in described)


def test_a_cut_off_model_is_pulled_again(content):
    os.truncate(catalog.pull(NAME).path, MIB)
    with pytest.raises(UserError, match=f"cut off.*models pull {NAME}"):
        catalog.resolve(NAME)
    assert catalog.pull(NAME).path.read_bytes() == content


def test_the_second_of_two_pulls_waits_and_downloads_nothing(hub, content):
    downloading, waiting = threading.Event(), threading.Event()

    def hold(*_):
        downloading.set()
        assert waiting.wait(30)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(catalog.pull, NAME, hold)
        assert downloading.wait(30)
        assert catalog.pull(NAME, lambda *_: waiting.set()) == first.result()
    assert len(hub.downloads) == 1


def test_a_models_folder_that_cannot_be_written_is_explained(hub, content, models):
    models.touch()  # Unlike permissions, this stops root too.
    with pytest.raises(UserError, match=r"Cannot write.*OFFLINE_AGENT_MODELS"):
        catalog.pull(NAME)


def test_a_failing_hub_is_not_taken_for_a_refusal(hub):
    offer_originals(hub)
    hub.refusal = 503
    with pytest.raises(UserError, match=r"HTTP 503.*HF_ENDPOINT"):
        catalog.pull(NAME)
    assert len(hub.pauses) > 1 and min(hub.pauses) >= 30


@pytest.mark.parametrize("name", ["qwen3-4b", NAME])
def test_a_model_that_the_hub_refuses_altogether_points_to_add(hub, name):
    with pytest.raises(UserError, match=f"refused.*models add PATH --name {name}"):
        catalog.pull(name)


@pytest.mark.parametrize("refusal", [403, 404])
def test_a_refused_gguf_is_made_from_the_safetensors_quietly(hub, models, refusal, capfd):
    hub.refusal = refusal
    offer_originals(hub)
    tensors = gguf.GGUFReader(catalog.pull(NAME).path).tensors
    assert {t.name: t.tensor_type.name for t in tensors} == {
        "token_embd.weight": "Q8_0",
        "output.weight": "Q8_0",
    }
    assert kept(models) == [f"{NAME}.gguf", f"{NAME}.model.json"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("stage", ["Converting", "Quantizing"])
def test_an_interrupted_conversion_does_not_download_the_weights_again(hub, stage):
    offer_originals(hub)
    pull_and_interrupt(stage, after=1)
    assert catalog.pull(NAME).header.vocab_size == 3
    assert hub.downloads.count(("a.safetensors", 0)) == 1


@pytest.mark.parametrize(
    "change", [{"architectures": ["Other"]}, {"rope_scaling": {"rope_type": "yarn"}}, {"no_rope_layers": [0]}]
)
def test_a_model_that_would_convert_wrongly_is_refused_and_its_parts_can_be_removed(hub, models, change):
    offer_originals(hub, **change)
    with pytest.raises(UserError, match="Cannot convert"):
        catalog.pull(NAME)
    catalog.remove(NAME)
    assert kept(models) == []
