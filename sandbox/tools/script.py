"""Runs the Python script on stdin, with this folder's modules importable, and keeps a traceback short."""

import os
import sys
import traceback
import warnings

_NAME = "script"


def run(source: str, values: dict[str, object]) -> int:
    sys.path.append(os.getcwd())  # last, so that a csv.py of the user's does not break pandas
    sys.argv = [_NAME]
    warnings.simplefilter("ignore")
    try:
        exec(compile(source, _NAME, "exec"), {"__name__": "__main__", **values})
    except Exception as error:
        # Frames inside libraries cost the model seconds to read, and tell it nothing.
        frames = traceback.extract_tb(error.__traceback__)
        for number in [frame.lineno for frame in frames if frame.filename == _NAME and frame.lineno][-1:]:
            print(f"line {number}: {source.splitlines()[number - 1].strip()}", file=sys.stderr)
        print("".join(traceback.format_exception_only(error)).rstrip(), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(run(sys.stdin.read(), {}))
