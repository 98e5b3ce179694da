"""Where a text stands as a whole word. The sandbox's `replace_word` changes the same places."""

import ast
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from offline_agent.agent.edits.lint import parsed
from offline_agent.agent.edits.moves import definitions


def lines_with(word: str, texts: Mapping[str, str]) -> list[str]:
    """Each different line once, without its indentation."""
    lines = (line.strip() for text in texts.values() if word in text for line in text.split("\n"))
    return list(dict.fromkeys(line for line in lines if _has(line, word)))


def namesakes(name: str, texts: Mapping[str, str], files: Iterable[str]) -> list[str]:
    """If `name` is a function or class of this code, the lines where it is only another thing's, as in `dict.get`."""
    code = {path: text for path, text in texts.items() if path.endswith(".py") and name in text}
    nodes = [(text, node) for text in code.values() for node in ast.walk(parsed(text) or ast.Pass())]
    defined = sum(name in definitions(text) for text in code.values())
    if not defined or defined < sum(isinstance(node, ast.FunctionDef) and node.name == name for _, node in nodes):
        return []  # a method has the name too
    own = {piece.removesuffix(".py") for path in files for piece in PurePosixPath(path).parts}
    own |= {node.asname or "" for _, node in nodes if isinstance(node, ast.alias) and node.name.split(".")[-1] in own}
    uses = ((text, node) for text, node in nodes if isinstance(node, ast.Attribute) and node.attr == name)
    foreign = (
        text.split("\n")[(node.end_lineno or node.lineno) - 1].strip()
        for text, node in uses
        if ast.unparse(node.value).split(".")[-1] not in own
    )
    return [line for line in dict.fromkeys(foreign) if line.count(name) == 1]


def _has(line: str, word: str) -> bool:
    pieces = line.split(word)
    return any(
        not (word[0].isalnum() and _is_letter(before[-1:])) and not (word[-1].isalnum() and _is_letter(after[:1]))
        for before, after in zip(pieces, pieces[1:], strict=False)  # noqa: RUF007
    )


def _is_letter(character: str) -> bool:
    return character.isalnum() or character == "_"
