"""Runs the Python script on stdin, with this folder's modules importable, and keeps a traceback short."""

import os
import re
import sys
import traceback
import warnings
from itertools import islice

_NAME = "script"


def run(source: str, values: dict[str, object]) -> int:
    sys.path.append(os.getcwd())  # last, so that a csv.py of the user's does not break pandas
    sys.argv = [_NAME]
    warnings.simplefilter("ignore")
    names = {"__name__": "__main__", **values}
    try:
        exec(compile(source, _NAME, "exec"), names)
    except Exception as error:
        # Frames inside libraries cost the model seconds to read, and tell it nothing.
        frames = traceback.extract_tb(error.__traceback__)
        for number in [frame.lineno for frame in frames if frame.filename == _NAME and frame.lineno][-1:]:
            line = source.splitlines()[number - 1].strip()
            print(f"line {number}: {line}{_clues(line, names, error)}", file=sys.stderr)
        print("".join(traceback.format_exception_only(error)).rstrip(), file=sys.stderr)
        return 1
    return 0


def _clues(line: str, names: dict[str, object], error: Exception) -> str:
    """What the line was working on. Without it, a model mends the script by writing it again."""
    used = {name: names[name] for name in re.findall(r"(?<![\w.'\"])[A-Za-z_]\w*", line) if name in names}
    clues = []
    for name, value in used.items():
        if isinstance(error, KeyError) and type(value).__name__ in ("DataFrame", "dict"):
            clues.append(f"{name} has {list(islice(value, 12))}")  # type: ignore[call-overload]
        elif isinstance(error, IndexError | ValueError) and isinstance(value, str | os.PathLike):
            clues.append(f"{name} is {str(value)[:60]!r}")
    return f"\n{', '.join(clues[:2])}" * bool(clues)


if __name__ == "__main__":
    sys.exit(run(sys.stdin.read(), {}))
