"""Messages as tokens: those that the model's own template gives, except that no message can spell a special token."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Protocol

from offline_agent.engine.model import Message, turns_of
from offline_agent.engine.template import ChatTemplate

_REPLIES_KEPT, _TEXTS_KEPT = 512, 128
# Text after this character is tokenized as in the middle of a prompt. Some tokenizers put a space before the start.
JOINT = "\x02"
_MARK = re.compile(r"<[^\s<>]+>|\[/?[A-Z_]+\]")


class Tokens(Protocol):
    bos: int
    eos: int
    wants_bos: bool

    def tokenize(self, text: str, *, special: bool = False) -> list[int]: ...

    def control_text(self, token: int) -> str | None: ...


class PromptBuilder:
    def __init__(self, vocabulary: Tokens, chat_template: str, system_suffix: str) -> None:
        self._vocabulary = vocabulary
        self._bos, eos = (vocabulary.control_text(token) or "" for token in (vocabulary.bos, vocabulary.eos))
        self._template = ChatTemplate(chat_template, bos=self._bos, eos=eos, system_suffix=system_suffix)
        self._joint = len(vocabulary.tokenize(JOINT))
        # Tokens such as <think> are not control tokens, so llama.cpp finds them in any text.
        self.marks = {mark for mark in set(_MARK.findall(chat_template)) if len(self._following(mark)) == 1}
        self._replies: dict[str, list[int]] = {}
        # A prompt is counted several times before it is read, and most of it is the same examples.
        self._defused = lru_cache(_TEXTS_KEPT)(self._cut_up)

    def remember(self, reply: str, tokens: list[int]) -> None:
        """Keep a reply as it was generated: tokenized afresh it could differ, and miss the cache."""
        self._replies[reply] = tokens
        if len(self._replies) > _REPLIES_KEPT:
            del self._replies[next(iter(self._replies))]

    def text(self, messages: Sequence[Message]) -> str:
        return "".join(text for text, _ in self._parts(messages))

    def tokens(self, messages: Sequence[Message]) -> list[int]:
        """The text is tokenized whole, as a server would. It is cut only where a message spells a special token."""
        stretches: list[str | list[int]] = [""]
        for text, message in self._parts(messages):
            if message and message.role == "assistant" and not message.shared and message.text in self._replies:
                stretches += [self._replies[message.text], ""]
            else:
                first, *others = self._defused(text) if message else [text]
                stretches[-1:] = [f"{stretches[-1]}{first}", *others]
        tokens = self._vocabulary.tokenize(str(stretches[0]), special=True)
        for stretch in stretches[1:]:
            tokens += self._following(stretch) if isinstance(stretch, str) else stretch
        return tokens

    def _parts(self, messages: Sequence[Message]) -> Iterator[tuple[str, Message | None]]:
        messages = turns_of(messages)
        layout = self._template.layout(len(messages))
        if self._vocabulary.wants_bos and not str(layout[0]).startswith(self._bos):
            yield self._bos, None
        for part in layout:
            if isinstance(part, str):
                yield part, None
            else:
                yield part.filled(messages[part.position].text), messages[part.position]

    def _following(self, text: str) -> list[int]:
        return self._vocabulary.tokenize(JOINT + text, special=True)[self._joint :]

    def _cut_up(self, text: str) -> list[str]:
        """The text, cut after the first character of each special token that it spells."""
        vocabulary = self._vocabulary
        controls = set(vocabulary.tokenize(text, special=True)) - set(vocabulary.tokenize(text))
        spellings = {*self.marks, *filter(None, map(vocabulary.control_text, controls))}
        cuts = {found.start() + 1 for one in spellings if len(one) > 1 for found in re.finditer(re.escape(one), text)}
        if not cuts:
            return [text]
        edges = [0, *sorted(cuts), len(text)]
        return [piece for start, end in pairwise(edges) for piece in self._cut_up(text[start:end])]
