"""The imports from a project's own modules that the model forgets. Shown the error, it forgets them again."""

import posixpath
import re

from offline_agent.agent.context import Context
from offline_agent.agent.edits.lint import parsed, undefined_names
from offline_agent.agent.edits.moves import definitions, import_name, imports_any
from offline_agent.agent.edits.splice import with_imports
from offline_agent.agent.runtime.check import is_test_file

_MOST_FILES = 500


def own_modules(context: Context) -> list[str]:
    return [path for path in context.files() if path.endswith(".py") and not is_test_file(path)]


def with_own_imports(context: Context, path: str, source: str) -> str:
    """For each undefined name that one other module has, or is called."""
    if not (tree := parsed(source)) or not (missing := undefined_names(tree)):
        return source
    texts = {one: context.text_of(one) or "" for one in own_modules(context)[:_MOST_FILES] if one != path}
    for name in missing:
        homes = [one for one, text in texts.items() if name in text and name in definitions(text)]
        if len(homes) == 1 and not imports_any(texts[homes[0]], [path]):
            source = _importing(source, import_name(homes[0], path, tree), name)
        elif posixpath.join(posixpath.dirname(path), f"{name}.py") in texts and f"{name}." in source:
            source = with_imports(source, [f"import {name}"])
    return source


def _importing(source: str, module: str, name: str) -> str:
    extended, count = re.subn(rf"(?m)^from {re.escape(module)} import [\w, ]+$", rf"\g<0>, {name}", source, count=1)
    return extended if count else with_imports(source, [f"from {module} import {name}"])
