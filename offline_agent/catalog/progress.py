"""How a pull reports what it is doing."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's description, its bytes done, and its bytes in all (0 when unknown)."""


def silent(stage: str, done: int, total: int) -> None:
    """A `Progress` that shows nothing."""
