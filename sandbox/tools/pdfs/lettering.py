"""Which font draws each character of a new PDF."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, partial
from html import escape
from itertools import groupby
from typing import Any

from reportlab.lib.colors import Color
from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from writing.blocks import StyledText
from writing.files import WritingError
from writing.fonts import font_file, is_right_to_left

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
ALIGNS = {"left": TA_LEFT, "center": TA_CENTER, "right": TA_RIGHT}
GREY = Color(0.65, 0.65, 0.65)
# Every PDF viewer has these three, so they need not be shipped. Each covers the characters of a national code page.
_EAST_ASIAN = {"HeiseiKakuGo-W5": "cp932", "STSong-Light": "gbk", "HYGothic-Medium": "cp949"}
_UNSEEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060\ufe00-\ufe0f\ufeff]")


@cache
def _font(name: str) -> Any:
    pdfmetrics.registerFont(font := UnicodeCIDFont(name) if name in _EAST_ASIAN else TTFont(name, font_file(name)))
    pdfmetrics.registerFontFamily(name)
    return font


def style(size: float, **options: Any) -> Any:
    return ParagraphStyle("", **{"fontName": REGULAR, "fontSize": size, "leading": size * 1.35} | options)


class Lettering:
    def __init__(self, text: str, otherwise: str = "make a .docx file instead") -> None:
        """`text` is all that the PDF will say. A character that cannot be drawn is refused, not left as a box."""
        _font(BOLD)
        characters = sorted(set(_drawn(text)) - {"\n"})
        lacking = [each for each in characters if ord(each) not in _font(REGULAR).face.charToGlyph]
        # The font that has most of them comes first, so that Japanese and Chinese each get their own shapes.
        fonts = sorted(_EAST_ASIAN, key=lambda name: -sum(_has(name, each) for each in lacking))
        self._others = {each: next((name for name in fonts if _has(name, each)), None) for each in lacking}
        if refused := [each for each in characters if is_right_to_left(each) or not self._others.get(each, REGULAR)]:
            raise WritingError(f"The characters {''.join(refused[:8])!r} cannot be set in a PDF here: {otherwise}.")

    def markup(self, spans: Sequence[StyledText], *, bold: bool = False) -> str:
        """As ReportLab's paragraphs take it."""
        pieces = []
        for span in spans:
            variant = "Bold" * (bold or span.bold) + "Oblique" * span.italic
            own = REGULAR + "Mono" * span.code + f"-{variant}" * bool(variant)
            for name, characters in groupby(_drawn(span.text), partial(self._font_for, wanted=own)):
                # ReportLab joins spaces, as a browser would.
                text = re.sub(r"(?<=[ \n]) |^ (?= )", "&nbsp;", escape("".join(characters), quote=False))
                text = text.replace("\n", "<br/>")
                text = text if name == REGULAR else f'<font name="{_font(name).fontName}">{text}</font>'
                text = f"<strike>{text}</strike>" if span.struck else text
                pieces.append(_linked(text, span.link) if span.link else text)
        return "".join(pieces)

    def _font_for(self, character: str, wanted: str) -> str:
        if wanted != REGULAR and (character == "\n" or ord(character) in _font(wanted).face.charToGlyph):
            return wanted
        return self._others.get(character) or REGULAR


def _drawn(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text)).expandtabs(4)


def _has(font: str, character: str) -> bool:
    return bool(character.encode(_EAST_ASIAN[font], "ignore")) and unicodedata.east_asian_width(character) in "WFHA"


def _linked(text: str, address: str) -> str:
    """A link to another file, or to a heading, has nowhere to lead from a PDF."""
    outward = re.match(r"(https?|ftp|mailto|tel):", address, re.IGNORECASE)
    return f'<a href="{escape(address)}" color="#0563C1"><u>{text}</u></a>' if outward else text
