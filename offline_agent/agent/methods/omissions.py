"""Signs that an edit did only a part of its task, or more. They are no proof, so they only call for another attempt."""

import re
from collections.abc import Mapping

from offline_agent.agent import prompts
from offline_agent.agent.phrasing import EXAMPLE, NEGATION
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import file_names, says

PROGRAMS = (".py", ".js", ".ts", ".sh")
_VALUE = re.compile(r'"([^"\n]+)"|(?:\b(?:to|add|at) |=)((?=[\w./:@-]*(?:\d|\w[._]\w))\w[\w./:@-]+\w)')
_SHORTENS = r"remove|delete|drop|de-?dup\w*|duplicates?|merge|join|shorten|summar\w+|replace|rewrite|move|out|off|only"
_IN_ALL = r"both|each|all three|in \S+\.\w+ and (?:in )?\S+\.\w+"


def omission(agent: Agent, brief: Brief, before: Mapping[str, str]) -> str:
    """`before` has the texts, by path, of the files that the edit was about."""
    if not (before and agent.job.uses("checks")):
        return ""
    task, after = brief.task.text, {path: text_of(agent, path) or "" for path in [*before, *brief.wording.outputs]}
    named = [path for path in before if path.rpartition("/")[2] in task]
    untouched = [path for path in named if before[path] == after[path]]
    if untouched and len(named) > 1 and says(task, _IN_ALL):
        return prompts.render("left_unchanged", path=untouched[0])
    if any(path.endswith(PROGRAMS) for path in after):
        return ""
    texts = " ".join([*before.values(), *after.values()]).lower()
    for quoted, plain in _VALUE.findall(EXAMPLE.sub("", NEGATION.sub("", task))):
        if (value := quoted or plain).lower() not in texts and not file_names(value):
            return prompts.render("value_missing", value=value)
    for path, text in before.items():
        if _lines(after[path]) < _lines(text) and not says(task, _SHORTENS):
            return prompts.render("lines_lost", path=path)
    return ""


def _lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))
