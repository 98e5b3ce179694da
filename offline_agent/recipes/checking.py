"""Whether a recipe's parts fit together, and the order of its steps."""

import ast
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from offline_agent.recipes import templates
from offline_agent.recipes.format import NAME, MistakeError, Recipe, Step
from offline_agent.recipes.parameters import typed
from offline_agent.recipes.questions import schema_fault


def check(recipe: Recipe) -> None:
    for group, names in (("parameters", recipe.parameters), ("steps", recipe.steps)):
        if bad := [name for name in names if not re.fullmatch(NAME, name)]:
            raise MistakeError("name it with lower-case letters, digits and _", group, bad[0])
    for name, parameter in recipe.parameters.items():
        for key, values in (("choices", parameter.choices), ("default", [parameter.default])):
            try:
                [typed(parameter, value) for value in values if value is not None]
            except ValueError as error:
                raise MistakeError(str(error), "parameters", name, key) from None
    for name, step in recipe.steps.items():
        try:
            _check_step(recipe, step)
        except MistakeError as mistake:
            raise MistakeError(str(mistake), "steps", name, *mistake.place) from None
    try:
        TopologicalSorter({name: step.needs for name, step in recipe.steps.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise MistakeError(f"this is a cycle ({' needs '.join(cycle)}): break it", "steps", cycle[0], "needs") from None


def in_order(recipe: Recipe) -> list[str]:
    """As in the file, but that a step waits for what it needs."""
    order: list[str] = []
    while waiting := [name for name in recipe.steps if name not in order]:
        order.append(next(name for name in waiting if set(recipe.steps[name].needs) <= set(order)))
    return order


def _check_step(recipe: Recipe, step: Step) -> None:
    if absent := [name for name in step.needs if name not in recipe.steps]:
        raise MistakeError(f"there is no step {absent[0]!r}: name one of {', '.join(recipe.steps)}", "needs")
    if step.answer_schema and (fault := schema_fault(step.answer_schema)):
        raise MistakeError(f"answers cannot be held to this ({fault}): simplify it", "schema")
    for key, text in _texts(step):
        try:
            mentions = _in_script(step) if key in ("python", "shell") else templates.mentioned(text)
        except ValueError as error:
            raise MistakeError(f"{error}: correct it", key) from None
        for group, member in mentions:
            if fault := _reference_fault(recipe, step, key, group, member):
                raise MistakeError(fault, key)


def _texts(step: Step) -> Iterator[tuple[str, str]]:
    yield step.kind, step.text
    yield from (("args", value) for value in step.args.values() if isinstance(value, str))
    if step.input:
        yield "input", step.input
    if step.when:
        yield "when", "{{ " + step.when + " }}"
    if each := step.for_each:
        yield "for_each", each.files or each.rows or "{{ " + str(each.of) + " }}"


def _in_script(step: Step) -> list[tuple[str, str | None]]:
    if pasted := re.search(r"\{\{ *(?:params|steps|item)\b[^}]*\}\}", step.text):
        how = 'params["name"], steps["name"] and item' if step.python else '"$params_name", "$steps_name" and "$item"'
        raise ValueError(f"{pasted[0]} is not filled in, because a script gets its values as data, in {how}")
    if step.shell:
        own = re.findall(rf"\b((?:params|steps)_{NAME})=", step.shell)
        used = re.findall(rf"\$\{{?(params|steps)_({NAME})", step.shell)
        return [(group, member) for group, member in used if f"{group}_{member}" not in own]
    try:
        tree = list(ast.walk(ast.parse(step.text)))
    except (SyntaxError, ValueError, RecursionError) as error:
        raise ValueError(f"this is not Python ({error})".replace("<unknown>, ", "its ")) from None
    own = [node.id for node in tree if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    own += [node.arg for node in tree if isinstance(node, ast.arg)]
    return [
        (node.value.id, str(node.slice.value))
        for node in tree
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name) and isinstance(node.slice, ast.Constant)
        if node.value.id in ("params", "steps") and node.value.id not in own
    ]


def _reference_fault(recipe: Recipe, step: Step, key: str, group: str, member: str | None) -> str | None:
    if member is None and group not in ("params", "steps", "item"):
        return f"nothing is called {group!r}: use params.NAME, steps.NAME or item"
    if group == "params" and member and member not in recipe.parameters:
        return f"there is no parameter {member!r}: declare it as [parameters.{member}]"
    if group == "steps" and member and member not in step.needs:
        return f"it uses the step {member!r}: add that to its needs"
    if group == "item" and key == "ask":
        return "the question is the same for every item, so that it is read once: use item in input"
    if group == "item" and (key == "for_each" or not step.for_each):
        return "there is no item here: only a step with for_each has one"
    return None
