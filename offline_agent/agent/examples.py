"""Trying a new or changed function on examples, where no check covers it.

The model writes them from the task and the old code, and never sees the new code. They can be wrong, so they are no
evidence. Only an example whose values all stand in the goal can throw an attempt away.
"""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions import Attempt
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.edits.lint import parsed
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.verify import texts_changed
from offline_agent.commands import Form, Offer, Python

_MAX_TOKENS, _MOST = 130, 3


class Asserts(Form):
    asserts: list[str]


@dataclass(frozen=True)
class _Example:
    call: str
    result: object
    is_given: bool  # by the user


class Examples:
    def __init__(self, context: Context, brief: Brief) -> None:
        self._context, self._brief, self._start = context, brief, context.steps.checkpoint
        self._written: dict[str, list[_Example]] = {}

    def tried(self, trial: Attempt) -> Attempt:
        """The attempt, with a fault or a doubt if its function misses an example."""
        found = [] if self._brief.check or self._brief.failure else [*self._functions()]
        if len(found) != 1:
            return trial
        path, old, function = found[0]
        if function.name not in self._written:
            self._written[function.name] = self._write(path, old, function)
        if not (examples := self._written[function.name]):
            return trial
        code = prompts.render("call_function", path=path, name=function.name, examples=examples)
        seen = self._context.steps.aside(Python(code=code))
        try:
            gave = json.loads(seen.text)
        except ValueError:  # the module cannot be loaded by itself, or writes to the terminal
            return trial
        if not (missed := [one for one in examples if one.call in gave]):
            return trial
        worst = max(missed, key=lambda one: one.is_given)
        said = prompts.render("example_missed", example=worst, gave=gave[worst.call])
        return Attempt(trial.messages, fault=said) if worst.is_given else replace(trial, doubt=said)

    def _functions(self) -> Iterator[tuple[str, str, ast.FunctionDef]]:
        """Those that the task names, that give a value, and whose body is new. Each comes with its file's old text."""
        texts = texts_changed(self._context, self._start, lambda path: path.endswith(".py") and not is_test_file(path))
        named = paths.identifiers(f"{self._brief.task.text} {self._brief.part.task}")
        bodies = {_body(function) for old, _ in texts.values() for function in _functions_of(old)}
        for path, (old, new) in texts.items():
            for function in _functions_of(new):
                gives = any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
                if gives and function.args.args and function.name.casefold() in named and _body(function) not in bodies:
                    yield path, old, function

    def _write(self, path: str, old: str, function: ast.FunctionDef) -> list[_Example]:
        context, signature = self._context, f"{function.name}({ast.unparse(function.args)})"
        messages = context.opening("asserts", _MAX_TOKENS, brief=self._brief, path=path, text=old, signature=signature)
        each = {"type": "string", "pattern": rf'^{function.name}\([^"\\]*\) == [^"\\#]+$'}
        offer = Offer(Asserts, {"asserts": {"items": each, "minItems": 1, "maxItems": _MOST}})
        written = context.decider.ask("asserts", messages, [offer], max_tokens=_MAX_TOKENS).decision
        return [*filter(None, (_example(line, self._brief.task.text) for line in written.asserts))] if written else []


def _example(line: str, goal: str) -> _Example | None:
    """From `name(values) == value`."""
    match (tree := parsed(line)) and tree.body:
        case [ast.Expr(ast.Compare(ast.Call(ast.Name()) as call, [ast.Eq()], [result]) as test)]:
            try:
                values = [*map(ast.literal_eval, [*call.args, *(one.value for one in call.keywords), result])]
            except (ValueError, TypeError):
                return None
            pieces = [str(node.value) for node in ast.walk(test) if isinstance(node, ast.Constant)]
            is_given = len(pieces) > 1 and all(_stands_in(piece, goal) for piece in pieces)
            return _Example(ast.unparse(call), values[-1], is_given)
    return None


def _stands_in(piece: str, goal: str) -> bool:
    words = " ".join(paths.tokens(piece))
    return bool(words) and piece in goal and f" {words} " in f" {' '.join(paths.tokens(goal))} "


def _functions_of(source: str) -> list[ast.FunctionDef]:
    return [node for node in getattr(parsed(source), "body", []) if isinstance(node, ast.FunctionDef)]


def _body(function: ast.FunctionDef) -> str:
    return "".join(map(ast.dump, function.body[bool(ast.get_docstring(function)) :]))
