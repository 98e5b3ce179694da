"""The converter against transformers, on the publisher's weights."""

import shutil

import llama_cpp
import numpy as np
import platformdirs
import pytest

from offline_agent import catalog
from offline_agent.catalog import hub
from offline_agent.catalog.convert import convert
from offline_agent.catalog.entries import entries
from offline_agent.catalog.progress import silent

TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
CHAT = "<|im_start|>user\nSum column 2 of sales.csv in Python.<|im_end|>\n<|im_start|>assistant\nimport csv\n"
TEXTS = [
    CHAT,
    "Größe: 1.234,56 € 日本語 🙂",
    "def f(x):\r\n\tif x:  \n\n        return 'it''s'",
    " I'LL go , 2024",
]


@pytest.fixture(scope="module")
def originals():
    """The 135M model's safetensors, downloaded once into the user's cache folder."""
    folder = platformdirs.user_cache_path("offline-agent") / "tests" / "smollm2-135m"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("config.json", "model.safetensors", *TOKENIZER):
        if not (folder / name).exists():
            hub.download(hub.find(entries()["smollm2-135m"].original, name), folder, silent)
    return folder


@pytest.fixture(scope="module")
def converted(originals, tmp_path_factory):
    path = tmp_path_factory.mktemp("converted") / "model.gguf"
    convert(originals, path, "test", silent)
    yield path
    path.unlink()


def our_logits(path):
    model = llama_cpp.Llama(str(path), n_ctx=64, logits_all=True, verbose=False)
    tokens = model.tokenize(CHAT.encode(), special=True)
    model.eval(tokens)
    return tokens, model.scores[: len(tokens)].copy()


def relative_error(logits, folder, tokens):
    import torch
    from transformers import AutoModelForCausalLM

    with torch.no_grad():
        model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        expected = model(torch.tensor([tokens])).logits[0].numpy()
    return np.linalg.norm(logits - expected) / np.linalg.norm(expected)


def test_tokens_equal_those_of_transformers(originals, converted):
    from transformers import AutoTokenizer

    ours = llama_cpp.Llama(str(converted), vocab_only=True, verbose=False)
    theirs = AutoTokenizer.from_pretrained(originals)
    assert [ours.tokenize(text.encode(), special=True) for text in TEXTS] == theirs(TEXTS).input_ids
    assert catalog.resolve(str(converted)).header.chat_template == theirs.chat_template


def test_logits_match_those_of_transformers(originals, converted):
    tokens, logits = our_logits(converted)
    assert relative_error(logits, originals, tokens) < 0.01


def test_the_pulled_and_quantized_model_stays_close(originals):
    tokens, logits = our_logits(catalog.resolve("smollm2-135m").path)
    assert relative_error(logits, originals, tokens) < 0.1


def test_a_small_random_smollm3_matches_transformers(originals, tmp_path):
    import torch
    from transformers import SmolLM3Config, SmolLM3ForCausalLM

    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
    tokens = {"vocab_size": 49152, "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
    # Weights large enough for attention, and so for the order of its rows, to matter.
    config = SmolLM3Config(num_hidden_layers=4, initializer_range=0.2, **shape, **tokens)
    SmolLM3ForCausalLM(config).save_pretrained(tmp_path)
    for name in TOKENIZER:
        shutil.copy(originals / name, tmp_path)
    convert(tmp_path, tmp_path / "model.gguf", "test", silent)
    tokens, logits = our_logits(tmp_path / "model.gguf")
    assert relative_error(logits, tmp_path, tokens) < 0.01
