"""Reading Python without running it: syntax, undefined names, and the imports that would define them."""

import ast
import warnings

from pyflakes import checker, messages

# Only modules whose names are unlikely names for a forgotten variable.
_MODULES = """argparse collections csv functools glob gzip hashlib itertools json logging math openpyxl os pathlib re
shutil sqlite3 statistics sys tarfile unicodedata unittest zipfile"""
_IMPORTS = {module: f"import {module}" for module in _MODULES.split()} | {
    "pd": "import pandas as pd",
    "np": "import numpy as np",
    "Path": "from pathlib import Path",
    "Counter": "from collections import Counter",
    "defaultdict": "from collections import defaultdict",
    "Decimal": "from decimal import Decimal",
    "ZipFile": "from zipfile import ZipFile",
    "timedelta": "from datetime import timedelta",
}
# The sandbox's own modules, which code that is delivered to the user never imports.
_TOOLS = {
    "tables": "allow_old_pandas faithful_pandas read_log read_table read_tables with_columns write_table",
    "chores": (
        "all_files all_folders rename move copy delete delete_empty_folders add_to_zip delete_zipped require_zipped"
        " keep_both keep_subfolders stay_inside straight_into gzip_file matching unpack"
    ),
    "survey.folder": "text_of",
}
_UNPARSEABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def parsed(source: str | bytes) -> ast.Module | None:
    try:
        return _parse(source)
    except _UNPARSEABLE:
        return None


def python_fault(source: str | bytes) -> str | None:
    try:
        tree = _parse(source)
    except _UNPARSEABLE as error:
        return f"{type(error).__name__}: {error}"
    return next((f"NameError: name {name!r} is not defined" for name in undefined_names(tree)), None)


def module_names(source: str) -> set[str]:
    """Those that it defines or sets outside its functions, also under an `if` or a `try`."""
    names, nodes = set(), list[ast.AST](getattr(parsed(source), "body", []))
    while nodes:
        if isinstance(node := nodes.pop(), ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        else:
            nodes += ast.iter_child_nodes(node)
    return names


def undefined_names(tree: ast.Module) -> list[str]:
    found = checker.Checker(tree, builtins=["__file__"]).messages
    return list(dict.fromkeys(item.message_args[0] for item in found if isinstance(item, messages.UndefinedName)))


def missing_imports(source: str, *, tools: bool = False) -> list[str]:
    as_module = "datetime.date" in source or "datetime.timedelta" in source
    known = _IMPORTS | {"datetime": "import datetime" if as_module else "from datetime import datetime"}
    if tools:
        known |= {name: f"from {tool} import {name}" for tool, names in _TOOLS.items() for name in names.split()}
    tree = parsed(source)
    return [known[name] for name in undefined_names(tree) if name in known] if tree else []


def _parse(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, "script")
