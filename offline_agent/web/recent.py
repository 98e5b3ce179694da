"""Keeping the last few results of slow work, so that turning a page does not repeat it."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """One result is made at a time, so two tabs that ask together share the work."""

    def __init__(self, most: int) -> None:
        self._most, self._making = most, threading.Lock()
        self._kept: dict[Hashable, T] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if (found := self._kept.get(key)) is not None:
            return found
        with self._making:
            if key not in self._kept:
                self._kept = dict([*self._kept.items(), (key, make())][-self._most :])
            return self._kept[key]
