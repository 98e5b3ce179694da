"""A model in this process. It loads in the background, while the folder is copied and the sandbox starts."""

import time
from collections import deque
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from llguidance import LLMatcher

from offline_agent.catalog import ModelFile
from offline_agent.engine.backend import BUILD
from offline_agent.engine.cache import Cache, common
from offline_agent.engine.decoding import Decoding, Fork, decode
from offline_agent.engine.drafts import Drafter
from offline_agent.engine.fit import Fit
from offline_agent.engine.model import Completion, Message, Model, Request, Watcher
from offline_agent.engine.native import Llama
from offline_agent.engine.pace import Pace
from offline_agent.engine.prefixes import Prefixes
from offline_agent.engine.prompt import PromptBuilder
from offline_agent.engine.worker import Worker
from offline_agent.folders import models_dir
from offline_agent.units import MIB

_WIDTH = 4  # replies in one batch
_PROMPTS_KEPT = 4
_SHARED_SIZE = 4096 * MIB  # room for the examples of two 3B models, or each would push out those of the other


class Loaded:
    def __init__(self, file: ModelFile, fit: Fit, worker: Worker, prefixes: Path | None) -> None:
        self.llama = Llama(file.path, fit, worker)
        try:
            self.prompts = PromptBuilder(self.llama.vocabulary, file.header.chat_template, file.profile.system_suffix)
            self.tokenizer = self.llama.vocabulary.for_grammars(self.prompts.marks)
        except BaseException:
            self.llama.close()
            raise
        identity = [file.fingerprint, BUILD, fit.cache_type, self.llama.fit.gpu_layers, self.llama.fit.flash_attention]
        shared = Prefixes(models_dir() / "prefixes", identity, _SHARED_SIZE, mode=0o755)
        self.cache = Cache(self.llama, Prefixes(prefixes, identity), shared) if prefixes else Cache(self.llama)


class LocalModel(Model):
    def __init__(self, file: ModelFile, fit: Fit, prefixes: Path | None = None) -> None:
        self.name, self.profile, self.context, self.memory = file.name, file.profile, fit.context, fit.memory
        self.drafts = True
        self._worker = Worker()
        self._loading = self._worker.start(lambda: Loaded(file, fit, self._worker, prefixes))
        self._pace = Pace(fit.threads) if fit.yields else None
        # Another attempt at the same job mostly repeats the last ones, which are not in its prompt.
        self._earlier: deque[list[int]] = deque(maxlen=3)
        self._forks: dict[tuple[tuple[Message, ...], str], Fork] = {}

    @property
    def loaded(self) -> Loaded:
        return self._loading.result()

    def close(self) -> None:
        self._worker.close()
        if not self._loading.exception():
            self.loaded.llama.close()

    def forget(self, keeping: Sequence[Message] = ()) -> None:
        """As if it had read nothing but these, so that one measurement gains nothing from another."""
        self.loaded.cache.clear(self.loaded.prompts.tokens(keeping) if keeping else [])
        self._earlier.clear()
        self._forks.clear()

    def wait(self, watch: Watcher) -> None:
        self._worker.result(self._loading, lambda: watch(""))

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self.loaded.prompts.tokens(messages))

    def complete(self, request: Request, watch: Watcher) -> Completion:
        return self.complete_together([request], watch)[0]

    def complete_together(self, requests: Sequence[Request], watch: Watcher) -> list[Completion]:
        self.wait(watch)
        started = time.monotonic()
        llama, cache = self.loaded.llama, self.loaded.cache
        replies = [self._reply(request) for request in requests]
        first = replies[0]

        def tick() -> None:
            watch(self.loaded.tokenizer.decode_str(first.tokens))
            if self._pace:
                llama.threads = self._pace.threads()

        if self._pace:
            self._pace.restart()
        fixed = first.prompt[: common(self.loaded.prompts.tokens(requests[0].messages[:1]), first.prompt[:-1])]
        cache.make_way(first.prompt[:-1])
        cache.restore(fixed, first.prompt[:-1])
        cached = [cache.known(first.prompt[:-1])]
        cached += [max(cache.known(reply.prompt[:-1]), common(first.prompt, reply.prompt)) for reply in replies[1:]]
        cache.keep(fixed, first.prompt[:-1], tick, shared=requests[0].messages[0].shared)
        drafter = Drafter(len(fixed), list(chain(*self._earlier)), llama.costs)
        width = min(_WIDTH, llama.sequences)
        decode(replies, cache, drafter if self.drafts and llama.rewinds else None, width, self.context, tick)
        seconds = time.monotonic() - started
        reading = first.first_choice_at - started if first.first_choice_at else seconds
        share = (seconds - reading) / len(replies)
        return [
            self._completion(reply, known, reading if reply is first else 0.0, share)
            for reply, known in zip(replies, cached, strict=True)
        ]

    def _reply(self, request: Request) -> Decoding:
        key = (request.messages, request.grammar)
        self._forks[key] = fork = self._forks.pop(key, None) or Fork()
        if len(self._forks) > _PROMPTS_KEPT:
            del self._forks[next(iter(self._forks))]
        matcher = LLMatcher(self.loaded.tokenizer, request.grammar, log_level=0)
        return Decoding(request, self.loaded.prompts.tokens(request.messages), matcher, fork, self.context)

    def _completion(self, reply: Decoding, cached: int, reading: float, writing: float) -> Completion:
        if reply.matcher.is_error():
            raise RuntimeError(f"The grammar failed: {reply.matcher.get_error()}")
        text = self.loaded.tokenizer.decode_str(reply.tokens)
        self.loaded.prompts.remember(text, reply.tokens)
        self._earlier.append(reply.tokens)
        return Completion(
            text=text,
            finished=reply.matcher.is_accepting(),
            prompt=self.loaded.prompts.text(reply.request.messages),
            prompt_tokens=len(reply.prompt) - cached + len(reply.tokens) - reply.generated,
            cached_tokens=cached,
            generated_tokens=reply.generated,
            seconds=reading + writing,
            reading_seconds=reading,
        )
