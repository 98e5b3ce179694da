"""Writing a recipe's TOML so that a person can read it, and changing it without losing their comments."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from offline_agent.errors import UserError

Tables = Mapping[str, Mapping[str, Any]]


def recipe_text(comment: str, head: Mapping[str, Any], parameters: Tables, steps: Tables) -> str:
    tables = {"parameters": parameters, "steps": steps}
    content = {key: value for key, value in {**head, **tables}.items() if value}
    return f"# {comment}\n{tomlkit.dumps(readable(content))}"


def with_script(text: str, step: str, kind: str, code: str) -> str:
    document: Any = tomlkit.parse(text)
    document["steps"][step][kind] = readable(code)
    return tomlkit.dumps(document)


def write(path: Path, text: str) -> None:
    """All of it or nothing, since a timer may read the recipe at any moment."""
    spare = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        spare.write_text(text, encoding="utf-8", errors="backslashreplace")
        spare.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path} ({error.strerror}): check its folder's permissions.") from error


def readable(value: Any) -> Any:
    """A script stands as it is, with no escapes, wherever TOML allows."""
    if isinstance(value, Mapping):
        return {key: readable(inner) for key, inner in value.items()}
    if not isinstance(value, str) or re.search(r"'''|'\Z|[\0-\x08\x0b-\x1f\x7f]", value):
        return value
    if "\n" in value:
        return tomlkit.value(f"'''\n{value}'''")
    return tomlkit.string(value, literal=True, multiline="'" in value) if re.search(r'["\\]', value) else value
