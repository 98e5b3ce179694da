"""The values in a script, held against those that were given: some are made up, and some left out."""

import math
import re
from typing import Literal

from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import numbers
from offline_agent.agent.verify import compared
from offline_agent.commands import Form, Offer

_MAX_TOKENS = 12
_PAST_YEARS = 2100  # a smaller figure may be a year, a count of rows or a percentage, which a script need not spell
_FIRST_YEAR = 1900
_MEAN_OF_IDS = re.compile(r"""(?i)\bavg\(\W{0,2}((?:\w+_)?id)\W{0,2}\)|\[['"]((?:\w+_)?id)['"]\]\.mean\(""")
_FACTOR = re.compile(r"(?m)(?:[*/]=? ?(?:\(1 ?[+-] ?)?|^\w+ = )(\d+\.0*[1-9]\d*)(?![\w./])")


class Factor(Form):
    number: Literal["follows", "guessed"]


def missing_fact(context: Context, brief: Brief, code: str) -> str:
    """What to tell the user in place of running a script that makes a fact up. The next would do the same."""
    spoken = paths.words_of(f"{brief.task.text} {brief.part.task}")
    if (found := _MEAN_OF_IDS.search(code)) and (name := found[1] or found[2]).lower() not in spoken:
        return prompts.render("mean_of_ids", name=name)
    if not (found := _FACTOR.search(code)) or _may_know(context, brief):
        return ""
    is_shown = any(found[1] in source.about + source.lines for source in brief.survey.sources)
    return "" if is_shown else _if_guessed(context, brief, found[1])


def made_up_amount(context: Context, brief: Brief, start: str, code: str) -> str:
    """Likewise once it has run: numbers in a table were all set to one whole number, or moved or multiplied by one."""
    if not brief.part.edits or brief.part.reads or _may_know(context, brief):
        return ""
    tables = (table for file in compared(context, start).files for table in file.tables)
    cells = [cell for table in tables for row in table.rows for cell in row.cells if cell.before]
    try:
        pairs = [(float(cell.before), float(cell.after)) for cell in cells]
    except ValueError:
        return ""
    if len(pairs) > 1 and not any(new for _, new in pairs) and "0" not in paths.identifiers(code):
        return prompts.render("guessed_factor", factor=0)  # not even the script means them to be zero
    ways = [new for _, new in pairs], [new - old for old, new in pairs], [new / (old or math.nan) for old, new in pairs]
    for amounts in ways if len(pairs) > 1 else ():
        if len(one := {round(amount, 6) for amount in amounts}) == 1 and (amount := one.pop()).is_integer():
            return _if_guessed(context, brief, str(abs(int(amount))))
    return ""


def unused_value(context: Context, brief: Brief, code: str) -> str:
    """A doubt, if the task quotes a phrase or gives a large figure that is neither in this script nor in its data."""
    if brief.part.wholes or not context.job.uses("checks") or context.job.earlier:
        return ""
    task, shown = brief.part.task, [*brief.part.inputs, *brief.part.makes, *(s.about for s in brief.survey.sources)]
    known = " ".join([code, *shown])
    phrases = [words for text in brief.task.text.split('"')[1:-1:2] if len(words := paths.identifiers(text)) > 2]
    unused = [" ".join(words) for words in phrases if not {*words} <= {*paths.identifiers(known)}]
    figures = [figure for figure in numbers(task) - numbers(known) if figure.endswith(".00")]
    unused += [figure.removesuffix(".00") for figure in sorted(figures) if float(figure) > _PAST_YEARS]
    return prompts.render("unused_value", value=unused[0]) if unused else ""


def unused_figure(context: Context, brief: Brief, steps: str) -> str:
    """A doubt, if the steps on a workbook have values, but not one that the task gives. It may be a percentage."""
    names = [name for source in brief.survey.sources for name in (*source.paths, *source.sheets, *source.columns)]
    used = {abs(float(one)) for one in numbers(steps) if one.count(".") == 1}
    if not (used and context.job.uses("checks")) or context.job.earlier:
        return ""
    given = [word for word in paths.tokens(brief.task.text) if word.strip("%$€£").isdecimal()]
    for word in given:
        figure = float(word.strip("%$€£"))
        forms = {round(form, 2) for form in (figure, figure / 100, 1 + figure / 100, 1 - figure / 100)}
        if not (forms & used or numbers(word) <= numbers(" ".join(names)) or _FIRST_YEAR < figure < _PAST_YEARS):
            return prompts.render("unused_value", value=word)
    return ""


def _may_know(context: Context, brief: Brief) -> bool:
    """Any figure that the user gave may lead to any amount."""
    job = context.job
    words = [word for word in paths.tokens(brief.task.text) if not paths.has_known_ending(word)]
    told = "".join([*words, brief.background, brief.recalled, job.instructions, job.role or ""])
    return any(map(str.isdigit, told)) or not job.uses("checks")


def _if_guessed(context: Context, brief: Brief, factor: str) -> str:
    """It may still be a unit, or an amount given in words."""
    messages = context.opening("factor", _MAX_TOKENS, goal=brief.task.text, factor=factor)
    said = context.decider.ask("factor", messages, [Offer(Factor)], max_tokens=_MAX_TOKENS).decision
    return prompts.render("guessed_factor", factor=factor) if said and said.number == "guessed" else ""
