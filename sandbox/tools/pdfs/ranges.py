"""Pages, as people write them."""

import re
from collections.abc import Iterable

from writing.files import Pathlike, WritingError, counted, quoted

Pages = str | int | Iterable[str | int]
_PAGE = r"\d+|first|last|end"
_RANGE = re.compile(rf"(?P<start>{_PAGE})(?: ?(?:-|\u2013|\.\.|to|through) ?(?P<end>{_PAGE}|))?")


def page_indexes(pages: Pages, length: int, path: Pathlike) -> list[int]:
    """From "1-3, 7", "5-", "last", "last 2", "odd", "even" or "all": indexes from 0, once each, in the order given."""
    text = str(pages) if isinstance(pages, str | int) else ",".join(map(str, pages))
    items = re.split(r"[,;&]|\band\b", re.sub(r"\b(pages?|the)\b", " ", text.lower()))
    numbers = [number for item in items if item.strip() for number in _numbers(" ".join(item.split()), length, path)]
    if not numbers:
        raise WritingError(f"{quoted(text)} names no page of {path}, which has {length}: give pages as in '1-3, 7'.")
    return [number - 1 for number in dict.fromkeys(numbers)]


def _numbers(item: str, length: int, path: Pathlike) -> range:
    if item in ("all", "odd", "even"):
        return range(1 + (item == "even"), length + 1, 1 + (item != "all"))
    if few := re.fullmatch(r"(first|last) ([1-9]\d*)", item):
        start, end = (1, int(few[2])) if few[1] == "first" else (length - int(few[2]) + 1, length)
    elif found := _RANGE.fullmatch(item):
        named = {"first": 1, "last": length, "end": length, "": length}
        ends = found["start"], found["start"] if found["end"] is None else found["end"]
        start, end = (named[word] if word in named else int(word) for word in ends)
    else:
        raise WritingError(f"{quoted(item)} is not a page or a range: give pages as in '1-3, 7' or 'last'.")
    if not 1 <= min(start, end) <= max(start, end) <= length:
        raise WritingError(f"{path} has {counted(length, 'page')}, so not {quoted(item)}: choose from 1 to {length}.")
    return range(start, end + 1) if start <= end else range(start, end - 1, -1)


def spelled(indexes: list[int]) -> str:
    """As in "pages 1-3, 7"."""
    runs: list[list[int]] = []
    for index in indexes:
        if not runs or runs[-1][-1] != index:
            runs.append([])
        runs[-1].append(index + 1)
    ranges = (str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
    return f"page{'s' * (len(indexes) > 1)} {', '.join(ranges)}"
