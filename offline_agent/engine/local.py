"""Decoding a reply under a grammar."""

import time
from collections import deque
from collections.abc import Sequence

import numpy as np
from llguidance import LLMatcher

from offline_agent.catalog import ModelFile
from offline_agent.engine.drafts import draft
from offline_agent.engine.fit import Fit
from offline_agent.engine.model import Completion, Message, Request, Watcher
from offline_agent.engine.native import MAX_ROWS, Llama
from offline_agent.engine.prompt import PromptBuilder
from offline_agent.engine.sampling import sample


class LocalModel:
    def __init__(self, file: ModelFile, fit: Fit) -> None:
        self.name = file.name
        self.profile = file.profile
        self.context = fit.context
        self._llama = Llama(file.path, fit)
        try:
            self._prompts = PromptBuilder(self._llama, file)
            self._tokenizer = self._llama.grammar_tokenizer()
        except BaseException:
            self._llama.close()
            raise
        # Another attempt at the same job mostly repeats the last ones, which are not in its prompt.
        self._earlier: deque[list[int]] = deque(maxlen=3)

    def close(self) -> None:
        self._llama.close()

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self._prompts.tokens(messages))

    def complete(self, request: Request, watch: Watcher) -> Completion:
        started = time.monotonic()
        prompt = self._prompts.tokens(request.messages)
        cached = self._llama.keep_prefix(prompt[:-1])
        matcher = LLMatcher(self._tokenizer, request.grammar, log_level=0)
        reply, generated = self._decode(prompt, matcher, request, watch)
        if matcher.is_error():
            raise RuntimeError(f"The grammar failed: {matcher.get_error()}")
        text = self._tokenizer.decode_str(reply)
        self._prompts.remember(text, reply)
        self._earlier.append(reply)
        return Completion(
            text=text,
            finished=matcher.is_accepting(),
            prompt=self._prompts.text(request.messages),
            prompt_tokens=len(prompt) - cached + len(reply) - generated,
            cached_tokens=cached,
            generated_tokens=generated,
            seconds=time.monotonic() - started,
        )

    def _decode(self, prompt: list[int], matcher: LLMatcher, request: Request, watch: Watcher) -> tuple[list[int], int]:
        """The reply, and how many of its tokens the model chose."""
        random = np.random.default_rng(request.seed)
        reply: list[int] = []
        generated = 0

        def report() -> None:
            watch(self._tokenizer.decode_str(reply))

        def ended() -> bool:
            return matcher.is_accepting() or matcher.is_stopped()

        while not ended():
            # Tokens that the grammar forces are never sampled: they ride along in the next batch.
            forced = matcher.compute_ff_tokens()
            matcher.consume_tokens(forced)
            reply += forced
            room = min(request.max_tokens - generated, self.context - len(prompt) - len(reply))
            if ended() or room <= 0:
                break
            tokens = prompt + reply
            guess = draft(tokens, self._earlier, min(room, MAX_ROWS) - 1) if self._llama.rewinds else []
            guess = guess[: matcher.validate_tokens(guess)]
            rows = self._llama.logits(tokens + guess, 1 + len(guess), report)
            # A guess only saves time: each token is still sampled, and the first surprise ends the batch.
            for logits, guessed in zip(rows, [*guess, None], strict=True):
                token = sample(logits, matcher.compute_logit_bias(), request.temperature, random)
                matcher.consume_token(token)
                reply.append(token)
                generated += 1
                if token != guessed or ended():
                    break
            report()
        return reply, generated
