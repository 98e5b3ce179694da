"""Changing a text file while the rest of it stays byte for byte."""

import codecs
import difflib
import re
from collections import Counter
from dataclasses import dataclass

# UTF-32 comes first, because its mark starts like that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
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
    mark: bytes
    encoding: str
    raw: str

    @classmethod
    def decode(cls, data: bytes) -> "TextFile":
        mark, marked = next(((mark, name) for mark, name in _MARKS if data.startswith(mark)), (b"", None))
        data = data.removeprefix(mark)
        # Latin-1 keeps every byte, so a file in any other one-byte encoding survives too.
        for encoding in [marked] if marked else _unmarked_encodings(data):
            try:
                raw = data.decode(encoding)
            except UnicodeDecodeError:
                continue
            if "\0" not in raw:
                return cls(mark, encoding, raw)
        raise RefusedError("It is not a text file. Use python.")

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
            return self.mark + raw.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise RefusedError(f"The file is in {self.encoding}, which has no {raw[error.start]!a}.") from error


def _unmarked_encodings(data: bytes) -> list[str]:
    sample = data[:4096]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 3 and not min(even, odd):
        return ["utf-16-le" if odd else "utf-16-be"]
    return ["utf-8", "cp1252", "latin-1"]
