"""A recipe's parameters: from the text that the user typed to typed values, and patterns to files."""

import datetime
import math
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence

from offline_agent.errors import UserError
from offline_agent.recipes.format import MistakeError, Parameter, Recipe

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


def _path(text: str) -> str:
    if not text or (path := posixpath.normpath(text)).startswith("/") or path.split("/")[0] == "..":
        raise ValueError
    return path


_TYPES: dict[str, tuple[Callable[[str], object], str]] = {
    "string": (str, "text"),
    "integer": (int, "a whole number"),
    "number": (_number, "a number such as 12.5"),
    "boolean": (lambda text: _BOOLEANS[text.lower()], "true or false"),
    "date": (lambda text: datetime.date.fromisoformat(text).isoformat(), "a date such as 2026-01-31"),
    "path": (_path, "a path inside the folder, relative to it"),
    "files": (_path, "a pattern inside the folder, such as data/*.csv"),
}


def bind(recipe: Recipe, given: Mapping[str, object]) -> dict[str, object]:
    """The value of every parameter."""
    if unknown := sorted(given.keys() - recipe.parameters.keys()):
        known = f"it takes {', '.join(recipe.parameters)}" if recipe.parameters else "it takes none"
        raise UserError(f"The recipe has no parameter {unknown[0]!r}: {known}.")
    values = {}
    for name, parameter in recipe.parameters.items():
        if (value := given.get(name, parameter.default)) is None:
            about = f" ({parameter.description.rstrip('.')})" if parameter.description else ""
            raise MistakeError(f"this parameter{about} is missing: give it with -p {name}=VALUE", "parameters", name)
        try:
            values[name] = typed(parameter, value)
        except ValueError as error:
            raise UserError(f"The parameter {name} is wrong: {error}.") from None
    return values


def typed(parameter: Parameter, value: object) -> object:
    convert, wanted = _TYPES[parameter.type]
    try:
        result = convert(str(value))
    except (ValueError, KeyError):
        raise ValueError(f"give {wanted}, not {value!r}") from None
    if parameter.choices and result not in [typed(Parameter(type=parameter.type), one) for one in parameter.choices]:
        raise ValueError(f"give one of {', '.join(map(str, parameter.choices))}, not {value!r}")
    return result


def matching(pattern: str, paths: Sequence[str]) -> list[str]:
    """In any letter case. `*` stays inside a folder and `**` does not. Hidden files and Office's locks never match."""
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", posixpath.normpath(pattern))
    wanted = re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces), re.I | re.DOTALL)
    hidden = re.compile(r"(?:^|/)(?:\.|~\$)")
    return [path for path in paths if wanted.fullmatch(path) and (hidden.search(pattern) or not hidden.search(path))]
