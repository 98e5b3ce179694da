"""Python definitions in a new home, and the imports that follow them. A model leaves the old file as it is."""

import ast
import posixpath
import re
from collections.abc import Collection, Mapping

from offline_agent.agent.edits.copying import with_old_imports
from offline_agent.agent.edits.lint import parsed, undefined_names
from offline_agent.agent.edits.splice import start_of, with_imports


def definitions(source: str) -> dict[str, str]:
    """The text of each function, class and constant at the top level."""
    lines, tree = source.split("\n"), parsed(source)
    nodes = [node for node in (tree.body if tree else []) if _defined(node)]
    return {_defined(node): "\n".join(lines[start_of(node) : node.end_lineno]) for node in nodes}


def moved(texts: Mapping[str, str], names: Collection[str], home: str) -> dict[str, str]:
    """The files that change, the new home first. None do if copies differ, or the modules would import each other."""
    old = texts.get(home, "")
    sources = {path: text for path, text in texts.items() if path != home and definitions(text).keys() & names}
    pieces: dict[str, str] = {}
    there = definitions(old)
    for text in sources.values():
        for name, piece in _with_constants(definitions(text), names).items():
            if pieces.setdefault(name, piece) != piece or name in there:
                return {}
    taken = "\n\n\n".join(pieces.values()) + "\n"
    new = "\n\n\n".join(filter(None, [old.rstrip("\n"), taken]))
    for text in sources.values():
        new = with_old_imports(text, new)
    is_far = any(posixpath.dirname(path) != posixpath.dirname(home) for path in sources)
    if (tree := parsed(new)) is None or undefined_names(tree) or (is_far and "from ." in new and "from ." not in old):
        return {}
    if imports_any(new, sources):
        return {}
    users = {path: text for path, text in texts.items() if path != home and re.search(_any_of(sources), text)}
    rest = {path: after_move(text, path, taken, home) for path, text in (sources | users).items()}
    return {home: new} | {path: _without_idle_imports(text, taken) for path, text in rest.items() if text}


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
        start = start_of(node)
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
    return with_imports(rest, [f"from {import_name(module_path, path, tree)} import {', '.join(sorted(taken))}"])


def imports_any(source: str, paths: Collection[str]) -> bool:
    return bool(re.search(rf"^(?:from|import) .*{_any_of(paths)}", source, re.MULTILINE))


def _any_of(paths: Collection[str]) -> str:
    """A pattern for the names of these modules."""
    stems = "|".join(re.escape(posixpath.basename(path).removesuffix(".py")) for path in paths)
    return rf"\b(?:{stems})\b"


def _with_constants(own: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    used = set(re.findall(r"\w+", "\n".join(text for name, text in own.items() if name in names)))
    return {name: text for name, text in own.items() if name in names or (name.isupper() and name in used)}


def _without_idle_imports(source: str, taken: str) -> str:
    """Less the modules that only what was taken out had used."""
    for module in re.findall(r"^import (\w+)$", source, re.MULTILINE):
        if f"{module}." in taken and len(re.findall(rf"\b{module}\b", source)) == 1:
            source = source.replace(f"import {module}\n", "", 1).lstrip("\n")
    return source


def _defined(node: ast.stmt) -> str:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return node.name
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        return node.targets[0].id
    return ""


def import_name(module_path: str, path: str, tree: ast.Module) -> str:
    """Relative if the file's own imports are."""
    folder, name = posixpath.split(module_path.removesuffix(".py"))
    relative = any(isinstance(node, ast.ImportFrom) and node.level for node in tree.body)
    if relative and folder == posixpath.dirname(path):
        return f".{name}"
    return posixpath.join(folder, name).removeprefix("src/").replace("/", ".")
