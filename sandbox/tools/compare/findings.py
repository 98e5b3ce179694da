"""What the readers of all formats have in common."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from typing import Any, Protocol

Finding = dict[str, Any]
LOCKED = "it has a password"
MAX_LISTED = 20_000  # rows, paragraphs or members; the counts are always whole
MAX_PREVIEW = 1000  # of what is all new


class Damaged(Exception):  # noqa: N818
    """A file does not open. The message follows its name, as in "is not a PDF"."""


class Unreadable(Exception):  # noqa: N818
    """A file may well be sound, but nothing can be said about it. The message is why, as in LOCKED."""


class FormatReader(Protocol):
    def read(self, data: bytes, ending: str) -> Any:
        """Raises Damaged."""

    def compare(self, before: Any, after: Any) -> Finding:
        """`before` is None for a new file."""


@contextmanager
def opening(what: str) -> Iterator[None]:
    """Parsers raise all sorts of errors on bad bytes. Only those that say nothing about the file get through."""
    try:
        yield
    except (Damaged, Unreadable, ImportError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:120] or type(error).__name__
        raise Damaged(f"does not open as {what} ({reason})") from error


def loss(what: str, sentence: str, *, collateral: bool) -> Finding:
    """The sentence follows the file's name, as in "lost 2 rows"."""
    return {"what": what, "sentence": sentence, "collateral": collateral}


def counted(number: int, plural: str) -> str:
    singular = re.sub(r"(?<=x)es$|s$|s(?= or )", "", plural)
    return f"{number:,} {singular if number == 1 else plural}"


def some(names: Sequence[str], limit: int = 3) -> str:
    return ", ".join(names[:limit]) + f" and {len(names) - limit:,} more" * (len(names) > limit)


def replaced(what: str, before: Set[str], after: Set[str]) -> list[str]:
    """A note, where some went and others came. A count of them would not show that."""
    gone, new = (some([repr(text[:80]) for text in sorted(texts)]) for texts in (before - after, after - before))
    return [f"{what} changed: {gone} -> {new}"] if gone and new else []


def fewer(before: Mapping[str, int], after: Mapping[str, int]) -> dict[str, int]:
    """How many there are less of each thing."""
    return {what: number - after.get(what, 0) for what, number in before.items() if number > after.get(what, 0)}
