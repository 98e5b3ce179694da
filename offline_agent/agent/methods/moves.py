"""The rest of a move, once the new Python module is written. Asked to do it, the model copies the old file as it is."""

import ast
import posixpath
import re

from offline_agent.agent.lint import parsed
from offline_agent.agent.methods.splice import with_imports


def after_move(source: str, path: str, module_source: str, module_path: str) -> str | None:
    """`source`, importing what the module now defines in place of defining it or importing it from elsewhere.

    None if it has nothing to do with the module.
    """
    tree, module = parsed(source), parsed(module_source)
    if tree is None or module is None:
        return None
    moved = {name for node in module.body if (name := _defined(node))}
    lines, taken = source.split("\n"), []
    for node in reversed(tree.body):
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
        if (name := _defined(node)) in moved:
            taken.append(name)
            lines[start : node.end_lineno] = []
        elif isinstance(node, ast.ImportFrom) and (names := [a for a in node.names if a.name in moved]):
            taken += map(ast.unparse, names)
            node.names = [alias for alias in node.names if alias not in names]
            lines[start : node.end_lineno] = [ast.unparse(node)] * bool(node.names)
    if not taken:
        return None
    rest = re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).strip("\n") + "\n"
    return with_imports(rest, [f"from {_import_name(module_path, path, tree)} import {', '.join(sorted(taken))}"])


def _defined(node: ast.stmt) -> str:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return node.name
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        return node.targets[0].id
    return ""


def _import_name(module_path: str, path: str, tree: ast.Module) -> str:
    """Relative if the file's own imports are."""
    folder, name = posixpath.split(module_path.removesuffix(".py"))
    relative = any(isinstance(node, ast.ImportFrom) and node.level for node in tree.body)
    if relative and folder == posixpath.dirname(path):
        return f".{name}"
    return posixpath.join(folder, name).removeprefix("src/").replace("/", ".")
