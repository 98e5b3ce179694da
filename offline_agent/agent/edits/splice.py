"""Putting what the model wrote into an existing file, so that everything else stays as it was."""

import ast
import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass

from offline_agent.agent.edits.lint import missing_imports, parsed

_FUNCTIONS = ("Function", "AsyncFunction")
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    indent: int
    dump: str


def functions(source: str) -> list[str]:
    return [name for name, span in _spans(source).items() if span.dump.startswith(_FUNCTIONS)]


def without_bodies(source: str, names: Collection[str]) -> str:
    """These functions keep only their first lines and their docstrings."""
    lines, spans = source.split("\n"), _spans(source)
    starts = {spans[name].start for name in names}
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    for node in sorted(nodes, key=lambda node: -node.lineno):
        body = node.body[bool(ast.get_docstring(node)) :]
        if _span(node).start in starts and body and body[0].lineno > node.lineno:
            lines[body[0].lineno - 1 : node.end_lineno] = [" " * body[0].col_offset + "..."]
    return "\n".join(lines)


def spliced(old: str, written: str, task: str = "") -> str:
    """`old`, with the functions and constants in `written` replacing their namesakes or added after the last one.

    Anything else in `written`, such as a call to show it off, is left out.
    """
    written = textwrap.dedent(written)
    before, after = _spans(old), _spans(written)
    lines, new = old.rstrip("\n").split("\n"), written.split("\n")
    classes = sorted(
        (name for name in before if before[name].dump.startswith("Class")), key=lambda name: name not in task
    )
    edits: list[tuple[int, int, list[str]]] = []
    for name, span in after.items():
        text = textwrap.dedent("\n".join(new[span.start : span.end]))
        is_method = span.dump.startswith(_FUNCTIONS) and bool(re.search(r"def \w+\(\s*self\b", text))
        home = _home(name, before, is_method=is_method)
        owner = name.rpartition(".")[0] or (classes[0] if is_method and classes else "")
        if (span.dump.startswith("Class") and name in before) or (owner and owner not in before):
            continue  # a class that exists is taken method by method, and a new one whole
        if home:
            if home.dump != span.dump:
                edits.append((home.start, home.end, textwrap.indent(text, " " * home.indent).split("\n")))
        elif owner:
            edits.append((before[owner].end, before[owner].end, ["", *textwrap.indent(text, "    ").split("\n")]))
        elif not span.dump.startswith("Assign"):
            end = max((s.end for s in before.values() if not s.dump.startswith("Assign")), default=len(lines))
            edits.append((end, end, ["", "", *text.split("\n")]))
        elif name.isupper():
            first = min((s.start for s in before.values()), default=len(lines))
            edits.append((first, first, [*text.split("\n"), ""]))
    for _, (start, end, replacement) in sorted(enumerate(edits), key=lambda edit: (edit[1][:2], edit[0]), reverse=True):
        lines[start:end] = replacement
    result = "\n".join(lines) + "\n"
    wanted = [line for line in new if re.match(r"import |from \S+ import [^(]+$", line) and line not in lines]
    return with_imports(result, [line for line in wanted if _is_used(line, result)])


def with_imports(source: str, lines: list[str] | None = None) -> str:
    """With these imports, and those that it forgot, after its docstring."""
    if not (tree := parsed(source)):
        return source
    imports = [*(lines or []), *missing_imports("\n".join([*(lines or []), source]))]
    if not imports:
        return source
    at = int(source.startswith("#!"))
    for position, node in enumerate(tree.body):
        if not isinstance(node, ast.Import | ast.ImportFrom) and (position or not ast.get_docstring(tree)):
            break
        at = node.end_lineno or at
    text = source.split("\n")
    gap = [""] * (at > 0 and not text[at - 1].startswith(("import ", "from ")))
    return "\n".join([*text[:at], *gap, *imports, *["", ""] * bool(not at and text[0].strip()), *text[at:]])


def _spans(source: str) -> dict[str, _Span]:
    tree = parsed(source)
    spans = {}
    for node in tree.body if tree else []:
        if isinstance(node, _Definition):
            spans[node.name] = _span(node)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and node.targets[0].id.isupper():
            spans[node.targets[0].id] = _span(node)
        if isinstance(node, ast.ClassDef):
            spans |= {f"{node.name}.{item.name}": _span(item) for item in node.body if isinstance(item, _Definition)}
    return spans


def start_of(node: ast.stmt) -> int:
    """Its first line, decorators included, counted from 0."""
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1


def _span(node: ast.stmt) -> _Span:
    return _Span(start_of(node), node.end_lineno or node.lineno, node.col_offset, ast.dump(node))


def _home(name: str, spans: dict[str, _Span], *, is_method: bool) -> _Span | None:
    methods = [span for known, span in spans.items() if known.endswith(f".{name}")]
    return methods[0] if is_method and len(methods) == 1 else spans.get(name)


def _is_used(line: str, source: str) -> bool:
    names = set(re.findall(r"\w+", line.partition("import ")[2])) - {"as"}
    return any(
        re.search(rf"(?<!def )\b{name}\b", source) and not re.search(rf"(def|class) {name}\b", source) for name in names
    )
