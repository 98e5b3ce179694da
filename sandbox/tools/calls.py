"""Calling a function of the user's with examples, to see which of them it misses."""

import contextlib
import io
import json
import math
import os
import runpy
import sys
from collections.abc import Sequence

# Any other error may be the right reply to an example, or come from a file that the example made up.
_CRASHES = (TypeError, NameError, AttributeError, IndexError, RecursionError)


def misses(path: str, name: str, examples: Sequence[tuple[str, object]]) -> None:
    """Print, as JSON, what each call gave that did not give its result."""
    sys.path[:0] = [os.getcwd(), os.path.abspath(os.path.dirname(path))]
    gave = {}
    with contextlib.redirect_stdout(io.StringIO()):
        function = runpy.run_path(path)[name]
        for call, wanted in examples:
            try:
                found = eval(call, {name: function})
            except _CRASHES as error:
                gave[call] = f"{type(error).__name__}: {error}"
            except Exception:
                continue
            else:
                if not _is_same(found, wanted):
                    gave[call] = repr(found)[:200]
    print(json.dumps(gave))


def _is_same(found: object, wanted: object) -> bool:
    if isinstance(found, float) and isinstance(wanted, int | float):
        return math.isclose(found, wanted, abs_tol=0.01)
    return found == wanted
