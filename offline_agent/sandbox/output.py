"""A stream of any length, kept in bounded memory."""

import codecs

from offline_agent.units import format_size

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class BoundedOutput:
    """Keeps the head and the tail of what it is given, and counts the rest."""

    def __init__(self, limit: int) -> None:
        self.size = 0
        self._head_limit = limit // 2
        self._tail_limit = limit - self._head_limit
        self._head = bytearray()
        self._tail = bytearray()

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room = self._head_limit - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[: max(0, len(self._tail) - self._tail_limit)]

    def text(self) -> str:
        left_out = self.size - len(self._head) - len(self._tail)
        if not left_out:
            return (self._head + self._tail).decode(errors="replace")
        # Either cut may fall inside a character, whose remains are dropped.
        head = codecs.getincrementaldecoder("utf-8")("replace").decode(self._head)
        tail = (self._tail[:3].lstrip(_CONTINUATION_BYTES) + self._tail[3:]).decode(errors="replace")
        return f"{head}\n[... {format_size(left_out)} left out ...]\n{tail}"
