"""An edit of a text as separate changes, so that one of them can be taken back."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from offline_agent.agent.edits.lint import parsed
from offline_agent.agent.paths import identifiers

_MOST_LINES, _ALIKE = 2000, 0.6


@dataclass(frozen=True)
class Hunk:
    at: int  # among the new lines
    old: Sequence[str]
    new: Sequence[str]
    sections: Sequence[str] = ()  # the one that the task names and its own, where that is why it is suspect


def unspoken(old: str, new: str, task: str) -> list[Hunk]:
    """The changes that have no word of the task in them, where other changes do have one."""
    before, after = old.split("\n"), new.split("\n")
    if max(len(before), len(after)) > _MOST_LINES:
        return []
    spoken = {word for word in identifiers(task) if len(word) > 3 or not word.isalpha()}
    hunks = [piece for hunk in _hunks(before, after) for piece in _displacing(hunk, spoken)]
    words = [(hunk, {*identifiers(" ".join([*hunk.old, *hunk.new]))}) for hunk in hunks]
    if not any(own & spoken for _, own in words):
        return []
    moved = _bare(line for hunk, _ in words for line in hunk.old) & _bare(line for h, _ in words for line in h.new)
    strangers = [hunk for hunk, own in words if own and not own & spoken]
    found = [hunk for hunk in strangers if not _bare([*hunk.old, *hunk.new]) <= moved]
    return found + _in_other_sections([hunk for hunk, _ in words if hunk not in strangers], after, spoken)


def in_other_functions(old: str, new: str, task: str) -> list[Hunk]:
    """A function that the task names has changed, and so have these, which neither call it nor are called by it."""
    before, after = _functions(old), _functions(new)
    changed = {name: replace(own, old=before[name].new) for name, own in after.items() if name in before}
    changed = {name: hunk for name, hunk in changed.items() if hunk.old != hunk.new}
    named = {*changed} & {*identifiers(task)}
    uses = {name: {*identifiers(" ".join([*hunk.old, *hunk.new]))} for name, hunk in changed.items()}
    near = {name for name in changed for one in named if name in uses[one] or one in uses[name]}
    return [hunk for name, hunk in changed.items() if named and name not in near]


def without(new: str, hunks: Collection[Hunk]) -> str:
    lines = new.split("\n")
    for hunk in sorted(hunks, key=lambda hunk: (hunk.at, len(hunk.new)), reverse=True):
        lines[hunk.at : hunk.at + len(hunk.new)] = hunk.old
    return "\n".join(lines)


def _functions(source: str) -> dict[str, Hunk]:
    """Each as if it were added."""
    lines, nodes = source.split("\n"), getattr(parsed(source), "body", [])
    return {
        node.name.casefold(): Hunk(node.lineno - 1, [], lines[node.lineno - 1 : node.end_lineno])
        for node in nodes
        if isinstance(node, ast.FunctionDef)
    }


def _displacing(hunk: Hunk, spoken: set[str]) -> list[Hunk]:
    """Where a new setting stands in place of one that the task does not speak of, that one's loss is a change apart."""
    is_settings = hunk.old and hunk.new and all(map(_key, [*hunk.old, *hunk.new]))
    if (
        not is_settings
        or {*map(_key, hunk.old)} & {*map(_key, hunk.new)}
        or spoken & {*identifiers(" ".join(hunk.old))}
    ):
        return [hunk]
    return [replace(hunk, new=[]), replace(hunk, old=[])]


def _in_other_sections(hunks: Sequence[Hunk], lines: Sequence[str], spoken: Collection[str]) -> list[Hunk]:
    """The same setting was changed in a section that the task names, and also in these."""

    def is_named(heading: str) -> bool:
        return any(word.startswith(own) for own in identifiers(heading) for word in spoken)

    placed = [(h, _key(h.old[0]), _heading(lines, h.at)) for h in hunks if len(h.old) == len(h.new) == 1]
    meant = {key: heading for _, key, heading in placed if key and is_named(heading)}
    return [
        replace(hunk, sections=[" ".join(identifiers(one)) for one in (meant[key], heading)])
        for hunk, key, heading in placed
        if key in meant and heading and not is_named(heading)
    ]


def _heading(lines: Sequence[str], at: int) -> str:
    """The nearest line above that is in square brackets, or less indented."""
    depth = len(lines[at]) - len(lines[at].lstrip())
    above = (line for line in reversed(lines[:at]) if identifiers(line))
    return next((line.strip() for line in above if line.startswith("[") or line[:depth].strip()), "")


def _key(line: str) -> str:
    """Empty if the line is no setting."""
    name, sign, _ = line.replace("=", ":").partition(":")
    return name.strip() if sign and len(name.split()) == 1 else ""


def _bare(lines: Iterable[str]) -> set[str]:
    """An item of a list gains or loses its comma when the one after it comes or goes."""
    return {line.strip().removesuffix(",") for line in lines}


def _hunks(before: Sequence[str], after: Sequence[str]) -> Iterator[Hunk]:
    for how, start, end, at, stop in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if how != "equal":
            yield from _apart(at, before[start:end], after[at:stop])


def _apart(at: int, old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """A line that is changed is one thing, and the lines that come or go beside it are another."""
    pairs = list(zip(old, new, strict=False))
    alike = [
        _key(a) == _key(b) if _key(a) and _key(b) else SequenceMatcher(None, a, b).ratio() >= _ALIKE for a, b in pairs
    ]
    paired = [*alike, False].index(False)
    yield from (Hunk(at + one, [old[one]], [new[one]]) for one in range(paired))
    if old[paired:] or new[paired:]:
        yield Hunk(at + paired, old[paired:], new[paired:])
