"""The imports from a project's own modules that the model forgets. Shown the error, it forgets them again."""

import posixpath
import re

from offline_agent.agent.check import is_test_file
from offline_agent.agent.lint import parsed, undefined_names
from offline_agent.agent.methods.moves import definitions, import_name
from offline_agent.agent.methods.splice import with_imports
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent

_MOST_FILES = 500


def with_own_imports(agent: Agent, path: str, source: str) -> str:
    """For each undefined name that one other module has, or is called."""
    if not (tree := parsed(source)) or not (missing := undefined_names(tree)):
        return source
    others = [one for one in agent.steps.workspace.files() if one.endswith(".py") and not is_test_file(one)]
    texts = {one: text_of(agent, one) or "" for one in others[:_MOST_FILES] if one != path}
    imports_us = re.compile(rf"^(?:from|import) .*\b{re.escape(posixpath.basename(path)[:-3])}\b", re.MULTILINE)
    for name in missing:
        homes = [one for one, text in texts.items() if name in text and name in definitions(text)]
        if len(homes) == 1 and not imports_us.search(texts[homes[0]]):
            source = _importing(source, import_name(homes[0], path, tree), name)
        elif posixpath.join(posixpath.dirname(path), f"{name}.py") in texts and f"{name}." in source:
            source = with_imports(source, [f"import {name}"])
    return source


def _importing(source: str, module: str, name: str) -> str:
    extended, count = re.subn(rf"(?m)^from {re.escape(module)} import [\w, ]+$", rf"\g<0>, {name}", source, count=1)
    return extended if count else with_imports(source, [f"from {module} import {name}"])
