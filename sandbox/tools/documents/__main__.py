"""Reads documents for the memory: `python -m documents SECONDS [--ocr]`.

Stdin has, for each file, a line with its suffix and size, and then its bytes. Stdout gets a JSON line for each. Once
SECONDS have passed no further file is begun, so that the caller can store what was read and show its progress.
"""

import json
import signal
import sys
import tempfile
import time
from pathlib import Path

from .content import DocumentError, Reading
from .reader import notes_on, pages_of

_SECONDS_A_PAGE = 60
_MOST_CHARACTERS = 5 << 20


def _reply(path: Path, ocr: bool) -> dict[str, object]:
    reading, pages, characters = Reading(ocr), [], 0
    try:
        # The signal ends the process, which also stops a parser that loops in native code.
        signal.alarm(_SECONDS_A_PAGE)
        for page in pages_of(path, reading):
            signal.alarm(_SECONDS_A_PAGE)
            pages.append((page.label, page.markdown))
            if (characters := characters + len(page.text)) > _MOST_CHARACTERS:
                return {"fault": f"has more than {_MOST_CHARACTERS >> 20} MiB of text: split it"}
    except DocumentError as error:
        return {"fault": str(error).removeprefix(f"{path} ").removesuffix(".")}
    return {"pages": pages, "notes": notes_on(reading, len(pages))}


def main(seconds: float, ocr: bool) -> None:
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as folder:
        while header := sys.stdin.buffer.readline():
            suffix, size = header.decode().split()
            path = Path(folder, f"document{suffix}")
            path.write_bytes(sys.stdin.buffer.read(int(size)))
            print(json.dumps(_reply(path, ocr)), flush=True)
            path.unlink()
            if time.monotonic() > deadline:
                return


if __name__ == "__main__":
    main(float(sys.argv[1]), "--ocr" in sys.argv)
