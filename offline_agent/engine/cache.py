"""The model's cache as a few sequences that share their beginnings, so that no token is evaluated twice.

A retry, a rollback or another sub-task forks from whichever sequence it has most in common with, and leaves that one
whole. The sequence unused for longest makes room. A model that cannot rewind has one, which only grows or starts over.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from offline_agent.engine.native import MAX_ROWS, Llama, Logits, Piece
from offline_agent.engine.prefixes import Prefixes
from offline_agent.engine.worker import Tick

_WORTH_KEEPING, _WORTH_DROPPING = 12, 512  # tokens of a fixed prefix


@dataclass(frozen=True)
class Ask:
    """For the logits after each of the last `rows` tokens."""

    tokens: list[int]
    rows: int = 1


def common(one: list[int], other: list[int]) -> int:
    """The length of the beginning that they share."""
    return bisect_left(range(1, min(len(one), len(other)) + 1), True, key=lambda end: one[:end] != other[:end])


class Cache:
    def __init__(self, llama: Llama, prefixes: Prefixes | None = None, shared: Prefixes | None = None) -> None:
        """`shared` lies beside the models, so that what `setup` has evaluated serves every home and every user."""
        self._llama, self._prefixes, self._shared = llama, prefixes, shared
        self._held: dict[int, list[int]] = {sequence: [] for sequence in range(llama.sequences)}  # the latest last
        self._on_disk: deque[list[int]] = deque(maxlen=llama.sequences)

    def known(self, tokens: list[int]) -> int:
        """How many of these need no evaluating."""
        return max(self._usable(sequence, tokens) for sequence in self._held)

    def clear(self, keeping: list[int]) -> None:
        for sequence in self._held:
            self._cut(sequence, self._usable(sequence, keeping))

    def make_way(self, prompt: list[int]) -> None:
        """Without flash attention, each token pays for all that the cache holds, whether it attends to it or not.

        So what this prompt does not need is dropped, if most of it is a long prefix that the disk can give back.
        """
        if self._llama.fit.flash_attention:
            return
        saved = lost = 0
        for held in self._held.values():
            needed = common(held, prompt)
            safe = max([needed, *(common(held, prefix) for prefix in self._on_disk)])
            saved, lost = max(saved, safe - needed), max(lost, len(held) - safe)
        if saved >= max(_WORTH_DROPPING, 2 * lost):
            self.clear(prompt)

    def restore(self, prefix: list[int], prompt: list[int]) -> None:
        """Take a fixed prefix from the disk, if it is there and the prompt needs it."""
        files = (store.find(prefix) for store in (self._shared, self._prefixes) if store)
        if self._lacks(prefix, prompt) and (file := next(filter(None, files), None)):
            sequence = self._spare(busy=())
            while not self._llama.restore(sequence, file):
                if not self._make_room(needed=()):
                    return
            self._held[sequence] += prefix
            self._on_disk.append(prefix)

    def keep(self, prefix: list[int], prompt: list[int], tick: Tick, *, shared: bool = False) -> None:
        """Evaluate a fixed prefix by itself, if the prompt needs it, and save it for later runs."""
        if self._lacks(prefix, prompt) and self._prefixes:
            sequence = self._claim(prefix, busy=())
            self._feed(sequence, prefix, tick, busy=(), leave=0)
            save = partial(self._llama.save, sequence)
            if (shared and self._shared and self._shared.write(prefix, save)) or self._prefixes.write(prefix, save):
                self._on_disk.append(prefix)

    def logits(self, asks: Sequence[Ask], tick: Tick) -> list[list[Logits]]:
        """In one batch, once any long stretch of new tokens is in. They are valid until the next call."""
        leave = self._llama.fit.batch if len(asks) == 1 else MAX_ROWS // len(asks)
        pieces: list[Piece] = []
        for ask in asks:
            busy = [piece.sequence for piece in pieces]
            sequence = self._claim(ask.tokens[: -ask.rows], busy)
            self._feed(sequence, ask.tokens[: -ask.rows], tick, busy, leave - 1)
            position = len(self._held[sequence])
            pieces.append(Piece(sequence, position, ask.tokens[position:], ask.rows))
        return self._evaluate(pieces, tick, busy=())

    def withdraw(self, count: int) -> None:
        """Take back the last tokens of the last ask: a guess that was wrong."""
        sequence = next(reversed(self._held))
        self._cut(sequence, len(self._held[sequence]) - count)

    def _lacks(self, prefix: list[int], prompt: list[int]) -> bool:
        return len(prefix) >= _WORTH_KEEPING and self.known(prompt) < len(prefix)

    def _usable(self, sequence: int, tokens: list[int]) -> int:
        shared = common(self._held[sequence], tokens)
        return shared if self._llama.rewinds or shared == len(self._held[sequence]) else 0

    def _claim(self, tokens: list[int], busy: Collection[int]) -> int:
        """A sequence that holds as many of these as any does, and nothing else."""

        def merit(sequence: int) -> tuple[int, bool]:
            shared = self._usable(sequence, tokens)
            return shared, shared == len(self._held[sequence]) and sequence not in busy

        sequence = source = max(self._held, key=merit)
        shared, extends = merit(source)
        if not extends:
            sequence = self._spare([*busy, source] if shared else busy)
            if shared:
                self._llama.share(source, sequence, shared)
                self._held[sequence] += tokens[:shared]
        self._held[sequence] = self._held.pop(sequence)
        return sequence

    def _spare(self, busy: Collection[int]) -> int:
        sequence = min((one for one in self._held if one not in busy), key=lambda one: bool(self._held[one]))
        self._cut(sequence, 0)
        self._held[sequence] = self._held.pop(sequence)
        return sequence

    def _feed(self, sequence: int, tokens: list[int], tick: Tick, busy: Collection[int], leave: int) -> None:
        while len(tokens) - (position := len(self._held[sequence])) > leave:
            batch = tokens[position : position + self._llama.fit.batch]
            self._evaluate([Piece(sequence, position, batch, rows=0)], tick, busy)
            tick()

    def _evaluate(self, pieces: Sequence[Piece], tick: Tick, busy: Collection[int]) -> list[list[Logits]]:
        needed = {*busy, *(piece.sequence for piece in pieces)}
        try:
            while (rows := self._llama.evaluate(pieces, tick)) is None:
                if not self._make_room(needed):
                    raise RuntimeError("The tokens do not fit in the context.")
            for piece in pieces:
                self._held[piece.sequence] += piece.tokens
        except BaseException:
            # It may have been stopped before, during or after the batch.
            for piece in pieces:
                self._cut(piece.sequence, piece.position if self._llama.rewinds else 0)
            raise
        return rows

    def _make_room(self, needed: Collection[int]) -> bool:
        idle = [sequence for sequence, held in self._held.items() if held and sequence not in needed]
        if idle:
            self._cut(idle[0], 0)
        return bool(idle)

    def _cut(self, sequence: int, length: int) -> None:
        self._llama.cut(sequence, length)
        del self._held[sequence][length:]
