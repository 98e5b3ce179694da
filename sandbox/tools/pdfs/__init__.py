"""Making and changing PDFs. Each function saves its result, and says what it could not carry over."""

from .forms import FormField, fields, fill
from .images import to_pictures
from .pages import extract, merge, remove_pages, rotate, split
from .typesetting import create

__all__ = [
    "FormField",
    "create",
    "extract",
    "fields",
    "fill",
    "merge",
    "remove_pages",
    "rotate",
    "split",
    "to_pictures",
]
