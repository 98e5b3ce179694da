"""Telling a script that works its result out from one that only recites what the model saw in the old data."""

import ast
import re

from offline_agent.agent.edits.lint import parsed
from offline_agent.agent.facts import numbers

_READS = re.compile(
    r"\b(?:read\w*|load\w*|i?r?glob|listdir|scandir|iterdir|walk|connect|chores|sql|shutil|os|zipfile|tarfile"
    r"|subprocess|runpy|pathlib\b.*\.(?:stat|rename|unlink|mkdir))\b"
    r"|\bopen\((?![^()]*, *(?:mode=)?[\"'][wax])|\.(?:stat|rename|unlink|mkdir|exists)\("
)
_WRITES_TEXT = re.compile(r"(?:echo|printf|tee|mkdir|cd|cat *(?:>+ *\S+ *)?<<)")
# Numbers that a script has for reasons of its own.
_USUAL = numbers("100 180 255 360 365 1000 1024 3600 86400 1000000")


def reads_files(language: str, code: str) -> bool:
    if language == "python":
        return bool(_READS.search(code))
    code = re.sub(r"(<<-? *['\"]?(\w+)[^\n]*)\n.*?\n\s*\2$", r"\1", code, flags=re.DOTALL | re.MULTILINE)
    if re.search(r"\$\(|`|(?<!<)<(?!<)", code):
        return True
    commands = re.split(r"[;&|\n]+", re.sub(r"'[^']*'|\"[^\"]*\"", "''", code))
    return not all(_WRITES_TEXT.match(command.strip()) for command in commands if command.strip())


def recites(language: str, code: str, *, changes_files: bool, goal: str, seen: str) -> bool:
    """`seen` is what earlier steps printed, which the model may have copied a figure from."""
    if not reads_files(language, code) and not _only_makes_folders(code):
        return True
    figures = {number for number in numbers(code) if len(number.strip("-0.").replace(".", "")) >= 3}
    if (figures & numbers(seen)) - numbers(goal) - _USUAL:
        return True
    return language == "python" and not changes_files and _prints_only_constants(code)


def _only_makes_folders(code: str) -> bool:
    return bool(re.fullmatch(r"mkdir [^;&|\n]*", code.strip()))


def _prints_only_constants(code: str) -> bool:
    """Under an `if` or in a loop, even a constant says something about the files."""
    if (tree := parsed(code)) is None:
        return False
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func) == "print"]
    plain = [node.value for node in tree.body if isinstance(node, ast.Expr)]
    assigned = {ast.unparse(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)}
    stores = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    fixed = {name for name, value in assigned.items() if isinstance(value, ast.Constant) and stores.count(name) == 1}
    names = {node.id for call in calls for node in ast.walk(call) if isinstance(node, ast.Name)}
    return bool(calls) and all(call in plain for call in calls) and names <= fixed | {"print"}
