"""A Python session inside the sandbox, because CodeAgent promises the model that its variables last.

It runs each `N.py` that appears in the read-only inbox, and answers in a file that the host takes away.
"""

import ast
import contextlib
import io
import itertools
import json
import signal
import sys
import time
from pathlib import Path
from typing import Any, NoReturn


class _Final(BaseException):
    pass


def _final_answer(answer: object) -> NoReturn:
    raise _Final(answer)


def _too_long(*_: object) -> NoReturn:
    raise TimeoutError("The code ran for too long.")


def _run(code: str, names: dict[str, Any]) -> dict[str, object]:
    value, line = None, ""
    try:
        for statement in ast.parse(code).body:
            line = ast.get_source_segment(code, statement) or ""
            if isinstance(statement, ast.Expr):
                value = eval(compile(ast.Expression(statement.value), "<code>", "eval"), names)
            else:
                exec(compile(ast.Module([statement], []), "<code>", "exec"), names)
                value = None
    except _Final as final:
        return {"output": str(final.args[0]), "final": True}
    except BaseException as error:
        return {"error": f"Code execution failed at line '{line}' due to: {type(error).__name__}: {error}"}
    return {"output": str(value), "final": False}


def main(inbox: Path, reply: Path, first: int, seconds: int) -> None:
    signal.signal(signal.SIGALRM, _too_long)
    sys.path[0] = str(Path.cwd())
    names: dict[str, Any] = {"__name__": "__main__"}
    for number in itertools.count(first):
        while not (step := inbox / f"{number}.py").exists():
            if (inbox / "stop").exists():
                return
            time.sleep(0.05)
        names["final_answer"] = _final_answer
        signal.alarm(seconds)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            result = _run(step.read_text(), names)
        signal.alarm(0)
        draft = reply.with_suffix(".part")
        draft.write_text(json.dumps(result | {"logs": printed.getvalue()}))
        draft.rename(reply)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
