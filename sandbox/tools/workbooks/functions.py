"""The common spreadsheet functions. Each takes its arguments already worked out."""

import math
import re
import statistics
from bisect import bisect_right
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import partial
from typing import Any

from .operands import (
    BeyondError,
    Block,
    FaultError,
    Operand,
    block,
    criterion,
    is_number,
    key,
    number,
    numbers,
    single,
    text,
    truth,
    wildcards,
)
from .sheet import Fault, Value

Function = Callable[..., Operand]


def _statistic(compute: Callable[[list[float]], float], least: int = 0, fault: str = "#DIV/0!") -> Function:
    def function(*operands: Operand) -> float:
        if len(found := numbers(*operands)) < least:
            raise FaultError(fault)
        return compute(found)

    return function


def _values(operands: tuple[Operand, ...]) -> list[Value]:
    return [value for operand in operands for value in block(operand).flat]


def _whole(operand: Operand) -> Block:
    """For functions whose result depends on how many empty cells a range has."""
    if block(operand).cut:
        raise BeyondError
    return block(operand)


def _matching(pairs: tuple[Operand, ...], size: tuple[int, int]) -> list[int]:
    found = list(range(size[0] * size[1]))
    for cells, wanted in zip(pairs[::2], pairs[1::2], strict=True):
        if block(cells).size != size:
            raise BeyondError
        test, values = criterion(wanted), block(cells).flat
        found = [at for at in found if test(values[at])]
    return found


def _countifs(*pairs: Operand) -> int:
    if block(pairs[0]).cut and all(criterion(wanted)(None) for wanted in pairs[1::2]):
        raise BeyondError
    return len(_matching(pairs, block(pairs[0]).size))


def _ifs(name: str, cells: Operand, *pairs: Operand) -> Operand:
    return FUNCTIONS[name](Block([[block(cells).flat[at] for at in _matching(pairs, block(cells).size)]]))


def _if(name: str, cells: Operand, wanted: Operand, summed: Operand = None) -> Operand:
    return _ifs(name, cells if summed is None else summed, cells, wanted)


def _sumproduct(*operands: Operand) -> float:
    if len({block(operand).size for operand in operands}) > 1:
        raise BeyondError
    factors = zip(*(block(operand).flat for operand in operands), strict=True)
    return math.fsum(math.prod(number(v) if is_number(single(v)) else 0 for v in row) for row in factors)


def _nth(largest: bool, cells: Operand, place: Operand) -> float:
    found = sorted(numbers(block(cells)), reverse=largest)
    if not 1 <= number(place) <= len(found):
        raise FaultError("#NUM!")
    return found[math.ceil(number(place)) - 1]


def _rank(value: Operand, cells: Operand, ascending: Operand = 0) -> int:
    found = sorted(numbers(block(cells)), reverse=not number(ascending))
    return found.index(number(value)) + 1


def _round(way: str, value: Operand, digits: Operand) -> float:
    # Going through 15 decimal digits makes 2.675 round up, as people expect.
    return float(Decimal(f"{number(value):.15g}").quantize(Decimal(1).scaleb(-int(number(digits))), way))


def _match(wanted: Operand, cells: Operand, way: Operand = 1) -> int:
    value, line = single(wanted), block(cells)
    if value is None or min(line.size) > 1 or number(way) < 0:
        raise BeyondError
    if number(way):
        alike = [(key(v), at) for at, v in enumerate(line.flat) if v is not None and key(v)[0] == key(value)[0]]
        if alike != sorted(alike) or not is_number(value):
            raise BeyondError  # Programs differ on what they find in an unsorted range.
        below = bisect_right(alike, (key(value), math.inf))
        found = alike[below - 1][1] if below else None
    elif isinstance(value, str) and re.search(r"[*?~]", value):
        pattern = wildcards(value)
        found = next((at for at, v in enumerate(line.flat) if type(v) is str and pattern.fullmatch(v)), None)
    else:
        found = line.positions.get(key(value))
    if found is None:
        raise FaultError("#N/A")
    return found + 1


def _index(cells: Operand, row: Operand, column: Operand = None) -> Operand:
    found, down, across = block(cells), int(number(row)), 1 if column is None else int(number(column))
    if column is None and found.size[0] == 1:
        down, across = 1, down
    elif column is None and found.size[1] > 1:
        raise BeyondError
    if min(down, across) < 1:
        raise BeyondError
    return Block([[found.rows[down - 1][across - 1]]])


def _vlookup(wanted: Operand, cells: Operand, column: Operand, nearest: Operand = True) -> Operand:
    return _index(cells, _match(wanted, block(cells).columns[0], truth(nearest)), column)


def _hlookup(wanted: Operand, cells: Operand, row: Operand, nearest: Operand = True) -> Operand:
    return _index(cells, row, _match(wanted, Block(block(cells).rows[:1]), truth(nearest)))


