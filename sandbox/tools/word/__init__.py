"""Making and changing Word files. Each function saves its result, and keeps whatever it did not touch."""

from .additions import append, append_file, create, insert_after
from .edits import remove_paragraph, replace
from .extending import add_row, add_to_list, lists, table_headings
from .letters import mail_merge, placeholders
from .rewriting import paragraphs, rewrite

__all__ = [
    "add_row",
    "add_to_list",
    "append",
    "append_file",
    "create",
    "insert_after",
    "lists",
    "mail_merge",
    "paragraphs",
    "placeholders",
    "remove_paragraph",
    "replace",
    "rewrite",
    "table_headings",
]
