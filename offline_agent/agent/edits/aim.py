"""Signs that an edit has hit the wrong line. They come from which lines share words with the task."""

from collections import Counter
from collections.abc import Collection
from difflib import SequenceMatcher

from offline_agent.agent.paths import identifiers

_MOST_LINES = 2000


def missed_line(old: str, new: str, task: str) -> str:
    """An untouched line that has the word which was replaced, and more of the task than any changed line has."""
    spoken, (changed, kept) = _words(task), _changes(old, new)
    replaced = spoken.intersection(*(_words(before) - _words(after) for before, after in changed))
    if not (changed and replaced):
        return ""
    best = max(_weight(_words(before) & spoken) for before, _ in changed)
    return next((line for line in kept if replaced <= _words(line) and _weight(_words(line) & spoken) > best), "")


def closeness(old: str, new: str, task: str) -> int:
    """Higher for an edit that adds or removes more of the task's words, in fewer lines."""
    touched = ({*identifiers(old)} ^ {*identifiers(new)}) & {*identifiers(task)}
    old_lines, new_lines = Counter(old.split("\n")), Counter(new.split("\n"))
    lines = max((old_lines - new_lines).total(), (new_lines - old_lines).total())
    return 2 * len(touched) - lines


def _changes(old: str, new: str) -> tuple[list[tuple[str, str]], list[str]]:
    """The lines that were changed, before and after, and those that were not."""
    before, after = old.split("\n")[:_MOST_LINES], new.split("\n")[:_MOST_LINES]
    changed: list[tuple[str, str]] = []
    kept: list[str] = []
    for how, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        kept += before[start:end] * (how == "equal")
        changed += [*zip(before[start:end], after[new_start:new_end], strict=False)] * (how == "replace")
    return changed, kept


def _words(text: str) -> set[str]:
    return {*identifiers(text.replace("_", " "))}


def _weight(words: Collection[str]) -> int:
    """Short words such as `in` are everywhere."""
    return sum(len(word) for word in words if len(word) > 3)
