"""The shape and the order in which the page gets every long list."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def page_of(items: Sequence[T], page: int, size: int, shown: Callable[[T], Any] = lambda one: one) -> dict[str, Any]:
    return {"items": [shown(one) for one in items[page * size : (page + 1) * size]], "total": len(items), "size": size}


def by_name(name: str) -> str:
    """A key that sorts as a file manager does: in any case, and with scan 2 before scan 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
