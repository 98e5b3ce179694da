"""Mending the script of a step that fails on today's files."""

import json
import re

from offline_agent.agent import prompts
from offline_agent.agent.runtime.decisions import Decider
from offline_agent.agent.runtime.steps import Effect, Stepper
from offline_agent.agent.survey import DATA, EDITABLE, details
from offline_agent.commands import Offer, Python, Shell
from offline_agent.commands.script import Script
from offline_agent.engine import Message
from offline_agent.recipes.recitals import reads_files
from offline_agent.runs.events import Stepped

_TRIES, _SOURCES = 3, 2
_SPARE_TOKENS = 150
_SETS_VALUE = re.compile(r"^[ \t]*(?:export )?(?:params|steps|item)(?:_\w+|\[[^]]*\])? *=(?!=).*\n?", re.MULTILINE)
_USES_VALUE = re.compile(r"""\b(?:params|steps)\[["']\w+|\$\{?(?:params|steps|item)\w*|\bitem\[""")


def mend(script: Script, purpose: str, fault: str, steps: Stepper, decider: Decider) -> Stepped | None:
    """The step in which a mended script has worked."""
    given = json.loads(script.values)
    seen = details(steps, f"{purpose} {json.dumps(given)[:400]} {script.code}", steps.workspace.files())
    max_tokens = len(script.code) // 2 + _SPARE_TOKENS

    def opening(room: int) -> tuple[Message, ...]:
        request = prompts.render(
            "recipe_repair",
            purpose=purpose,
            language=script.language,
            code=script.code.strip(),
            values="; ".join(f"{group} = {values!r}" for group, values in given.items()),
            sources=(seen.of(DATA) or seen.of(EDITABLE))[:_SOURCES],
            sample=seen.sample,
            fault=fault,
            room=room,
        )
        return Message("system", prompts.render("script_system")), Message("user", request)

    # Given the choice, a small model mends an error by hiding it.
    bare = not re.search(r"^\s*(#|try\b)", script.code, re.MULTILINE)
    form: type[Python | Shell] = Python if script.language == "python" else Shell
    offer = Offer(form, language=script.language, script=bare)
    messages = first = decider.fitted(opening, max_tokens)
    for sample in range(_TRIES):
        reply = decider.ask("repair", messages, [offer], max_tokens=max_tokens, sample=sample)
        if reply.decision is None:
            continue
        code = reply.decision.code if isinstance(reply.decision, Python) else reply.decision.line
        mended = script.model_copy(update={"code": _without_values(code, script.code)})
        step = steps.earlier(mended) or steps.run(mended, lambda effect: _hollow(script, mended, effect))  # noqa: B023
        if step.ok or step.refused:
            return step if step.ok else None
        told = (Message("assistant", reply.text), Message("user", prompts.render("repair", fault=step.output)))
        messages = (*first, *told) if messages is first else first
    return None


def _without_values(code: str, old: str) -> str:
    """Shown today's values, the model writes them into the script, where they would stand for ever."""
    return _SETS_VALUE.sub(lambda line: line[0] if line[0].strip() in old else "", code)


def _values_used(code: str) -> set[str]:
    return {re.sub(r"\W", "", use) for use in _USES_VALUE.findall(code)}


def _hollow(old: Script, new: Script, effect: Effect) -> str | None:
    """A script can be made to pass by taking the work out of it."""
    if _values_used(old.code) - _values_used(new.code):
        return prompts.render("recipe_repair_values")
    output = (effect.output or "").strip()
    idle = not output and (not effect.changes or "print(" in old.code)
    writes = r"to_csv|to_excel|write_table|sql\.save|\.write(?:_text|rows?)?\(|json\.dump\("
    unsaved = re.search(writes, old.code) and not re.search(writes, new.code)
    invented = reads_files(old.language, old.code) and not reads_files(new.language, new.code)
    return prompts.render("recipe_repair_hollow") if idle or unsaved or invented else None
