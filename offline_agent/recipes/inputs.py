"""Turning the files that a saved script names into parameters, because tomorrow's have other names."""

import ast
import os
import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from offline_agent.agent.edits.lint import parsed
from offline_agent.recipes.format import Parameter
from offline_agent.recipes.parameters import matching

_READERS = ("read_table", "read_csv", "read_excel", "read_json")


class Inputs:
    def __init__(self, folder: Path, added: Collection[str], changed: Collection[str], goals: str) -> None:
        self.parameters: dict[str, Parameter] = {}
        self.fixed_lists: list[list[str]] = []  # files that no pattern could stand for
        self._folder, self._added, self._changed, self._goals = folder, added, changed, goals

    def opened_up(self, code: str) -> str:
        """The Python script, with `params[...]` in place of its input files."""
        tree = parsed(code)
        if tree is None or re.search(r"\bparams\b", code) or "\r" in code:
            return code
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args]
        read = {_text(call.args[0]) for call in calls if ast.unparse(call.func).endswith(_READERS)}
        lines = code.encode().split(b"\n")  # columns count bytes
        found = sorted(self._found(tree, read), key=lambda pair: (pair[0].lineno, pair[0].col_offset))
        for node, name in reversed(found):
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = (
                line[: node.col_offset] + f'params["{name}"]'.encode() + line[node.end_col_offset :]
            )
        return b"\n".join(lines).decode()

    def _found(self, node: ast.AST, read: set[str]) -> list[tuple[ast.expr, str]]:
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.keyword) and node.arg == "skip"):
            return []
        if isinstance(node, ast.expr) and node.lineno == node.end_lineno:
            paths = [_text(element) for element in node.elts] if isinstance(node, ast.List) else []
            if len(paths) > 1 and all(self._is_input(path, read) for path in paths):
                pattern = self._pattern(paths)
                return [(node, self._name("files", pattern))] if pattern else []
            if self._is_input(path := _text(node), read):
                return [(node, self._name("path", path))]
        return [pair for child in ast.iter_child_nodes(node) for pair in self._found(child, read)]

    def _is_input(self, path: str, read: set[str]) -> bool:
        """A file that the script only overwrote need not be there next time."""
        if path in self._added or not re.fullmatch(r"(?![/.])[^\0\n]*\.\w+", path):
            return False
        return path in read if path in self._changed else os.path.isfile(self._folder / path)

    def _pattern(self, paths: list[str]) -> str | None:
        """One that finds exactly these in the run's folder, and none of the run's own output."""
        if all(posixpath.basename(path) in self._goals for path in paths):
            return None  # the user asked for just these
        near = {posixpath.dirname(path) for path in paths}
        present = {posixpath.join(folder, name) for folder in near for name in os.listdir(self._folder / folder)}
        known = sorted(present | {*self._added, *self._changed})
        numbered = re.sub(r"\d+(?:\W\d+)*", "*", paths[0])
        start = re.sub(r"[^\W_]*$", "", os.path.commonprefix(paths))  # noqa: RUF071 (a part of a name is wanted)
        for pattern in (numbered, f"{start}*{posixpath.splitext(paths[0])[1]}"):
            if matching(pattern, known) == sorted(paths):
                return pattern
        self.fixed_lists.append(paths)
        return None

    def _name(self, kind: str, default: str) -> str:
        parameter = Parameter.model_validate({"type": kind, "default": default})
        stem = "file" if kind == "path" else "files"
        for name in (stem, *(f"{stem}{number}" for number in range(2, len(self.parameters) + 3))):
            if self.parameters.setdefault(name, parameter) == parameter:
                break
        return name


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
