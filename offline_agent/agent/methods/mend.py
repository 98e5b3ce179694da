"""Mending the slips in a throwaway script that are not worth a model's time. What is logged is what runs."""

import ast
import difflib
import re
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.lint import missing_imports, parsed, undefined_names

_READERS = {"read_csv", "read_excel", "read_table"}
_OUR_READERS = ("read_table", "read_tables", "read_log")
_OWN_READING = {"names", "usecols", "index_col", "nrows", "dtype", "chunksize"}
_WRITERS = {"to_csv": (".csv", ".tsv"), "to_excel": (".xlsx",)}
_PERIODS = {"M": "ME", "Q": "QE", "Y": "YE", "A": "YE", "H": "h"}  # as pandas now spells them
_IN_AN_F_STRING = re.compile(r'\bf"(?:[^"{}\n]|\{[^{}\n]*\})*"')
_PLAIN_WRITING = {"index", "encoding", "engine"}


def mended(code: str, *, prints: bool, tolerant: bool, respells: bool = False, columns: Sequence[str] = ()) -> str:
    """In one standard layout, so that a script which differs only in its blank lines is known for a repeat."""
    code = _IN_AN_F_STRING.sub(lambda string: re.sub(r"\{[^{}']*\}", _with_other_quotes, string[0]), code)
    code = re.sub(r"\.head\(1\)\.name\b", ".index[0]", code)
    tree = parsed(code) or parsed(f"{code.rstrip()})")  # the last bracket is the one that it forgets
    if tree is None or not tree.body:
        return code
    if tolerant:
        tree = _Tables(respells, columns).visit(tree)
        if any(_calls(node, reader) for node in ast.walk(tree) for reader in _OUR_READERS):
            tree.body[:0] = ast.parse("allow_old_pandas()").body
    if ".splitlines()" in code:
        _end_lines(tree)
    if prints and not any(_calls(node, "print") for node in ast.walk(tree)):
        _print_last_value(tree)
    _recount_slices(tree)
    if any(_calls(node, "move") or _calls(node, "copy") for node in ast.walk(tree)):
        tree = _Folders().visit(tree)
    _respell_names(ast.fix_missing_locations(tree))
    code = ast.unparse(tree) + "\n"
    return "".join(f"{line}\n" for line in missing_imports(code, tools=True)) + code


def saved(code: str, name: str) -> str:
    """With the result in the file that was asked for. The model often only prints it."""
    if name.endswith(".txt"):
        if "/" not in name and name not in code and "print(" in code:
            return f"{prompts.render('print_to', path=name)}\n{code}"
        return code.replace(f"'].to_csv({name!r}, index=False)", f"'].to_csv({name!r}, index=False, header=False)")
    if not name.endswith(".json"):
        return code
    # To write_table, a dict is the columns of a table.
    last = r"print\((\w+)\)" if name not in code else rf"write_table\((\w+), {re.escape(repr(name))}\)"
    found = re.search(rf"^{last}\n\Z", code, re.MULTILINE)
    if not found or (name in code and not re.search(rf"^{found[1]} = (?:\{{|.*to_dict\(\)$)", code, re.MULTILINE)):
        return code
    return f"{code[: found.start()]}{prompts.render('save_json', value=found[1], path=name)}\n"


def found_anywhere(code: str, samples: Sequence[str]) -> str:
    """`line.startswith("ERROR")` finds nothing in a log whose lines start with a time."""
    lines = "\n".join(samples).split("\n")

    def mend(call: re.Match[str]) -> str:
        inside = any(call[3] in line for line in lines) and not any(line.startswith(call[3]) for line in lines)
        return f"({call[3]!r} in {call[1]})" if inside else call[0]

    return re.sub(r"""(?<![\w.])(\w+)\.startswith\((["'])([^"'\\]+)\2\)""", mend, code)


