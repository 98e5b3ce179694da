"""The model as the peers see it: llama-cpp-python in this process, reusing the longest known prefix."""

import time
from collections.abc import Sequence

from llama_cpp import Llama

from offline_agent.catalog import ModelFile
from offline_agent.engine.template import chat_format
from offline_agent.runs.result import Usage

_CHUNK = 256


class OutOfBudget(BaseException):
    """Not an Exception, which the peers would catch and show to the model."""


class Chat:
    def __init__(self, file: ModelFile, *, context: int, threads: int, temperature: float, seed: int) -> None:
        self._llama = Llama(
            str(file.path),
            n_ctx=context,
            n_threads=threads,
            n_threads_batch=threads,
            flash_attn=True,
            use_mmap=False,
            verbose=False,
        )
        self._temperature, self._seed = temperature, seed
        bos, eos = (
            self._llama.detokenize([token], special=True).decode() if token >= 0 else ""
            for token in (self._llama.token_bos(), self._llama.token_eos())
        )
        # The product's rendering of the model's own template: thinking off, and each prompt extends the last.
        template = self._llama.metadata["tokenizer.chat_template"]
        self._format = chat_format(template, bos=bos, eos=eos, system_suffix=file.profile.system_suffix)
        self.transcript = ""
        self._reset(float("inf"))

    def start(self, system: str, seconds: float) -> None:
        """Read the system prompt, then start the clock."""
        self._reset(float("inf"))
        self._read(self._tokens(self._format.before_system + system + self._format.after_system))
        self._llama.set_seed(self._seed)
        self._reset(seconds)

    def seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise OutOfBudget("The time ran out.")
        return left

    def usage(self) -> Usage:
        return Usage(
            prompt_tokens=self._evaluated,
            cached_tokens=self._cached,
            generated_tokens=self._generated,
            seconds=time.monotonic() - self._started,
        )

    def reply(self, messages: Sequence[tuple[str, str]], stops: Sequence[str] = ()) -> str:
        """The answer to (role, text) pairs, of which the first is the system prompt."""
        self.replies += 1
        prompt = self.transcript = self._prompt(messages)
        tokens = self._tokens(prompt)
        self._read(tokens[:-1])
        written = b""
        for count, token in enumerate(self._llama.generate(tokens, temp=self._temperature), len(tokens)):
            self._generated += 1
            if token == self._llama.token_eos():
                break
            written += self._llama.detokenize([token], special=True)
            self.transcript = prompt + written.decode(errors="replace")
            if found := [written.index(stop.encode()) for stop in stops if stop.encode() in written]:
                written = written[: min(found)]
                break
            self._check(count + 1)
        return written.decode(errors="replace")

    def _reset(self, seconds: float) -> None:
        self._started = time.monotonic()
        self._deadline = self._started + seconds
        self._evaluated = self._cached = self._generated = self.replies = 0

    def _prompt(self, messages: Sequence[tuple[str, str]]) -> str:
        turns: list[list[str]] = []
        for role, text in messages:
            if turns and turns[-1][0] == role:
                turns[-1][1] += "\n" + text
            else:
                turns.append([role, text])
        form = self._format
        after = {"system": form.after_system, "user": form.after_user, "assistant": form.after_assistant}
        return form.before_system + "".join(text + after[role] for role, text in turns)

    def _tokens(self, text: str) -> list[int]:
        return self._llama.tokenize(text.encode(errors="replace"), add_bos=False, special=True)

    def _read(self, tokens: list[int]) -> None:
        """In chunks, so that a long observation cannot run far past the deadline."""
        known = Llama.longest_token_prefix(self._llama.input_ids[: self._llama.n_tokens].tolist(), tokens)
        self._cached += known
        self._llama.n_tokens = known  # `eval` drops whatever the cache holds past this.
        for start in range(known, len(tokens), _CHUNK):
            self._check(len(tokens) + 1)
            chunk = tokens[start : start + _CHUNK]
            self._llama.eval(chunk)
            self._evaluated += len(chunk)

    def _check(self, tokens: int) -> None:
        self.seconds_left()
        if tokens >= self._llama.n_ctx():
            raise OutOfBudget("The context is full.")
