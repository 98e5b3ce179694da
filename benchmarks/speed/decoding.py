"""The price of the grammar, and what drafts and shared batches gain. The two sides of a ratio take turns."""

import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import closing
from statistics import median

import llama_cpp as api
import numpy as np

from offline_agent.catalog import ModelFile
from offline_agent.commands import Finish, Offer, grammar
from offline_agent.engine import EngineSettings, Request
from offline_agent.engine.cache import Ask
from offline_agent.engine.fit import fit
from offline_agent.engine.local import LocalModel
from offline_agent.engine.speed import essay, four_essays, rewrite, writing_seconds

_SHORT, _LONG = 16, 48


def main(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    with closing(LocalModel(file, fit(file, settings))) as model:
        texts: dict[bool, str] = {}

        def per_token(requests: Sequence[Request], drafts: bool = False) -> float:
            model.forget(keeping=requests[0].messages)
            model.drafts = drafts
            completions = model.complete_together(requests, lambda _: None)
            texts[drafts] = completions[0].text
            return writing_seconds(completions) / (completions[0].generated_tokens - 1)

        command = Request(essay().messages, grammar([Offer(Finish, {"answer": {"minLength": 500}})]), _SHORT)
        _compare("constrained / free token", lambda: per_token([command]), lambda: _free(model), 3 * given.rounds)
        prose = [essay(_LONG)]
        _compare("drafts / plain, on new text", lambda: per_token(prose, True), lambda: per_token(prose), given.rounds)
        four = four_essays(_SHORT)
        _compare("four candidates / one", lambda: per_token(four), lambda: per_token(four[:1]), given.rounds)
        edit = [rewrite(600)]
        _compare("plain / drafts, on a rewrite", lambda: per_token(edit), lambda: per_token(edit, True), 1)
        lines = texts[True].count("\n") - 1
        print(f"the rewrite has {lines} lines; changed: {'9090' in texts[True]}; same: {texts[True] == texts[False]}")


def _compare(name: str, ours: Callable[[], float], base: Callable[[], float], rounds: int) -> None:
    pairs = [(ours(), base()) for _ in range(rounds)]
    ratios = sorted(one / other for one, other in pairs)
    times = " / ".join(f"{1000 * median(side):.0f}" for side in zip(*pairs, strict=True))
    print(f"{name}: {median(ratios):.3f} ({ratios[0]:.3f} to {ratios[-1]:.3f}; {times} ms a token)", flush=True)


def _free(model: LocalModel) -> float:
    """Nothing but llama.cpp and the likeliest token."""
    loaded = model.loaded
    model.forget(keeping=essay().messages)
    prompt = loaded.prompts.tokens(essay().messages)
    ((logits,),) = loaded.cache.logits([Ask(prompt)], lambda: None)
    context, batch = loaded.llama._context, loaded.llama._batch
    batch.n_tokens, batch.logits[0] = 1, True

    def write() -> float:
        scores, started = logits, time.monotonic()
        for position in range(len(prompt), len(prompt) + _SHORT):
            batch.token[0], batch.pos[0] = int(scores.argmax()), position
            if api.llama_decode(context, batch):
                raise RuntimeError("llama_decode failed")
            scores = np.ctypeslib.as_array(api.llama_get_logits_ith(context, 0), scores.shape)
        return (time.monotonic() - started) / _SHORT

    api.llama_set_abort_callback(context, api.ggml_abort_callback(), None)
    return model._worker.run(write, lambda: None)
