"""Sparing the model the copying of a docstring, which takes longer than a fix: it goes on from a head with dots."""

import ast

from offline_agent.agent.edits.lint import parsed
from offline_agent.agent.edits.splice import start_of

_BRIEF = 60  # characters


def short_heads(source: str) -> dict[str, str]:
    """For each function with a long docstring, its first lines with dots in place of that."""
    return {name: short for name, short, _ in _heads(source)}


def restored(source: str, written: str) -> str:
    """If what was written begins with one of the short heads, it gets the whole one back."""
    found = (whole + written.removeprefix(short) for _, short, whole in _heads(source) if written.startswith(short))
    return next(found, written)


def _heads(source: str) -> list[tuple[str, str, str]]:
    tree, lines, heads = parsed(source), source.split("\n"), []
    for node in tree.body if tree else []:
        if isinstance(node, ast.FunctionDef) and len(ast.get_docstring(node) or "") > _BRIEF:
            text, start = node.body[0], start_of(node)
            indent = lines[text.lineno - 1][: text.col_offset]
            if indent.isspace() and node.body[1:] and node.body[1].lineno > (text.end_lineno or 0):
                short = [*lines[start : text.lineno - 1], f'{indent}"""..."""', ""]
                heads.append((node.name, "\n".join(short), "\n".join([*lines[start : text.end_lineno], ""])))
    return heads
