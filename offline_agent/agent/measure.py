"""A task about a measure that no column is named after. It may go by another name, or not be there at all.

Asked for a script, the model takes the nearest column either way. Asked only which column it is, it says "none".
"""

import re

from offline_agent.agent import prompts
from offline_agent.agent.phrasing import essence, pattern
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA
from offline_agent.agent.wording import says
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message

# Columns that are commonly worked out from others.
DERIVED = (
    r"total|sum|count|average|year|quarter|month|week|day|weekday|hour|revenue|value|duration|profit|margin|percent\w*"
    r"|share|rank|domain|initials|(?:first|last|full) ?name"
)
_VAGUE = (
    "number|amount|cost|price|spend|spending|spent|money|income|turnover|balance|bill|time|length|size|rate|ratio|gap"
    r"|difference|change|increase|growth|use|usage|volume|quantity|worth|figure|one|\w+s|\w+(?:ed|ly|er|or)"
)
_ENDS = "of|in|for|per|by|on|at|to|from|across|among|between|during|over|and|or|that|is|was|we|i|this|last|so|the|a"
_WORD = rf"(?!(?:{_ENDS})\b)[a-z]{{3,}}"
_MEASURE = pattern(
    rf"\b(?:average|mean|median|total|highest|lowest|maximum|minimum|(?:has|with) the (?:best|worst))"
    rf" ({_WORD}(?: {_WORD})?)(?=\W*$|[?.,]| (?:{_ENDS})\b)"
)
# Asked to add what the files do not have, the model makes it up.
_ADDED = pattern(
    r"^(?:add|include) (?:every(?:one|body)'s|their|(?:each|every) \w+'s|the \w+s') "
    r"([a-z]+(?: (?!and)[a-z]+){0,2}?) (?:to|in|into) \S+\.?$"
)
_NONE, _MAX_TOKENS = "none", 30


class Column(Form):
    column: str


def absent_measure(agent: Agent, brief: Brief) -> str | None:
    sources = brief.survey.with_linked(brief.survey.focus(DATA))
    kinds = {field.name: field.kind for source in sources for field in source.fields}
    if brief.recalled or not kinds or not (measure := _unknown_measure(brief)):
        return None
    question = Message("user", prompts.render("which_column", columns=kinds, measure=measure))
    offer = Offer(Column, {"column": {"enum": [*kinds, _NONE]}})
    reply = agent.decider.ask("column", (agent.system("brief_system"), question), [offer], max_tokens=_MAX_TOKENS)
    if reply.decision is None:
        return None
    # Where it should say none, it sometimes takes the first column, which holds names or ids.
    name = reply.decision.column
    is_a_label = name == next(iter(kinds)) and (kinds[name] == "text" or re.search(r"(?i)(?:\b|_)id$", name))
    if name == _NONE or is_a_label:
        return prompts.render("no_such_measure", measure=measure, source=sources[0])
    return None


def _unknown_measure(brief: Brief) -> str | None:
    """One that no file has a word for, and that the task does not define."""
    task = brief.task.text
    if not (found := (_ADDED if brief.wording.changes else _MEASURE).search(essence(task))):
        return None
    word = re.sub(r"(?<=phone|email) \w+", "", found[1].lower()).split()[-1]
    known = " ".join([brief.task.background, *(f"{source.path} {source.about}" for source in brief.survey.sources)])
    is_defined = "=" in task or "*" in task or says(task, f"times|minus|plus|means|divided|{word} is")
    needs_no_column = says(word, DERIVED) or (says(word, _VAGUE) and not brief.wording.changes)
    return None if is_defined or word[:4] in known.lower() or needs_no_column else found[1].lower()
