"""Measuring what this machine and a model can do."""

import json
import time
import tomllib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import resources
from statistics import median

from offline_agent.catalog import ModelFile
from offline_agent.engine import tuning
from offline_agent.engine.fit import Fit, thread_choices
from offline_agent.engine.local import LocalModel
from offline_agent.engine.model import Completion, Message, Request
from offline_agent.engine.native import Llama, Piece
from offline_agent.engine.pace import ClockReading, threads_after

_TEXTS = tomllib.loads(resources.files(__package__).joinpath("speed.toml").read_text(encoding="utf-8"))
_TOKENS = 32
_OPENINGS = ("Once", "The", "On", "Nobody")


@dataclass(frozen=True)
class Speed:
    """The rates are tokens a second."""

    fit: Fit
    load_seconds: float
    reading: float
    writing: float
    copying: float
    writing_four: float


def essay(tokens: int = _TOKENS, opening: str = "") -> Request:
    """A JSON string of new prose, which cannot end before the limit."""
    start = json.dumps('{"answer": "' + opening)
    return Request(_messages(_TEXTS["essay"]), rf'start: {start} /[^"\\\x00-\x1f]{{4000}}/ "\"}}"', tokens)


def four_essays(tokens: int = _TOKENS) -> list[Request]:
    """They differ from the first word, so they have only the prompt to share."""
    return [essay(tokens, opening) for opening in _OPENINGS]


def rewrite(tokens: int) -> Request:
    """A file of 40 lines, with one change."""
    grammar = r'start: "```\n[server]\n" /([^`\n]*\n)*```\n?/'
    return Request(_messages(_TEXTS["edit"].format(file=_TEXTS["file"])), grammar, tokens)


def afresh(model: LocalModel, requests: Sequence[Request]) -> list[Completion]:
    model.forget()
    return model.complete_together(requests, lambda _: None)


def writing_seconds(completions: Sequence[Completion]) -> float:
    return sum(completion.seconds - (completion.reading_seconds or 0) for completion in completions)


def measure(file: ModelFile, fit: Fit, say: Callable[[str], None]) -> Speed:
    def rate(completions: Sequence[Completion]) -> float:
        # The first token comes with the reading.
        return sum(completion.generated_tokens - 1 for completion in completions) / writing_seconds(completions)

    say("Loading the model")
    started = time.monotonic()
    with closing(LocalModel(file, fit)) as model:
        model.wait(lambda _: None)
        if fit.gpu_layers:  # the first batch loads the GPU's kernels, which is no part of reading
            afresh(model, [rewrite(1)])
        loaded = time.monotonic() - started
        say("Reading and copying")
        (copy,) = afresh(model, [rewrite(2 * _TOKENS)])
        say("Writing")
        one, four = afresh(model, [essay()]), afresh(model, four_essays(_TOKENS // 2))
        reading = copy.prompt_tokens / (copy.reading_seconds or copy.seconds)
        return Speed(model.loaded.llama.fit, loaded, reading, rate(one), rate([copy]), rate(four))


def tune(file: ModelFile, fit: Fit) -> None:
    """Time each way to run the model on the processor, and keep the figures unless other programs spoiled them."""
    timings, before = [], ClockReading.now()
    for repack in (False, True):  # mapped first, which also brings the file into the page cache
        started = time.monotonic()
        with closing(LocalModel(file, replace(fit, repack=repack, mmap=not repack))) as model:
            model.wait(lambda _: None)
            loading, llama = time.monotonic() - started, model.loaded.llama
            _seconds(llama, 1, rounds=1)  # the first batch pays for touching the weights
            for llama.threads in thread_choices():
                read, small, single = _seconds(llama, 64, rounds=2) / 64, _seconds(llama, 4), _seconds(llama, 1)
                timings.append(tuning.Timing(repack, llama.threads, loading, read, small, single))
    if threads_after(before, ClockReading.now(), fit.threads, fit.threads) == fit.threads:
        tuning.keep(file, timings)


def _seconds(llama: Llama, tokens: int, rounds: int = 5) -> float:
    spans = []
    for _ in range(rounds):
        started = time.monotonic()
        llama.evaluate([Piece(0, 0, range(1, tokens + 1), rows=1)], lambda: None)
        spans.append(time.monotonic() - started)
        llama.cut(0, 0)
    return median(spans)


def _messages(text: str) -> tuple[Message, ...]:
    return Message("system", _TEXTS["system"]), Message("user", text)
