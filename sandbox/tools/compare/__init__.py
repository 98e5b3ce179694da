"""What changed inside a file, whether it still opens, and what it lost. Runs inside the sandbox.

The host's side, with the fields of a finding, is offline_agent/review.
"""

import json
import logging
import sys
import warnings
from importlib import import_module

from .findings import Damaged, Finding, FormatReader, Unreadable


def main() -> None:
    """For each file, stdin has a line of JSON and then the old and new bytes. Each gets a line on stdout.

    A line is printed as soon as it is known, so that one file that meets a cap does not take the others with it.
    """
    warnings.simplefilter("ignore")
    logging.disable()
    stream = sys.stdin.buffer
    while line := stream.readline():
        reader, ending, old_size, new_size = json.loads(line)
        old, new = None if old_size is None else stream.read(old_size), stream.read(new_size)
        try:
            finding = examine(reader, ending, old, new)
        except Unreadable as why:
            finding = {"unchecked": str(why)}
        except Exception as error:  # such as a library that the user's own image lacks
            finding = {"unchecked": f"comparing it failed with {type(error).__name__}: {error}"[:200]}
        print(json.dumps(finding), flush=True)


def examine(reader: str, ending: str, old: bytes | None, new: bytes) -> Finding:
    """`reader` is a module of this package. Each is imported only when it is needed, as some take a while."""
    form: FormatReader = import_module(f"{__name__}.{reader}")
    try:
        after = form.read(new, ending)
    except Damaged as damage:
        # A file that is no worse than it was, such as JSON with comments, is not held against the change.
        return {"damage": str(damage)} if old is None or _was_better(form, ending, old, new) else {}
    try:
        before = None if old is None else form.read(old, ending)
    except Damaged:
        return {"notes": ["did not open before the change"]}
    return form.compare(before, after)


def _was_better(form: FormatReader, ending: str, old: bytes, new: bytes) -> bool:
    """Office opens some files that fail our checks, so a binary file that has lost its first bytes counts too."""
    try:
        form.read(old, ending)
    except Damaged:
        return b"\0" in old and old[:2] != new[:2]
    return True
