"""A grammar held against text that comes from elsewhere, a byte at a time, so that it needs no model's vocabulary."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

_MOST_CHARACTERS = 400


class _Bytes:
    eos_token_id, bos_token_id, special_token_ids = 256, None, (256,)
    tokens = (*(bytes([byte]) for byte in range(256)), b"<eos>")

    def __call__(self, text: str | bytes) -> list[int]:
        return list(text if isinstance(text, bytes) else text.encode())


@cache
def _tokenizer() -> LLTokenizer:
    return LLTokenizer(TokenizerWrapper(_Bytes()))


class Referee:
    """It only ever takes whole characters."""

    def __init__(self, grammar: str) -> None:
        self.text = ""
        self._matcher = LLMatcher(_tokenizer(), grammar, log_level=0)
        self._require_sound()

    @property
    def is_complete(self) -> bool:
        return self._matcher.is_accepting()

    def forced(self) -> str:
        return self._matcher.compute_ff_bytes().decode(errors="ignore")

    def allowed_part(self, text: str) -> str:
        data = text.encode(errors="replace")
        return data[: self._matcher.validate_tokens(list(data))].decode(errors="ignore")

    def allows(self, text: str) -> bool:
        return bool(text) and self.allowed_part(text) == text

    def take(self, text: str) -> None:
        self._matcher.consume_tokens(list(text.encode()))
        self._require_sound()
        self.text += text

    def next_characters(self) -> list[str]:
        return list(islice(self._characters(b""), _MOST_CHARACTERS))

    def _characters(self, start: bytes) -> Iterator[str]:
        for byte in range(0x80, 0xC0) if start else (*range(1, 0x80), *range(0xC2, 0xF5)):
            data = start + bytes([byte])
            if self._matcher.validate_tokens(list(data)) == len(data):
                if character := data.decode(errors="ignore"):
                    yield character
                elif len(data) < 4:
                    yield from self._characters(data)

    def _require_sound(self) -> None:
        if self._matcher.is_error():
            raise RuntimeError(f"The grammar failed: {self._matcher.get_error()}")
