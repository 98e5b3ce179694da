"""Changing a text file while the rest of it stays byte for byte."""

import difflib
import re
from collections import Counter
from dataclasses import dataclass

from offline_agent.decoding import Decoded, NotTextError, decode

_NEWLINE = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n|\r|\n|\Z)")
_PLACEHOLDER = re.compile(
    r"^\s*(?:#|//|/\*|<!--|--|;|\[|\(|\.\.\.|…)[\s.…(\[]*"
    r"(?:(?:the )?rest of|(?:existing|remaining|previous|original|other) (?:code|content|lines|functions|methods)"
    r"|same as (?:before|above)|(?:\w+ ){0,3}(?:remains? )?unchanged\W*$)",
    re.IGNORECASE,
)
_LONG_FILE = 20


class RefusedError(Exception):
    """The change was not made. The message tells the model what to do instead."""


@dataclass(frozen=True)
class TextFile:
    saved: Decoded

    @classmethod
    def decode(cls, data: bytes, encoding: str | None = None) -> "TextFile":
        try:
            return cls(decode(data, encoding))
        except NotTextError as error:
            raise RefusedError("It is not a text file. Use python.") from error

    @property
    def raw(self) -> str:
        return self.saved.text

    @property
    def text(self) -> str:
        """With every line end as a plain newline."""
        return re.sub(_NEWLINE, "\n", self.raw)

    def replaced(self, old: str, new: str) -> bytes:
        pattern = _NEWLINE.join(map(re.escape, re.split(_NEWLINE, old)))
        matches = list(re.finditer(pattern, self.raw))
        if len(matches) > 1:
            matches = list(re.finditer(rf"(?<![^\r\n]){pattern}(?![^\r\n])", self.raw)) or matches
        if not matches:
            raise RefusedError("The old text is not in the file.")
        if len(matches) > 1:
            raise RefusedError(f"The old text is in the file {len(matches)} times. Give more of it.")
        start, end = matches[0].span()
        return self._encode(self.raw[:start] + re.sub(_NEWLINE, self._newline(), new) + self.raw[end:])

    def rewritten(self, content: str) -> bytes:
        """New content in this file's encoding, where the lines that stay keep their own line ends."""
        before, after = _LINE.findall(self.raw), _LINE.findall(content)
        old, new = [line for line, _ in before], [line for line, _ in after]
        if any(_PLACEHOLDER.match(line) for line in set(new) - set(old)):
            raise RefusedError("A placeholder stands for part of the file. Write all of it, or use edit_file.")
        if len(old) >= _LONG_FILE and len(new) < len(old) / 2 and len(content) < len(self.raw) / 2:
            raise RefusedError(f"That would cut the file from {len(old)} lines to {len(new)}. Use edit_file.")
        if "\r" in content:
            return self._encode(content)
        newline = self._newline()
        ends = [newline if end else "" for _, end in after]
        for i, j, size in difflib.SequenceMatcher(None, old, new).get_matching_blocks():
            for offset in range(size):
                if before[i + offset][1] and ends[j + offset]:
                    ends[j + offset] = before[i + offset][1]
        if before and after and not before[-1][1] and set(old) & set(new) and new[-1]:
            ends[-1] = ""
        return self._encode("".join(line + end for line, end in zip(new, ends, strict=True)))

    def _newline(self) -> str:
        counts: Counter[str] = Counter(re.findall(_NEWLINE, self.raw))
        return counts.most_common(1)[0][0] if counts else "\n"

    def _encode(self, raw: str) -> bytes:
        try:
            return self.saved.encode(raw)
        except UnicodeEncodeError as error:
            lacking = error.object[error.start]
            raise RefusedError(f"The file is in {self.saved.encoding}, which has no {lacking!a}.") from error
