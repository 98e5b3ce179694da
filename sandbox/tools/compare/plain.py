"""Text with a syntax: JSON, JSON Lines and SVG. The host shows its changes as lines."""

import json
from xml.etree import ElementTree

from decoding import Decoded, decode

from .findings import Damaged, Finding, opening


def text_of(data: bytes) -> Decoded:
    if not (decoded := decode(data)).is_text:
        raise Damaged("is not text")
    return decoded


def read(data: bytes, ending: str) -> bool:
    if ending == "svg":
        with opening("a picture"):
            ElementTree.fromstring(data)
        return True
    with opening("JSON"):
        text = text_of(data).text
        for value in [text] if ending == "json" else filter(str.strip, text.split("\n")):
            json.loads(value, parse_constant=_refuse)
    return True


def compare(before: bool | None, after: bool) -> Finding:
    return {}


def _refuse(word: str) -> None:
    """Python writes and reads NaN and Infinity, but other programs do not."""
    raise ValueError(f"{word} is not a JSON value")
