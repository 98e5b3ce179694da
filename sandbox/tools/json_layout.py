"""A JSON file that a script loads and dumps again keeps its indentation, line ends and spelling of letters."""

import atexit
import json
import re
from contextlib import suppress
from pathlib import Path

from decoding import Decoded, decode


def keep(*paths: str) -> None:
    """Call this before the files change."""
    for path in map(Path, paths):
        atexit.register(_restore, path.resolve(), decode(path.read_bytes()))


def _restore(path: Path, old: Decoded) -> None:
    with suppress(OSError, ValueError):  # the run's checks tell of a file that is gone or broken
        value = json.loads(decode(path.read_bytes()).exact)
        if json.dumps(value) == json.dumps(json.loads(old.exact)):
            return  # then another layout is all that the script was for
        indent = re.search(r"\n([ \t]+)", old.exact)
        tight = (",", ":") if '": ' not in old.exact and not indent else None
        text = json.dumps(value, indent=indent and indent[1], separators=tight, ensure_ascii="\\u" in old.exact)
        text += "\n" * old.exact.endswith("\n")
        path.write_bytes(old.encode(text.replace("\n", "\r\n") if "\r\n" in old.exact else text))
