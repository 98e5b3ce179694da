"""Messages as tokens."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Protocol

from offline_agent.engine.model import Message
from offline_agent.engine.template import chat_format

_REPLIES_KEPT = 512


class Tokens(Protocol):
    bos: int
    eos: int
    wants_bos: bool

    def tokenize(self, text: str, *, special: bool = False) -> list[int]: ...

    def control_text(self, token: int) -> str | None: ...


class PromptBuilder:
    def __init__(self, vocabulary: Tokens, chat_template: str, system_suffix: str) -> None:
        self._vocabulary = vocabulary
        bos = vocabulary.control_text(vocabulary.bos) or ""
        chat = chat_format(
            chat_template,
            bos=bos,
            eos=vocabulary.control_text(vocabulary.eos) or "",
            system_suffix=system_suffix,
        )
        self._start = bos + chat.before_system.removeprefix(bos) if vocabulary.wants_bos else chat.before_system
        self._after = {
            "system": chat.after_system,
            "user": chat.after_user,
            "assistant": chat.after_assistant,
        }
        self._markup = {text: self._split(text) for text in (self._start, *self._after.values())}
        self._replies: dict[str, list[int]] = {}

    def remember(self, reply: str, tokens: list[int]) -> None:
        """Keep a reply as it was generated: tokenized afresh it could differ, and miss the cache."""
        self._replies[reply] = tokens
        if len(self._replies) > _REPLIES_KEPT:
            del self._replies[next(iter(self._replies))]

    def text(self, messages: Sequence[Message]) -> str:
        return self._start + "".join(message.text + self._after[message.role] for message in messages)

    def tokens(self, messages: Sequence[Message]) -> list[int]:
        """Only the template's own text can make a control token."""
        tokens: list[int] = []
        for is_text, group in groupby(self._parts(messages), key=lambda part: isinstance(part, str)):
            parts = list(group)
            tokens += self._vocabulary.tokenize("".join(map(str, parts))) if is_text else map(int, parts)
        return tokens

    def _parts(self, messages: Sequence[Message]) -> Iterator[str | int]:
        yield from self._markup[self._start]
        for message in messages:
            if message.role == "assistant":
                yield from self._replies.get(message.text) or self._vocabulary.tokenize(message.text)
            else:
                yield message.text
            yield from self._markup[self._after[message.role]]

    def _split(self, markup: str) -> list[str | int]:
        tokens = self._vocabulary.tokenize(markup, special=True)
        controls = {text: token for token in tokens if (text := self._vocabulary.control_text(token))}
        if not controls:
            return [markup]
        pattern = "|".join(map(re.escape, sorted(controls, key=len, reverse=True)))
        return [controls.get(piece, piece) for piece in re.split(f"({pattern})", markup) if piece]
