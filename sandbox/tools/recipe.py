"""Runs a recipe's script on its values, which come on stdin as JSON, and reads the rows and texts of its items."""

import io
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import script

_VALUES = "/tmp/values.json"
_LONGEST_VARIABLE = 100_000  # Linux allows 128 KiB


def rows(path: str) -> list[dict[str, Any]]:
    from tables import read_table

    frame = read_table(path)
    for column in frame.select_dtypes("datetime"):
        frame[column] = frame[column].dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
    return list(json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15)))


def texts(paths: list[str]) -> list[str]:
    from survey.folder import text_of

    return [text_of(path).replace("\r\n", "\n").strip() for path in paths]


def _variables(values: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """`params.month` is $params_month. Whatever is not text is JSON."""
    for group, members in values.items():
        named = {f"{group}_{key}": value for key, value in members.items()} if isinstance(members, dict) else {}
        for name, value in (named | ({group: members} if group == "item" else {})).items():
            text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
            yield "".join(c if c.isascii() and c.isalnum() else "_" for c in name).lower(), text


def _bash(code: str, values: dict[str, Any]) -> None:
    Path(_VALUES).write_text(json.dumps(values))
    environment = dict(os.environ, VALUES=_VALUES)
    for name, text in _variables(values):
        if len(text.encode(errors="replace")) <= _LONGEST_VARIABLE and "\0" not in text:
            environment[name] = text
        elif f"${name}" in code or f"${{{name}" in code:
            sys.exit(f"${name} does not fit in a variable: read it from the JSON file $VALUES.")
    Path("/tmp/step").write_bytes(code.encode(errors="replace"))
    os.execvpe("bash", ["bash", "/tmp/step"], environment)


def main() -> int:
    order = json.load(sys.stdin)
    values = {"params": {}, "steps": {}} | json.loads(order["values"])
    if order["language"] == "bash":
        _bash(order["code"], values)
    sys.stdin = io.StringIO()
    return script.run(order["code"], values)


if __name__ == "__main__":
    sys.exit(main())
