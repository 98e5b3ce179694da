"""From one format to another, where that can be done faithfully enough without an office suite."""

from .pairs import convert, targets_for

__all__ = ["convert", "targets_for"]
