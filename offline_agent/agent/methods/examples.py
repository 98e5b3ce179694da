"""The examples in a task, as a test of the function that it asks for."""

import ast
import posixpath
import re

from offline_agent.agent import prompts
from offline_agent.agent.state import Agent
from offline_agent.commands import Python

_LITERAL = r"""(?:"[^"]*"|'[^']*'|\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|-?\d+(?:\.\d+)?\b|True|False|None)"""
_GIVES = r"\s*(?:(?:should|must|to) (?:return|give|be|become)|returns|gives|becomes|==|->|→|=>)\s*"
_CALL = re.compile(rf"\b(\w+)(\((?:[^()]|\([^()]*\))*\))`?{_GIVES}`?({_LITERAL})")
_VALUE = re.compile(rf"(?<![\w)])({_LITERAL})(?:{_GIVES}| into | as )({_LITERAL})")


def examples(task: str, functions: list[str]) -> list[tuple[str, str]]:
    """Calls and their results, where the task spells both as literals."""
    found = [(name + arguments, result) for name, arguments, result in _CALL.findall(task) if name in functions]
    named = [name for name in functions if re.search(rf"\b{name}\(\w+(?:: \w+)?\)", task)]
    if not found and len(named) == 1:
        found = [(f"{named[0]}({value})", result) for value, result in _VALUE.findall(task)]
    return [(call, result) for call, result in found if _is_literal(call[call.index("(") :]) and _is_literal(result)]


def example_fault(agent: Agent, task: str, path: str, functions: list[str]) -> str | None:
    if not agent.job.uses("checks") or not (cases := examples(task, functions)):
        return None
    code = prompts.render("try_examples", path=path, folder=posixpath.dirname(path), cases=cases)
    return next(iter(re.findall(r"^EXAMPLE (.*)", agent.steps.aside(Python(code=code)).text, re.MULTILINE)), None)


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return False
    return True
