"""Which files an edit is about."""

import re

from offline_agent.agent.methods.splice import functions
from offline_agent.agent.reading import text_of
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import EDITABLE
from offline_agent.agent.wording import says

_CHANGES_THE_OLD = r"move|extract|import|update|change|use (?:it|that|them)|refactor|split|hard-?cod\w+|shared?"
_AND_ITS_USERS = (
    r"callers?|(?:the|all|its|both) (?:calls|uses|usages)|call sites|references|places that"
    r"|wherever|where it(?:'s| is) (?:called|used)|who(?:ever)? (?:calls|uses)"
)
_HOME = re.compile(r"\b(?:move|extract|put|pull|define)\b.*?\b(?:in|into|to) ([\w./-]+\.\w+)", re.IGNORECASE)


def turns(agent: Agent, brief: Brief) -> list[list[str]]:
    """For each turn, the files among which the model picks the one to write. With none, it names a new one."""
    text = brief.task.text
    guards = agent.check.owns if agent.check else is_test_file
    writes_tests = says(text, "(?:add|write) (?:an? |some )?(?:unit )?tests?")
    sources = [
        source
        for source in brief.survey.sources
        if source.kind in EDITABLE
        and source.path not in brief.wording.ruled_out
        and (writes_tests or not guards(source.path))
    ]
    named = [[source.path] for source in sources if source.named]
    if not (named or brief.wording.outputs) and says(text, _AND_ITS_USERS):
        homes = [s.path for s in sources if any(says(text, name) for name in functions(text_of(agent, s.path) or ""))]
        named = [[path] for path in homes[:1]]
    if not named and brief.wording.outputs and says(text, "move|extract|import it|use it"):
        wanted = set(re.findall(r"\w*_\w+|\w+(?=\()|\b[A-Z]{3,}\b", text))
        wanted |= {name for s in sources for name in functions(text_of(agent, s.path) or "") if says(text, name)}
        named = [
            [s.path]
            for s in sources
            if s.kind == "code" and wanted & set(re.findall(r"\w+", text_of(agent, s.path) or ""))
        ]
    elif named and says(text, f"{_AND_ITS_USERS}|imports?|everywhere"):
        defined = {name for (path,) in named for name in functions(text_of(agent, path) or "") if says(text, name)}
        users = [source.path for source in sources if source.kind == "code" and [source.path] not in named]
        named += [[path] for path in users if defined & set(re.findall(r"\w+", text_of(agent, path) or ""))]
    if new := [[name] for name in brief.wording.outputs]:
        return new + (named if says(text, _CHANGES_THE_OLD) else [])
    if named:
        # What moves is written to its new home first, so that the others can be made to use it.
        home = _HOME.search(text)
        return sorted(named, key=lambda turn: not (home and turn[0].endswith(home[1])))
    if not sources or (says(text, "write|create|save") and says(text, r"an? \S* ?file")):
        return [[]]
    close = [
        source.path for source in brief.survey.model_copy(update={"sources": sources}).focus(EDITABLE, len(sources))
    ]
    return (
        [[path] for path in close]
        if says(text, "all|every|each|everywhere|both|across|throughout|calls|files|modules|folder")
        else [close[:3]]
    )
