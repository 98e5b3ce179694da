"""What a task takes for granted and the files do not bear out. Left to itself, the model works on the nearest thing."""

import re

from offline_agent.agent import prompts
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, EDITABLE, PROSE

_SYMBOL = re.compile(
    r"(?:^|\b(?:please|you) )(?:rename|fix|remove|delete|move|refactor|document|(?:fix|find) the \w+ in) (?:the )?`?"
    r"(?:(\w+)\(\)|(?:function|method|class) `?(\w*[a-z](?:_|(?-i:[A-Z]))\w+)|(\w+_\w+)`? (?:function|method|in|to)\b)",
    re.IGNORECASE,
)
_SHEET = re.compile(r"""\b(?:[Tt]he|[Oo]n|[Ii]n) (?!Excel|Google)["']?([A-Z]\w+)["']? (?:sheet|tab)\b""")


def false_premise(agent: Agent, brief: Brief) -> str | None:
    task, sources = brief.task.text, brief.survey.sources
    best = next(iter(brief.survey.focus(DATA | EDITABLE | PROSE)), None)
    if best and best.kind == "code" and (symbol := _SYMBOL.search(task)):
        name = symbol[symbol.lastindex or 0]
        texts = (f"{source.path} {text_of(agent, source.path) or source.about}" for source in sources)
        if not any(name.lower() in text.lower() for text in texts):
            return prompts.render("not_mentioned", name=name)
    # A workbook's sheets are all listed unless the task has named some of them.
    sheet = _SHEET.search(task)
    if best and sheet and len(best.sheets) > 1 and not brief.wording.changes:
        short = sheet[1][:3].lower()
        if not any(short in name.lower() for source in sources for name in source.sheets):
            return prompts.render("no_such_sheet", name=sheet[1], source=best)
    return None
