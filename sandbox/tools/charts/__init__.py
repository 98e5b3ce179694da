"""Charts of a table's columns, as PNG or SVG."""

from .drawing import chart

__all__ = ["chart"]
