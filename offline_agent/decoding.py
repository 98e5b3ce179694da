"""From bytes to text, for everything on the host. sandbox/tools/decoding.py does the same in the sandbox."""

import codecs
from dataclasses import dataclass

from offline_agent.errors import UserError

# The sandbox offers the same ones, so that both sides read a file alike.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (*(f"cp{page}" for page in (*range(1250, 1258), 932, 949)), "gb18030", "big5")


class NotTextError(ValueError):
    """The bytes are of a binary file, or are not valid in their encoding."""


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    """The name to give to `open`."""
    big_endian: bool = False

    def encode(self, text: str) -> bytes:
        """Other text, saved as this was. Raises UnicodeEncodeError for a character that the encoding lacks."""
        return f"\ufeff{text}".encode(f"{self.encoding}-be") if self.big_endian else text.encode(self.encoding)


def decode(data: bytes, given: str | None = None) -> Decoded:
    """`given` is the user's --encoding. It holds for a file that is not in Unicode."""
    import chardet  # It takes a while to import, and most commands read no text.

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    name = (found["encoding"] or "ascii").replace("ascii", "utf-8")
    encoding = given if given and name not in _UNICODE else name
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise NotTextError(f"it is not text in {encoding}") from error
    if "\0" in text:
        raise NotTextError("it is not text")
    marks = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
    return Decoded(text, encoding, encoding in ("utf-16", "utf-32") and data.startswith(marks))


def encoding_named(name: str) -> str:
    """Python's own name for an encoding that the user gave."""
    try:
        "a".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise UserError(f"There is no text encoding {name!r}: give one like cp1252, cp1251 or shift_jis.") from None
