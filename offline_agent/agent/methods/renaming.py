"""Finding the rule behind a few pairs of old and new file names."""

import difflib
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)
_BEFORE_EXTENSION = r"(?=\.[^.]+$)"
_IN_STEM = r"(?=.*\.[^.]+$)"
# Of the names that the model gave, a rule may leave this share unexplained. They are taken for its slips.
_SLIPS = 0.25

Edit = tuple[str, str]  # a pattern, and a format for what it matches: {0} is its first group, as text or as a number


@dataclass(frozen=True)
class Rule:
    case: str  # a method of str, or nothing
    edits: tuple[Edit, ...]
    only: str  # a pattern, in any case, for the names that it is for

    def new_name(self, name: str) -> str:
        """The sandbox's `rename_by` does the same."""
        if not re.search(self.only, name, re.IGNORECASE):
            return name
        name = getattr(name, self.case)() if self.case else name
        for pattern, form in self.edits:
            name = re.sub(pattern, lambda found, form=form: form.format(*found.groups()), name)  # type: ignore[misc]
        return name


def rule_for(names: Mapping[str, str], given: Mapping[str, str]) -> Rule | None:
    """The rule that explains most of `names`, and all that are `given` by the user. Of equals, the simplest."""
    pairs = [(old, new) for old, new in {**given, **names}.items() if old != new]
    types = "|".join(sorted({re.escape(posixpath.splitext(old)[1].lower()) for old, _ in pairs}))
    starts = {_TOKEN.findall(old.lower())[0] for old, _ in pairs}
    selections = ["", f"(?:{types})$", *(f"^{re.escape(start)}" for start in starts if len(starts) == 1)]
    rules = [
        Rule(case, edits, only)
        for case in ("", "lower", "upper")
        for old, new in pairs
        for edits in _edits(getattr(old, case)() if case else old, new)
        for only in selections
    ]

    def misses(rule: Rule) -> int:
        return sum(rule.new_name(old) != new for old, new in names.items())

    # A file that the model left alone is no slip, unless the user's own example shows more than the model's names.
    certain = given or {old: new for old, new in names.items() if old == new}
    fitting = (rule for rule in rules if all(rule.new_name(old) == new for old, new in certain.items()))
    best = min(fitting, key=lambda rule: (misses(rule), _letters(rule)), default=None)
    return best if best and misses(best) <= (2 if given else 1) * _SLIPS * len(names) else None


def _letters(rule: Rule) -> int:
    """A rule that spells out a name fits only that one."""
    return sum(len(re.findall(r"(?<![\\?])[^\W\d_]", pattern + form)) for pattern, form in rule.edits)


def _edits(old: str, new: str) -> Iterator[tuple[Edit, ...]]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if before == after:
        yield ()
        return
    start = len(posixpath.commonprefix([before, after]))
    end = len(posixpath.commonprefix([before[start:][::-1], after[start:][::-1]]))
    head, tail = "".join(before[:start]), "".join(before[len(before) - end :])
    gone, come = before[start : len(before) - end], after[start : len(after) - end]
    if edit := _with_numbers(gone, come):
        pattern, form = edit
        if not head:
            yield ((f"^{pattern}", form),)
        if re.fullmatch(r"\.[^.]+", tail) and not gone:
            yield ((_BEFORE_EXTENSION, form),)
        if not tail:
            yield ((f"(?<=\\.)(?i:{pattern})$" if head.endswith(".") else f"{pattern}$", form),)
        if gone and tail:
            yield ((pattern + _IN_STEM, form),)
        if gone and head:
            yield ((f"(?<={re.escape(before[start - 1])}){pattern}", form),)
    changes = difflib.SequenceMatcher(None, before, after, False).get_opcodes()
    spans = [(slice(*change[1:3]), slice(*change[3:])) for change in changes if change[0] != "equal"]
    swaps = {"".join(before[piece]): "".join(after[other]) for piece, other in spans}
    if "" not in swaps:
        yield tuple((re.escape(piece), _literal(other)) for piece, other in swaps.items())


def _with_numbers(gone: list[str], come: list[str]) -> Edit | None:
    """Numbers that reappear, in another order or padded, are taken from each name. None if two cannot be told apart."""
    numbers = [token for token in gone if token.isdecimal()]
    values = [int(number) for number in numbers]
    if len(set(values)) < len(values):
        return None
    pattern = "".join(r"(\d+)" if token.isdecimal() else re.escape(token) for token in gone)
    if len(numbers) > 1:  # a date that is already the other way round must not match
        pattern = "".join(rf"(\d{{{len(t)}}})" if t.isdecimal() else re.escape(t) for t in gone)
    if numbers:
        pattern = r"(?<!\d)" * gone[0].isdecimal() + pattern + r"(?!\d)" * gone[-1].isdecimal()
    kept = {token: values.index(int(token)) for token in come if token.isdecimal() and int(token) in values}
    return pattern, "".join(f"{{{kept[t]}:0>{len(t)}}}" if t in kept else _literal(t) for t in come)


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
