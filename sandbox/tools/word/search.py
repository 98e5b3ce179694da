"""Finding words as a person types them, in text that Word has prettified."""

import re
import unicodedata
from collections.abc import Sequence

from writing.files import WritingError, quoted

from .text import WordParagraph

_FANCY = {" ": "\xa0\u202f\u2009\u2007", "'": "\u2018\u2019\u201a", '"': "\u201c\u201d\u201e", "-": "\u2010\u2011"}
_PLAIN = {fancy: plain for plain, forms in _FANCY.items() for fancy in forms}
# Thai, Lao, Chinese and Japanese put no space between words, so there a match may start or end anywhere.
_LETTER = r"(?:[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[\u0300-\u036f])"
_NUMBER = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[.,]\d{3})+|\d+)(?:[.,]\d+)?(?![.,]?\d)")


def pattern_for(words: str) -> re.Pattern[str]:
    """Matches whole words only, at each end where `words` has a letter or digit."""
    spellings = dict.fromkeys([words, unicodedata.normalize("NFC", words), unicodedata.normalize("NFD", words)])
    # Soft hyphens and zero-width spaces cannot be seen, so nobody types them.
    body = "|".join("[\xad\u200b]*".join(map(_either_form, spelling)) for spelling in spellings)
    before = f"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, words[-1]) else ""
    return re.compile(f"{before}(?:{body}){after}")


def _either_form(character: str) -> str:
    return f"[{re.escape(character + _FANCY.get(character, '') + _PLAIN.get(character, ''))}]"


def spans_of(pattern: re.Pattern[str], text: str) -> list[tuple[int, int]]:
    """Where the pattern matches, apart from pieces of a number, such as the 500 of 1,500."""
    spans = [match.span() for match in pattern.finditer(text)]
    for number in _NUMBER.finditer(text) if spans else ():
        whole = number.start() + len(re.sub(r"[.,]0{1,2}$", "", number[0]))  # 500 is all of 500.00.
        spans = [(start, end) for start, end in spans if not (number.start() < start < number.end())]
        spans = [(start, end) for start, end in spans if not (number.start() < end < whole)]
    return spans


def find_paragraphs(paragraphs: Sequence[WordParagraph], text: str, name: str) -> list[WordParagraph]:
    """Those that say exactly this, or else the only one that contains it. Case and spacing do not matter."""
    if not (wanted := _folded(text)):
        raise WritingError("No words were given: quote some from the paragraph that is meant.")
    if exact := [paragraph for paragraph in paragraphs if _folded(paragraph.text) == wanted]:
        return exact
    pattern = pattern_for(wanted)
    partial = [paragraph for paragraph in paragraphs if pattern.search(_folded(paragraph.text))]
    if not partial:
        raise WritingError(f"No paragraph of {name} says {quoted(text)}: quote its words as they stand there.")
    if len(partial) > 1:
        raise WritingError(f"{len(partial)} paragraphs of {name} say {quoted(text)}: quote more of the one meant.")
    return partial


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(str.maketrans(_PLAIN)).casefold().split())
