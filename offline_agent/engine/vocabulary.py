"""A loaded model's tokens."""

import warnings
from typing import Any

import llama_cpp as api
from llguidance import LLTokenizer
from llguidance.llamacpp import lltokenizer_from_vocab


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

    def for_grammars(self) -> LLTokenizer:
        # llguidance calls a deprecated name once for each token.
        with warnings.catch_warnings(action="ignore"):
            return lltokenizer_from_vocab(self._vocab)
