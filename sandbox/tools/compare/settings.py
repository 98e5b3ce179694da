"""What is set on a sheet beside its cells: what it hides, locks, freezes and filters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .findings import counted, some
from .grids import Matched, letters

# A sheet's own XML can be huge, so it is searched with no tree. In text, "<" is always escaped.
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col)\s(?=[^>]*\bhidden="(?:1|true)")([^>]*)>')
_NUMBER = re.compile(rb'\b(?:r|min|max)="(\d+)"')
_STATES = {
    "protected": re.compile(rb'sheetProtection\s[^>]*\bsheet="(?:1|true)"'),
    "frozen at its headings": re.compile(rb'pane\s[^>]*\bstate="frozen'),
    "fitted with a filter": re.compile(rb"autoFilter\s[^<>]*>"),
}


@dataclass(frozen=True)
class Settings:
    states: frozenset[str] = frozenset()
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, xml: bytes, *, hidden: bool) -> "Settings":
        states = [state for state, pattern in _STATES.items() if pattern.search(xml)]
        settings = cls(frozenset(states + ["hidden"] * hidden))
        for tag, attributes in _HIDDEN.findall(xml) if b"hidden" in xml else ():
            if ends := [int(number) for number in _NUMBER.findall(attributes)]:
                lines = settings.hidden_rows if tag == b"row" else settings.hidden_columns
                lines.update(range(min(ends) - 1, max(ends)))
        return settings


def changes(old: Settings, new: Settings, matched: Matched, sheet: str) -> Iterator[str]:
    yield from (f"the sheet {sheet} is now {state}" for state in sorted(new.states - old.states))
    yield from (f"the sheet {sheet} is no longer {state}" for state in sorted(old.states - new.states))
    for what, pairs, before, after in (
        ("rows", matched.rows, old.hidden_rows, new.hidden_rows),
        ("columns", matched.columns, old.hidden_columns, new.hidden_columns),
    ):
        for how, sides in (("hidden", (False, True)), ("shown again", (True, False))):
            if lines := [at for at, was in pairs.items() if (was in before, at in after) == sides]:
                names = [str(at + 1) if what == "rows" else letters(at) for at in lines]
                yield f"{counted(len(lines), what)} of the sheet {sheet} {how} ({some(names)})"
