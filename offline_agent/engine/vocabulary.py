"""A loaded model's tokens."""

import ctypes
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, cast

import llama_cpp as api
from llguidance import LLTokenizer

_LONGEST_TOKEN = 1 << 14
_NEVER_TEXT = b"\xff"  # llguidance's mark for a token that no grammar's text can match
# The tokens that may stand almost anywhere in a JSON string, which llguidance then need not try one by one.
_IN_A_STRING = r'[^"\\\x00-\x1F\x7F]{1,30}'


class Vocabulary:
    def __init__(self, model: Any) -> None:
        self._vocab: Any = api.llama_model_get_vocab(model)
        self.size = int(api.llama_vocab_n_tokens(self._vocab))
        self.bos = int(api.llama_vocab_bos(self._vocab))
        self.eos = int(api.llama_vocab_eos(self._vocab))
        self.wants_bos = bool(api.llama_vocab_get_add_bos(self._vocab))

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        data = text.encode(errors="replace")
        buffer = (api.llama_token * (len(data) + 2))()
        count = api.llama_tokenize(self._vocab, data, len(data), buffer, len(buffer), False, special)
        return list(buffer[:count])

    def control_text(self, token: int) -> str | None:
        """How a template spells this token, if it is a control token."""
        if token < 0 or not api.llama_vocab_is_control(self._vocab, token):
            return None
        return str(api.llama_vocab_get_text(self._vocab, token).decode())

    @cached_property
    def texts(self) -> list[bytes]:
        """Of each token. `llguidance.llamacpp` takes twice the time to gather them, and every run waits for this."""
        return self._spelled(range(self.size), special=False)

    def _spelled(self, tokens: Iterable[int], *, special: bool) -> list[bytes]:
        vocab, buffer, spell = self._vocab, ctypes.create_string_buffer(_LONGEST_TOKEN), api.llama_token_to_piece
        return [cast(bytes, buffer[: spell(vocab, token, buffer, _LONGEST_TOKEN, 0, special)]) for token in tokens]

    def for_grammars(self, marks: Collection[str] = ()) -> LLTokenizer:
        """A reply can hold neither a control token nor one of the template's `marks`, though it may spell them out."""
        tokens = self.texts.copy()
        for token, text in enumerate(tokens):
            if not text or (text.startswith(b"<") and text.endswith(b">")):
                is_markup = api.llama_vocab_is_control(self._vocab, token) or text.decode(errors="ignore") in marks
                tokens[token] = _NEVER_TEXT * bool(is_markup) + self._spelled([token], special=True)[0]
        tokenize = ctypes.cast(api.llama_cpp._lib.llama_tokenize, ctypes.c_void_p).value
        made: LLTokenizer = LLTokenizer.from_llamacpp(  # type: ignore[attr-defined]
            tokens=tokens, vocab_ptr=self._vocab, tokenize_fptr=tokenize, eos_token=self.eos, slices=[_IN_A_STRING]
        )
        return made
