"""The text and tables of Word, PDF, PowerPoint, OpenDocument, HTML, mail and scans. Runs inside the sandbox."""

from .content import Document, DocumentError, Page
from .reader import PICTURE_SUFFIXES, SUFFIXES, read, tables

__all__ = ["PICTURE_SUFFIXES", "SUFFIXES", "Document", "DocumentError", "Page", "read", "tables"]