class _Tables(ast.NodeTransformer):
    """Send the reading and writing of tables through the tolerant reader, which knows each file's dialect."""

    def __init__(self, respells: bool, columns: Sequence[str]) -> None:
        self._columns = ast.List([ast.Constant(name) for name in columns], ast.Load())
        self._writing = [ast.keyword("keep_spelling", ast.Constant(False))] * respells

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "attr", "") in ("resample", "Grouper"):
            for given in [*node.args, *(option.value for option in node.keywords if option.arg == "freq")]:
                if isinstance(given, ast.Constant):
                    given.value = _PERIODS.get(str(given.value), given.value)
        if not isinstance(node.func, ast.Attribute) or len(node.args) != 1:
            return node
        method, target = node.func.attr, node.args[0]
        options = {option.arg: option.value for option in node.keywords}
        if method in _READERS and not options.keys() & _OWN_READING and not isinstance(target, ast.Call):
            sheet = options.get("sheet_name")
            if sheet is None or isinstance(getattr(sheet, "value", None), str):
                return ast.Call(ast.Name("read_table", ast.Load()), [target, *filter(None, [sheet])], [])
        writes = isinstance(target, ast.Constant) and str(target.value).endswith(_WRITERS.get(method, ()))
        header = getattr(options.pop("header", ast.Constant(True)), "value", None)
        if writes and header is True and options.keys() <= _PLAIN_WRITING:
            frame = node.func.value
            if self._columns.elts:
                frame = ast.Call(ast.Name("with_columns", ast.Load()), [frame, self._columns], [])
            return ast.Call(ast.Name("write_table", ast.Load()), [frame, target], self._writing)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """`df[c].fillna(0, inplace=True)` fills only a copy."""
        self.generic_visit(node)
        call = re.fullmatch(r"(\w+\['[^']+'\])(\.(?:fillna|replace|clip)\(.*), inplace=True\)", ast.unparse(node))
        return ast.parse(f"{call[1]} = {call[1]}{call[2]})").body[0] if call else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        """`df[c] = df[c].dropna()` drops nothing, and is meant to drop the rows."""
        self.generic_visit(node)
        target = node.targets[0]
        if not isinstance(target, ast.Subscript) or not ast.unparse(node.value).endswith(".dropna()"):
            return node
        frame, column = ast.unparse(target.value), ast.unparse(target.slice)
        return [node, *ast.parse(f"{frame} = {frame}.dropna(subset=[{column}])").body]


class _Folders(ast.NodeTransformer):
    """The helpers make the folders that they need. Those that a script works out for itself tend to stay empty."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        made = re.match(r"os\.(?:makedirs|mkdir)\((?!')|(?!Path\(').*\.mkdir\(", ast.unparse(node))
        return ast.Pass() if made else node


def _with_other_quotes(field: re.Match[str]) -> str:
    """Before Python 3.12, an f-string cannot hold its own kind."""
    return field[0].replace('"', "'")


def _recount_slices(tree: ast.Module) -> None:
    """Under `if name.startswith("SCAN_")`, `name[4:]` means all of that prefix. A model cannot count letters."""
    for branch in (node for node in ast.walk(tree) if isinstance(node, ast.If)):
        test = re.fullmatch(r"([\w.]+)\.(start|end)swith\('([^'\\]+)'\)", ast.unparse(branch.test))
        if not test:
            continue
        cuts = (node for line in branch.body for node in ast.walk(line) if isinstance(node, ast.Subscript))
        for cut in cuts:
            shape, length = r"(\d+):" if test[2] == "start" else r":-(\d+)", len(test[3])
            counted = re.fullmatch(shape, ast.unparse(cut.slice))
            if counted and ast.unparse(cut.value) == test[1] and abs(int(counted[1]) - length) <= 2:
                edge = ast.Constant(length if test[2] == "start" else -length)
                cut.slice = ast.Slice(edge, None) if test[2] == "start" else ast.Slice(None, edge)


def _end_lines(tree: ast.Module) -> None:
    """Lines that were read without their ends get them back when they are written one by one."""
    looped = {ast.unparse(node.target) for node in ast.walk(tree) if isinstance(node, ast.For)}
    if any(isinstance(node, ast.Call) and ast.unparse(node).endswith(".write('\\n')") for node in ast.walk(tree)):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and len(node.args) == 1:
            written = ast.unparse(node.args[0])
            if node.func.attr == "writelines":
                node.args = [ast.parse(f"(row.rstrip('\\n') + '\\n' for row in ({written}))", mode="eval").body]
            elif node.func.attr == "write" and written in looped and "line" in written:
                node.args = [ast.parse(f"{written}.rstrip('\\n') + '\\n'", mode="eval").body]


def _respell_names(tree: ast.Module) -> None:
    """A long variable name with a letter missing is the one that it nearly is."""
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assigned = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    for unknown in undefined_names(tree):
        for meant in difflib.get_close_matches(unknown, assigned, n=1, cutoff=0.93):
            for node in names:
                node.id = meant if node.id == unknown else node.id


def _print_last_value(tree: ast.Module) -> None:
    """As a notebook would."""
    last, show = tree.body[-1], ast.Name("print", ast.Load())
    if isinstance(last, ast.Expr) and not (isinstance(last.value, ast.Call) and _is_action(last.value)):
        last.value = ast.Call(show, [last.value], [])
    elif isinstance(last, ast.Assign) and isinstance(last.targets[0], ast.Name):
        tree.body.append(ast.Expr(ast.Call(show, [ast.Name(last.targets[0].id, ast.Load())], [])))


def _is_action(call: ast.Call) -> bool:
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    return name.startswith(("write", "to_", "close", "dump", "commit", "save"))


def _calls(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
