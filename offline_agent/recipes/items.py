"""The files, rows or values that a step is run for."""

import json
import posixpath
from collections.abc import Mapping
from typing import Any

from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands.script import Script, printed
from offline_agent.recipes import templates
from offline_agent.recipes.format import ForEach
from offline_agent.recipes.parameters import matching
from offline_agent.recipes.templates import EvaluationError


def items_of(each: ForEach, values: Mapping[str, object], steps: Stepper, *, with_text: bool) -> list[Any]:
    if each.rows:
        return _in_sandbox(steps, "rows", templates.render(each.rows, values))
    if each.files:
        paths = matching(templates.render(each.files, values), steps.workspace.files())
        files = [{"path": path, "name": posixpath.basename(path)} for path in paths]
        texts = _in_sandbox(steps, "texts", paths) if with_text and paths else None
        return [file | {"text": text} for file, text in zip(files, texts, strict=True)] if texts else files
    if not isinstance(listed := templates.evaluate(str(each.of), values), list):
        raise EvaluationError(f"{each.of} is not a list, but {str(listed)[:80]!r}")
    return listed


def as_text(each: ForEach, item: Any) -> str:
    """What a question is about, unless the step says otherwise."""
    if each.files:
        return str(item["text"])
    if isinstance(item, dict):
        return "\n".join(f"{key}: {value}" for key, value in item.items() if value is not None)
    return str(item)


def _in_sandbox(steps: Stepper, function: str, argument: object) -> list[Any]:
    """Because the user's files are parsed nowhere else."""
    code = f"import json, recipe; print(json.dumps(recipe.{function}(item), ensure_ascii=False))"
    seen = steps.aside(Script(language="python", code=code, values=json.dumps({"item": argument})))
    if not seen.ok:
        raise EvaluationError(f"its {function} cannot be read ({seen.text.splitlines()[-2:][0].rstrip('.')})")
    return list(json.loads(printed(seen.text)))
