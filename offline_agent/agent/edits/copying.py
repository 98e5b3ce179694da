"""Undoing what the model drops or adds while it copies out a whole file."""

import ast
import difflib
import re

from offline_agent.agent.edits.lint import module_names, parsed, undefined_names
from offline_agent.agent.edits.splice import with_imports

_RUNNING = (ast.Expr, ast.If, ast.For, ast.While, ast.With, ast.Try)
_COMMENT = re.compile(r"\s*(#|;|//)")
_REMARK = re.compile(r"""((?:[^"'#]|"[^"]*"|'[^']*')*?)([ \t]+# .*)""")


def is_whole_script(old: str, written: str) -> bool:
    """Whether `written` has a statement that `old` runs, and all that `old` defines or sets. It then stands for all."""
    before, after = parsed(old), parsed(written)
    if before is None or after is None:
        return False
    statements = before.body[bool(ast.get_docstring(before)) :]
    running = {ast.dump(node) for node in statements if isinstance(node, _RUNNING)}
    return module_names(old) <= module_names(written) and any(ast.dump(node) in running for node in after.body)


def without_extras(old: str, new: str) -> str:
    """`new`, less the assertions that show it off, and its own copies of functions that it imports."""
    before, after = parsed(old), parsed(new)
    if before is None or after is None:
        return new
    imported = {name.name for node in after.body if isinstance(node, ast.ImportFrom) for name in node.names}
    lines, had = new.split("\n"), {ast.dump(node) for node in before.body}
    for node in reversed(after.body):
        is_copy = isinstance(node, ast.FunctionDef) and node.name in imported and f"def {node.name}(" not in old
        if is_copy or (isinstance(node, ast.Assert) and ast.dump(node) not in had):
            first = node.lineno - 1
            while first and lines[first - 1].startswith("#") and lines[first - 1] not in old:
                first -= 1
            del lines[first : node.end_lineno]
    return "\n".join(lines).rstrip("\n") + "\n"


def with_old_imports(old: str, new: str) -> str:
    """`new`, with those imports of `old` that it still needs and the model dropped."""
    before, after = parsed(old), parsed(new)
    if before is None or after is None:
        return new
    needed, lines = undefined_names(after), []
    for node in before.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [name for name in node.names if (name.asname or name.name).partition(".")[0] in needed]
            lines += [ast.unparse(node)] * bool(node.names)
    return with_imports(new, lines)


def with_layout(old: str, new: str) -> str:
    """`new`, with the blank lines and comments that the model dropped while it copied the rest."""
    before, after = old.rstrip("\n").split("\n"), new.rstrip("\n").split("\n")
    kept: list[str] = []
    matcher = difflib.SequenceMatcher(
        None, [line.rstrip() for line in before], [line.rstrip() for line in after], False
    )
    for change, i, i_end, j, j_end in matcher.get_opcodes():
        written = after[j:j_end]
        if change == "equal":
            kept += before[i:i_end]
        elif any(_COMMENT.match(line) for line in written):
            kept += written
        else:
            content = [line for line in written if line.strip()]
            for line in before[i:i_end]:
                if not line.strip() or _COMMENT.match(line):
                    kept.append(line)
                elif content:
                    kept.append(_with_remark_of(line, content.pop(0)))
            kept += written if change == "insert" and content else content
    return "\n".join(kept) + "\n"


def _with_remark_of(old: str, new: str) -> str:
    """A changed line keeps its own comment, where the model would write "# changed from 2 to 5"."""
    before, after = _REMARK.fullmatch(old), _REMARK.fullmatch(new)
    return (after[1] if after else new) + (before[2] if before else "")
