"""The shape in which the page gets every long list."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def page_of(items: Sequence[T], page: int, size: int, shown: Callable[[T], Any] = lambda one: one) -> dict[str, Any]:
    return {"items": [shown(one) for one in items[page * size : (page + 1) * size]], "total": len(items), "size": size}
