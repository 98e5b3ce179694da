"""A formula as a tree."""

import re
from typing import NamedTuple

from .tokens import Token, tokens

_BINDING = {"=": 1, "<>": 1, "<": 1, ">": 1, "<=": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5, ":": 8}
_PERCENT, _SIGN = 6, 7  # In a spreadsheet, -2^2 is 4.
_END = Token("end", "")


class Node(NamedTuple):
    word: Token
    """An operand, an operator or a call. An argument that was left out is of the kind `omitted`."""
    operands: tuple["Node", ...] = ()


def parse(formula: str) -> Node:
    """Raises ValueError for what is no formula, and for unions and intersections of ranges."""
    words = [_END, *(word for word in reversed(tokens(formula)) if word.kind != "space")]
    tree = _expression(words, 0)
    _expect(words, "")
    return tree


def _expect(words: list[Token], text: str) -> None:
    if (word := words.pop()).text != text:
        raise ValueError(f"{word.text!r} is out of place" if word.text else f"a {text} is missing")


def _expression(words: list[Token], least: int) -> Node:
    left = _operand(words)
    while words[-1].kind == "sign":
        if words[-1].text == "%" and least < _PERCENT:
            left = Node(words.pop(), (left,))
        elif _BINDING.get(words[-1].text, 0) > least:
            operator = words.pop()
            left = Node(operator, (left, _expression(words, _BINDING[operator.text])))
        else:
            break
    return left


def _operand(words: list[Token]) -> Node:
    word = words.pop()
    if word.kind == "call":
        return Node(word, _items(words, ",", ")"))
    if word.text == "{":
        rows = [_items(words, ",", ";}", keep_end=True)]
        while words.pop().text == ";":
            rows.append(_items(words, ",", ";}", keep_end=True))
        return Node(word, tuple(Node(word, row) for row in rows))
    if word.text == "(":
        inner = _expression(words, 0)
        _expect(words, ")")
        return inner
    if word.text in ("-", "+"):
        return Node(word, (_expression(words, _SIGN),))
    if word.kind in ("sign", "end") or (word.kind == "name" and re.match(r"\d", word.text)):
        raise ValueError(f"{word.text!r} is out of place" if word.text else "it ends too soon")
    return Node(word)


def _items(words: list[Token], separator: str, ends: str, keep_end: bool = False) -> tuple[Node, ...]:
    items: list[Node] = []
    while words[-1].text not in tuple(ends):
        if items:
            _expect(words, separator if words[-1].text else ends[-1])
        left_out = words[-1].text in (separator, *ends)
        items.append(Node(Token("omitted", "")) if left_out else _expression(words, 0))
    if not keep_end:
        words.pop()
    return tuple(items)
