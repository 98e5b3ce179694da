"""Small pieces of wording."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Sequence[str], limit: int = 3) -> str:
    """As in "a, b and c", or "a, b, c and 4 more"."""
    *first, last = [*items[:limit], f"{len(items) - limit:,} more"] if len(items) > limit else items
    return f"{', '.join(first)} and {last}" if first else last


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(0, limit - 3)] + "..."[:limit]
