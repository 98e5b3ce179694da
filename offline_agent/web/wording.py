"""Failures in words for the page."""

import logging

from offline_agent.errors import UserError


def explained(error: BaseException) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'}: {error.strerror}. Put that right, and try again."
    return f"This is a fault in offline-agent ({type(error).__name__}: {error}). The terminal that runs it has more."


def log_if_ours(error: BaseException) -> None:
    if not isinstance(error, UserError):
        logging.getLogger(__name__).error("Something failed in the web app.", exc_info=error)
