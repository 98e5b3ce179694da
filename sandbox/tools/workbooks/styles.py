"""Cell styles. A cell names its style by number, so styles are only ever added to."""

from copy import deepcopy

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_REVERSE, is_date_format

from .package import Element, add, make

_FIRST_CUSTOM_FORMAT = 164
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}


class Styles:
    def __init__(self, root: Element) -> None:
        self._root, self._list = root, root.find("{*}cellXfs")
        self._codes: dict[int, str] = {}
        self._derived: dict[tuple[int, str, str], int] = {}

    def code(self, style: int) -> str:
        """The number format, such as `0.00`."""
        if style not in self._codes:
            number = int(self._list[style].get("numFmtId", 0)) if style < len(self._list) else 0
            built_in = "yyyy-mm-dd" if number in _EAST_ASIAN_DATES else BUILTIN_FORMATS.get(number, "General")
            self._codes[style] = self._custom().get(number, built_in)
        return self._codes[style]

    def is_date(self, style: int) -> bool:
        return self.code(style) != "General" and bool(is_date_format(self.code(style)))

    def is_locked(self, style: int) -> bool:
        return all(lock.get("locked") not in ("0", "false") for lock in self._list[style].iter("{*}protection"))

    def with_code(self, style: int, code: str) -> int:
        return style if self.code(style) == code else self._derive(style, "NumberFormat", code)

    def with_bold(self, style: int, bold: bool = True) -> int:
        return self._derive(style, "Font", str(int(bold)))

    def with_fill(self, style: int, rgb: str) -> int:
        return self._derive(style, "Fill", rgb)

    def _derive(self, style: int, aspect: str, setting: str) -> int:
        if (style, aspect, setting) not in self._derived:
            new = deepcopy(self._list[style])
            if aspect == "NumberFormat":
                new.set("numFmtId", str(self._format_number(setting)))
            elif aspect == "Font":
                fonts = self._root.find("{*}fonts")
                font = deepcopy(fonts[int(new.get("fontId", 0))])
                font[:] = [make(font, "b")] * int(setting) + [part for part in font if part is not font.find("{*}b")]
                new.set("fontId", str(_listed(fonts, font)))
            else:
                fill = make(new, "fill")
                add(add(fill, "patternFill", patternType="solid"), "fgColor", rgb=f"FF{setting}")
                new.set("fillId", str(_listed(self._root.find("{*}fills"), fill)))
            new.set(f"apply{aspect}", "1")
            self._derived[style, aspect, setting] = _listed(self._list, new)
        return self._derived[style, aspect, setting]

    def _custom(self) -> dict[int, str]:
        formats = self._root.iterfind("{*}numFmts/{*}numFmt")
        return {int(entry.get("numFmtId")): entry.get("formatCode") for entry in formats}

    def _format_number(self, code: str) -> int:
        custom = self._custom()
        known = BUILTIN_FORMATS_REVERSE | {text: number for number, text in custom.items()}
        if code in known:
            return int(known[code])
        if self._root.find("{*}numFmts") is None:
            self._root.insert(0, make(self._root, "numFmts"))
        number = max([_FIRST_CUSTOM_FORMAT - 1, *(int(n) for n in self._root.xpath("//@numFmtId"))]) + 1
        _listed(self._root.find("{*}numFmts"), make(self._root, "numFmt", numFmtId=str(number), formatCode=code))
        return number


def _listed(entries: Element, new: Element) -> int:
    """The entry's index, once it is in the list."""
    entries.append(new)
    spelled = [etree.tostring(entry, method="c14n", exclusive=True) for entry in entries]
    if (index := spelled.index(spelled[-1])) < len(entries) - 1:
        entries.remove(new)
    entries.set("count", str(len(entries)))
    return index
