"""What a script puts in the place of a fact that it lacks. Asked again, the model would only take another."""

import re
from typing import Literal

from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Brief, Context
from offline_agent.commands import Form, Offer

_MAX_TOKENS = 12
_MEAN_OF_IDS = re.compile(r"""(?i)\bavg\(\W{0,2}((?:\w+_)?id)\W{0,2}\)|\[['"]((?:\w+_)?id)['"]\]\.mean\(""")
_FACTOR = re.compile(r"(?m)(?:[*/]=? ?(?:\(1 ?[+-] ?)?|^\w+ = )(\d+\.0*[1-9]\d*)(?![\w./])")


class Factor(Form):
    number: Literal["follows", "guessed"]


def missing_fact(context: Context, brief: Brief, code: str) -> str:
    """What to tell the user in place of running this script, if it has one."""
    spoken = paths.words_of(f"{brief.task.text} {brief.part.task}")
    if (found := _MEAN_OF_IDS.search(code)) and (name := found[1] or found[2]).lower() not in spoken:
        return prompts.render("mean_of_ids", name=name)
    if (found := _FACTOR.search(code)) and context.job.uses("checks") and _is_guessed(context, brief, found[1]):
        return prompts.render("guessed_factor", factor=found[1])
    return ""


def _is_guessed(context: Context, brief: Brief, factor: str) -> bool:
    """Any figure that the user gave may lead to it. With none, it may still be a unit, or an amount given in words."""
    job = context.job
    words = [word for word in paths.tokens(brief.task.text) if not paths.has_known_ending(word)]
    told = "".join([*words, brief.background, brief.recalled, job.instructions, job.role or ""])
    if any(map(str.isdigit, told)) or any(factor in source.about + source.lines for source in brief.survey.sources):
        return False
    messages = context.opening("factor", _MAX_TOKENS, goal=brief.task.text, factor=factor)
    said = context.decider.ask("factor", messages, [Offer(Factor)], max_tokens=_MAX_TOKENS).decision
    return bool(said and said.number == "guessed")
