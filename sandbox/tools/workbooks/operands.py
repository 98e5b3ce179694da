"""How a spreadsheet converts, compares and matches values."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .sheet import Fault, Value

COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_PLAIN_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")


class BeyondError(Exception):
    """The result cannot be worked out here with certainty, so it is left to a spreadsheet program."""


class FaultError(Exception):
    """The result is an error value."""


@dataclass
class Block:
    """The values of a range or array, by row."""

    rows: list[list[Value]]
    cut: bool = False
    """Whether empty rows or columns at its end were left out, as they are for `B:B`."""

    @cached_property
    def flat(self) -> list[Value]:
        return [value for row in self.rows for value in row]

    @cached_property
    def columns(self) -> list["Block"]:
        return [Block([[value] for value in column]) for column in zip(*self.rows, strict=True)]

    @cached_property
    def positions(self) -> dict[Any, int]:
        """Where each value first occurs, so that a lookup in every row does not search the whole range each time."""
        return {key(value): at for at, value in reversed(list(enumerate(self.flat))) if value is not None}

    @property
    def size(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])


Operand = Value | Block


def block(operand: Operand) -> Block:
    return operand if isinstance(operand, Block) else Block([[operand]])


def single(operand: Operand) -> Value:
    if isinstance(operand, Block):
        if operand.cut or len(operand.flat) > 1:
            raise BeyondError
        operand = operand.flat[0]
    if isinstance(operand, Fault):
        raise FaultError(operand)
    return operand


def number(operand: Operand) -> float:
    value = single(operand)
    if not isinstance(value, str):
        return float(value or 0)
    if _PLAIN_NUMBER.fullmatch(value):
        return float(value)
    # Whether "1,5" or "3/4" is a number depends on the computer's language.
    raise BeyondError if re.search(r"\d", value) else FaultError("#VALUE!")


def text(operand: Operand) -> str:
    value = single(operand)
    if isinstance(value, bool):
        return str(value).upper()
    if value is None or isinstance(value, str):
        return value or ""
    if "e" in (spelled := f"{value:.15g}"):
        raise BeyondError
    return spelled


def truth(operand: Operand) -> bool:
    if isinstance(value := single(operand), str):
        raise BeyondError
    return bool(value)


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def numbers(*operands: Operand) -> list[float]:
    """In a range, text and truth values are passed over."""
    found = []
    for operand in operands:
        if isinstance(operand, Block):
            found += [number(value) for value in operand.flat if is_number(value) or isinstance(value, Fault)]
        else:
            found.append(number(operand))
    return found


def key(value: Value) -> tuple[int, Any]:
    """Numbers come before text, and text before truth values. Only 15 digits count, and case does not."""
    if isinstance(value, str):
        return (3, value) if isinstance(value, Fault) else (1, value.lower())
    return (2, value) if isinstance(value, bool) else (0, float(f"{value or 0:.15g}"))


def compare(sign: str, left: Value, right: Value) -> bool:
    blank = {str: "", bool: False}
    a = blank.get(type(right), 0) if left is None else left
    b = blank.get(type(left), 0) if right is None else right
    if sign not in ("=", "<>") and isinstance(a, str) and isinstance(b, str) and not re.fullmatch(r"(?a)\w*", a + b):
        raise BeyondError  # The order of accents and punctuation depends on the computer's language.
    return bool(COMPARISONS[sign](key(a), key(b)))  # type: ignore[arg-type]


def wildcards(pattern: str) -> re.Pattern[str]:
    special = {"*": ".*", "?": "."}
    parts = re.findall(r"(?s)~[*?~]|.", re.sub(r"(?<!~)\*+", "*", pattern))
    if parts.count("*") > 4:
        raise BeyondError  # Matching could take very long.
    return re.compile("".join(special.get(part) or re.escape(part[-1]) for part in parts), re.IGNORECASE | re.DOTALL)


def criterion(operand: Operand) -> Callable[[Value], bool]:
    """The test that `">5"` or `"pa*"` stands for in COUNTIF and its like."""
    wanted, sign = single(operand), ""
    if isinstance(wanted, str):
        sign = next((sign for sign in COMPARISONS if wanted.startswith(sign)), "")
        wanted = wanted.removeprefix(sign)
        if _PLAIN_NUMBER.fullmatch(wanted):
            wanted = float(wanted)
        elif re.fullmatch(r"(?i)true|false|#.*|[\W\d]*\d[\W\d]*", wanted) or sign not in ("", "=", "<>"):
            raise BeyondError
    if isinstance(wanted, str):
        pattern = wildcards(wanted)
        if not wanted:
            return lambda value: value in (None, "") if not sign else (value is None) == (sign == "=")
        return lambda value: (type(value) is str and bool(pattern.fullmatch(value))) != (sign == "<>")
    target, test = key(wanted), COMPARISONS[sign or "="]

    def matches(value: Value) -> bool:
        if sign in ("", "=") and isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
            value = float(value)
        alike = value is not None and key(value)[0] == target[0]
        return bool(test(key(value), target)) if alike else sign == "<>"

    return matches
