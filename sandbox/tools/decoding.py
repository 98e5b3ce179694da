"""From bytes to text and back, for every tool in the sandbox. offline_agent/decoding.py does the same on the host."""

import codecs
import os
from dataclasses import dataclass

import chardet

# With rarer code pages on offer, short files are misread more often. --encoding names any other.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (*(f"cp{page}" for page in (*range(1250, 1258), 932, 949)), "gb18030", "big5")


@dataclass(frozen=True)
class Decoded:
    exact: str
    """The text without its byte order mark. A byte that the encoding lacks is a lone surrogate, and is written back."""
    encoding: str
    """The name to give to `open`."""
    big_endian: bool = False

    @property
    def text(self) -> str:
        """Safe to print: a byte that the encoding lacks is U+FFFD."""
        return printable(self.exact)

    @property
    def is_text(self) -> bool:
        """Some programs pad a text with NULs. Only a binary file has them all through."""
        start = self.exact[:4096].rstrip("\0")
        return sum(map(start.count, "\0\1\2\3\4\5\6")) <= 1 + len(start) // 100

    @property
    def note(self) -> str:
        """A sentence that names the encoding, unless that is UTF-8."""
        if self.encoding.startswith("utf-8"):
            return ""
        sure = self.encoding.startswith("utf") or os.environ.get("OFFLINE_AGENT_ENCODING")
        return f"The text is read as {self.encoding}{'' if sure else '; if its letters look wrong, give --encoding'}."

    def encode(self, text: str) -> bytes:
        """Other text, saved as this was. Raises UnicodeEncodeError for a character that the encoding lacks."""
        if self.big_endian:
            return f"\ufeff{text}".encode(f"{self.encoding}-be")
        return text.encode(self.encoding, "surrogateescape")


def decode(data: bytes) -> Decoded:
    """Never fails. The user's --encoding holds for each file that is not in Unicode, so new files still read right."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    encoding = found["encoding"] or "utf-8"
    if encoding not in _UNICODE:
        encoding = os.environ.get("OFFLINE_AGENT_ENCODING") or encoding
    encoding = "utf-8" if encoding == "ascii" else encoding
    wide = encoding.startswith(("utf-16", "utf-32"))
    exact = data.decode(encoding, "replace" if wide else "surrogateescape")
    return Decoded(exact, encoding, wide and data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)))


def printable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="surrogateescape").decode(errors="replace")
