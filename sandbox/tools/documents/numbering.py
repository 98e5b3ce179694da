"""The numbers of Word's lists and headings. A file stores only their rules, but people ask about "clause 4.2"."""

import re
from xml.etree.ElementTree import Element

from .parts import attribute

_ROMAN = {
    1000: "m",
    900: "cm",
    500: "d",
    400: "cd",
    100: "c",
    90: "xc",
    50: "l",
    40: "xl",
    10: "x",
    9: "ix",
    5: "v",
    4: "iv",
    1: "i",
}
_LARGEST_SPELLED = 3999


class Numbering:
    def __init__(self, root: Element) -> None:
        self._rules = {attribute(rule, "abstractNumId"): rule for rule in root.findall("abstractNum")}
        self._lists = {attribute(one, "numId"): one for one in root.findall("num")}
        # Lists that share a rule count on from each other, unless one overrides its start.
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next(self, list_id: str, depth: str) -> str:
        """The marker of the next item, such as "4.2" or "-". Empty for a paragraph that is in no list."""
        if (listing := self._lists.get(list_id)) is None:
            return ""
        rule_id, at = attribute(listing.find("abstractNumId"), "val"), int(depth or 0)
        defined = [*self._rules.get(rule_id, Element("")).findall("lvl"), *listing.findall("lvlOverride/lvl")]
        levels = {int(attribute(level, "ilvl", "0")): level for level in defined}

        def value(level: int, name: str, default: str = "") -> str:
            return attribute(levels[level].find(name), "val", default) if level in levels else default

        if value(at, "numFmt", "decimal" if at in levels else "bullet") == "bullet":
            return "-"
        counts = {level: count for level, count in self._counts.get(rule_id, {}).items() if level <= at}
        counts[at] = counts[at] + 1 if at in counts else int(value(at, "start", "1"))
        if (list_id, at) not in self._begun:
            self._begun.add((list_id, at))
            for override in listing.findall("lvlOverride"):
                if attribute(override, "ilvl") == str(at):
                    counts[at] = int(attribute(override.find("startOverride"), "val", str(counts[at])))
        self._counts[rule_id] = counts

        def spelled(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            return spell(counts.setdefault(level, int(value(level, "start", "1"))), value(level, "numFmt"))

        return re.sub(r"%([1-9])", spelled, value(at, "lvlText"))


def spell(number: int, style: str) -> str:
    """In one of Word's styles of number. Those of other scripts come out as digits."""
    if not 0 < number <= _LARGEST_SPELLED or not style.endswith(("Letter", "Roman")):
        return {"none": "", "decimalZero": f"{number:02}"}.get(style, str(number))
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        text = ""
        for worth, letters in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
