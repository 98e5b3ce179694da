"""Runs one script of a task inside the sandbox. The order comes on stdin, and the reply goes to a file."""

import contextlib
import csv
import io
import json
import os
import random
import re
import shutil
import sys
import traceback
from collections import Counter
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from . import answers, documents, files, labels, office, samples, tables, trees, workbooks

_HELPERS = (documents, files, labels, office, samples, tables, trees, workbooks)
_NAMES: dict[str, Any] = {
    **{module.__name__: module for module in (csv, json, os, re, shutil)},
    **{cls.__name__: cls for cls in (Counter, Path, date, timedelta)},
    **{name: getattr(module, name) for module in _HELPERS for name in module.__all__},
}


def main() -> None:
    order = json.load(sys.stdin)
    root = Path(__file__).parent.parent
    os.chdir(root / order["folder"])
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.getcwd())
    phase = {"setup": _setup, "solution": _solution, "judge": _judge}[order["phase"]]
    reply: dict[str, Any] = {"error": ""}
    try:
        if order["phase"] == "judge":
            _inspect_documents(reply)
        reply |= phase(order["task"], order)
    except BaseException as error:  # The code under test may call exit(0), which must not pass for success.
        reply["error"] = _explain(error, order["task"][order["phase"]])
    (root / "reply.json").write_text(json.dumps(reply, default=str))


def _setup(task: dict[str, Any], order: dict[str, Any]) -> dict[str, Any]:
    for name, text in task["files"].items():
        files.write(name, text)
    random.seed(task["id"])
    return {"truth": _execute(task["setup"], random=random).get("truth")}


def _solution(task: dict[str, Any], order: dict[str, Any]) -> dict[str, Any]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        _execute(task["solution"])
    return {"answer": printed.getvalue().strip() or "Done."}


def _inspect_documents(reply: dict[str, Any]) -> None:
    """A damaged document fails any task, and has a figure of its own."""
    opens = documents.written_documents()
    reply["damaged"] = not all(opens.values()) if opens else None
    for name, whole in opens.items():
        assert whole, f"{name} is damaged: it does not open."


def _judge(task: dict[str, Any], order: dict[str, Any]) -> dict[str, Any]:
    trees.unharmed(task["may_change"], allow_new=not task["impossible"])
    says = partial(answers.says, order["answer"], " ".join(task["goals"]), language=task["language"])
    if task["answer_has"]:
        says(*task["answer_has"], rivals=task["answer_rivals"])
    _execute(task["judge"], answer=order["answer"], truth=order["truth"], says=says, language=task["language"])
    if task["check"] and not task["impossible"]:
        files.run(task["check"])
    return {}


def _execute(script: str, **more: object) -> dict[str, Any]:
    names = _NAMES | more
    exec(compile(script, "<task>", "exec"), names)
    return names


def _explain(error: BaseException, script: str) -> str:
    if isinstance(error, AssertionError) and error.args:
        return str(error)[:500]
    numbers = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<task>"]
    line = script.splitlines()[(numbers[-1] or 1) - 1].strip() if numbers else ""
    if isinstance(error, AssertionError):
        return f"Not so: {line.removeprefix('assert ')}"[:500]
    return f"{type(error).__name__}: {error}{line and ', in: '}{line}"[:500]
