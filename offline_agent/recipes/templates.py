"""The `{{ ... }}` in a recipe's texts, and its conditions. They run on the host, so in Jinja's sandbox."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment


class _Environment(ImmutableSandboxedEnvironment):
    # A power, or a repeated text, could take all of the machine's memory.
    intercepted_binops: ClassVar[frozenset[str]] = frozenset({"*", "**"})  # type: ignore[misc]

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator == "*" and isinstance(left, int | float) and isinstance(right, int | float):
            return float(left) * right
        raise TypeError(f"{operator} cannot be used like that here")

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A step or a column may be called `items` or `values`.
        return obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)


_ENVIRONMENT = _Environment(undefined=StrictUndefined, keep_trailing_newline=True)
_ENVIRONMENT.globals.clear()
_template = cache(_ENVIRONMENT.from_string)
_expression = cache(_ENVIRONMENT.compile_expression)


class EvaluationError(Exception):
    pass


def render(text: str, values: Mapping[str, object]) -> str:
    with _explained(text):
        return _template(text).render(values)


def evaluate(expression: str, values: Mapping[str, object]) -> object:
    with _explained(expression):
        value = _expression(expression, False)(values)
        return str(value) if isinstance(value, Undefined) else value  # which raises, with the name


def mentioned(text: str) -> list[tuple[str, str | None]]:
    """What a text refers to: `params.month` is ("params", None) and ("params", "month")."""
    try:
        tree = _ENVIRONMENT.parse(text)
        found: list[tuple[str, str | None]] = [(name, None) for name in sorted(meta.find_undeclared_variables(tree))]
    except (TemplateSyntaxError, RecursionError) as error:
        raise ValueError(f"this cannot be read ({getattr(error, 'message', 'it is nested too deeply')})") from None
    for node in tree.find_all(nodes.Getattr):
        if isinstance(node.node, nodes.Name):
            found.append((node.node.name, node.attr))
    for item in tree.find_all(nodes.Getitem):
        if isinstance(item.node, nodes.Name) and isinstance(item.arg, nodes.Const):
            found.append((item.node.name, str(item.arg.value)))
    return found


def escaped(text: str) -> str:
    """A template that gives exactly this text."""
    return re.sub(r"\{(?=[{%#\r])|\r", lambda found: "{{ " + repr(found[0]) + " }}", text)


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # whatever the recipe's own expression raises
        raise EvaluationError(f"{text.strip()[:80]!r} cannot be worked out ({error})") from error