def _xlookup(wanted: Operand, cells: Operand, results: Operand, otherwise: Operand = None) -> Operand:
    if block(cells).size != block(results).size or single(wanted) is None:
        raise BeyondError
    if (found := block(cells).positions.get(key(single(wanted)))) is not None:
        return Block([[block(results).flat[found]]])
    return Fault("#N/A") if otherwise is None else otherwise


def _truths(operands: tuple[Operand, ...]) -> list[bool]:
    if not (found := [truth(value) for value in _values(operands) if value is not None]):
        raise FaultError("#VALUE!")
    return found


def _count(value: Operand, least: int = 0) -> int:
    if number(value) < least:
        raise FaultError("#VALUE!")
    return int(number(value))


def _is(test: Callable[[Value], bool]) -> Function:
    def function(operand: Operand) -> Operand:
        if isinstance(operand, Block) and len(operand.flat) > 1:
            raise BeyondError
        return test(block(operand).flat[0])

    return function


def _numeric(compute: Callable[..., Any]) -> Function:
    return lambda *operands: compute(*map(number, operands))


FUNCTIONS: dict[str, Function] = {
    "SUM": _statistic(math.fsum),
    "AVERAGE": _statistic(statistics.fmean, 1),
    "MIN": _statistic(partial(min, default=0)),
    "MAX": _statistic(partial(max, default=0)),
    "MEDIAN": _statistic(statistics.median, 1, "#NUM!"),
    "PRODUCT": _statistic(lambda found: math.prod(found) if found else 0),
    **dict.fromkeys(("STDEV", "STDEV.S"), _statistic(statistics.stdev, 2)),
    **dict.fromkeys(("STDEVP", "STDEV.P"), _statistic(statistics.pstdev, 1)),
    **dict.fromkeys(("VAR", "VAR.S"), _statistic(statistics.variance, 2)),
    **dict.fromkeys(("VARP", "VAR.P"), _statistic(statistics.pvariance, 1)),
    "COUNT": lambda *operands: sum(map(is_number, _values(operands))),
    "COUNTA": lambda *operands: sum(value is not None for value in _values(operands)),
    "COUNTBLANK": lambda cells: sum(value in (None, "") for value in _whole(cells).flat),
    **dict.fromkeys(("COUNTIF", "COUNTIFS"), _countifs),
    **{f"{name}IF": partial(_if, name) for name in ("SUM", "AVERAGE")},
    **{f"{name}IFS": partial(_ifs, name) for name in ("SUM", "AVERAGE", "MIN", "MAX")},
    "SUMPRODUCT": _sumproduct,
    "LARGE": partial(_nth, True),
    "SMALL": partial(_nth, False),
    **dict.fromkeys(("RANK", "RANK.EQ"), _rank),
    "ROUND": partial(_round, ROUND_HALF_UP),
    "ROUNDUP": partial(_round, ROUND_UP),
    "ROUNDDOWN": partial(_round, ROUND_DOWN),
    "INT": _numeric(lambda value: math.floor(float(f"{value:.15g}"))),
    "ABS": _numeric(abs),
    "MOD": _numeric(lambda value, divisor: value % divisor),
    "SQRT": _numeric(math.sqrt),
    "POWER": _numeric(math.pow),
    "EXP": _numeric(math.exp),
    "LN": _numeric(lambda value: math.log(value)),
    "LOG10": _numeric(math.log10),
    "PI": lambda: math.pi,
    "MATCH": _match,
    "INDEX": _index,
    "VLOOKUP": _vlookup,
    "HLOOKUP": _hlookup,
    "XLOOKUP": _xlookup,
    "ROWS": lambda cells: _whole(cells).size[0],
    "COLUMNS": lambda cells: _whole(cells).size[1],
    "AND": lambda *operands: all(_truths(operands)),
    "OR": lambda *operands: any(_truths(operands)),
    "NOT": lambda operand: not truth(operand),
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "NA": lambda: Fault("#N/A"),
    "ISBLANK": _is(lambda value: value is None),
    "ISNUMBER": _is(is_number),
    "ISTEXT": _is(lambda value: type(value) is str),
    "ISERROR": _is(lambda value: isinstance(value, Fault)),
    "ISNA": _is(lambda value: isinstance(value, Fault) and value == "#N/A"),
    "CONCATENATE": lambda *operands: "".join(map(text, operands)),
    "CONCAT": lambda *operands: "".join(map(text, _values(operands))),
    "LEFT": lambda value, count=1: text(value)[: _count(count)],
    "RIGHT": lambda value, count=1: text(value)[::-1][: _count(count)][::-1],
    "MID": lambda value, start, count: text(value)[_count(start, 1) - 1 :][: _count(count)],
    "LEN": lambda value: len(text(value)),
    "UPPER": lambda value: "ß".join(part.upper() for part in text(value).split("ß")),
    "LOWER": lambda value: text(value).lower(),
    "TRIM": lambda value: re.sub(" +", " ", text(value)).strip(" "),
    "SUBSTITUTE": lambda value, old, new: text(value).replace(text(old), text(new)) if text(old) else text(value),
}
