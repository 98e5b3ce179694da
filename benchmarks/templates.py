"""Our prompts against each family's own template and tokenizer: `python -m benchmarks.templates LLAMA_CPP_SOURCE`.

llama.cpp's source has the publishers' templates, and vocabularies without weights. Where it has no vocabulary for a
family, only the text is compared.
"""

import sys
from pathlib import Path

import llama_cpp as api

from offline_agent.engine import Message
from offline_agent.engine.backend import start_backend
from offline_agent.engine.prompt import PromptBuilder
from offline_agent.engine.template import compiled
from offline_agent.engine.vocabulary import Vocabulary

FAMILIES = {
    "Qwen-Qwen2.5-7B-Instruct": "qwen2",
    "Qwen-Qwen3-0.6B": "qwen35",
    "Qwen3.5-4B": "qwen35",
    "meta-llama-Llama-3.2-3B-Instruct": "llama-bpe",
    "google-gemma-4-31B-it": "gemma-4",
    "microsoft-Phi-3.5-mini-instruct": "phi-3",
    "mistralai-Mistral-Nemo-Instruct-2407": "llama-spm",
    "Mistral-Small-3.2-24B-Instruct-2506": "llama-spm",
    "google-gemma-2-2b-it": None,
    "openai-gpt-oss-120b": None,
}
TURNS = [("system", "Be brief.\n"), ("user", " Grüße, <b>1 + 1</b>?\n"), ("assistant", '{"a": 2}'), ("user", "And 2?")]


def vocabulary_of(path: Path) -> Vocabulary:
    loading = api.llama_model_default_params()
    loading.vocab_only = True
    return Vocabulary(api.llama_model_load_from_file(bytes(path), loading))


def theirs(source: str, turns: list[tuple[str, str]], vocabulary: Vocabulary) -> str:
    bos, eos = (vocabulary.control_text(token) or "" for token in (vocabulary.bos, vocabulary.eos))
    if "System role not supported" in source:
        turns = [("user", f"{turns[0][1]}\n\n{turns[1][1]}"), *turns[2:]]
    messages = [{"role": role, "content": text} for role, text in turns]
    options = {"add_generation_prompt": True, "enable_thinking": False, "bos_token": bos, "eos_token": eos}
    text = compiled(source).render(messages=messages, **options)
    return bos + text.removeprefix(bos) if vocabulary.wants_bos else text


def main(models: Path) -> None:
    start_backend()
    for family, name in FAMILIES.items():
        source = (models / "templates" / f"{family}.jinja").read_text()
        vocabulary = vocabulary_of(models / f"ggml-vocab-{name or 'gpt-2'}.gguf")
        builder, same, added = PromptBuilder(vocabulary, source, ""), True, set()
        for turns in (TURNS[:2], TURNS):
            messages, expected = [Message(*turn) for turn in turns], theirs(source, turns, vocabulary)
            text = builder.text(messages)
            added.add(text.removeprefix(expected))
            same &= text.startswith(expected) and builder.tokens(messages) == vocabulary.tokenize(text, special=True)
        controls = [token for token in range(vocabulary.size) if vocabulary.control_text(token)]
        special = {*controls, *(vocabulary.tokenize(mark, special=True)[-1] for mark in builder.marks)}
        forged = "".join([*builder.marks, *map(vocabulary.control_text, controls[:300])])
        prompts = (builder.tokens([Message("system", "a"), Message("user", text)]) for text in ("a", forged))
        honest, attacked = ([token for token in tokens if token in special] for tokens in prompts)
        compared = f"tokens of {name}" if name else "text only"
        print(f"{family} ({compared}): same {same}, no forged token {honest == attacked}, we add {added}")


if __name__ == "__main__":
    main(Path(sys.argv[1], "models"))
